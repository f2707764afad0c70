package agent_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

func TestAnObservationGoesOnThroughAKilledLeaderAndAChangedCount(t *testing.T) {
	t.Parallel()
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	candidate := func(name string, shards int) *sandbox.Agent {
		a, err := w.Sandbox.StartAgent(t.Context(), sandbox.AgentOptions{
			Env:   []string{"POD_NAME=" + name},
			Flags: []string{"--leader-elect", fmt.Sprint("--shard=", agentinfo.ShardOf(w.Name, shards).Index), fmt.Sprint("--shards=", shards)},
		})
		w.must(err)
		return a
	}
	// Each handover has a workload of its own to revert.
	for _, name := range []string{"web", "api"} {
		d := web(1)
		d.Name, d.Containers[0].CPU, d.Containers[0].MemoryLimit = name, "240m", limitOver1Gi()
		w.Deploy(d)
		w.policy(name, "updateStrategy: {type: Auto, safetyObservationPeriod: 1h}", "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	}
	leader := candidate("leader", 3)
	first, second := w.awaitObservedPod("web"), w.awaitObservedPod("api")

	standby := candidate("standby", 3)
	leader.Kill()
	w.expectOneRevertOnOOMKill("web", first)
	if diff := cmp.Diff(second.Annotations, w.Pods("api")[0].Annotations); diff != "" {
		t.Errorf("the standby changed the other pod's trial (-before +after):\n%s", diff)
	}

	candidate("successor", 2)
	w.must(standby.Stop())
	w.expectOneRevertOnOOMKill("api", second)
	w.expectOneResizeAndOneRevert("web")
}

// awaitObservedPod returns a Deployment's only pod, once its lowered memory is observed.
func (w *world) awaitObservedPod(name string) *corev1.Pod {
	w.t.Helper()
	w.Eventually(name+"'s pod is observed", func() error {
		last := workload.NewPod(w.Pods(name)[0]).Trial
		return want(last != nil && last.Phase == trial.Observing, true)
	})
	return w.awaitSize(name, "240m", "717Mi")[0]
}

func (w *world) expectOneRevertOnOOMKill(name string, pod *corev1.Pod) {
	w.t.Helper()
	w.Control(pod).Kill("app", kubelet.OOMKilled)
	w.awaitSize(name, "240m", "1Gi")
	w.expectOneResizeAndOneRevert(name)
}

func (w *world) expectOneResizeAndOneRevert(name string) {
	w.t.Helper()
	s := w.awaitRecord(workload.RecordName(v1alpha1.KindDeployment, name), "the revert has ended", func(s *status) bool {
		return s.State.Revert == nil && s.State.ConsecutiveReverts == 1
	})
	if h := s.History; len(h) != 1 || h[0].Result != v1alpha1.ResultReverted || h[0].Reason != "oomkill" {
		w.t.Errorf("%s has the history %+v, want one change, reverted for oomkill", name, h)
	}
	// A pod's generation counts the changes to its spec, from 1.
	if pod := w.Pods(name)[0]; pod.Generation != 3 {
		w.t.Errorf("pod %s was resized %d times, want there and back", pod.Name, pod.Generation-1)
	}
}
