package usage

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/internal/size"
)

// startAllowance is the CPU time, in milliseconds, that a container may have used
// before its first scrape, where no rate shows it.
const startAllowance = 5 * 60 * size.Core

// FollowingReadings of Began are kept after a start, to find the rest of its rollout.
const FollowingReadings = 3

// life is when the containers of one name ran.
type life struct {
	// cpu and memory have a value at each tick with any sample, zeros included.
	cpu, memory Series
	// busiest is the CPU of the busiest pod, even where pods are averaged.
	busiest Series
	// starts holds the ticks of each start's first minutes, in order.
	starts []Range
	// unscraped holds the gaps that a container is known to have lived through.
	unscraped []Range
	// podSince is the first tick from which a pod that still runs has run.
	podSince Tick
}

func (c *container) life() life {
	r := c.r
	l := life{cpu: c.series(CPU), memory: c.series(Memory), podSince: r.Last + 1}
	if l.busiest = find(c.own, c.name, CPU).Busiest; len(l.busiest.Values) == 0 {
		l.busiest = l.cpu
	}
	if since := c.request.PodSince; !since.IsZero() {
		l.podSince = r.TickAt(since) + 1
	}
	for _, start := range c.request.Starts {
		if ticks := c.request.ticksOf(start, r); start.Container == c.name && ticks.Last >= r.First && ticks.First <= r.Last {
			l.starts = append(l.starts, ticks)
		}
	}
	began, ended, stride := c.series(Began), c.series(Ended), r.Ticks(StartPeriod)
	previous := r.First - 1
	for t, used := range began.marks() {
		ticks := r.withTicks(t-stride+1, t+c.request.startTicks(r)-1)
		gone := ended.Within(r.withTicks(previous+1, t))
		switch {
		case l.isStart(ticks, used):
			l.starts = append(l.starts, ticks)
			l.addFollowingStarts(ticks, t, c.series(AfterBegan))
		case len(gone.Values) > 0 && used >= gone.At(gone.Last()):
			l.unscraped = append(l.unscraped, r.withTicks(gone.Last()-stride, t))
		}
		previous = t
	}
	slices.SortFunc(l.starts, func(a, b Range) int { return cmp.Or(cmp.Compare(a.First, b.First), cmp.Compare(a.Last, b.Last)) })
	l.starts = slices.Compact(l.starts)
	return l
}

// isStart tells a new container from an old one that is scraped again, by whether
// it can have used its CPU time within some ticks.
func (l *life) isStart(ticks Range, used int64) bool {
	if before := ticks.First - 1; l.podSince < before && !l.sampled(before) {
		return false
	}
	seconds := int64(ticks.Len()) * int64(ticks.Step/time.Second)
	return used <= startAllowance+max(l.busiest.peakIn(ticks), 0)*seconds
}

// StartCeiling returns a CPU time, in milliseconds, from which a reading of Began
// cannot be of a start, given a workload's usage. Older containers' readings only
// explain gaps, so it is 0, for no ceiling, if the usage has any or may have had.
func (q Query) StartCeiling(series []Series) int64 {
	if !q.Whole {
		return 0
	}
	r, peak := q.Range, int64(0)
	for own := range Groups(Join(series, r), func(a, b Series) bool { return a.Container == b.Container }) {
		var memory []Series
		for _, s := range own {
			if s.Signal == Memory {
				memory = append(memory, s)
			} else if s.Signal.Base() == CPU {
				peak = max(peak, s.peakIn(r))
			}
		}
		if len(memory) == 0 {
			return 0
		}
		if all := highest(memory); len(all.Values) < r.Len() || slices.Contains(all.Values, Gap) {
			return 0
		}
	}
	ticks := (1+FollowingReadings)*r.Ticks(StartPeriod) + q.startTicks(r)
	return startAllowance + min(peak, maxCores*size.Core)*int64(ticks)*int64(r.Step/time.Second) + 1
}

// addFollowingStarts finds the rest of a rollout. A pod that starts later may have
// used more CPU time by its first reading than the last did, but no more than the
// busiest pod has used since that reading.
func (l *life) addFollowingStarts(ticks Range, read Tick, after Series) {
	stride := ticks.Ticks(StartPeriod)
	for ; after.At(read+stride) != Gap; read += stride {
		var busiest int64
		for _, rate := range l.busiest.Within(ticks.withTicks(read+1, read+stride)).marks() {
			busiest += rate * int64(ticks.Step/time.Second)
		}
		if after.At(read+stride) >= busiest {
			return
		}
		ticks = ticks.withTicks(ticks.First+stride, ticks.Last+stride)
		l.starts = append(l.starts, ticks)
	}
}

func (l *life) sampled(t Tick) bool { return l.cpu.At(t) != Gap || l.memory.At(t) != Gap }

// hadPod is false for a gap that nothing speaks for: the workload may run only at times.
func (l *life) hadPod(t Tick) bool {
	return t >= l.podSince || l.sampled(t) || slices.ContainsFunc(l.unscraped, func(gap Range) bool { return gap.First <= t && t <= gap.Last })
}

// runs counts the finished runs: by the gaps after them, or by their starts where
// each follows the last at once.
func (l *life) runs(s Series, r Range) int64 {
	var ended, started int64
	for t := s.First; t <= s.Last() && t < r.Last; t++ {
		if s.At(t) != Gap && s.At(t+1) == Gap && l.endsAfter(t, s, r) {
			ended++
		}
	}
	last := r.First - 1
	for _, start := range l.starts {
		if start.First > last && start.Last <= r.Last && s.peakIn(start) != Gap {
			started, last = started+1, start.Last
		}
	}
	// The last start may be of a run that goes on.
	return max(ended, started-1)
}

// endsAfter reports whether the gap after a tick has a step without a pod.
func (l *life) endsAfter(t Tick, s Series, r Range) bool {
	for t++; t <= r.Last && s.At(t) == Gap; t++ {
		if !l.hadPod(t) {
			return true
		}
	}
	return false
}
