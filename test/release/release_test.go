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
	"slices"
	"strings"
	"testing"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

const krewModule = "sigs.k8s.io/krew/cmd/krew@v0.4.3"

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{}) }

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
	root, err := sandbox.Root()
	if err != nil {
		t.Fatal(err)
	}
	dist := filepath.Join(t.TempDir(), "dist")
	must(t, exec.CommandContext(t.Context(), "make", "-C", root, target, "DIST="+dist))
	return dist
}

// installKrew builds the real krew, once for each cache.
func installKrew(t *testing.T) string {
	t.Helper()
	cache, err := programs.CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(cache, filepath.Base(krewModule), "krew")
	if _, err := os.Stat(path); err != nil {
		install := exec.CommandContext(t.Context(), "go", "install", krewModule)
		install.Env = append(os.Environ(), "GOBIN="+filepath.Dir(path))
		must(t, install)
	}
	return path
}

func TestKrewInstallsTheSnapshotAndKubectlRunsIt(t *testing.T) {
	dist, home, cluster := build(t, "snapshot"), t.TempDir(), sandbox.Shared(t)
	archives, err := filepath.Glob(filepath.Join(dist, "kubectl-attune_*.tar.gz"))
	if err != nil || len(archives) != 1 {
		t.Fatalf("archives: %v, %v", archives, err)
	}
	krewRoot, kubectl := filepath.Join(home, ".krew"), programs.MustPath(t, programs.Kubectl)
	user := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = home
		cmd.Env = []string{
			"HOME=" + home, "KUBECONFIG=" + cluster.Kubeconfig, "KREW_NO_UPGRADE_CHECK=1",
			"PATH=" + strings.Join([]string{filepath.Join(krewRoot, "bin"), filepath.Dir(kubectl), os.Getenv("PATH")}, ":"),
		}
		return cmd
	}
	// krew insists on an index, and an empty one spares it the network.
	must(t, user("git", "init", "--quiet", filepath.Join(krewRoot, "index", "default")))
	must(t, user(installKrew(t), "install", "--manifest", filepath.Join(dist, "attune.yaml"), "--archive", archives[0]))

	if out := must(t, user(kubectl, "attune", "version", "--client")); !strings.Contains(out, "-snapshot.") {
		t.Errorf("the version is not stamped: %s", out)
	}
	var report struct{ Checks []struct{ ID, Status string } }
	doctor := sandbox.Run(t, user(kubectl, "attune", "doctor", "-o", "json"))
	if err := json.Unmarshal([]byte(doctor.Stdout), &report); err != nil || doctor.ExitCode != 1 {
		t.Fatalf("doctor should find that no agent runs; exit %d: %v\n%s", doctor.ExitCode, err, doctor.Stderr)
	}
	if !slices.ContainsFunc(report.Checks, func(c struct{ ID, Status string }) bool { return c.Status == "pass" }) {
		t.Errorf("no check passed: %s", doctor.Stdout)
	}

	shipped, err := filepath.Glob(filepath.Join(krewRoot, "store", "attune", "*", "*"))
	if err != nil || len(shipped) != 3 || filepath.Base(shipped[0]) != "LICENSE" {
		t.Fatalf("want the licence, the plugin and its completion, got %v, %v", shipped, err)
	}
	if err := os.Symlink(shipped[2], filepath.Join(krewRoot, "bin", "kubectl_complete-attune")); err != nil {
		t.Fatal(err)
	}
	if out := must(t, user(kubectl, "__complete", "attune", "explain", "-n", "kube-sy")); !strings.Contains(out, "kube-system") {
		t.Errorf("kubectl does not complete namespaces: %s", out)
	}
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
	if info, err := os.Stat(agent); err != nil || info.Mode()&fs.ModePerm != 0o555 {
		t.Errorf("the entrypoint is %v, %v", info, err)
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
