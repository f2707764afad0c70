package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// staysAtThree waits until the HPA reads just its target, and then for longer than it takes
// to scale in. The HPA keeps the time of its last change, so a passing one shows too.
func (w *world) staysAtThree(when string, percent int32) {
	w.t.Helper()
	w.Eventually("the HPA reads its target "+when, func() error {
		var h hpa.Autoscaler
		if w.Get("web", &h); len(h.Status.CurrentMetrics) == 0 || h.Status.CurrentMetrics[0].Resource == nil {
			return fmt.Errorf("it has no reading: %v", h.Status.Conditions)
		}
		return want([2]int32{hpa.Targets(&h)[0].Percent, *h.Status.CurrentMetrics[0].Resource.Current.AverageUtilization}, [2]int32{percent, percent})
	})
	time.Sleep(sandbox.ScaleInWindow + time.Second)
	var h hpa.Autoscaler
	if w.Get("web", &h); h.Status.LastScaleTime != nil || h.Status.CurrentReplicas != 3 {
		w.t.Fatalf("%s the HPA has %d replicas, and last scaled at %v", when, h.Status.CurrentReplicas, h.Status.LastScaleTime)
	}
}

// The HPA controller is the real one, and its metrics API is simulated.
func TestTheRealHPAControllerKeepsItsReplicaCount(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 3)
	// Its second metric is on memory, which the metrics API does not serve.
	w.Apply(tunedHPA[:strings.LastIndex(tunedHPA, "\n")])
	w.patch("web", &hpa.Autoscaler{}, `{"spec":{"maxReplicas":10}}`)
	autoscaler := w.Autoscale(900)
	w.staysAtThree("at first", 60)

	w.policy("web", "updateStrategy: {type: Auto, cooldown: 1m}")
	w.start()
	pods := w.awaitSize("web", "300m", "1Gi")
	w.staysAtThree("after a resize", 100)

	w.Control(pods[0]).Kill("app", kubelet.Crashed)
	w.Control(pods[0]).Kill("app", kubelet.Crashed)
	w.awaitSize("web", "500m", "1Gi")
	w.staysAtThree("after a revert", 60)

	resizeAgain := func() {
		w.advance(3 * time.Minute)
		w.observe(webRecord, 3)
		w.awaitSize("web", "300m", "1Gi")
	}
	resizeAgain()
	w.plugin("undo", "deploy/web")
	w.awaitSize("web", "500m", "1Gi")
	w.staysAtThree("after an undo", 60)

	w.plugin("resume", "deploy/web")
	w.awaitRecord(webRecord, "the undo has ended", func(s *status) bool { return s.State.Undo == "" })
	resizeAgain()
	var policy v1alpha1.AttunePolicy
	w.Get("web", &policy)
	w.must(w.Sandbox.Client.Delete(t.Context(), &policy))
	w.awaitRecord(webRecord, "it has outlived the policy", func(s *status) bool { return s.State.Orphan != nil })
	w.staysAtThree("after the policy's deletion", 100)

	// The new pods have the template's 500m, so the target is 60% of 500m over a mean of 400m.
	autoscaler.Load.Store(1800)
	w.awaitTarget(75)
	w.Eventually("twice the load has twice the pods", func() error { return want(len(w.Pods("web")), 6) })
}

func TestAnHPAOnAWorkloadsOwnerCounts(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 1)
	owner := &corev1.ConfigMap{}
	owner.Name = "operator"
	w.Create(owner)
	owned := fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"operator","uid":%q}]}}`, owner.UID)
	w.patch("web", &appsv1.Deployment{}, owned)
	w.patch("web", &hpa.Autoscaler{}, `{"metadata":{"annotations":null},"spec":{"scaleTargetRef":{"apiVersion":"example.com/v1","kind":"ConfigMap","name":"operator"}}}`)
	w.policy("web", auto)
	w.start()
	w.awaitVerdict(webRecord, v1alpha1.ReasonHPAConflict)
	w.must(w.checkSize("web", "500m", "1Gi"))
	w.explains("deploy/web", "HPA web scales at 60% of the cpu request", "attune.io/auto-tune=true")

	w.patch("web", &hpa.Autoscaler{}, `{"metadata":{"annotations":{"attune.io/auto-tune":"true"}}}`)
	w.awaitSize("web", "300m", "1Gi")
	w.awaitTarget(100)

	// With a second workload under the owner, no percentage suits both.
	other := web(1)
	other.Name = "worker"
	w.Deploy(other)
	w.patch("worker", &appsv1.Deployment{}, owned)
	w.advance(5 * time.Minute)
	w.awaitAverageValue("300m")
}

func (w *world) awaitAverageValue(usage string) {
	w.t.Helper()
	w.Eventually("the HPA scales at "+usage, func() error {
		var h hpa.Autoscaler
		w.Get("web", &h)
		return want(fmt.Sprint(h.Spec.Metrics[0].Resource.Target.AverageValue, len(h.Annotations)), usage+" 1")
	})
}
