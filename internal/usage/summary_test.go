package usage

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

var (
	midnight = time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC)
	week     = Window(midnight, 7*24*time.Hour, 5*time.Minute)
)

func curve(id SeriesID, r Range, value func(time.Time) int64) Series {
	s := Series{SeriesID: id, First: r.First}
	for t := r.First; t <= r.Last; t++ {
		s.Values = append(s.Values, value(r.Time(t)))
	}
	return s
}

func TestWindowIsAlignedToTheStep(t *testing.T) {
	for _, offset := range []time.Duration{0, time.Second, 5*time.Minute - time.Millisecond} {
		r := Window(midnight.Add(offset), 90*time.Minute, 5*time.Minute)
		if r.Len() != 18 || !r.Time(r.Last).Equal(midnight) || !r.Time(r.First).Equal(midnight.Add(-85*time.Minute)) {
			t.Errorf("%v past the step: %d ticks from %v to %v", offset, r.Len(), r.Time(r.First), r.Time(r.Last))
		}
	}
}

func TestSelectionEqualsSortingAndInterpolating(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		peak := rapid.SampledFrom([]int64{0, 1, 5, 1000, 1 << 45}).Draw(t, "most")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		values := make([]int64, rapid.IntRange(1, 3000).Draw(t, "n"))
		for i := range values {
			values[i] = random.Int64N(peak + 1)
		}
		sorted := slices.Sorted(slices.Values(values))
		if rapid.Bool().Draw(t, "already sorted") {
			copy(values, sorted)
		}
		var want levels
		for i, p := range offered {
			rank, fraction := p*(len(values)-1)/100, int64(p*(len(values)-1)%100)
			want[i] = (sorted[rank]*(100-fraction) + sorted[min(rank+1, len(values)-1)]*fraction + 50) / 100
		}
		if got := levelsOf(values); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestABusyHourShowsOnlyInTheHourOfDay(t *testing.T) {
	s := curve(SeriesID{}, week, func(at time.Time) int64 {
		if at.Hour() == 14 {
			return 400
		}
		return 200
	})
	u := Summarize([]Series{s}, week, 0)
	if want := (v1alpha1.Percentiles{P50: 200, P90: 200, P95: 200, P99: 400}); u.Window != want {
		t.Errorf("window: got %+v, want %+v", u.Window, want)
	}
	if want := (v1alpha1.Percentiles{P50: 400, P90: 400, P95: 400, P99: 400}); u.BusiestHour != want {
		t.Errorf("busiest hour: got %+v, want %+v", u.BusiestHour, want)
	}
	if u.Points != 2016 || u.Peak != 400 || !u.Newest.Time.Equal(midnight) || u.Surge != nil {
		t.Errorf("got %+v", u)
	}
}

func TestAGapIsNeverZeroAndAZeroIsKept(t *testing.T) {
	u := Summarize([]Series{{First: week.Last - 5, Values: []int64{Gap, 10, Gap, Gap, 0, Gap}}}, week, 0)
	if u.Points != 2 || u.Window.P50 != 5 || week.TickAt(u.Oldest.Time) != week.Last-4 || week.TickAt(u.Newest.Time) != week.Last-1 {
		t.Errorf("got %+v", u)
	}
	if u := Summarize([]Series{{First: week.Last, Values: []int64{Gap, 7}}}, week, 0); u != nil {
		t.Errorf("a gap and a sample outside the range gave %+v", u)
	}
}

func TestSurgeCoversOnlyTheLastSteps(t *testing.T) {
	s := Series{First: week.Last - 7, Values: []int64{9000, 9000, 100, Gap, 300, 300, Gap, 500}}
	got := *Summarize([]Series{s}, week, 30*time.Minute).Surge
	want := v1alpha1.SurgeUsage{Points: 4, Steps: 6, Percentiles: v1alpha1.Percentiles{P50: 300, P90: 440, P95: 470, P99: 494}}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDigestTellsSamplesApart(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range []Series{
		{First: week.First, Values: []int64{1, 2, 3}},
		{First: week.First, Values: []int64{1, 3, 2}},
		{First: week.First, Values: []int64{1, Gap, 3}},
		{First: week.First, Values: []int64{1, 0, 3}},
		{First: week.First + 1, Values: []int64{1, 2, 3}},
	} {
		digest := Summarize([]Series{s}, week, 0).Digest
		if seen[digest] {
			t.Errorf("%+v repeats the digest %s", s, digest)
		}
		seen[digest] = true
	}
}

func BenchmarkSummarizeASlidingWeek(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	month := Window(midnight, 30*24*time.Hour, week.Step)
	trace := []Series{curve(SeriesID{}, month, func(time.Time) int64 { return 400*size.Mi + random.Int64N(200*size.Mi) })}
	b.ReportAllocs()
	for slide := Tick(0); b.Loop(); slide = (slide + 1) % 6000 {
		Summarize(trace, Range{First: week.First - slide, Last: week.Last - slide, Step: week.Step}, 0)
	}
}
