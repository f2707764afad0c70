package usage

import (
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Spec identifies a window of samples. What was read for one Spec serves any
// request with an equal one.
type Spec struct {
	Workload
	Sampling

	History time.Duration
}

// Request is all that measuring one workload depends on, besides the backend.
type Request struct {
	Spec

	// CPUSurge and MemorySurge are the lengths of the short windows, or 0.
	CPUSurge, MemorySurge time.Duration
	// CPURisks and MemoryRisks list the risks for which to make a forecast.
	CPURisks, MemoryRisks []v1alpha1.Risk
	// Raises lists the template edits after which samples are counted.
	Raises []v1alpha1.TemplateRaise
	// Startups holds, by pod, the time whose CPU samples are left out.
	Startups map[string]Interval
	// Ambiguous says why the pod names may be another workload's, if they may.
	Ambiguous string
}

// Interval is the time from From up to, but not including, Until.
type Interval struct{ From, Until time.Time }

// Samples is one workload's window.
type Samples struct {
	Range Range
	// Query is the source's description.
	Query v1alpha1.Query
	// Discovery is empty unless the source was discovered.
	Discovery v1alpha1.Discovery
	// Series may be in any order, repeat an id, and reach outside the range.
	Series []Series
	// Recent holds each pod's values at the last tick, if the source has them.
	Recent []Series
	// Warnings, Capped and NonFinite are as in Answer.
	Warnings  []string
	Capped    bool
	NonFinite []SeriesID
}

// Track is one container's samples of one signal, as the chain sees them.
type Track struct {
	Container string
	Signal    Signal
	// Series holds one series or, where pods are pooled, one for each pod. It
	// is empty if every sample was left out.
	Series []Series
	// Excluded counts the startup samples that were left out.
	Excluded int64
	// PodPeak is the largest sample of any one pod, if pods were averaged.
	PodPeak int64
}

// Highest returns the largest value at each tick, for a chart.
func (t Track) Highest() Series {
	if len(t.Series) == 0 {
		return Series{}
	}
	return highest(t.Series)
}

// Tracks joins duplicates by max, drops startups, then joins pods as the request
// says. The result is ordered by container and signal.
func Tracks(samples Samples, request Request) []Track {
	var tracks []Track
	for own := range Groups(Join(samples.Series, samples.Range), sameContainerAndSignal) {
		track := Track{Container: own[0].Container, Signal: own[0].Signal}
		for copies := range Groups(own, func(a, b Series) bool { return a.Pod == b.Pod }) {
			pod := highest(copies)
			if startup, ok := request.Startups[pod.Pod]; ok && pod.Signal == CPU {
				var dropped int64
				pod, dropped = without(pod, startup, samples.Range)
				track.Excluded += dropped
			}
			if len(pod.Values) > 0 {
				track.Series = append(track.Series, pod)
			}
		}
		switch {
		case len(track.Series) == 0:
			// All of it was startup.
		case request.Averages(track.Signal):
			track.PodPeak = slices.Max(highest(track.Series).Values)
			track.Series = append(track.Series[:0], mean(track.Series))
		case track.Signal == Scrapes || request.Aggregation != v1alpha1.AggregationNone:
			track.Series = append(track.Series[:0], highest(track.Series))
		}
		if base := track.Signal.Base(); base == track.Signal {
			tracks = append(tracks, track)
		} else if i := indexOf(tracks, track.Container, base); i >= 0 {
			tracks[i].PodPeak = max(tracks[i].PodPeak, slices.Max(track.Highest().Values))
		}
	}
	return tracks
}

func indexOf(tracks []Track, container string, signal Signal) int {
	return slices.IndexFunc(tracks, func(t Track) bool { return t.Container == container && t.Signal == signal })
}

// without returns a series with gaps during an interval, and counts the loss.
func without(s Series, during Interval, r Range) (rest Series, dropped int64) {
	s.Values = append([]int64(nil), s.Values...)
	before := func(at time.Time) Tick { return r.TickAt(at.Add(-time.Nanosecond)) }
	for t := max(s.First, before(during.From)+1); t <= min(s.Last(), before(during.Until)); t++ {
		if s.Values[t-s.First] != Gap {
			s.Values[t-s.First] = Gap
			dropped++
		}
	}
	return s.Within(r), dropped
}
