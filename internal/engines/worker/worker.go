// Package worker is the process that package engines starts. It holds the engines themselves.
package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"attune.io/attune/internal/engines"
)

const maxOutput = 8 << 20

// Self is the engines.Program of a program that links this package.
func Self() (string, error) { return os.Executable() }

// Any program that links this package can be its own worker, whatever its main does.
func init() {
	if os.Getenv(engines.WorkerVariable) != "" {
		serve()
	}
}

// serve answers until its input closes, which it does however the parent ends.
func serve() {
	// Ctrl-C reaches the whole process group, and is the parent's to handle.
	signal.Ignore(os.Interrupt)
	http.DefaultTransport = offline{}
	debug.SetMemoryLimit(engines.MaxMemory * 3 / 4)
	go exitAtMemoryLimit()

	requests, responses := make(chan engines.Request), gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr
	go func() {
		for input := gob.NewDecoder(os.Stdin); ; {
			var question engines.Request
			if input.Decode(&question) != nil {
				os.Exit(0)
			}
			requests <- question
		}
	}()
	for question := range requests {
		if responses.Encode(answer(question)) != nil {
			os.Exit(1)
		}
	}
}

func answer(question engines.Request) (out engines.Response) {
	defer func() {
		if cause := recover(); cause != nil {
			out = engines.Response{Error: fmt.Sprintf("%.300v", cause)}
		}
	}()
	var err error
	if question.Install != nil {
		out.Rendered, err = helm(*question.Install)
	} else {
		out.Built, err = kustomize(question.Repository, question.Dir)
	}
	size := len(out.Built) + len(out.Rendered.Values)
	for _, manifest := range out.Rendered.Manifests {
		size += len(manifest)
	}
	if size > maxOutput {
		err = fmt.Errorf("it renders more than %d MiB", maxOutput>>20)
	}
	if err != nil {
		return engines.Response{Error: fmt.Sprintf("%.300s", err)}
	}
	return out
}

// exitAtMemoryLimit polls, as only Linux would enforce a limit for us.
func exitAtMemoryLimit() {
	used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(2 * time.Millisecond) {
		if metrics.Read(used); used[0].Value.Uint64()-used[1].Value.Uint64() > engines.MaxMemory {
			os.Exit(1)
		}
	}
}

// offline is in place of the transport with which Kustomize fetches a URL.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("nothing is fetched")
}
