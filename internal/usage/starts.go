package usage

import (
	"slices"
	"time"
)

const (
	// FirstMinutes is how long a container counts as starting.
	FirstMinutes = 10 * time.Minute
	// Starts that follow each other for longer than this are how the workload runs.
	maxStarting = time.Hour
)

// Start is when a running container started.
type Start struct {
	Pod, Container string
	At             time.Time
}

// startTicks is how many samples can hold a container's first minutes.
func (s Sampling) startTicks(r Range) Tick {
	return r.Ticks(FirstMinutes + max(s.RateWindow, r.Step) + r.Step - time.Millisecond)
}

func (request *Request) ticksOf(start Start, r Range) Range {
	first := r.TickAt(start.At) + 1
	return r.withTicks(first, first+request.startTicks(r)-1)
}

// EarlierStarts returns what must be read besides a window, so that the evidence
// includes a start: each container's newest, if that began before the window.
func (request *Request) EarlierStarts(window Range) (ranges []Range) {
	if !request.NeedsStart {
		return nil
	}
	newest := map[string]Range{}
	for _, start := range request.Starts {
		if ticks := request.ticksOf(start, window); ticks.Last <= window.Last && ticks.First > newest[start.Container].First {
			newest[start.Container] = ticks
		}
	}
	for _, ticks := range newest {
		if ticks.First < window.First && !slices.Contains(ranges, ticks) {
			ranges = append(ranges, ticks)
		}
	}
	slices.SortFunc(ranges, func(a, b Range) int { return int(a.First - b.First) })
	return ranges
}

// startPeak returns the largest sample of the starts, or Gap unless one of them
// was sampled from its beginning to its end.
func (c *container) startPeak(s Series, starts []Range) int64 {
	peak, seen := Gap, false
	add := func(s Series, start Range) {
		// A rate needs two scrapes, so the first step may lack one.
		opening := start.Through(start.Last - c.request.startTicks(c.r) + 2)
		seen = seen || start.Last <= c.r.Last && s.peakIn(opening) > 0
		peak = max(peak, s.peakIn(start))
	}
	for _, start := range starts {
		if start.First >= c.r.First {
			add(s, start)
		}
	}
	earlier := find(c.earlier, c.name, s.Signal)
	for _, start := range c.request.Starts {
		if ticks := c.request.ticksOf(start, c.r); start.Container == c.name && ticks.First < c.r.First {
			add(earlier.Highest(), ticks)
		}
	}
	if !seen {
		return Gap
	}
	return max(peak, earlier.podPeak())
}

// withoutStarts lowers the samples of each start to those around it. They cannot
// be dropped: where pods are joined, they also stand for the pods that ran on.
func (c *container) withoutStarts(track Track, starts []Range) Track {
	if len(track.Series) == 0 {
		return track
	}
	whole, copied := track.Highest(), false
	starts = merged(starts)
	for n, ticks := range starts {
		ceiling := c.usageAround(ticks, whole)
		if ceiling == Gap || whole.peakIn(ticks) <= ceiling || c.request.Batch && !c.runsOn(ticks, starts[n+1:], whole) {
			continue
		}
		if !copied {
			track.Series, copied = slices.Clone(track.Series), true
			for i := range track.Series {
				track.Series[i].Values = slices.Clone(track.Series[i].Values)
			}
		}
		for _, s := range track.Series {
			part := s.Within(ticks).Values
			for i, v := range part {
				part[i] = min(v, ceiling)
			}
		}
	}
	return track
}

// usageAround returns the higher of the samples before and after some starts, or
// Gap if those are a whole run.
func (c *container) usageAround(ticks Range, s Series) int64 {
	after, underWay := s.At(ticks.Last+1), ticks.Last >= c.r.Last
	if ticks.Through(c.r.Last).Len() > int(c.r.Ticks(maxStarting)) || !underWay && after == Gap && s.At(ticks.First-1) == Gap {
		return Gap
	}
	if underWay {
		after = c.settledNow(s.Signal)
	}
	before := s.Within(c.r.Through(ticks.First - 1))
	return max(before.At(before.Last()), after)
}

// runsOn reports whether a Job's run lasts long after its start, or may yet.
// Otherwise its first minutes are much of its work.
func (c *container) runsOn(start Range, later []Range, s Series) bool {
	after := c.r.withTicks(start.Last+1, start.Last+c.r.Ticks(maxStarting)).Through(c.r.Last)
	return pointsIn([]Series{s}, after) == int64(after.Len()) && s.At(after.Last) != Gap &&
		(len(later) == 0 || later[0].First > after.Last)
}

// settledNow returns the most that a pod past its first minutes uses at the last
// tick, or Gap. New pods then cannot hide the load that they were started for.
func (c *container) settledNow(signal Signal) int64 {
	settled := map[string]bool{}
	for _, start := range c.request.Starts {
		if start.Container == c.name && c.request.ticksOf(start, c.r).Last < c.r.Last {
			settled[start.Pod] = true
		}
	}
	most := Gap
	for _, pod := range find(c.recent, c.name, signal).Series {
		if settled[pod.Pod] && pod.Values[0] > 0 {
			most = max(most, pod.Values[0])
		}
	}
	return most
}

// merged joins the ranges, which are in order, that overlap or touch.
func merged(ranges []Range) (joined []Range) {
	for _, r := range ranges {
		if n := len(joined); n > 0 && r.First <= joined[n-1].Last+1 {
			joined[n-1].Last = max(joined[n-1].Last, r.Last)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// Starting reports whether a container is in its first minutes at the end of a window.
func (request *Request) Starting(window Range) bool {
	return slices.ContainsFunc(request.Starts, func(start Start) bool { return request.ticksOf(start, window).Last >= window.Last })
}
