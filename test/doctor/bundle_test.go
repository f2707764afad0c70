package doctor_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// ages are all that may differ between a report and one made moments later.
var ages = regexp.MustCompile(`\b(\d+[smhd]){1,2}( ago)?\b *|just now|"(now|at|until|generatedAt)": "[^"]*"|\d\d:\d\d UTC`)

// timeless drops ages, and with them where the lines break. It keeps millicores,
// which look like minutes, by marking them first.
func timeless(result sandbox.Result) string {
	const least = 3
	text := ages.ReplaceAllStringFunc(result.Stdout+result.Stderr, func(match string) string {
		if number, isMilli := strings.CutSuffix(strings.TrimSpace(match), "m"); isMilli && len(number) >= least {
			return match
		}
		return ""
	})
	return fmt.Sprint(result.ExitCode, strings.Fields(text))
}

func bundleScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t, sandbox.Shared(t))
	node := s.AddNode("1", "8Gi")
	// A neighbour from another namespace leaves web no room to grow.
	newScene(t, s.Sandbox).fillNode(node, "890m")
	s.web(hungry, pinnedTo(node))
	s.web(func(d *sandbox.Deployment) {
		d.Name, d.Containers[0].Memory, d.Containers[0].MemoryLimit = "java", "4Gi", "4Gi"
		d.Edit = func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "JAVA_OPTS", Value: "-Dpassword=hush-env -Xmx3g"}}
		}
	})
	s.web(idle, func(d *sandbox.Deployment) { d.Name = "resized" })
	s.policy("web", onWeb, fromShared, auto)
	s.policy("resized", "targetRef: {kind: Deployment, name: resized}", fromShared, "updateStrategy: {type: Auto, safetyObservationPeriod: 1h}")
	s.policy("typo", "targetRef: {kind: Deployment, name: wbe}", from("$PROMETHEUS", "bearerTokenSecret: {name: prom, key: tokn}"))
	s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: prom}, stringData: {token: hush-secret}}")
	// Client-side apply copies the whole policy into an annotation.
	manifest := filepath.Join(t.TempDir(), "policy.yaml")
	s.must(os.WriteFile(manifest, []byte("apiVersion: attune.io/v1alpha1\nkind: AttunePolicy\nmetadata: {name: java}\nspec: {targetRef: {kind: Deployment, name: java}, "+
		"memory: {allowDecrease: true, controlledValues: RequestsAndLimits}, "+
		from(s.Sandbox.Prometheus.URL+"?code=hush-query", "headers: {X-Code: hush-header}", "queryParameters: {other: hush-parameter}")+"}"), 0o600))
	s.kubectl("apply", "-f", manifest)
	s.awaitReady("web", "java", "resized")
	s.editRecord(func(status *v1alpha1.AttuneWorkloadStatus) bool { return len(status.Verdicts) > 0 }, func(*v1alpha1.AttuneWorkloadStatus) {})
	return s
}

var bundleCommands = []string{
	"doctor", "doctor -o json", "doctor web -o wide", "explain web", "explain deploy/java", "explain resized",
	"recommendations", "recommendations -o json", "history -o json", "diff", "diff -o yaml", "savings", "status",
}

// compare makes a bundle, and holds each report from it to the live one.
func (s *scene) compare(kubeconfig, file string) {
	s.t.Helper()
	run := func(kubeconfig, command string) sandbox.Result {
		return plugin(s.t.Context(), kubeconfig, strings.Fields(command)...)
	}
	// The agent may write between the two, so a difference must last to count.
	s.Eventually("the bundle says what the cluster does", func() error {
		if made := run(kubeconfig, "doctor -n "+s.Name+" --bundle "+file); !strings.Contains(made.Stderr, "Wrote") {
			return fmt.Errorf("no bundle: %s", made.Stderr)
		}
		for _, command := range bundleCommands {
			live, saved := run(kubeconfig, command+" -n "+s.Name), run(kubeconfig, command+" --from "+file)
			if live.Stdout == "" {
				return fmt.Errorf("%s printed nothing: %s", command, live.Stderr)
			}
			if timeless(live) != timeless(saved) {
				return fmt.Errorf("%s (-live +bundle):\n%s", command, cmp.Diff(live, saved))
			}
		}
		return nil
	})
}

func TestABundleStandsInForTheClusterAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	s, file := bundleScene(t), filepath.Join(t.TempDir(), "support.tar.gz")
	s.Eventually("the ledger has a page", func() error { return s.Sandbox.Client.Get(t.Context(), s.Key("ledger-0"), &v1alpha1.AttuneLedger{}) })
	s.compare(s.Sandbox.Kubeconfig, file)
	if saved := plugin(t.Context(), os.DevNull, "savings", "--since=1d", "--by=workload", "-o", "csv", "--from", file); !strings.Contains(saved.Stdout, "deploy/resized") {
		t.Errorf("the bundle has no ledger: exit %d\n%s%s", saved.ExitCode, saved.Stdout, saved.Stderr)
	}

	alone := plugin(t.Context(), os.DevNull, "explain", "web", "--from", file)
	if said := strings.Join(strings.Fields(alone.Stdout), " "); alone.ExitCode != 0 || !strings.Contains(said, "neighbors") {
		t.Errorf("with no cluster, explain does not name the neighbour: exit %d\n%s%s", alone.ExitCode, alone.Stdout, alone.Stderr)
	}
	if other := plugin(t.Context(), os.DevNull, "history", "-n", "other", "--from", file); other.ExitCode != 2 || !strings.Contains(other.Stderr, "holds only") {
		t.Errorf("another namespace: exit %d, %s", other.ExitCode, other.Stderr)
	}
	packed, err := os.ReadFile(file)
	s.must(err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	s.must(err)
	content, err := io.ReadAll(unpacked)
	s.must(err)
	// The last is the Secret's value in base64.
	if leaks := regexp.MustCompile(`.{0,60}(hush|filler|aHVzaC1zZWNyZXQ).{0,20}`).FindAll(content, 5); len(leaks) > 0 {
		t.Errorf("the bundle holds %q", leaks)
	}
}

func TestABundleRepeatsWhatItsMakerWasRefused(t *testing.T) {
	t.Parallel()
	s := bundleScene(t)
	s.compare(s.reader().Kubeconfig, filepath.Join(t.TempDir(), "support.tar.gz"))
}
