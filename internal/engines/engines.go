// Package engines runs Helm's and Kustomize's engines on files that anyone may have
// written. A template can loop or allocate without end, and nothing stops a goroutine,
// so they run in another process, which has no environment and is killed at its limits.
package engines

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"attune.io/attune/internal/edit"
)

// Limits on rendering.
const (
	maxCallTime  = 30 * time.Second
	maxTotalTime = 2 * time.Minute
	MaxMemory    = 128 << 20
)

// WorkerVariable has a program that links package worker serve requests.
const WorkerVariable = "ATTUNE_RENDER_WORKER"

// Program finds the program to render with.
type Program func() (string, error)

// Beside is the Program that is shipped in the directory of this one.
func Beside() (string, error) {
	self, err := os.Executable()
	return filepath.Join(filepath.Dir(self), "attune-renderer"), err
}

var (
	errTooSlow  = errors.New("rendering takes too long")
	errTooLarge = fmt.Errorf("rendering takes more than %d MiB", MaxMemory>>20)
)

// Request is for Helm if it has an Install, and else for Kustomize.
type Request struct {
	Install    *edit.Install
	Repository edit.Contents
	Dir        string
}

// Response answers a Request.
type Response struct {
	Rendered edit.Rendered
	Built    string
	Error    string
}

// Runner implements edit.Engines for one caller. It starts its process at the first call.
type Runner struct {
	ctx     context.Context
	program Program
	// callTime is what one call may take, and left what all further ones may.
	callTime, left time.Duration
	worker         *worker
}

type worker struct {
	cmd       *exec.Cmd
	requests  *gob.Encoder
	responses *gob.Decoder
}

// New returns a Runner whose calls fail once the context ends. Call Close.
func New(ctx context.Context, program Program) *Runner {
	return &Runner{ctx: ctx, program: program, callTime: maxCallTime, left: maxTotalTime}
}

// Apply works out edits, and proves them by rendering.
func Apply(ctx context.Context, program Program, repository fs.FS, scope string, targets []edit.Target) (edit.Result, error) {
	r := New(ctx, program)
	defer r.Close()
	result, err := edit.Editor{Engines: r}.Apply(repository, scope, targets)
	// What was not rendered for want of time has not been proved.
	if ctx.Err() != nil {
		return edit.Result{}, ctx.Err()
	}
	return result, err
}

// Helm implements edit.Engines.
func (r *Runner) Helm(install edit.Install) (edit.Rendered, error) {
	answer, err := r.call(Request{Install: &install})
	return answer.Rendered, err
}

// Kustomize implements edit.Engines.
func (r *Runner) Kustomize(repository edit.Contents, dir string) (string, error) {
	answer, err := r.call(Request{Repository: repository, Dir: dir})
	return answer.Built, err
}

// Close ends the process.
func (r *Runner) Close() {
	if r.worker != nil {
		_ = r.worker.cmd.Process.Kill()
		_ = r.worker.cmd.Wait()
		r.worker = nil
	}
}

func (r *Runner) call(question Request) (answer Response, err error) {
	if r.left <= 0 {
		return answer, errTooSlow
	}
	if r.worker == nil {
		if r.worker, err = start(r.ctx, r.program); err != nil {
			return answer, fmt.Errorf("the renderer does not start: %w", err)
		}
	}
	w, began := r.worker, time.Now()
	timer := time.AfterFunc(min(r.callTime, r.left), func() { _ = w.cmd.Process.Kill() })
	if err = w.requests.Encode(question); err == nil {
		err = w.responses.Decode(&answer)
	}
	r.left -= time.Since(began)
	switch inTime := timer.Stop(); {
	case !inTime:
		r.Close()
		return Response{}, errTooSlow
	case err != nil:
		r.Close()
		if r.ctx.Err() != nil {
			return Response{}, r.ctx.Err()
		}
		return Response{}, errTooLarge
	case answer.Error != "":
		return Response{}, errors.New(answer.Error)
	}
	return answer, nil
}

func start(ctx context.Context, program Program) (*worker, error) {
	path, err := program()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path)
	// With no PATH, Kustomize finds neither git nor helm.
	cmd.Env = []string{WorkerVariable + "=1"}
	var in io.Writer
	var out io.Reader
	if in, err = cmd.StdinPipe(); err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	return &worker{cmd: cmd, requests: gob.NewEncoder(in), responses: gob.NewDecoder(out)}, nil
}
