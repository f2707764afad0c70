package usage_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// comingAndGoing has pods that start and end, with gaps longer than a window.
func comingAndGoing(r *rand.Rand, grid usage.Range) usage.Samples {
	history := usage.Samples{Range: grid}
	for _, pod := range []string{"a", "b", "c"}[:1+r.IntN(3)] {
		for _, signal := range []usage.Signal{usage.CPU, usage.Memory} {
			s := usage.Series{SeriesID: usage.SeriesID{Container: "app", Signal: signal, Pod: pod}, First: grid.First + usage.Tick(r.IntN(100))}
			for len(s.Values) < 150 {
				missing := r.IntN(4) == 0
				for range 1 + r.IntN(50) {
					s.Values = append(s.Values, r.Int64N(500))
					if missing {
						s.Values[len(s.Values)-1] = usage.Gap
					}
				}
			}
			history.Series = append(history.Series, s)
		}
	}
	return history
}

func TestSlidingAWindowEqualsAssessingEachAfresh(t *testing.T) {
	aggregations := []v1alpha1.PodAggregation{v1alpha1.AggregationMax, v1alpha1.AggregationAvg, v1alpha1.AggregationNone}
	for seed := range uint64(9) {
		grid := usage.Window(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), 24*time.Hour, 5*time.Minute)
		history := comingAndGoing(rand.New(rand.NewPCG(seed, 7)), grid)
		request := usage.Request{CPUSurge: 30 * time.Minute, CPURisks: []v1alpha1.Risk{v1alpha1.RiskLow}}
		request.History, request.Step, request.Aggregation = 3*time.Hour, grid.Step, aggregations[seed%3]
		slider := usage.NewSlider(history, request)
		for tick := grid.First; tick <= grid.Last; tick++ {
			window := history
			window.Range = usage.Window(grid.Time(tick), request.History, grid.Step)
			wantState, want := usage.Assess(window, request)
			state, got := slider.Assess(tick)
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(v1alpha1.Usage{}, "Digest")); diff != "" || state != wantState {
				t.Fatalf("seed %d, step %d: %v, want %v (-afresh +slid):\n%s", seed, tick-grid.First, state, wantState, diff)
			}
		}
	}
}
