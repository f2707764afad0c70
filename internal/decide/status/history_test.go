package status

import (
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestARuledOutSizeSharesNoRowWithAnUnnumberedCatchUp(t *testing.T) {
	caughtUp := v1alpha1.HistoryEntry{Cause: v1alpha1.CauseCatchUp, Method: v1alpha1.MethodInPlace}
	skipped := caughtUp
	skipped.Reason = skippedForPodLevel
	if sameRow(caughtUp, skipped) {
		t.Error("one would replace the other")
	}
}
