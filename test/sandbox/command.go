package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"attune.io/attune/test/sandbox/programs"
)

// Result is a finished command's output and exit code.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Command prepares a program to run as the sandbox's administrator; a
// --kubeconfig argument chooses another identity. Its caches and preferences
// stay in the sandbox, away from the user's.
func (s *ControlPlane) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.Kubeconfig, "KUBECACHEDIR="+s.path("kube-cache"), "KUBERC=off")
	return cmd
}

// Kubectl runs the real kubectl.
func (s *ControlPlane) Kubectl(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, s.Command(t.Context(), programs.MustPath(t, programs.Kubectl), args...))
}

// Plugin builds and runs the real kubectl-attune.
func (s *ControlPlane) Plugin(t testing.TB, args ...string) Result {
	t.Helper()
	path, err := Build(t.Context(), PluginCommand)
	if err != nil {
		t.Fatal(err)
	}
	return Run(t, s.Command(t.Context(), path, args...))
}

// Run runs a command to its end. Only a failure to start it fails the test.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}
