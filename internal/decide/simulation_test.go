package decide_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

var histories = flag.Int("histories", 2000, "how many random histories to simulate")

// budget is the policy's maxCpuIncreasePerMinute, where it has one.
const budget = 600

// history is one random life of a workload.
type history struct {
	*world

	random *rand.Rand
	// bucket is what is left of the budget, as of filled.
	bucket int64
	filled time.Time
	// blind hides one fact from the agent.
	blind func(*snapshot.Snapshot)
}

func oneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func randomTemplate(random *rand.Rand) string {
	return oneOf(random, "2 1Gi", "100m 256Mi", "200m/1 512Mi/2Gi", "1/1 1Gi/1Gi", "250m/250m 600Mi/600Mi", "400m/500m 1Gi/1Gi", "3/4 2Gi/3Gi", "0 1Gi", "0 0")
}

func randomPolicy(random *rand.Rand) string {
	values := func() string { return oneOf(random, "RequestsOnly", "RequestsAndLimits") }
	return fmt.Sprintf("cpu: {controlledValues: %s%s}, memory: {controlledValues: %s, allowDecrease: %t%s}, updateStrategy: {type: %s%s%s%s, maxConcurrentResizes: %d}",
		values(), oneOf(random, "", "", ", startupBoost: {multiplier: '2', duration: 2m}"),
		values(), random.IntN(4) > 0, oneOf(random, "", "", ", oomBump: {hold: 2h}"),
		oneOf(random, "Auto", "Auto", "OneShot", "Canary, canary: {percentage: 30, observationPeriod: 10m, autoPromote: true}"),
		oneOf(random, "", ", maxCpuIncreasePerMinute: 600m"),
		oneOf(random, "", "", ", resizeMethod: InPlaceOrRecreate"),
		oneOf(random, "", "", "", ", templatePersistence: {enabled: true}")+oneOf(random, "", ", initialSizing: true"),
		1+random.IntN(3))
}

func TestRandomHistoriesKeepTheInvariants(t *testing.T) {
	// The live heap is tiny, so by default the collector would run all the time.
	usual := debug.SetGCPercent(1000)
	t.Cleanup(func() { debug.SetGCPercent(usual) })
	for seed := range *histories {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			h := &history{world: newWorld(t, 1+random.IntN(3), randomTemplate(random), randomPolicy(random)), random: random}
			h.tweak, h.check, h.hurried = h.showFacts, h.checkResize, seed%20 != 0
			for range 12 {
				h.disturb()
				h.run(oneOf(random, 0, time.Second, time.Minute, 4*time.Minute, 20*time.Minute, 70*time.Minute))
			}
			h.checkDeterminism()
			h.checkQuiet()
		})
	}
}

func (h *history) showFacts(s *snapshot.Snapshot) {
	if h.now.Sub(h.filled) >= time.Minute {
		h.bucket, h.filled = budget, h.now
	}
	s.Budget = &snapshot.Budget{Available: snapshot.Amounts{CPU: h.bucket, Memory: size.Max}}
	if h.blind != nil {
		h.blind(s)
	}
}

func (h *history) disturb() {
	i := h.random.IntN(len(h.pods))
	pod := h.pods[i]
	oneOf(h.random,
		func() { h.replace(i) },
		func() { h.addPod() },
		func() { h.addAdmittedPod() },
		func() { h.rollOut() },
		func() { h.edit(randomTemplate(h.random)) },
		func() { h.setPolicy(randomPolicy(h.random)) },
		func() { h.cpu = oneOf[int64](h.random, 50, 400, 900) },
		func() { h.memory = oneOf[int64](h.random, 100, 500, 900) * size.Mi },
		func() { h.crashAfter = h.random.IntN(8) },
		func() { h.oomKill(pod) },
		func() { h.oomKill(pod) },
		func() { pod.kill("Error") },
		func() { pod.stop("OOMKilled"); h.run(time.Minute); pod.restart() },
		func() { pod.setReady(h.random.IntN(2) == 0) },
		func() { pod.obstacle = oneOf(h.random, "", "Deferred", "Infeasible", "Error") },
		func() {
			h.node.Status.Allocatable = workload.Requirements(sized(oneOf(h.random, "900m 1Gi", "1000 4000Gi"))).Requests
		},
		func() { h.throttled = oneOf(h.random, 0, size.One) },
		func() {
			h.measurement = oneOf(h.random, v1alpha1.MeasurementFresh, v1alpha1.MeasurementStale, v1alpha1.MeasurementUnavailable)
		},
		func() {
			h.blind = oneOf(h.random, nil, nil,
				func(s *snapshot.Snapshot) { s.Nodes = nil },
				func(s *snapshot.Snapshot) { s.Measured = nil },
				func(s *snapshot.Snapshot) { s.Quotas = snapshot.Unknown[[]corev1.ResourceQuota]("forbidden") },
				func(s *snapshot.Snapshot) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("forbidden") },
				func(s *snapshot.Snapshot) { s.Namespace = snapshot.Unknown[*corev1.Namespace]("forbidden") })
		},
	)()
}

// oomKill checks that a kill under a size that lowered memory restores the memory.
func (h *history) oomKill(pod *modelPod) {
	before := workload.NewPod(pod.Pod)
	pod.kill("OOMKilled")
	h.settle()
	was := before.Trial
	if was == nil || was.Phase != trial.Observing {
		return
	}
	if pod.obstacle == "Infeasible" && h.has(v1alpha1.ReasonRevertFailed) {
		// The node takes no resize at all, so the most that can be done is to say so.
		return
	}
	from, tried := was.From[app], was.To[app]
	after := workload.NewPod(pod.Pod).SpecResources[app]
	if workload.QoS(&pod.Spec, was.From) != workload.QoS(&pod.Spec, was.To) {
		// A pod that was created Burstable has to stay so.
		from.MemoryRequest -= v1alpha1.Bytes(size.Mi)
	}
	if tried.MemoryRequest < from.MemoryRequest && after.MemoryRequest < from.MemoryRequest ||
		tried.MemoryLimit < from.MemoryLimit && after.MemoryLimit < from.MemoryLimit {
		h.t.Fatalf("a harmful size was left in place on %s\n%s", pod.Name, h.dump())
	}
}

func (h *history) checkResize(action plan.PodAction) {
	pod, to := action.Pod, action.Resize[app]
	fail := func(problem string) { h.t.Fatalf("resize of %s to %v: %s\n%s", pod.Name, to, problem, h.dump()) }
	if workload.QoS(&pod.Spec, action.Resize) != workload.QoS(&pod.Spec, pod.SpecResources) {
		fail("the QoS class changes")
	}
	for _, r := range size.Resources {
		if to.Limit(r) > 0 && to.Request(r) > to.Limit(r) {
			fail("a request exceeds its limit")
		}
		if had := pod.SpecResources[app]; (had.Request(r) == 0) != (to.Request(r) == 0) || (had.Limit(r) == 0) != (to.Limit(r) == 0) {
			fail("a value appears or disappears")
		}
	}
	marked := pod.ObjectMeta
	action.Metadata.ApplyTo(&marked)
	if marked.Labels[v1alpha1.LabelTracked] != "true" && marked.Annotations[v1alpha1.AnnotationStartupBoost] == "" {
		fail("the pod is not tracked")
	}
	increase := int64(to.CPURequest - pod.StatusResources[app].CPURequest)
	if increase > 0 && action.Action != plan.Revert && h.policy.Spec.UpdateStrategy.MaxCPUIncreasePerMinute != "" {
		if h.bucket -= increase; h.bucket < 0 {
			fail("the budget is overdrawn")
		}
	}
}

func (h *history) checkDeterminism() {
	snapshot := h.snapshot()
	record := snapshot.Record.DeepCopy()
	first, second := decide.Decide(snapshot), decide.Decide(snapshot)
	if !equality.Semantic.DeepEqual(first.Status, second.Status) || !equality.Semantic.DeepEqual(record, snapshot.Record) {
		h.t.Fatalf("Decide changed its snapshot, or gave two answers\n%s", h.dump())
	}
	if receipt := first.Status.Receipt; receipt != nil && !recommend.Replay(receipt).Reproduced {
		h.t.Fatalf("the receipt does not replay: %s", recommend.Replay(receipt).Message)
	}
}

// checkQuiet mends everything, and expects the writes to stop.
func (h *history) checkQuiet() {
	h.blind, h.measurement, h.throttled, h.crashAfter = nil, v1alpha1.MeasurementFresh, 0, -1
	for _, pod := range h.pods {
		pod.obstacle = ""
		pod.setReady(true)
	}
	for quiet, hours := 0, 0; quiet < 2; hours += 2 {
		if hours > 120 {
			h.t.Fatalf("the workload never settles\n%s", h.dump())
		}
		before := h.writes
		h.run(2 * time.Hour)
		// Fresh evidence is stored once per cooldown.
		if quiet++; h.writes-before > 2 || h.record.Status.Activity == v1alpha1.ActivityWaiting {
			quiet = 0
		}
	}
	h.wantUntracked()
}
