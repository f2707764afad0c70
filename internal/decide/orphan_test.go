package decide_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const day = 24 * time.Hour

// orphan takes the policy away, as the policy loop would.
func (w *world) orphan(more ...func(*snapshot.Snapshot)) {
	w.record.Spec.Policy, w.record.Spec.FormerPolicy = "", "web"
	w.tweak = func(s *snapshot.Snapshot) {
		s.Orphaned, s.Policy, s.Settings, s.Measured = true, snapshot.Policy{}, snapshot.Fact[*settings.Settings]{}, nil
		for _, tweak := range more {
			tweak(s)
		}
	}
}

// adopt gives the record to a new policy with the old one's spec.
func (w *world) adopt() {
	w.record.Spec.Policy, w.record.Spec.FormerPolicy, w.tweak = "web", "", nil
	w.policy = w.policy.DeepCopy()
	w.policy.UID += "+"
}

func withoutWorkload(s *snapshot.Snapshot) {
	s.Workload, s.Pods = snapshot.Known[*workload.Workload](nil), snapshot.Known[[]*workload.Pod](nil)
}

// wantToStay checks that the record is kept for just so long.
func (w *world) wantToStay(d time.Duration) {
	w.t.Helper()
	if w.run(d - time.Second); w.plan.Released {
		w.t.Fatalf("the record went before %s\n%s", d, w.dump())
	}
	if !w.plan.Wake.Equal(w.now.Add(time.Second)) {
		w.t.Fatalf("the next pass is at %s\n%s", w.plan.Wake, w.dump())
	}
	if w.run(time.Second); !w.plan.Released {
		w.t.Fatalf("the record stays after %s\n%s", d, w.dump())
	}
}

func TestARecordStaysUntilThirtyDaysAfterItsPodsAreBack(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", auto)
	w.run(10 * time.Minute)
	w.orphan()
	w.hurried = true
	w.run(40 * day)
	w.wantSizes("1 1Gi")
	w.wantSaid(v1alpha1.ReasonOrphaned, "Policy web no longer sizes the workload", "replace the pods")
	if s := w.record.Status; w.plan.Released || s.Activity != v1alpha1.ActivityOrphaned || len(s.Verdicts) != 1 ||
		s.Savings != (v1alpha1.WorkloadSavings{}) || s.Sync != nil || s.Containers[0].Next != nil || s.Containers[0].Current != sized("1 1Gi") {
		t.Fatal(w.dump())
	}
	w.replace(0)
	w.run(31 * day)
	w.replace(0)
	w.settle()
	w.wantSaid(v1alpha1.ReasonOrphaned, "kept for a later policy until 11 Jun 2026 11:10 UTC", "")
	w.wantToStay(30 * day)
}

func TestAWrittenTemplateKeepsTheRecordUntilItsOwnerSetsItAgain(t *testing.T) {
	w := newWorld(t, 1, "2 1Gi", persisting)
	w.run(10 * time.Minute)
	w.rollOut()
	w.orphan()
	w.hurried = true
	w.run(31 * day)
	w.wantTemplate("1 1Gi")
	w.wantSaid(v1alpha1.ReasonOrphaned, "still has sizes", v1alpha1.AnnotationOriginalSize)
	w.edit("2 1Gi")
	w.wantToStay(30 * day)
}

func TestARecordWithNoSizeOfOursWaitsOnlyForAReplacement(t *testing.T) {
	advised := newWorld(t, 1, "2 1Gi", "updateStrategy: {type: Recommend}")
	advised.run(time.Hour)
	advised.orphan()
	if advised.settle(); !advised.plan.Released {
		t.Errorf("a record of advice stays\n%s", advised.dump())
	}

	fitting := newWorld(t, 1, "480m 1Gi", auto)
	fitting.run(time.Hour)
	fitting.orphan()
	fitting.wantToStay(time.Hour)

	deleted := newWorld(t, 1, "2 1Gi", auto)
	deleted.run(time.Hour)
	deleted.orphan(withoutWorkload)
	deleted.wantToStay(time.Hour)
}

func TestARecordIsNotDeletedOnWhatCannotBeReadOrBeforeItsHandover(t *testing.T) {
	for name, doubt := range map[string]func(*snapshot.Snapshot){
		"workload": func(s *snapshot.Snapshot) { s.Workload = snapshot.Unknown[*workload.Workload]("denied") },
		"pods":     func(s *snapshot.Snapshot) { s.Pods = snapshot.Unknown[[]*workload.Pod]("denied") },
		"handover": func(s *snapshot.Snapshot) { s.Record.Spec.Policy, s.Record.Spec.FormerPolicy = "web", "" },
	} {
		w := newWorld(t, 1, "480m 1Gi", auto)
		w.run(time.Hour)
		w.orphan(doubt)
		if w.run(2 * time.Hour); w.plan.Released {
			t.Errorf("%s: the record went\n%s", name, w.dump())
		}
	}
}

func TestAnOrphanedRecordRevertsAndSpreadsNothing(t *testing.T) {
	harmed := newWorld(t, 1, "2 1Gi", auto)
	harmed.run(time.Minute)
	harmed.orphan()
	harmed.pods[0].crashTwice()
	harmed.run(time.Minute)
	harmed.wantSizes("2 1Gi")

	w := newWorld(t, 3, "2 1Gi", "updateStrategy: {type: Canary, canary: {percentage: 10, observationPeriod: 10m, autoPromote: true}}")
	w.run(time.Minute)
	w.orphan()
	w.run(2 * time.Hour)
	w.wantSizes("1 1Gi", "2 1Gi")
	w.wantHistory("Recommendation Success abandoned")
	w.wantUntracked()
}

func TestALaterPolicyKeepsTheCooldownAndTheHistory(t *testing.T) {
	w := newWorld(t, 1, "2 1Gi", auto)
	w.run(10 * time.Minute)
	w.orphan()
	w.run(time.Minute)
	w.adopt()
	w.run(48 * time.Minute)
	w.wantVerdict(v1alpha1.ReasonCooldownActive)
	w.wantSizes("1 1Gi")
	w.run(10 * time.Minute)
	w.wantSizes("500m 1Gi")
	w.wantHistory("Recommendation Success", "Recommendation Success")
	if w.record.Status.State.Orphan != nil {
		t.Error(w.dump())
	}
}
