// Package programs finds the outside programs that tests and the Makefile run.
// It takes a usable one from PATH, and otherwise installs one into the user's
// cache, without root.
package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"attune.io/attune/test/sandbox/process"
)

// found remembers each answer, so that a version is checked once per process.
var found sync.Map

// Path returns the path of a usable copy of the program, installing it if needed.
// It is safe to call from many goroutines and processes at once.
func Path(ctx context.Context, name Program) (string, error) {
	if known, ok := found.Load(name); ok {
		if path, ok := known.(string); ok {
			return path, nil
		}
	}
	if _, err := Kubernetes(); err != nil {
		return "", err
	}
	if _, err := PrometheusMajor(); err != nil {
		return "", err
	}
	recipes := catalog()
	r, ok := recipes[name]
	if !ok {
		return "", fmt.Errorf("unknown program %q; choose one of %v", name, slices.Sorted(maps.Keys(recipes)))
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	f := finder{dir: filepath.Join(cache, "programs"), progress: os.Stderr}
	path, err := f.find(ctx, name, r)
	if err == nil {
		found.Store(name, path)
	}
	return path, err
}

// MustPath is Path for tests: a missing program fails the test.
func MustPath(t testing.TB, name Program) string {
	t.Helper()
	path, err := Path(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// CacheDir is $ATTUNE_CACHE_DIR, or else "attune" in the user's cache directory.
func CacheDir() (string, error) {
	if dir := os.Getenv("ATTUNE_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory; set ATTUNE_CACHE_DIR: %w", err)
	}
	return filepath.Join(dir, "attune"), nil
}

type finder struct {
	dir      string
	progress io.Writer
}

// source is one way to install a program. Its install function fills dir and
// returns the executable's path.
type source struct {
	name, origin string
	// pinned sources need no version check, which conda-forge's unstamped builds would fail.
	pinned  bool
	install func(ctx context.Context, dir string) (string, error)
}

func (f finder) find(ctx context.Context, name Program, r recipe) (string, error) {
	onPath, err := exec.LookPath(string(name))
	if err != nil {
		err = errors.New("not found")
	} else if err = r.check(ctx, onPath); err == nil {
		return onPath, nil
	}
	failures := []string{"PATH: " + err.Error()}

	// The file appears only after a finished install, so finding it needs no lock.
	cached := filepath.Join(f.dir, "bin", fmt.Sprintf("%s-%s", name, r.oldest), string(name))
	if exists(cached) {
		return cached, nil
	}
	unlock, err := process.Lock(f.dir)
	if err != nil {
		return "", fmt.Errorf("cannot write the cache; set ATTUNE_CACHE_DIR to a writable directory: %w", err)
	}
	defer unlock()
	if exists(cached) {
		return cached, nil
	}
	for _, s := range f.sources(name, r) {
		if err = f.install(ctx, s, r, cached); err == nil {
			return cached, nil
		}
		failures = append(failures, s.name+": "+err.Error())
	}
	return "", fmt.Errorf("no usable %s; put version %s on PATH, for example from %s\n  %s",
		name, r.wanted(), r.release(thisPlatform()).url, strings.Join(failures, "\n  "))
}

func thisPlatform() platform { return platform{runtime.GOOS, runtime.GOARCH} }

func (f finder) sources(name Program, r recipe) []source {
	var sources []source
	if r.conda != "" {
		sources = append(sources, f.condaForge(name, r.conda))
	}
	if r.debian != "" {
		sources = append(sources, f.debian(name, r.debian))
	}
	if r.goInstall != nil {
		sources = append(sources, goModule(name, r.goInstall))
	}
	return append(sources, download(name, r.release(thisPlatform())))
}

func (f finder) install(ctx context.Context, s source, r recipe, cached string) error {
	name := filepath.Base(cached)
	fmt.Fprintf(f.progress, "Getting %s from %s (%s), once, into %s\n", name, s.name, s.origin, f.dir)
	scratch := filepath.Join(f.dir, "scratch")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, 0o750)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	executable, err := s.install(ctx, scratch)
	if err != nil {
		return err
	}
	if err := r.check(ctx, executable); err != nil && (!s.pinned || !errors.Is(err, errVersion)) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(cached), 0o755); err != nil {
		return err
	}
	// Every program here is a single Go executable, so it can leave its package.
	return os.Rename(executable, cached)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
