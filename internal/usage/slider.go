package usage

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Slider moves a request's window along a longer history. It keeps each track's
// samples in order, so that a step does not rank the whole window again.
type Slider struct {
	history Samples
	request Request
	ranked  map[SeriesID]*rankedWindow
	work    scratch
}

// NewSlider prepares to assess the windows of a history.
func NewSlider(history Samples, request Request) *Slider {
	// Recent holds values from the history's end, which earlier windows must not see.
	history.Recent = nil
	history.Series = Join(history.Series, history.Range)
	return &Slider{history: history, request: request, ranked: map[SeriesID]*rankedWindow{}}
}

// Assess gives what the package's Assess gives for the window that ends at a
// tick, but for the digests. The ticks must not fall from one call to the next.
func (s *Slider) Assess(last Tick) (v1alpha1.Measurement, *v1alpha1.Evidence) {
	window := s.history
	window.Earlier = nil
	window.Range = Window(window.Range.Time(last), s.request.History, window.Range.Step)
	for _, start := range s.request.EarlierStarts(window.Range) {
		window.Earlier = append(window.Earlier, Join(slices.Concat(s.history.Series, s.history.Earlier), start)...)
	}
	return assess(window, s.request, s.summarize)
}

func (s *Slider) summarize(track Track, r Range, surge time.Duration) *v1alpha1.Usage {
	if len(track.Series) != 1 {
		return summarizeTrack(track, r, surge)
	}
	series, key := track.Series[0], SeriesID{Container: track.Container, Signal: track.Signal}
	w := s.ranked[key]
	if w == nil || !w.overlaps(series) {
		w = &rankedWindow{}
		s.ranked[key] = w
	}
	w.moveTo(series, r)
	return &v1alpha1.Usage{
		Points:      int64(len(w.all)),
		Oldest:      metav1.NewTime(r.Time(series.First)),
		Newest:      metav1.NewTime(r.Time(series.Last())),
		Window:      levelsOfSorted(w.all).percentiles(),
		BusiestHour: busiestHour(&w.hours, levelsOfSorted),
		Peak:        w.all[len(w.all)-1],
		Surge:       s.work.surge(track.Series, r, surge),
	}
}

// rankedWindow holds a series' samples in rising order, whole and by hour.
type rankedWindow struct {
	series Series
	all    []int64
	hours  [24][]int64
}

// overlaps reports whether a series of the same track continues the one held.
// A start's samples can change from one window to the next.
func (w *rankedWindow) overlaps(next Series) bool {
	held := w.series
	return held.First <= next.First && next.First <= held.Last() && held.Last() <= next.Last() &&
		slices.Equal(held.Values[next.First-held.First:], next.Values[:held.Last()-next.First+1])
}

func (w *rankedWindow) moveTo(next Series, r Range) {
	entering := next.First
	if len(w.series.Values) > 0 {
		w.edit(w.series.Within(r.withTicks(w.series.First, next.First-1)), r, removeSorted)
		entering = w.series.Last() + 1
	}
	w.edit(next.Within(r.withTicks(entering, next.Last())), r, insertSorted)
	w.series = next
}

func (r Range) withTicks(first, last Tick) Range {
	return Range{First: first, Last: last, Step: r.Step}
}

func (w *rankedWindow) edit(part Series, r Range, change func([]int64, int64) []int64) {
	for i, v := range part.Values {
		if v != Gap {
			hour := &w.hours[hourOfDay(uint64(r.Time(part.First+Tick(i)).UnixMilli()))]
			w.all, *hour = change(w.all, v), change(*hour, v)
		}
	}
}

func insertSorted(sorted []int64, v int64) []int64 {
	i, _ := slices.BinarySearch(sorted, v)
	return slices.Insert(sorted, i, v)
}

func removeSorted(sorted []int64, v int64) []int64 {
	i, _ := slices.BinarySearch(sorted, v)
	return slices.Delete(sorted, i, i+1)
}
