package plugin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"attune.io/attune/test/sandbox"
)

// A command that reads a pipe with no end looks at no context.
func TestASignalEndsACommandThatIsBlocked(t *testing.T) {
	t.Parallel()
	plugin, err := sandbox.Build(t.Context(), sandbox.PluginCommand)
	must(t, err)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		pipe := filepath.Join(t.TempDir(), "usage.csv")
		must(t, syscall.Mkfifo(pipe, 0o600))
		cmd := exec.CommandContext(t.Context(), plugin, "backtest", "--usage-file", pipe, "--requests=cpu=1,memory=1Gi")
		must(t, cmd.Start())
		// This returns once the plugin has opened the other end.
		writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		must(t, err)
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("%v gave %v", signal, err)
		}
		must(t, writer.Close())
	}
}
