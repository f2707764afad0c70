package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

const (
	logsRecord = "daemonset-logs"
	onLogs     = "{kind: DaemonSet, name: logs}"
	// inOneStep lets each pool reach its target with one change.
	inOneStep = "cpu: {maxIncreasePercent: 200, maxDecreasePercent: 99}"
)

// pooled is a world with a DaemonSet called logs, which is busy in the pool called data.
type pooled struct {
	*world

	// poolOf is by node.
	poolOf map[string]string
}

func newPooled(t *testing.T, cpu string, nodes map[string]int) *pooled {
	t.Helper()
	p := &pooled{world: newWorld(t), poolOf: map[string]string{}}
	p.deployLogs(cpu, nodes)
	return p
}

func (p *pooled) deployLogs(cpu string, nodes map[string]int) {
	p.t.Helper()
	for pool, count := range nodes {
		for range count {
			p.addNode(pool)
		}
	}
	logs := sandbox.Deployment{Name: "logs", Node: "any", Containers: []sandbox.Container{{CPU: cpu, Memory: "256Mi"}}}.Template()
	logs.Spec.NodeSelector = map[string]string{"test": p.Name}
	p.Create(&appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: "logs"},
		Spec:       appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: logs.Labels}, Template: logs},
	})
	for _, pod := range p.WaitForPods("logs", len(p.poolOf)) {
		cores := map[bool]float64{true: 0.37, false: 0.04}[p.poolOf[pod.Spec.NodeName] == "data"]
		p.AddUsage([]*corev1.Pod{pod}, sandbox.Container{Usage: prom.Usage{CPU: prom.Flat(cores), Memory: prom.Flat(90 * prom.Mi), Interval: 2 * time.Minute}})
	}
}

func (p *pooled) addNode(pool string) {
	p.t.Helper()
	node, labels := p.AddNode("8", "4Gi"), map[string]string{"test": p.Name}
	if p.poolOf[node] = pool; pool != v1alpha1.NoPool {
		labels["eks.amazonaws.com/nodegroup"] = pool
	}
	text, _ := json.Marshal(labels)
	p.patch(node, &corev1.Node{}, `{"metadata":{"labels":`+string(text)+`}}`)
}

func (p *pooled) podsIn(pool string) []*corev1.Pod {
	return slices.DeleteFunc(p.Pods("logs"), func(pod *corev1.Pod) bool { return p.poolOf[pod.Spec.NodeName] != pool })
}

func poolRecord(pool string) string {
	return workload.NameOfRecord(v1alpha1.AttuneWorkloadSpec{Kind: v1alpha1.KindDaemonSet, Name: "logs", Partition: v1alpha1.Partition{Pool: pool}})
}

// awaitPools waits until each node has a pod with its pool's CPU request.
func (p *pooled) awaitPools(cpu map[string]string) {
	p.t.Helper()
	p.Eventually(fmt.Sprint("the pools have ", cpu), func() error {
		pods := p.Pods("logs")
		for _, pod := range pods {
			pool := p.poolOf[pod.Spec.NodeName]
			if has := workload.NewPod(pod).StatusResources["app"].CPURequest.String(); has != cpu[pool] {
				return fmt.Errorf("pod %s in pool %q has %s", pod.Name, pool, has)
			}
		}
		return want(len(pods), len(p.poolOf))
	})
}

// passPools lets the observation of every pod end, and waits until each pool has accepted its size.
func (p *pooled) passPools() {
	p.t.Helper()
	p.Eventually("every pod is observed", func() error { return want(int(p.observing()), len(p.poolOf)) })
	p.advance(5 * time.Minute)
	for _, pool := range slices.Compact(slices.Sorted(maps.Values(p.poolOf))) {
		p.awaitRecord(poolRecord(pool), "its change has passed", func(s *status) bool { return s.State.Open == nil && s.State.Accepted != nil })
	}
}

func (p *pooled) report(into any, args ...string) {
	p.t.Helper()
	p.must(json.Unmarshal([]byte(p.plugin(append(args, "-o", "json")...)), into))
}

func (p *pooled) says(output string, phrases ...string) {
	p.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			p.t.Errorf("%q is not in:\n%s", phrase, output)
		}
	}
}

func suggestions(rows ...explain.Recommendation) string {
	var all []string
	for _, w := range rows {
		all = append(all, fmt.Sprintf("%s: %d × %s", w.Pool, w.Pods, w.Containers[0].Suggested.CPURequest))
	}
	return strings.Join(all, ", ")
}

func TestADaemonSetThatIsBusyOnThreeOfTwelveNodesGetsASizeForEachPool(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "200m", map[string]int{"general": 8, "data": 3, v1alpha1.NoPool: 1})
	const byPool = "(none): 1 × 48m, data: 3 × 444m, general: 8 × 48m"
	address := "--prometheus-url=" + p.Sandbox.Prometheus.URL

	var scan explain.Scan
	p.report(&scan, "scan", address)
	var scanned []explain.Recommendation
	for _, w := range scan.Workloads {
		scanned = append(scanned, w.Recommendation)
	}
	slices.SortFunc(scanned, func(a, b explain.Recommendation) int { return strings.Compare(a.Pool, b.Pool) })
	p.must(want(suggestions(scanned...), byPool))
	p.must(want(fmt.Sprint(scan.Total.Workloads, scan.Total.Pods, scan.Total.CPUTotal, scan.Total.CPUReduction, scan.Total.CPUIncrease), "1 12 2400m 1368m 732m"))
	var whole explain.Scan
	p.report(&whole, "scan", address, "--set", "groupBy={}")
	p.must(want(suggestions(whole.Workloads[0].Recommendation), ": 12 × 444m"))

	p.policyFor("logs", onLogs, inOneStep)
	withWebhooks(p.world)
	for _, pool := range p.poolOf {
		p.awaitActivity(poolRecord(pool), v1alpha1.ActivityRecommending)
	}
	var listed explain.Recommendations
	var saved explain.Savings
	var diff explain.Diff
	p.report(&listed, "recommendations")
	p.report(&saved, "savings")
	p.report(&diff, "diff")
	p.must(want(suggestions(listed.Workloads...), byPool))
	p.must(want(listed.Total, scan.Total))
	p.must(want(saved.Total, scan.Total))
	p.must(want(fmt.Sprint(len(diff.Workloads), diff.Workloads[0].Containers[0].To.CPURequest), "1 444m"))
	var merged explain.Recommendations
	p.report(&merged, "recommendations", "--set", "groupBy={}")
	p.must(want(suggestions(merged.Workloads...), ": 12 × 444m"))
	p.must(want(merged.Preview.Before, scan.Total))
	p.explains("ds/logs", "1 workload", "data 3 app 200m → 444m", "general 8 app 200m → 48m", "the template - app 200m → 444m")
	p.says(p.plugin("explain", "ds/logs", "--set", "cpu.overhead=50"), "ds/logs@data", "555m", "60m")
	p.says(p.plugin("explain", "ds/logs@general", "--live"), "pool general", "8 pods", "Reproduced")
	if found := p.Sandbox.Plugin(t, "doctor", "-n", p.Name).Stdout; strings.Contains(found, "uneven-usage") {
		t.Errorf("doctor compares the pods of different pools:\n%s", found)
	}
	p.awaitMetric(0.444, "attune_recommendation_cpu_cores", "pool=data")
	p.awaitMetric(1, "attune_workloads")
	p.awaitMetric(2.4, "attune_requested_cpu_cores")

	p.policyFor("logs", onLogs, inOneStep, "updateStrategy: {type: Auto, maxConcurrentResizes: 12}")
	sizes := map[string]string{"general": "48m", "data": "444m", v1alpha1.NoPool: "48m", "gpu": "444m"}
	p.awaitPools(sizes)
	p.passPools()
	p.awaitRecord(logsRecord, "the safe size is the largest", func(s *status) bool {
		return s.State.Accepted != nil && s.State.Accepted.Sizes["app"].CPURequest == 444
	})
	p.says(p.plugin("history", "ds/logs"), "ds/logs@data", "200m → 444m", "ds/logs@general", "200m → 48m")
	bundle := filepath.Join(t.TempDir(), "bundle.tar.gz")
	p.Sandbox.Plugin(t, "doctor", "ds/logs", "-n", p.Name, "--bundle", bundle)
	p.says(p.plugin("explain", "ds/logs@data", "--from", bundle), "pool data", "3 pods", "Reproduced")

	// The nodes are as new as the test.
	p.advance(10 * time.Minute)
	for _, pool := range []string{"general", "data"} {
		born := p.createdBy(func() { p.must(p.Sandbox.Client.Delete(t.Context(), p.podsIn(pool)[0], client.GracePeriodSeconds(0))) })
		p.must(checkCPU(born, sizes[pool], ""))
	}
	growPool := func() {
		// By the agent's clock the node is not new. A pod that comes before the agent has seen it is not raised until it runs.
		if born := p.createdBy(func() { p.addNode("gpu") }); checkCPU(born, "200m", "NodeUnavailable") != nil {
			p.must(checkCPU(born, "444m", ""))
		}
	}
	growPool()
	fresh := p.awaitRecord(poolRecord("gpu"), "it has its pod, and has looked for usage", func(s *status) bool {
		return s.Pods.Total == 1 && s.Measurement.State != ""
	})
	p.must(want(fresh.State.Accepted.Sizes["app"].CPURequest, 444))
	growPool()
	p.awaitPools(sizes)
}

func TestTheTemplateGetsTheLargestPoolsSizeAndIsTakenBackOnHarm(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "2", map[string]int{"general": 2, "data": 1})
	p.policyFor("logs", onLogs, inOneStep, "updateStrategy: {type: Auto, maxConcurrentResizes: 3, templatePersistence: {enabled: true}}")
	withWebhooks(p.world, "rbac.writeTemplates=true")
	sizes := map[string]string{"general": "48m", "data": "444m"}
	p.awaitPools(sizes)
	p.awaitTemplate(v1alpha1.KindDaemonSet, "logs", "2 256Mi")
	first := p.Pods("logs")
	p.passPools()

	p.awaitTemplate(v1alpha1.KindDaemonSet, "logs", "444m 256Mi")
	for _, pod := range first {
		p.awaitGone(pod.Name, &corev1.Pod{})
	}
	p.awaitPools(sizes)
	p.Eventually("the new pods are observed", func() error { return want(p.observing(), 3) })
	p.awaitMetric(1, "attune_template_patch_total")
	general := p.awaitActivity(poolRecord("general"), v1alpha1.ActivityObserving).State
	p.must(want(fmt.Sprint(general.Accepted.Sizes["app"].CPURequest, general.Original["app"].CPURequest, len(general.ManualRaises)), "48m 2 0"))

	for range 2 {
		p.Control(p.podsIn("data")[0]).Kill("app", kubelet.Crashed)
	}
	p.awaitTemplate(v1alpha1.KindDaemonSet, "logs", "2 256Mi")
	p.awaitPools(map[string]string{"general": "48m", "data": "2"})
}

// With one size, a record has no field that a release before pools lacked.
func TestARecordFromBeforePoolsCarriesOnInTheMiddleOfAChange(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "2", map[string]int{"general": 2, "data": 1})
	const strategy = "updateStrategy: {type: Auto, maxConcurrentResizes: 3}"
	p.policyFor("logs", onLogs, strategy, "groupBy: {}")
	p.start()
	p.awaitPools(map[string]string{"general": "1", "data": "1"})
	p.Eventually("the pods are observed", func() error { return want(p.observing(), 3) })
	p.stop()
	var stored v1alpha1.AttuneWorkload
	p.Get(logsRecord, &stored)
	change := stored.Status.State.Open.ID
	harmed := v1alpha1.HarmedSize{
		Container: "app", Resource: corev1.ResourceMemory, Request: 128 * prom.Mi, Harm: v1alpha1.HarmOOMKill, Pod: "logs-bcdfg",
		At: metav1.NewTime(time.Now().Add(-72 * time.Hour)).Rfc3339Copy(), Change: change,
	}
	stored.Status.State.HarmedSizes = []v1alpha1.HarmedSize{harmed}
	p.must(p.Sandbox.Client.Status().Update(t.Context(), &stored))

	p.policyFor("logs", onLogs, strategy)
	p.start()
	for _, pool := range []string{"general", "data"} {
		state := p.awaitActivity(poolRecord(pool), v1alpha1.ActivityObserving).State
		p.must(want(fmt.Sprint(state.Open.ID, state.Original["app"].CPURequest, state.HarmedSizes[0].Request), fmt.Sprint(change, " 2 ", harmed.Request)))
	}
	main := p.awaitRecord(logsRecord, "the change is the pools'", func(s *status) bool { return s.State.Open == nil && s.Pods.Total == 0 })
	p.must(want(fmt.Sprint(main.History[0].ID, main.History[0].To["app"].CPURequest, len(main.State.HarmedSizes)), fmt.Sprint(change, " 1 1")))

	for range 2 {
		p.Control(p.podsIn("data")[0]).Kill("app", kubelet.Crashed)
	}
	p.awaitPools(map[string]string{"general": "1", "data": "2"})
	p.advance(5 * time.Minute)
	p.awaitRecord(poolRecord("general"), "the change has passed", func(s *status) bool { return s.State.Accepted != nil && s.State.Accepted.Change == change })
	p.Eventually("the revert is through", func() error { return want(workload.NewPod(p.podsIn("data")[0]).Trial.Phase, trial.Reverted) })
	p.awaitRecord(logsRecord, "the safe size is the reverted pool's", func(s *status) bool {
		return s.State.Accepted != nil && s.State.Accepted.Sizes["app"].CPURequest == 2000
	})

	p.must(p.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: p.Name, Name: "logs"}}))
	p.awaitActivity(poolRecord("general"), v1alpha1.ActivityOrphaned)
	p.policyFor("next", onLogs, strategy)
	p.Eventually("the pool follows its workload to the next policy", func() error {
		p.Get(poolRecord("general"), &stored)
		return want(stored.Spec.Policy, "next")
	})
}

func TestTheWayBackReachesEveryPoolAndOutlivesThePolicy(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "2", map[string]int{"general": 2, "data": 1})
	const strategy = "updateStrategy: {type: Auto, maxConcurrentResizes: 3}"
	untouched := p.clock.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	p.policyFor("logs", onLogs, strategy, "groupBy: {}")
	p.start()
	p.awaitPools(map[string]string{"general": "1", "data": "1"})
	p.Eventually("the pods are observed", func() error { return want(p.observing(), 3) })
	p.advance(5 * time.Minute)
	p.awaitRecord(logsRecord, "the change has passed", func(s *status) bool { return s.State.Open == nil && s.State.Accepted != nil })

	p.policyFor("logs", onLogs, strategy, inOneStep)
	for _, pool := range p.poolOf {
		p.awaitRecord(poolRecord(pool), "it has its usage", func(s *status) bool { return s.Receipt != nil })
	}
	p.advance(time.Hour)
	apart := map[string]string{"general": "48m", "data": "444m"}
	p.awaitPools(apart)
	p.passPools()
	p.advance(time.Minute)
	whenApart := p.clock.Now().UTC().Format(time.RFC3339)
	p.advance(time.Minute)

	p.must(p.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: p.Name, Name: "logs"}}))
	for _, name := range []string{logsRecord, poolRecord("general"), poolRecord("data")} {
		p.awaitActivity(name, v1alpha1.ActivityOrphaned)
	}
	found := p.Sandbox.Plugin(t, "doctor", "-n", p.Name).Stdout
	if p.says(found, "still changed", "--to original"); strings.Contains(found, "delete attuneworkload") {
		t.Errorf("doctor offers to delete a record:\n%s", found)
	}

	p.says(p.plugin("undo", "ds/logs", "--wait"), "Everything is back: 3 pods of 1 workload")
	p.awaitPools(map[string]string{"general": "1", "data": "1"})
	p.says(p.plugin("undo", "ds/logs", "--to", untouched, "--wait"), "Everything is back: 3 pods")
	p.awaitPools(map[string]string{"general": "2", "data": "2"})
	p.says(p.plugin("undo", "ds/logs", "--to", whenApart, "--wait"), "Everything is back: 3 pods")
	p.awaitPools(apart)

	p.policyFor("logs", onLogs, strategy, "groupBy: {}")
	p.awaitRecord(logsRecord, "it has one size", func(s *status) bool { return len(s.State.Partitions) == 0 })
	p.says(p.plugin("history", "ds/logs"), "ds/logs@general", "1 → 48m")
	p.says(p.Sandbox.Plugin(t, "undo", "ds/logs", "--to", whenApart, "-n", p.Name).Stderr, "goes back only to")
}

func TestAnUndoOfOnePoolsChangeLeavesTheTemplateAndEnds(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "800m", map[string]int{"general": 1, "data": 1})
	p.policyFor("logs", onLogs, "updateStrategy: {type: Auto, maxConcurrentResizes: 3, templatePersistence: {enabled: true}}")
	withWebhooks(p.world, "rbac.writeTemplates=true")
	sizes := map[string]string{"general": "400m", "data": "444m"}
	p.awaitPools(sizes)
	first := p.Pods("logs")
	p.passPools()
	p.awaitTemplate(v1alpha1.KindDaemonSet, "logs", "444m 256Mi")
	for _, pod := range first {
		p.awaitGone(pod.Name, &corev1.Pod{})
	}
	p.awaitPools(sizes)
	p.Eventually("the new pods have passed", func() error {
		for _, pod := range p.Pods("logs") {
			if tried := workload.NewPod(pod).Trial; tried.Active() {
				p.advance(10 * time.Second)
				return fmt.Errorf("pod %s has %+v", pod.Name, tried)
			}
		}
		return nil
	})
	p.advance(time.Hour)
	p.awaitPools(map[string]string{"general": "200m", "data": "444m"})

	result := p.Sandbox.Plugin(t, "undo", "ds/logs", "--wait", "--timeout", "1m", "-n", p.Name)
	if p.says(result.Stdout, "200m → 400m", "Everything is back: 2 pods"); strings.Contains(result.Stderr, "lowers") || strings.Contains(result.Stdout, "800m") {
		t.Errorf("it says:\n%s%s", result.Stdout, result.Stderr)
	}
	p.awaitPools(sizes)
	p.awaitTemplate(v1alpha1.KindDaemonSet, "logs", "444m 256Mi")
}

func TestPoolsThatAwaitARolloutAreOneWorkload(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "2", map[string]int{"general": 1, "data": 1})
	var logs appsv1.DaemonSet
	p.Get("logs", &logs)
	before, first := logs.DeepCopy(), p.Pods("logs")
	resources := &logs.Spec.Template.Spec.Containers[0].Resources
	resources.Limits = resources.Requests
	p.must(p.Sandbox.Client.Patch(t.Context(), &logs, client.MergeFrom(before)))
	for _, pod := range first {
		p.awaitGone(pod.Name, &corev1.Pod{})
	}
	p.awaitPools(map[string]string{"general": "2", "data": "2"})
	p.AddUsage(p.Pods("logs"), sandbox.Container{Usage: prom.Usage{CPU: prom.Flat(0.04), Memory: prom.Flat(90 * prom.Mi), Interval: 2 * time.Minute}})
	var scan explain.Scan
	p.report(&scan, "scan", "--prometheus-url="+p.Sandbox.Prometheus.URL, "--set", "preset=Aggressive")
	waits := func(row int) bool { return scan.Workloads[row].AwaitingRollout.CPUReduction > 0 }
	p.must(want(fmt.Sprint(waits(0), waits(1), scan.Total.AwaitingRollout.Workloads), "true true 1"))
}

func TestTotalsCountAWorkloadOnceAndAllOfItsPods(t *testing.T) {
	t.Parallel()
	p := newPooled(t, "20m", map[string]int{"general": 2, "data": 1})
	var scan explain.Scan
	p.report(&scan, "scan", "--prometheus-url="+p.Sandbox.Prometheus.URL, "--by", "namespace")
	p.must(want(fmt.Sprint(len(scan.Workloads[0].Risks) > 0, len(scan.Workloads[1].Risks) > 0, scan.AtRisk, scan.Groups[0].AtRisk), "true true 1 1"))

	p.policyFor("logs", onLogs)
	p.start()
	for _, pool := range p.poolOf {
		p.awaitActivity(poolRecord(pool), v1alpha1.ActivityRecommending)
	}
	p.policyFor("logs", onLogs, "paused: true")
	p.awaitRecord(logsRecord, "it has seen the pause", func(s *status) bool { return s.PolicyGeneration == 2 })
	p.addNode("gpu")
	p.WaitForPods("logs", 4)
	p.awaitRecord(logsRecord, "it has the new pool's pod", func(s *status) bool { return s.Pods.Total == 1 })
	var listed explain.Recommendations
	var saved explain.Savings
	p.report(&listed, "recommendations")
	p.report(&saved, "savings")
	p.must(want(fmt.Sprint(listed.Total.Workloads, listed.Total.Pods, listed.Total.CPUTotal), "1 4 80m"))
	p.must(want(saved.Total, listed.Total))
}
