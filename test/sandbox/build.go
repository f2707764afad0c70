package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"attune.io/attune/test/sandbox/process"
)

// Command is one of the project's programs under cmd/.
type Command string

// The commands that Build knows.
const (
	AgentCommand  Command = "agent"
	PluginCommand Command = "kubectl-attune"
	// RendererCommand is needed beside the agent by pull requests for charts and kustomizations.
	RendererCommand Command = "attune-renderer"
)

const chartDir = "charts/attune"

// Root is the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, chartDir)); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the sandbox must run inside a checkout of Attune")
}

// checkout is the one that the sandbox installs from.
func (o *Options) checkout() (string, error) {
	if o.Checkout != "" {
		return o.Checkout, nil
	}
	return Root()
}

var built sync.Map

// Build compiles a command into the checkout's bin/sandbox and returns its
// path. Test packages share the file, so it is linked once per change.
func Build(ctx context.Context, command Command) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "bin", "sandbox")
	path := filepath.Join(dir, string(command))
	if _, done := built.Load(command); done {
		return path, nil
	}
	unlock, err := process.Lock(dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, "./cmd/"+string(command))
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build cmd/%s: %w\n%s", command, err, output)
	}
	built.Store(command, true)
	return path, dependOn(root, "cmd", "internal", "pkg")
}

// dependOn lists directories so that go test, which notes the files that a test
// opens, does not reuse a cached result after something in them changes.
func dependOn(root string, dirs ...string) error {
	for _, dir := range dirs {
		if err := filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
}
