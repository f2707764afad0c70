package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	roomy  = "800m/1600m 800Mi/1600Mi"
	shrunk = "480m/1600m 650Mi/1300Mi"
)

func TestOneHarmedPodTakesBackTheWholeChange(t *testing.T) {
	const slo = "updateStrategy: {type: Auto, sloGuardrails: [{name: latency, query: up, threshold: '1', comparison: above}]}"
	for harm, c := range map[string]struct {
		spec string
		hurt func(*world)
		late bool
	}{
		"oomkill":     {shrinking + auto, func(w *world) { w.pods[1].kill("OOMKilled") }, false},
		"restart":     {shrinking + auto, func(w *world) { w.pods[1].kill("Error"); w.pods[1].kill("Error") }, false},
		"notready":    {shrinking + auto, func(w *world) { w.pods[1].setReady(false) }, true},
		"throttle":    {"cpu: {controlledValues: RequestsAndLimits}, " + auto, func(w *world) { w.throttled = 60 * size.Percent }, true},
		"slo:latency": {slo, func(w *world) { w.breached.Value = true }, true},
	} {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t, 3, roomy, c.spec)
			w.run(time.Minute)
			c.hurt(w)
			w.settle()
			if c.late {
				w.wantHistory(passed)
				w.run(5 * time.Minute)
			}
			w.wantSizes(roomy)
			w.wantHistory("Recommendation Reverted " + harm)
			w.wantUntracked()
		})
	}
}

func TestWhatTheChangeCannotHaveCausedIsNotReverted(t *testing.T) {
	for name, c := range map[string]struct {
		spec   string
		before func(*world)
		after  func(*world)
	}{
		"a kill with memory unchanged": {spec: auto, after: func(w *world) { w.pods[0].kill("OOMKilled"); w.pods[0].kill("OOMKilled") }},
		"a kill before the change":     {spec: shrinking + auto, before: func(w *world) { w.pods[0].kill("OOMKilled") }},
		"one restart":                  {spec: shrinking + auto, after: func(w *world) { w.pods[0].kill("Error") }},
		"throttling at the same limit": {spec: auto, after: func(w *world) { w.throttled = size.One }},
		"autoRevert off": {
			spec: shrinking + "updateStrategy: {type: Auto, autoRevert: false}", after: func(w *world) { w.pods[0].kill("OOMKilled") },
		},
		"the restart that the resize asks for": {spec: shrinking + auto, after: func(w *world) { w.pods[0].kill("Error") }, before: func(w *world) {
			w.pods[0].edit().Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: size.Memory, RestartPolicy: corev1.RestartContainer}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, roomy, c.spec)
			if c.before != nil {
				c.before(w)
			}
			w.run(time.Minute)
			if c.after != nil {
				c.after(w)
			}
			w.run(20 * time.Minute)
			w.wantHistory(passed)
			w.wantUntracked()
		})
	}
}

func TestARevertNeedsNothingButThePods(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+auto)
	w.settle()
	w.wantSizes(shrunk)
	w.measurement = v1alpha1.MeasurementUnavailable
	w.setPolicy("cpu: {overhead: lots}, " + auto)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Nodes, s.Workload.Value, s.Namespace.Value = nil, nil, nil
		s.Workload, s.Namespace = snapshot.Unknown[*workload.Workload]("no"), snapshot.Unknown[*corev1.Namespace]("no")
		s.Quotas, s.HPAs = snapshot.Unknown[[]corev1.ResourceQuota]("no"), snapshot.Unknown[[]hpa.Autoscaler]("no")
	}
	w.pods[0].kill("OOMKilled")
	w.settle()
	w.wantSizes(roomy)
}

func TestARefusedRevertIsReportedAndRetried(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.settle()
	w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Message: "denied"} }
	w.pods[0].kill("OOMKilled")
	w.run(10 * time.Minute)
	w.wantVerdict(v1alpha1.ReasonRevertFailed)
	w.wantHistory("Recommendation Failed oomkill")
	w.refuse = nil
	w.run(2 * time.Minute)
	w.wantSizes(roomy)
	w.wantHistory("Recommendation Reverted oomkill")
}

func TestARevertedSizeBacksOffAndIsThenLeftOut(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	for _, backoff := range []time.Duration{2 * time.Hour, 4 * time.Hour, 8 * time.Hour} {
		w.settle()
		w.wantSizes(shrunk)
		w.pods[0].kill("Error")
		w.pods[0].kill("Error")
		w.run(backoff - time.Second)
		w.wantSizes(roomy)
		w.now = w.now.Add(time.Second)
	}
	w.run(48 * time.Hour)
	w.wantSizes(roomy)
	w.wantVerdict(v1alpha1.ReasonSizeRejected)
}

func TestAKillUnderObservationRulesTheMemoryOutAtOnce(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.settle()
	w.pods[0].kill("OOMKilled")
	w.run(2*time.Hour - time.Second)
	w.wantSizes(roomy)
	w.run(2 * week)
	// CPU was not to blame, and goes on alone.
	w.wantSizes(memoryBack)
	w.wantVerdict(verdict.ReasonHeldAfterHarm)
	if w.record.Status.State.ConsecutiveReverts != 0 {
		t.Error("a passed change did not reset the backoff")
	}
}

func TestRevertingACatchUpWithdrawsTheAcceptedSize(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+auto)
	w.run(3 * time.Hour)
	fresh := w.replace(1)
	w.settle()
	fresh.kill("OOMKilled")
	w.run(time.Hour)
	w.wantSizes(memoryBack, roomy)
	if w.record.Status.State.Accepted != nil {
		t.Error(w.dump())
	}
}

func TestAPodThatIsKilledAtNoLessThanTheAcceptedMemoryIsNotCaughtUpToIt(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.run(3 * time.Hour)
	w.cpu = 250
	w.run(time.Minute)
	fresh := w.addPod()
	w.settle()
	w.wantSizes("300m/1600m 650Mi/1300Mi")
	fresh.kill("OOMKilled")
	w.run(time.Hour)
	w.wantSizes(memoryBack, roomy)
}

func TestARevertInBackOffIsRepairedOnceTheContainerRuns(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	pod := w.pods[0]
	pod.kill("Error")
	pod.kill("Error")
	w.settle()
	pod.stop("OOMKilled")
	w.run(2 * time.Minute)
	w.wantVerdict(v1alpha1.ReasonResizeUnconfirmed)
	if pod.cgroup != sized(shrunk).MemoryLimit {
		t.Fatal("the model let the revert take")
	}
	pod.restart()
	w.run(2 * time.Minute)
	if pod.cgroup < sized(roomy).MemoryLimit {
		t.Fatalf("the real limit is still %s\n%s", pod.cgroup, w.dump())
	}
	w.wantUntracked()
}

func TestAContainerThatDiesTooFastToRepairIsNamed(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	pod := w.pods[0]
	pod.kill("Error")
	w.settle()
	for range 4 {
		pod.stop("OOMKilled")
		w.run(time.Minute)
		pod.restart()
	}
	pod.stop("OOMKilled")
	w.settle()
	if v := w.record.Status.Verdicts[0]; v.Reason != v1alpha1.ReasonResizeUnconfirmed || v.Effect != v1alpha1.EffectBlock {
		t.Error(w.dump())
	}
}

func TestAJobRunThatEndsUnharmedPassesObservation(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", "updateStrategy: {type: Canary, canary: {percentage: 10, observationPeriod: 10m, autoPromote: true}}")
	w.batch = true
	w.run(time.Minute)
	w.pods[0].edit().Status.Phase = corev1.PodSucceeded
	w.run(20 * time.Minute)
	if state := w.record.Status.State; state.Open != nil || state.Accepted == nil {
		t.Error(w.dump())
	}
}

func TestTheNextStepStartsFromTheSizeThatARefusedRevertGoesBackTo(t *testing.T) {
	w := newWorld(t, 1, "8 1Gi", auto)
	w.settle()
	w.wantSizes("4 1Gi")
	w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Message: "denied"} }
	w.pods[0].crashTwice()
	w.run(3 * time.Hour)
	w.wantVerdict(v1alpha1.ReasonRevertFailed)
	if next := w.record.Status.Containers[0].Next.CPURequest; next != 4000 {
		t.Errorf("the next size is %s, a second step\n%s", next, w.dump())
	}
}
