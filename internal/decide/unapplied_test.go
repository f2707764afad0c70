package decide_test

import (
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAResizeThatOutlastsTheObservationPeriodIsMarkedUntilItIsApplied(t *testing.T) {
	w := newWorld(t, 1, "400m 1Gi", auto)
	wantMark := func(want string) {
		t.Helper()
		pod := w.pods[0]
		if got := pod.Annotations["attune.io/resize-apply-pending"]; got != want || pod.Labels[v1alpha1.LabelTracked] != "true" {
			t.Fatalf("the mark is %q, want %q on a tracked pod\n%s", got, want, w.dump())
		}
	}
	w.pods[0].obstacle = "Deferred"
	w.run(4 * time.Minute)
	wantMark("")
	w.run(2 * time.Minute)
	wantMark("true")
	w.pods[0].obstacle = ""
	w.run(time.Minute)
	wantMark("")
}

func TestHistoryListsEachStepThatPodLevelResourcesRuleOutOnce(t *testing.T) {
	const row = "Recommendation Failed envelope_constraint"
	withPodLevel := func(spec string) *world {
		w := newWorld(t, 2, "400m 1Gi", spec)
		for _, pod := range w.pods {
			pod.edit().Spec.Resources = new(workload.Requirements(sized("400m/400m 1Gi/1Gi")))
		}
		w.run(3 * time.Hour)
		return w
	}
	w := withPodLevel(auto)
	w.wantVerdict(v1alpha1.ReasonEnvelopeConstraint)
	w.wantHistory(row)
	w.cpu++
	w.run(time.Hour)
	w.wantHistory(row)
	w.cpu = 200
	w.run(3 * time.Hour)
	w.wantHistory(row, row)

	withPodLevel("updateStrategy: {type: Recommend}").wantHistory()
}

func TestAnUndoThatPodLevelResourcesRuleOutIsListedAsAnUndo(t *testing.T) {
	w := newWorld(t, 1, "2 1Gi", auto)
	w.run(3 * time.Hour)
	w.pods[0].edit().Spec.Resources = new(workload.Requirements(sized("500m/500m 1Gi/1Gi")))
	w.ask(v1alpha1.AnnotationPrefixUndo, "previous@2026-03-02T14:00:00Z")
	w.run(time.Hour)
	w.wantHistory(passed, passed, "Undo Failed envelope_constraint")
}

func TestHistorySaysThatUnreadableBudgetsKeptAPodFromEviction(t *testing.T) {
	w := newWorld(t, 2, "400m 1Gi", "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate, initialSizing: true}")
	w.tweak = func(s *snapshot.Snapshot) { s.PDBs = snapshot.Unknown[[]policyv1.PodDisruptionBudget]("forbidden") }
	for _, pod := range w.pods {
		pod.obstacle = "Infeasible"
	}
	w.run(30 * time.Minute)
	w.wantHistory("Recommendation Failed eviction_list_failed")
	w.wantEvents(v1alpha1.ReasonEvicted, 0)
}
