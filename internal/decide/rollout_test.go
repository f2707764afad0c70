package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

func TestHarmRestartsASoleReplicaThatNoStepWould(t *testing.T) {
	w := newWorld(t, 0, "480m 800Mi", "memory: {allowDecrease: true}, "+auto)
	podspec.RestartOn(&w.template.Containers[0], size.Memory)
	pod := w.addPod()
	w.run(2 * time.Hour)
	w.wantSizes("480m 800Mi")
	w.wantVerdict(v1alpha1.ReasonLastReplica)

	w.addPod()
	w.run(2 * time.Hour)
	w.wantSizes("480m 650Mi")
	w.pods = w.pods[:1]
	pod.kill("OOMKilled")
	w.run(time.Minute)
	w.wantSizes("480m 800Mi")
}

func TestAStalledRolloutIsNotSettled(t *testing.T) {
	w := newWorld(t, 2, "480m 650Mi", auto)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Workload.Value.Rollout, s.Workload.Value.PastDeadline = "pods are being replaced", true
	}
	w.settle()
	if w.wantVerdict(verdict.ReasonRolloutStalled); w.record.Status.Activity != v1alpha1.ActivityBlocked {
		t.Errorf("got the activity %s", w.record.Status.Activity)
	}
}

func TestATemplateIsRestoredOnlyWhileItsPodsCannotBeCreated(t *testing.T) {
	refuse := func(s *snapshot.Snapshot) { s.Workload.Value.CannotCreate = "no" }
	for name, c := range map[string]struct {
		before   func(*world)
		stall    time.Duration
		template string
	}{
		"a lasting refusal":         {func(*world) {}, 2 * time.Minute, "800m 1Gi"},
		"a passing one":             {func(*world) {}, 30 * time.Second, "480m 1Gi"},
		"after a smaller pod began": {func(w *world) { w.replace(0) }, 2 * time.Minute, "480m 1Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, "800m 1Gi", persisting)
			w.run(6 * time.Minute)
			w.wantTemplate("480m 1Gi")
			c.before(w)
			w.tweak = refuse
			w.run(c.stall)
			w.tweak = nil
			w.run(30 * time.Hour)
			w.wantTemplate(c.template)
			if restored := c.template == "800m 1Gi"; w.has(verdict.ReasonTemplateRestored) != restored {
				t.Errorf("the restore should be reported: %t\n%s", restored, w.dump())
			}
		})
	}
}

func TestACronJobsTemplateIsRestoredWhenItsJobGetsNoPod(t *testing.T) {
	w := newWorld(t, 0, "800m 1Gi", "updateStrategy: {type: Recommend, templatePersistence: {enabled: true, when: OnRecommendation}}")
	w.batch = true
	w.addPod().edit().Status.Phase = corev1.PodSucceeded
	w.run(10 * time.Minute)
	w.wantTemplate("480m 1Gi")
	w.tweak = func(s *snapshot.Snapshot) { s.Workload.Value.ActiveJobs = 1 }
	w.run(5 * time.Hour)
	w.wantTemplate("800m 1Gi")
	if w.wantVerdict(verdict.ReasonTemplateRestored); w.record.Status.State.Open != nil {
		t.Errorf("the change is still open\n%s", w.dump())
	}
}
