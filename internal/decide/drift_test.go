package decide_test

import (
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAResizeByHandGetsItsCooldownWhereTheAgentHasNeverChangedAnything(t *testing.T) {
	for _, pods := range []int{1, 3} {
		w := newWorld(t, pods, "480m 1Gi", unheld)
		others := []string{"480m 1Gi", "480m 1Gi"}[:pods-1]
		w.run(3 * time.Hour)
		w.pods[0].resizeByHand("900m 2Gi")
		w.run(59 * time.Minute)
		w.wantVerdict(v1alpha1.ReasonDrifted)
		w.wantSizes(append([]string{"900m 2Gi"}, others...)...)
		w.run(10 * time.Minute)
		w.wantSizes(append([]string{"480m 2Gi"}, others...)...)
	}
}

func TestAResizeFromLongBeforeThePolicyIsTheBaselineAndNoDrift(t *testing.T) {
	w := newWorld(t, 1, "480m 1Gi", auto)
	w.pods[0].resizeByHand("2 1Gi")
	w.now = w.now.Add(72 * time.Hour)
	w.run(time.Minute)
	w.wantSizes("1 1Gi")
	if len(w.record.Status.State.FieldConflicts) > 0 {
		t.Error(w.dump())
	}
}
