package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"testing"
)

var shared struct {
	sync.Mutex
	start   func() (*Sandbox, error)
	sandbox *Sandbox
	err     error
}

// Main is a package's whole TestMain. It runs the tests, and closes the shared
// sandbox after them or on Ctrl-C. It fails the package if the chart's RBAC
// refused the agent anything.
func Main(m *testing.M, options Options) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	shared.start = func() (*Sandbox, error) { return Start(ctx, options) }
	context.AfterFunc(ctx, func() {
		stop() // A second Ctrl-C ends the process at once.
		exit(1)
	})
	exit(m.Run())
}

func exit(code int) {
	shared.Lock()
	if shared.sandbox != nil {
		if err := shared.sandbox.CheckAgentPermissions(); err != nil {
			fmt.Fprintln(os.Stderr, "FAIL:", err)
			code = 1
		}
		shared.sandbox.Close()
	}
	os.Exit(code)
}

// Shared returns the package's sandbox. The first call starts it, so a run that
// selects only pure tests pays nothing.
func Shared(t testing.TB) *Sandbox {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.start == nil {
		t.Fatal("add func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{...}) } to this package")
	}
	if shared.sandbox == nil && shared.err == nil {
		shared.sandbox, shared.err = shared.start()
	}
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.sandbox
}

// New starts a sandbox for one test that stops or breaks a part of it.
func New(t testing.TB, options Options) *Sandbox {
	t.Helper()
	s, err := Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}
