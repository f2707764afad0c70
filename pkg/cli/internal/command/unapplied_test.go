package command

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

func ruledOut() v1alpha1.HistoryEntry {
	return v1alpha1.HistoryEntry{
		At: *ago(time.Minute), EndedAt: ago(time.Minute), Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodInPlace,
		From: v1alpha1.Sizes{"app": {CPURequest: 2000}}, To: v1alpha1.Sizes{"app": {CPURequest: 3000}},
		Result: v1alpha1.ResultFailed, Reason: "envelope_constraint",
	}
}

func TestASizeThatOpenedNoChangeHasNoNumber(t *testing.T) {
	t.Parallel()
	s := busyShop(t)
	s.record("checkout").History = []v1alpha1.HistoryEntry{ruledOut()}
	for args, want := range map[string]string{
		"history deploy/checkout":            "deploy/checkout 0.1 change cpu 2 → 3",
		"explain deploy/checkout --change 0": "has no change 0",
	} {
		result := goldenCase{args: args, objects: s.objects}.run(t)
		if said := strings.Join(strings.Fields(result.stdout+result.stderr), " "); !strings.Contains(said, want) {
			t.Errorf("%s lacks %q: %s", args, want, said)
		}
	}
}
