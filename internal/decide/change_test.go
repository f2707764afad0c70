package decide_test

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	auto = "updateStrategy: {type: Auto}"
	// shrinking lets memory and its limit fall.
	shrinking = "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}, "
	passed    = "Recommendation Success"
)

func TestAutoStepsOneCooldownApartUntilWithinTheFilter(t *testing.T) {
	w := newWorld(t, 3, "2 1Gi", auto)
	w.run(59 * time.Minute)
	w.wantSizes("1 1Gi")
	w.wantVerdict(v1alpha1.ReasonCooldownActive)
	w.run(2 * time.Minute)
	w.wantSizes("500m 1Gi")
	w.run(5 * time.Hour)
	w.wantSizes("500m 1Gi")
	w.wantHistory(passed, passed)
	w.wantUntracked()
	if status := w.record.Status; status.Activity != v1alpha1.ActivitySettled || status.History[1].Pods != 3 || len(status.Verdicts) > 0 {
		t.Errorf("not settled:\n%s", w.dump())
	}
}

func TestOnlyResizingModesTouchPods(t *testing.T) {
	for mode, recommends := range map[string]bool{"Observe": false, "Recommend": true} {
		w := newWorld(t, 2, "2 1Gi", "updateStrategy: {type: "+mode+"}")
		w.run(3 * time.Hour)
		w.wantSizes("2 1Gi")
		if got := w.record.Status.Containers[0].Next != nil; got != recommends || w.record.Status.Sync != nil {
			t.Errorf("%s recommends: %v\n%s", mode, got, w.dump())
		}
	}
}

func TestASettledWorkloadWritesOncePerCooldown(t *testing.T) {
	w := newWorld(t, 2, "500m 1Gi", auto)
	w.settle()
	before := w.writes
	for range 24 {
		w.now = w.now.Add(5 * time.Minute)
		w.settle()
	}
	if got := w.writes - before; got != 2 {
		t.Errorf("%d writes in two hours, want 2", got)
	}
}

func TestOneShotResizesOnePodPerCooldown(t *testing.T) {
	w := newWorld(t, 3, "800m 1Gi", "updateStrategy: {type: OneShot}")
	w.run(59 * time.Minute)
	w.wantSizes("480m 1Gi", "800m 1Gi")
	w.run(time.Hour)
	w.wantSizes("480m 1Gi", "480m 1Gi", "800m 1Gi")
	w.run(time.Hour)
	w.wantSizes("480m 1Gi")
	w.wantHistory(passed)
}

func TestCanaryWaitsForPromotion(t *testing.T) {
	w := newWorld(t, 5, "800m 1Gi", "updateStrategy: {type: Canary, canary: {percentage: 30, observationPeriod: 10m}}")
	w.pods[0].setReady(false)
	w.run(3 * time.Hour)
	w.wantSizes("800m 1Gi", "480m 1Gi", "480m 1Gi", "800m 1Gi")
	w.wantVerdict(v1alpha1.ReasonAwaitingPromotion)

	w.pods[0].setReady(true)
	w.ask(v1alpha1.AnnotationPrefixPromote, "1")
	w.run(time.Hour)
	w.wantSizes("480m 1Gi")
	w.wantHistory(passed)
}

func TestASpecChangeRestartsTheCanary(t *testing.T) {
	const spec = "updateStrategy: {type: Canary, canary: {percentage: 10, observationPeriod: 10m, autoPromote: true}}"
	w := newWorld(t, 3, "800m 1Gi", spec)
	w.run(8 * time.Minute)
	w.setPolicy("weight: 5, " + spec)
	w.run(8 * time.Minute)
	w.wantSizes("480m 1Gi", "800m 1Gi")
	w.run(3 * time.Minute)
	w.wantSizes("480m 1Gi")
}

func TestANewPodGoesStraightToTheAcceptedSize(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", auto)
	w.run(70 * time.Minute)
	fresh := w.replace(0)
	w.settle()
	w.wantSizes("500m 1Gi")
	if w.resizes[fresh.Name] != 1 {
		t.Errorf("%d resizes of the new pod", w.resizes[fresh.Name])
	}
	w.wantHistory(passed, passed, "CatchUp Success")
}

func TestAChangeEndsUnderSteadyChurn(t *testing.T) {
	w := newWorld(t, 10, "800m 1Gi", auto)
	for range 15 {
		w.run(time.Minute)
		w.replace(len(w.pods) - 1)
	}
	if w.record.Status.State.Accepted == nil {
		t.Errorf("nothing was accepted:\n%s", w.dump())
	}
}

func TestARaisedTemplateIsHeldUntilSamplesFollow(t *testing.T) {
	w := newWorld(t, 2, "500m 1Gi", unheld)
	w.run(time.Hour)
	w.edit("2 1Gi")
	w.run(3 * time.Hour)
	w.wantSizes("2 1Gi")
	w.run(90 * time.Minute)
	w.wantSizes("1 1Gi")
}

func TestNothingIsResizedWithoutMetrics(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", auto)
	w.run(10 * time.Minute)
	w.measurement = v1alpha1.MeasurementUnavailable
	w.run(3 * time.Hour)
	w.wantSizes("1 1Gi")
	w.wantVerdict(v1alpha1.ReasonMetricsUnavailable)
	w.measurement = v1alpha1.MeasurementFresh
	w.settle()
	w.wantSizes("500m 1Gi")
}

func TestEveryBlockerIsReportedAtOnce(t *testing.T) {
	w := newWorld(t, 2, "2/2 1Gi/1Gi", "paused: true, updateStrategy: {type: Auto, schedule: {windows: [{start: '02:00', end: '03:00'}]}}")
	w.pods[1].setReady(false)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
	}
	w.settle()
	for _, reason := range []v1alpha1.Reason{
		v1alpha1.ReasonPaused, v1alpha1.ReasonOutsideWindow, v1alpha1.ReasonNamespaceFrozen, v1alpha1.ReasonQoSClassChange, v1alpha1.ReasonPodNotReady,
	} {
		w.wantVerdict(reason)
	}
}

func TestACrashAtAnyWriteCompletesTheChangeOnce(t *testing.T) {
	for writes := 0; ; writes++ {
		w := newWorld(t, 4, "800m 1Gi", auto)
		w.crashAfter = writes
		w.run(30 * time.Minute)
		w.wantSizes("480m 1Gi")
		w.wantHistory(passed)
		w.wantUntracked()
		for pod, count := range w.resizes {
			if count != 1 {
				t.Fatalf("crash after %d writes: pod %s was resized %d times", writes, pod, count)
			}
		}
		if w.crashAfter >= 0 {
			return
		}
	}
}

func TestAnInfeasibleSizeIsWithdrawnAndTriedWhenTheNodeChanges(t *testing.T) {
	w := newWorld(t, 1, "400m 1Gi", auto)
	w.pods[0].obstacle = "Infeasible"
	w.run(4 * time.Hour)
	w.wantHistory("Recommendation Failed infeasible")
	w.wantVerdict(v1alpha1.ReasonInfeasibleBlocked)
	if w.resizes[w.pods[0].Name] != 2 || w.record.Status.Pods.Infeasible != 1 {
		t.Fatalf("want one try and one withdrawal:\n%s", w.dump())
	}
	w.pods[0].obstacle = ""
	w.node.Status.Allocatable["cpu"] = resource.MustParse("2000")
	w.settle()
	w.wantSizes("480m 1Gi")
}

func TestANodeCapacityRefusalIsInfeasibleAndNotRetried(t *testing.T) {
	w := newWorld(t, 1, "400m 1Gi", auto)
	tries := 0
	w.refuse = func(string) *snapshot.Failure { tries++; return &snapshot.Failure{Kind: snapshot.NodeTooSmall} }
	w.run(4 * time.Hour)
	w.wantHistory("Recommendation Failed infeasible")
	if tries != 1 || w.has(v1alpha1.ReasonResizeFailed) {
		t.Errorf("%d tries\n%s", tries, w.dump())
	}
}

func TestADeferredPodHoldsNothingUpAndCompletesLater(t *testing.T) {
	w := newWorld(t, 2, "400m 1Gi", auto)
	w.pods[0].obstacle = "Deferred"
	w.run(time.Hour)
	w.wantSizes("400m 1Gi", "480m 1Gi")
	if status := w.record.Status; status.State.Open != nil || status.Pods.Deferred != 1 || status.Containers[0].Pending == nil {
		t.Fatal(w.dump())
	}
	w.pods[0].obstacle = ""
	w.run(10 * time.Minute)
	w.wantSizes("480m 1Gi")
	w.wantUntracked()
}

func TestADeferredSizeThatIsNoLongerWantedIsTakenBack(t *testing.T) {
	w := newWorld(t, 1, "400m 1Gi", auto)
	w.pods[0].obstacle = "Deferred"
	w.run(time.Hour)
	w.cpu = 333
	w.run(time.Hour)
	w.pods[0].obstacle = ""
	w.run(time.Hour)
	w.wantSizes("400m 1Gi")
	w.wantUntracked()
}

func TestAStuckDecreaseIsWithdrawnAndLaterGoesAhead(t *testing.T) {
	w := newWorld(t, 1, "500m 800Mi/1600Mi", shrinking+auto)
	w.pods[0].obstacle = "Error"
	w.run(time.Hour)
	w.wantUntracked()
	w.wantVerdict(v1alpha1.ReasonResizeStuck)
	w.pods[0].obstacle = ""
	w.run(7 * time.Hour)
	w.wantSizes("500m 650Mi/1300Mi")
}

func TestARefusedResizeIsReportedAndRetried(t *testing.T) {
	w := newWorld(t, 2, "800m 1Gi", auto)
	w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Message: "denied"} }
	w.run(20 * time.Minute)
	w.wantVerdict(v1alpha1.ReasonResizeFailed)
	w.wantHistory("Recommendation Failed refused")
	if w.record.Status.Sync.Synced {
		t.Error("in sync while resizes fail")
	}
	w.refuse = nil
	w.run(61 * time.Second)
	w.wantSizes("480m 1Gi")
	w.wantHistory(passed)
	if !w.record.Status.Sync.Synced {
		t.Error(w.dump())
	}
}

func TestEvictionNeedsAReplacementThatDiffers(t *testing.T) {
	const recreate = "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate"
	w := newWorld(t, 3, "400m 1Gi", recreate+"}")
	w.pods[0].obstacle = "Infeasible"
	w.run(time.Hour)
	w.wantVerdict(v1alpha1.ReasonEvictionBlocked)

	// The model has no admission, so replacements come back at the old size.
	w = newWorld(t, 3, "400m 1Gi", recreate+", initialSizing: true}")
	w.pods[0].obstacle, w.pods[1].obstacle = "Infeasible", "Infeasible"
	w.run(5 * time.Hour)
	if w.created != 4 || !slices.Contains(w.events, v1alpha1.ReasonEvicted) {
		t.Fatalf("want one eviction, got %d\n%s", w.created-3, w.dump())
	}
	w.wantVerdict(v1alpha1.ReasonEvictionBlocked)
}

func TestDriftIsCorrectedAfterACooldownUntilItBecomesAWar(t *testing.T) {
	w := newWorld(t, 2, "800m 1Gi", unheld)
	w.run(3 * time.Hour)
	for range 2 {
		w.pods[0].resizeByHand("900m 2Gi")
		w.run(59 * time.Minute)
		w.wantSizes("900m 2Gi", "480m 1Gi")
		if w.record.Status.Sync.Synced {
			t.Fatal("in sync while drifted")
		}
		w.run(10 * time.Minute)
		// Memory may not fall, so the increase stays.
		w.wantSizes("480m 2Gi", "480m 1Gi")
	}
	w.pods[0].resizeByHand("900m 2Gi")
	w.run(2 * time.Hour)
	w.wantVerdict(v1alpha1.ReasonEditWar)
	w.ask(v1alpha1.AnnotationPrefixResume, "2026-03-02T18:00:00Z")
	w.settle()
	w.wantSizes("480m 2Gi", "480m 1Gi")
}

func TestUndoHoldsTheEarlierSizeUntilResumed(t *testing.T) {
	for to, want := range map[string]string{"previous": "1 1Gi", "template": "2 1Gi"} {
		w := newWorld(t, 2, "2 1Gi", auto)
		w.run(3 * time.Hour)
		w.ask(v1alpha1.AnnotationPrefixUndo, to+"@2026-03-02T14:00:00Z")
		w.run(5 * time.Hour)
		w.wantSizes(want)
		w.wantVerdict(v1alpha1.ReasonUndoHeld)
		w.wantHistory(passed, passed, "Undo Success")
		w.ask(v1alpha1.AnnotationPrefixUndo, "")
		w.run(3 * time.Hour)
		w.wantSizes("500m 1Gi")
	}
}

func TestADeletedRecordLeavesSizesAndRemovesItsAnnotations(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", auto)
	w.settle()
	w.record.DeletionTimestamp = new(metav1.NewTime(w.now))
	w.settle()
	w.wantSizes("1 1Gi")
	if !w.plan.Released || len(w.pods[0].Annotations)+len(w.pods[0].Labels) > 0 {
		t.Error(w.dump())
	}
}
