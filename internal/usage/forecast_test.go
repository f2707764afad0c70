package usage_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const quietCPU, busyCPU = 100, 1000

func weekUpTo(now time.Time, busy func(start time.Time) bool) usage.Samples {
	grid := usage.Window(now, 7*24*time.Hour, 5*time.Minute)
	s := usage.Series{SeriesID: usage.SeriesID{Container: "app"}, First: grid.First}
	for tick := grid.First; tick <= grid.Last; tick++ {
		if s.Values = append(s.Values, quietCPU); busy(grid.Time(tick - 1)) {
			s.Values[len(s.Values)-1] = busyCPU
		}
	}
	return usage.Samples{Range: grid, Series: []usage.Series{s}}
}

// busyShare is the forecast's weight on the busy level.
func busyShare(t *testing.T, samples usage.Samples, risk v1alpha1.Risk) (share size.Ratio) {
	t.Helper()
	_, evidence := usage.Assess(samples, usage.Request{CPURisks: []v1alpha1.Risk{risk}})
	f := evidence.Containers[0].CPU.Forecasts[0]
	var total size.Ratio
	for i, weight := range f.Weights {
		if total += size.Ratio(weight); size.Rung(int(f.Lowest)+i).Height().Amount(size.CPU) >= busyCPU {
			share += size.Ratio(weight)
		}
	}
	if total < size.One || total > size.One+size.Ratio(len(f.Weights)) {
		t.Errorf("the weights add up to %s", total)
	}
	return share
}

func TestAForecastFollowsTheRhythmAndThePresent(t *testing.T) {
	monday := time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC)
	at := func(hours float64) time.Time { return monday.Add(time.Duration(hours * float64(time.Hour))) }
	during := func(from, to float64) func(time.Time) bool {
		return func(start time.Time) bool { return !start.Before(at(from)) && start.Before(at(to)) }
	}
	daily := func(start time.Time) bool { return start.Hour() == 14 }
	for name, c := range map[string]struct {
		risk       v1alpha1.Risk
		more, less usage.Samples
	}{
		"a daily peak that is due":      {v1alpha1.RiskLow, weekUpTo(at(14), daily), weekUpTo(at(2), daily)},
		"the next hour a week ago":      {v1alpha1.RiskModerate, weekUpTo(at(14), during(15-168, 16-168)), weekUpTo(at(14), during(22-168, 23-168))},
		"the last hour":                 {v1alpha1.RiskLow, weekUpTo(at(14), during(13, 14)), weekUpTo(at(14), during(5, 6))},
		"a rise within the hour":        {v1alpha1.RiskLow, weekUpTo(at(14.25), during(14.1, 15)), weekUpTo(at(14.25), during(5, 6))},
		"a rise that is still going on": {v1alpha1.RiskLow, weekUpTo(at(14.5), during(14.4, 15)), weekUpTo(at(14.5), during(14, 14.05))},
	} {
		if more, less := busyShare(t, c.more, c.risk), busyShare(t, c.less, c.risk); less == 0 || 2*more < 3*less {
			t.Errorf("%s weighs %s against %s; want half as much again, and nothing forgotten", name, more, less)
		}
	}
}

func TestAForecastNeedsOnlyOneSample(t *testing.T) {
	for _, step := range []time.Duration{10 * time.Second, 7 * time.Minute, time.Hour} {
		grid := usage.Window(time.Date(2026, 3, 9, 14, 30, 0, 0, time.UTC), 720*time.Hour, step)
		for _, tick := range []usage.Tick{grid.First, grid.Last - 1, grid.Last} {
			lone := usage.Series{SeriesID: usage.SeriesID{Container: "app"}, First: tick, Values: []int64{busyCPU}}
			if share := busyShare(t, usage.Samples{Range: grid, Series: []usage.Series{lone}}, v1alpha1.RiskLow); share < size.One {
				t.Errorf("at a step of %s, the only sample weighs %s", step, share)
			}
		}
	}
}

func BenchmarkEvidenceWithForecast(b *testing.B) {
	samples := weekUpTo(time.Date(2026, 3, 9, 14, 30, 0, 0, time.UTC), func(start time.Time) bool { return start.Unix()%7 == 0 })
	for name, risks := range map[string][]v1alpha1.Risk{"without": nil, "with": {v1alpha1.RiskLow}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				usage.Assess(samples, usage.Request{CPURisks: risks})
			}
		})
	}
}
