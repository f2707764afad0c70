package backtest

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

func noisy(seed uint64, level func(step int) int64) func(int) int64 {
	r := rand.New(rand.NewPCG(seed, 11))
	return func(i int) int64 { return level(i) + r.Int64N(level(i)/10) }
}

// lastDays scores CPU after a week of history.
func lastDays(t *testing.T, spec string, history usage.Samples) Tally {
	t.Helper()
	in := inputOf(t, spec, v1alpha1.Size{}, history)
	in.From += usage.Tick(7 * stepsPerDay)
	scored := history.Range.From(in.From + 1)
	return Score(history.Series[0], size.CPU, timelineOf(t, in).InForce(app, scored), scored)
}

func TestModerateFollowsADailyPeak(t *testing.T) {
	afternoons := func(i int) int64 {
		if hour := i % stepsPerDay / 12; hour >= 13 && hour < 17 {
			return 2000
		}
		return 200
	}
	history := historyOf(9*stepsPerDay, noisy(1, afternoons), flat(size.Gi))
	fixed, adaptive := lastDays(t, percentile, history), lastDays(t, moderate, history)
	if adaptive.Above > adaptive.Days || adaptive.Reserved > fixed.Reserved/2 {
		t.Errorf("Adaptive scores %+v, and Percentile %+v; want half as much, and at most a sample a day above it", adaptive, fixed)
	}
}

func TestAdaptiveMeetsANewLevelAtTheNextStep(t *testing.T) {
	jump := func(i int) int64 {
		if i >= 7*stepsPerDay+40 {
			return 3000
		}
		return 300
	}
	for _, spec := range []string{low, moderate} {
		if got := lastDays(t, spec, historyOf(8*stepsPerDay, jump, flat(size.Gi))); got.Above != 1 {
			t.Errorf("%s: %d samples are above the request, want only the first", spec, got.Above)
		}
	}
}

func TestASettledAdaptiveSizeIsStoredOncePerCooldown(t *testing.T) {
	in := inputOf(t, low, burstable, historyOf(8*stepsPerDay, noisy(2, flat(400)), noisy(3, flat(size.Gi))))
	grid, slider := in.History.Range, usage.NewSlider(in.History, in.Request)
	const settling, watched = 24, 12 * 12
	first := grid.Last - settling - watched + 1
	s, writes := newStandIn(in, grid.Time(first)), 0
	for tick := first; tick <= grid.Last; tick++ {
		before := s.snapshot.Record.Status
		s.snapshot.Measured = &snapshot.Measured{}
		s.snapshot.Measured.Measurement, s.snapshot.Measured.Evidence = slider.Assess(tick)
		if err := s.decideAt(grid.Time(tick)); err != nil {
			t.Fatal(err)
		}
		if tick >= first+settling && !reflect.DeepEqual(before, s.snapshot.Record.Status) {
			writes++
		}
	}
	if hours := int(watched * step / time.Hour); writes != hours || len(s.result.Timeline) != 2 {
		t.Errorf("%d writes in %d hours, with the sizes %q", writes, hours, formatted(s.result.Timeline))
	}
}
