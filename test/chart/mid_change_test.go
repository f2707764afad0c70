//go:build stored

package chart_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// It needs -released, and so has a build tag.
func TestAnUpgradeInMidChangeKeepsTheChangeTheUndoAndTheHistory(t *testing.T) {
	if *released == "" {
		t.Fatal("give -released a checkout of the last release")
	}
	u := newUpgrade(t)
	u.installReleased()
	oldPlugin, bundle := filepath.Join(t.TempDir(), "kubectl-attune"), filepath.Join(t.TempDir(), "bundle.tar.gz")
	if result := sandbox.Run(t, exec.CommandContext(t.Context(), "go", "-C", *released, "build", "-o", oldPlugin, "./cmd/kubectl-attune")); result.ExitCode != 0 {
		t.Fatal(result.Stderr)
	}
	for _, namespace := range []string{"changing", "undone"} {
		deployIdle(t, u.Sandbox, namespace, "web", inAuto(u.Sandbox)+", memory: {allowDecrease: true}")
		awaitCPU(t, u.Sandbox, namespace, "1")
		u.awaitRecord(namespace, "the change is observed", func(s *v1alpha1.AttuneWorkloadStatus) bool { return s.Pods.Observing == 1 })
	}
	u.mustPaste(oldPlugin + " undo deploy/web -n undone")
	awaitCPU(t, u.Sandbox, "undone", "2")
	u.paste(oldPlugin + " doctor -n changing --bundle " + bundle)
	before := map[string][]v1alpha1.HistoryEntry{}
	for _, namespace := range []string{"changing", "undone"} {
		before[namespace] = u.awaitRecord(namespace, "there is a history", func(s *v1alpha1.AttuneWorkloadStatus) bool { return len(s.History) > 0 }).History
	}

	agent, err := sandbox.Build(t.Context(), sandbox.AgentCommand)
	must(t, err)
	u.mustPaste(documented(t, "docs/install.md", "kubectl apply --server-side --force-conflicts"))
	u.mustPaste(strings.Replace(documented(t, "CHANGELOG.md", "helm upgrade"), " --wait", "", 1))
	u.rollOut(agent)

	for namespace, rows := range before {
		// The new agent adds the original size.
		now := u.awaitRecord(namespace, "the new agent has it", func(s *v1alpha1.AttuneWorkloadStatus) bool { return len(s.State.Original) > 0 })
		if len(now.History) < len(rows) || !slices.EqualFunc(rows, now.History[:len(rows)], func(a, b v1alpha1.HistoryEntry) bool { return a.ID == b.ID && a.At.Equal(&b.At) }) {
			t.Errorf("%s had the history %+v, and has %+v", namespace, rows, now.History)
		}
	}
	for _, command := range []string{"explain deploy/web -n changing", "explain deploy/web -n changing --change 1", "explain deploy/web --from " + bundle} {
		if result := u.Plugin(t, append(strings.Fields(command), "-o", "json")...); result.ExitCode != 0 || !strings.Contains(result.Stdout, `"reproduced": true`) {
			t.Errorf("%s: %+v", command, result)
		}
	}

	awaitCPU(t, u.Sandbox, "changing", "1")
	var pods corev1.PodList
	must(t, u.Client.List(t.Context(), &pods, client.InNamespace("changing")))
	u.Kubelet.Pod(t, &pods.Items[0]).Kill("app", kubelet.OOMKilled)
	awaitCPU(t, u.Sandbox, "changing", "2")
	u.awaitRecord("undone", "the undo holds", func(s *v1alpha1.AttuneWorkloadStatus) bool { return s.Undo != nil && s.Undo.Back == 1 })
	awaitCPU(t, u.Sandbox, "undone", "2")

	examples, err := filepath.Glob(filepath.Join(*released, "examples", "*.yaml"))
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, example := range examples {
		u.mustPaste("kubectl apply --dry-run=server -f " + example)
	}
}

func (u *upgrade) awaitRecord(namespace, what string, holds func(*v1alpha1.AttuneWorkloadStatus) bool) *v1alpha1.AttuneWorkloadStatus {
	u.t.Helper()
	var record v1alpha1.AttuneWorkload
	sandbox.Eventually(u.t, namespace+": "+what, func() error {
		record = v1alpha1.AttuneWorkload{}
		if err := u.Client.Get(u.t.Context(), client.ObjectKey{Namespace: namespace, Name: "deployment-web"}, &record); err != nil || !holds(&record.Status) {
			return fmt.Errorf("the status is %+v (%w)", record.Status, err)
		}
		return nil
	})
	return &record.Status
}
