package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/kubelet"
)

// recordsWhere returns the names of the workloads whose status matches.
func (w *world) recordsWhere(match func(*status) bool) (names []string) {
	var records v1alpha1.AttuneWorkloadList
	w.must(w.Sandbox.Client.List(w.t.Context(), &records, client.InNamespace(w.Name)))
	for i := range records.Items {
		if match(&records.Items[i].Status) {
			names = append(names, records.Items[i].Spec.Name)
		}
	}
	return names
}

// awaitQueue returns the workloads under observation, once there are so many and others wait for a place.
func (w *world) awaitQueue(observed, queued int) (names []string) {
	w.t.Helper()
	w.Eventually(fmt.Sprintf("%d are observed and %d wait", observed, queued), func() error {
		names = w.recordsWhere(func(s *status) bool { return s.Pods.Observing > 0 })
		waiting := w.recordsWhere(func(s *status) bool { return s.State.Brake.Waiting })
		return want([3]int{len(names), int(w.observing()), len(waiting)}, [3]int{observed, observed, queued})
	})
	return names
}

// watchTrials returns the most workloads that have had a pod on trial at once, from every write of a record.
// A change stays open for one more pass after its last pod has passed, and needs no place then.
func (w *world) watchTrials() *atomic.Int32 {
	// With no version, the watch would wait for the cache to catch up with other kinds' writes, and give up.
	fromCache := &client.ListOptions{Namespace: w.Name, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	changes, err := w.Sandbox.Client.Watch(w.t.Context(), &v1alpha1.AttuneWorkloadList{}, fromCache)
	w.must(err)
	most, open := &atomic.Int32{}, map[string]bool{}
	go func() {
		for change := range changes.ResultChan() {
			if record, ok := change.Object.(*v1alpha1.AttuneWorkload); ok {
				pods := record.Status.Pods
				if open[record.Name] = true; record.Status.State.Open == nil || pods.Applying+pods.Observing+pods.Evaluating == 0 {
					delete(open, record.Name)
				}
				most.Store(max(most.Load(), int32(len(open))))
			}
		}
	}()
	return most
}

func TestTheBrakeLowersFewAtOnceAndStopsWhenThreeAreHarmed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 8 {
		d := fitting(fmt.Sprint("app", i))
		d.Containers[0].MemoryLimit = limitOver1Gi()
		w.Deploy(d)
		w.policy(d.Name, "updateStrategy: {type: Auto, cooldown: 6h}", "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	}
	most, flags := w.watchTrials(), []string{"--max-concurrent-decreases=3", "--max-concurrent-reconciles=8"}
	w.start(flags...)
	first := w.awaitQueue(3, 5)
	queued := w.recordsWhere(func(s *status) bool { return s.State.Brake.Waiting })
	w.explains("deploy/"+queued[0], "DecreaseQueued", "--max-concurrent-decreases")
	w.awaitMetric(3, "attune_decreases_in_progress")
	w.awaitMetric(5, "attune_decreases_waiting")

	w.stop()
	w.start(flags...)
	w.awaitMetric(3, "attune_decreases_in_progress")
	w.advance(5 * time.Minute)
	second := w.awaitQueue(3, 2)
	if slices.ContainsFunc(second, func(name string) bool { return slices.Contains(first, name) }) {
		t.Fatalf("%v came after %v", second, first)
	}

	// The sizes of the first three are accepted, so their harm frees no place.
	for _, name := range first {
		w.Control(w.Pods(name)[0]).Kill("app", kubelet.OOMKilled)
		w.awaitSize(name, "240m", "1Gi")
	}
	last := slices.DeleteFunc(queued, func(name string) bool { return slices.Contains(second, name) })
	w.awaitVerdict("deployment-"+last[0], v1alpha1.ReasonDecreasesStopped)
	w.awaitEvents(v1alpha1.ReasonDecreasesStopped)
	w.awaitCondition(last[0], v1alpha1.ConditionResizeBlocked, string(v1alpha1.ReasonDecreasesStopped))

	// By now the harm is too old to start a stop, so only the stored one holds.
	w.stop()
	w.advance(61 * time.Minute)
	w.start(flags...)
	w.awaitQueue(0, 0)
	w.awaitMetric(1, "attune_decreases_stopped", "scope=namespace")
	w.explains("deploy/"+last[0], "DecreasesStopped", "kubectl attune resume --all -n "+w.Name)
	w.must(w.doctorFails("brake", "resume"))
	for _, name := range last {
		w.must(w.checkSize(name, "240m", "1Gi"))
	}

	if output := w.plugin("resume", "--all"); !strings.Contains(output, "the brake's stop has ended") {
		t.Errorf("resume says: %s", output)
	}
	for _, name := range last {
		w.awaitSize(name, "240m", "717Mi")
	}
	w.awaitMetric(0, "attune_decreases_stopped", "scope=namespace")
	if most.Load() != 3 {
		t.Errorf("%d workloads were on trial at once, want 3", most.Load())
	}
}

// provokeStop has a record say that decreases were stopped. Call it last, since it holds the whole namespace.
func (w *world) provokeStop() {
	w.Eventually("a record holds a stop", func() error {
		var record v1alpha1.AttuneWorkload
		w.Get(webRecord, &record)
		record.Status.State.Brake.Stop.Namespace = new(metav1.NewTime(w.clock.Now()))
		return w.Sandbox.Client.Status().Update(w.t.Context(), &record)
	})
}
