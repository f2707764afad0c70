//go:build stored

package agent_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

var storedSet = flag.String("stored-set", "", "the release to add to test/stored")

const storedDefaults = `
apiVersion: attune.io/v1alpha1
kind: AttuneDefaults
metadata: {name: shop-wide}
spec:
  cpu: {maxAllowed: 8}
  costPricing: {cpuPerCoreHour: "0.04", memoryPerGiBHour: "0.005"}
---
apiVersion: attune.io/v1alpha1
kind: AttuneNamespaceDefaults
metadata: {name: team}
spec:
  memory: {minAllowed: 64Mi, allowDecrease: true, controlledValues: RequestsAndLimits}
  updateStrategy: {cooldown: 1d}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {attune.io/initial-sizing: enabled}}`

// TestWriteAStoredSet has the agent bring a shop into every state that it stores.
func TestWriteAStoredSet(t *testing.T) {
	dir := filepath.Join("..", "stored", "sets", *storedSet)
	if _, err := os.Stat(dir); err == nil || *storedSet == "" {
		t.Fatalf("a set is never rewritten, and %s exists; raise the chart's appVersion", dir)
	}
	// The heartbeat would otherwise name this machine.
	t.Setenv("POD_NAME", "attune-0")
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	w.Name = "shop"
	w.must(w.Sandbox.CreateNamespace(t.Context(), w.Name))
	w.Apply(storedDefaults)
	w.stockShop()
	h := installWebhooks(w, "fleetReport.enabled=true")
	h.flags = append(h.flags, "--fleet-report-enabled", "--fleet-report-configmap=shop-fleet-report", "--fleet-report-cluster=east", "--fleet-report-interval=1s")
	h.serve()
	w.passChanges()
	w.leaveWorkUnderWay()
	w.awaitQuiet()

	draft := t.TempDir()
	if result := w.Sandbox.Plugin(t, "doctor", "-n", w.Name, "--bundle", filepath.Join(draft, "bundle.tar.gz")); result.ExitCode > 1 {
		t.Fatal(result.Stderr)
	}
	w.stop()
	shop, system := client.InNamespace(w.Name), client.InNamespace(sandbox.AgentNamespace)
	w.save(draft, "attunedefaults", "attune.io/v1alpha1", "AttuneDefaults")
	w.save(draft, "attunenamespacedefaults", "attune.io/v1alpha1", "AttuneNamespaceDefaults", shop)
	w.save(draft, "attunepolicies", "attune.io/v1alpha1", "AttunePolicy", shop)
	w.save(draft, "attuneworkloads", "attune.io/v1alpha1", "AttuneWorkload", shop)
	w.save(draft, "attuneclusterpolicies", "attune.io/v1alpha1", "AttuneClusterPolicy")
	w.save(draft, "attunerequests", "attune.io/v1alpha1", "AttuneRequest", shop)
	w.save(draft, "attuneledgers", "attune.io/v1alpha1", "AttuneLedger", shop)
	w.save(draft, "attuneledgerarchives", "attune.io/v1alpha1", "AttuneLedgerArchive")
	w.save(draft, "pods", "v1", "Pod", shop)
	w.save(draft, "horizontalpodautoscalers", "autoscaling/v2", "HorizontalPodAutoscaler", shop)
	w.save(draft, "exports", "v1", "ConfigMap", shop, client.HasLabels{v1alpha1.LabelExport})
	w.save(draft, "fleet-report", "v1", "ConfigMap", system, client.MatchingFields{"metadata.name": "shop-fleet-report"})
	w.save(draft, "leases", "coordination.k8s.io/v1", "Lease", system, client.MatchingLabels(agentinfo.Labels()))
	w.must(os.CopyFS(dir, os.DirFS(draft)))
}

func (w *world) stockShop() {
	for _, name := range []string{"cart", "catalog", "checkout", "ledger", "mail", "queue", "search", "web", "worker"} {
		d := web(1)
		if name == "cart" {
			d.Replicas = 2
		}
		c := &d.Containers[0]
		d.Name, c.CPU, c.MemoryLimit, c.Usage.CPU = name, "500m", "2Gi", prom.Daily(0.1, 0.25, 9, 17)
		w.Deploy(d)
	}
	w.Apply(tunedHPA)
	const canary = "updateStrategy: {type: Canary, canary: {percentage: 50, observationPeriod: 5m}}"
	w.policy("web", auto)
	w.policy("cart", canary)
	w.policy("mail", canary)
	w.policy("catalog", "cpu: {estimator: Adaptive}", "memory: {estimator: Adaptive}", "updateStrategy: {export: {configMap: true}}")
	w.policy("checkout", persisting)
	w.policy("search", sizingNewPods)
	p := &pooled{world: w, poolOf: map[string]string{}}
	p.deployLogs("200m", map[string]int{"general": 1, "data": 1})
	w.clusterPolicy("kinds: [{kind: DaemonSet}]")
}

func (w *world) passChanges() {
	w.Eventually("five changes are observed", func() error { return want(w.observing(), 5) })
	w.advance(5 * time.Minute)
	w.awaitVerdict("deployment-cart", v1alpha1.ReasonAwaitingPromotion)
	w.awaitVerdict("deployment-mail", v1alpha1.ReasonAwaitingPromotion)
	w.plugin("promote", "deploy/mail")
	for _, name := range []string{"web", "mail", "search"} {
		w.awaitRecord("deployment-"+name, "the size is accepted", func(s *status) bool { return s.State.Accepted != nil })
	}
	w.awaitRecord("deployment-checkout", "the template is written", func(s *status) bool {
		return s.State.TemplateWrite != nil && s.State.TemplateWrite.Done
	})
}

func (w *world) leaveWorkUnderWay() {
	w.plugin("undo", "deploy/mail")
	w.awaitSize("mail", "500m", "1Gi")

	w.policy("search", sizingNewPods, "cpu: {startupBoost: {multiplier: '2', duration: 30m}}")
	w.awaitRecord("deployment-search", "the boost is known", func(s *status) bool { return s.PolicyGeneration == 2 })
	w.createdBy(func() { w.must(w.Sandbox.Client.Delete(w.t.Context(), w.Pods("search")[0])) })

	w.policy("worker", auto, "cpu: {allowDecrease: false}", "memory: {allowDecrease: false, oomBump: {}}")
	w.awaitActivity("deployment-worker", v1alpha1.ActivitySettled)
	w.Control(w.Pods("worker")[0]).Kill("app", kubelet.OOMKilled)
	w.awaitRecord("deployment-worker", "there is a floor", func(s *status) bool { return len(s.State.OOMBumps) == 1 })

	for _, name := range []string{"ledger", "queue"} {
		w.policy(name, auto)
		w.awaitActivity("deployment-"+name, v1alpha1.ActivityObserving)
		pod := w.Control(w.Pods(name)[0])
		// One revert stays under way.
		pod.HoldResizes(name == "ledger")
		pod.Kill("app", kubelet.OOMKilled)
		w.awaitRecord("deployment-"+name, "the size is rejected", func(s *status) bool { return len(s.State.Rejections) > 0 })
	}
	w.plugin("resume", "deploy/queue")
}

// awaitQuiet returns once the agent has written nothing for three reports' time.
func (w *world) awaitQuiet() {
	w.Eventually("the agent is at rest", func() error {
		before := w.api.attempts()
		time.Sleep(3 * time.Second)
		if after := w.api.attempts(); !slices.Equal(before, after) {
			return fmt.Errorf("it wrote %v", after[len(before):])
		}
		return nil
	})
}

func (w *world) save(dir, name, apiVersion, kind string, options ...client.ListOption) {
	var list unstructured.UnstructuredList
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	w.must(w.Sandbox.Client.List(w.t.Context(), &list, options...))
	for i := range list.Items {
		list.Items[i].SetManagedFields(nil)
	}
	text, err := yaml.Marshal(&list)
	w.must(err)
	w.must(os.WriteFile(filepath.Join(dir, name+".yaml"), text, 0o600))
}
