// Package release_test installs what a release build makes, as a user would.
package release_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{Pods: true, Prometheus: true}) }

func must(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := sandbox.Run(t, cmd)
	if result.ExitCode != 0 {
		t.Fatalf("%s exited with %d:\n%s%s", cmd, result.ExitCode, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// build runs a make target, and returns the folder that it wrote.
func build(t *testing.T, target string) string {
	t.Helper()
	dist := filepath.Join(t.TempDir(), "dist")
	must(t, makeCommand(t, target, "DIST="+dist))
	return dist
}

func makeCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	root, err := sandbox.Root()
	if err != nil {
		t.Fatal(err)
	}
	return exec.CommandContext(t.Context(), "make", append([]string{"-C", root}, args...)...)
}

func TestTheImageRunsTheAgentAsANumericUser(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(build(t, "image"), "image.tar"))
	if err != nil {
		t.Fatal(err)
	}
	files := untar(t, data)
	var manifest []struct {
		Config string
		Layers []string
	}
	var image struct {
		Config struct {
			User       string
			Entrypoint []string
		}
	}
	if err := json.Unmarshal(files["manifest.json"], &manifest); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(files[manifest[0].Config], &image); err != nil {
		t.Fatal(err)
	}
	if image.Config.User != "65532:65532" {
		t.Errorf("the user is %q", image.Config.User)
	}
	root := t.TempDir()
	unpack := exec.CommandContext(t.Context(), "tar", "-xzf", "-", "-C", root)
	unpack.Stdin = bytes.NewReader(files[manifest[0].Layers[0]])
	must(t, unpack)
	agent := filepath.Join(root, image.Config.Entrypoint[0])
	for _, program := range []string{agent, filepath.Join(filepath.Dir(agent), "attune-renderer")} {
		if info, err := os.Stat(program); err != nil || info.Mode()&fs.ModePerm != 0o555 {
			t.Errorf("%s is %v, %v", program, info, err)
		}
	}
	if runtime.GOOS == "linux" {
		if out := must(t, exec.CommandContext(t.Context(), agent, "--version")); !strings.HasPrefix(out, "v") {
			t.Errorf("the version is %q", out)
		}
	}
}

func untar(t *testing.T, data []byte) map[string][]byte {
	t.Helper()
	files, archive := map[string][]byte{}, tar.NewReader(bytes.NewReader(data))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		if err != nil {
			t.Fatal(err)
		}
		if files[header.Name], err = io.ReadAll(archive); err != nil {
			t.Fatal(err)
		}
	}
}
