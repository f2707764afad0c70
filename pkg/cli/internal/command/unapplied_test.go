package command

import (
	"slices"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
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
		"history deploy/checkout":            "deploy/checkout - cpu 2 → 3",
		"explain deploy/checkout --change 0": "has no change 0",
	} {
		result := goldenCase{args: args, objects: s.objects}.run(t)
		if said := strings.Join(strings.Fields(result.stdout+result.stderr), " "); !strings.Contains(said, want) {
			t.Errorf("%s lacks %q: %s", args, want, said)
		}
	}
}

func TestAChartMarksOnlyTheSizesThatReachedAPod(t *testing.T) {
	t.Parallel()
	series := &explain.Series{Container: "app", Resource: size.CPU, Start: *ago(3 * time.Hour), StepSeconds: 3600, Values: make([]int64, 3)}
	tried := ruledOut()
	tried.ID, tried.At, tried.Pods, tried.Reason = 1, *ago(90 * time.Minute), 1, "infeasible"
	if _, marks := requestOverTime(series, 2000, []v1alpha1.HistoryEntry{tried, ruledOut()}); !slices.Equal(marks, []int{1}) {
		t.Errorf("the marks are at %v, want only at 1", marks)
	}
}
