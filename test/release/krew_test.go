package release_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
	"attune.io/attune/test/sandbox/prom"
)

const krewModule = "sigs.k8s.io/krew/cmd/krew@v0.4.3"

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

// publish makes a snapshot whose archives a local server offers, and returns the URL of its index.
func publish(t *testing.T) string {
	t.Helper()
	dist, index := filepath.Join(t.TempDir(), "dist"), filepath.Join(t.TempDir(), "index.git")
	downloads := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if folder, file := path.Split(r.URL.Path); strings.HasPrefix(folder, "/releases/download/v") {
			http.ServeFile(w, r, filepath.Join(dist, file))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(downloads.Close)
	must(t, makeCommand(t, "snapshot", "DIST="+dist, "HOMEPAGE="+downloads.URL))
	must(t, exec.CommandContext(t.Context(), "git", "init", "--quiet", "--bare", index))
	// A workflow that is run again finds nothing to do.
	for range 2 {
		push := makeCommand(t, "krew-index", "DIST="+dist, "KREW_INDEX="+index)
		push.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=release", "GIT_COMMITTER_NAME=release", "EMAIL=release@example.com")
		must(t, push)
	}
	if log := must(t, exec.CommandContext(t.Context(), "git", "--git-dir", index, "log", "--format=%s")); strings.Count(log, "-snapshot.") != 1 {
		t.Errorf("the index's commits:\n%s", log)
	}
	return "file://" + index
}

func TestKrewInstallsThePluginFromOurIndexAndItScansACluster(t *testing.T) {
	index, home, cluster := publish(t), t.TempDir(), sandbox.Shared(t)
	krew, krewRoot, kubectl := installKrew(t), filepath.Join(home, ".krew"), programs.MustPath(t, programs.Kubectl)
	user := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = home
		cmd.Env = []string{
			"HOME=" + home, "KUBECONFIG=" + cluster.Kubeconfig, "KREW_NO_UPGRADE_CHECK=1", "GIT_ALLOW_PROTOCOL=file",
			"PATH=" + strings.Join([]string{filepath.Join(krewRoot, "bin"), home, filepath.Dir(kubectl), os.Getenv("PATH")}, ":"),
		}
		return cmd
	}
	if err := os.Symlink(krew, filepath.Join(home, "kubectl-krew")); err != nil {
		t.Fatal(err)
	}
	// This stands in for the central index, which has a plugin of the same name too.
	must(t, user("git", "clone", "--quiet", index, filepath.Join(krewRoot, "index", "default")))

	must(t, user(kubectl, "krew", "index", "add", "attune", index))
	must(t, user(kubectl, "krew", "install", "attune/attune"))
	if out := must(t, user(kubectl, "krew", "list")); !strings.Contains(out, "attune/attune") {
		t.Errorf("it did not come from our index: %s", out)
	}
	if out := must(t, user(kubectl, "krew", "search", "attune")); !strings.Contains(out, "you can check") {
		t.Errorf("the description is cut: %s", out)
	}
	wantScan(t, func(args ...string) *exec.Cmd { return user(kubectl, args...) })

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

// wantScan gives the cluster a Prometheus to find, and a Deployment that asks for too much.
func wantScan(t *testing.T, kubectl func(...string) *exec.Cmd) {
	t.Helper()
	ns := sandbox.Shared(t).Namespace(t)
	usage := prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), Interval: 2 * time.Minute}
	ns.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "2", Memory: "1Gi", Usage: usage}}})
	ns.Apply(`{apiVersion: v1, kind: Service, metadata: {name: prometheus-server, labels: {app.kubernetes.io/name: prometheus, app.kubernetes.io/component: server}},
spec: {ports: [{name: http, port: 80}]}}`)
	if err := ns.Sandbox.Expose(t.Context(), ns.Key("prometheus-server"), 80, strings.TrimPrefix(ns.Sandbox.Prometheus.URL, "http://")); err != nil {
		t.Fatal(err)
	}
	if out := must(t, kubectl("attune", "scan", "-n", ns.Name)); !strings.Contains(out, "web") || !strings.Contains(out, "240m") {
		t.Errorf("scan should find the target of 240m:\n%s", out)
	}
}
