package usage

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/internal/size"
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
	// Starts lists the running containers' starts, and PodSince is when the oldest
	// of their pods started.
	Starts   []Start
	PodSince time.Time
	// NeedsStart is set where a limit may fall, which it does only on evidence that
	// includes a start.
	NeedsStart bool
	// LargestNode holds the most that one container can have used, or 0 if unknown.
	LargestNode v1alpha1.Size
	// Pinnable lists the nodes on which a static CPU manager would pin a pod.
	Pinnable []Host
	// Members is set for a pool. They may change while its window of samples stays.
	Members *Members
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
	// Earlier holds the samples of the ranges that Request.EarlierStarts lists.
	Earlier []Series
	// Recent holds each pod's values at the last tick, if the source has them.
	Recent []Series
	// Pinning is read only for a request that has Pinnable nodes.
	Pinning PinningNodes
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
	// Impossible counts those that were larger than any node.
	Impossible int64
	// Busiest has the largest sample of any one pod, if pods were averaged.
	Busiest Series
}

func (t Track) podPeak() int64 {
	return max(t.Busiest.peakIn(Range{First: t.Busiest.First, Last: t.Busiest.Last()}), 0)
}

// Highest returns the largest value at each tick, for a chart.
func (t Track) Highest() Series {
	if len(t.Series) == 0 {
		return Series{}
	}
	return highest(t.Series)
}

// Tracks joins duplicates by max, drops impossible samples and boosted startups,
// then joins pods as the request says. The result is ordered by container and signal.
func Tracks(samples Samples, request Request) []Track {
	var tracks []Track
	for own := range Groups(Join(samples.Series, samples.Range), sameContainerAndSignal) {
		track := Track{Container: own[0].Container, Signal: own[0].Signal}
		if track.Signal == Ended && (len(tracks) == 0 || tracks[len(tracks)-1].Container != track.Container) {
			continue // The container ended before the window.
		}
		for copies := range Groups(own, func(a, b Series) bool { return a.Pod == b.Pod }) {
			pod, impossible := request.possible(highest(copies))
			track.Impossible += impossible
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
			// All of it was left out.
		case request.Averages(track.Signal):
			track.Busiest = highest(track.Series)
			track.Series = append(track.Series[:0], mean(track.Series))
		case track.Signal == Scrapes || track.Signal.IsMark() || request.Aggregation != v1alpha1.AggregationNone:
			track.Series = append(track.Series[:0], highest(track.Series))
		}
		if base := track.Signal.Base(); base == track.Signal {
			tracks = append(tracks, track)
		} else if i := indexOf(tracks, track.Container, base); i >= 0 && len(track.Series) > 0 {
			tracks[i].Busiest = track.Highest()
		}
	}
	return tracks
}

// No machine has this much. It bounds samples where the nodes are unknown.
const (
	maxCores  = 4096
	maxMemory = 64 << 40
)

// possible drops the samples that no container can have given, and counts those
// that are too large.
func (request *Request) possible(s Series) (rest Series, tooLarge int64) {
	switch s.Signal.Base() {
	case CPU:
		return s.bounded(0, cmp.Or(int64(request.LargestNode.CPURequest), maxCores*size.Core))
	case Memory:
		return s.bounded(1, cmp.Or(int64(request.LargestNode.MemoryRequest), maxMemory))
	default:
		return s, 0
	}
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
