// Package cache holds each workload's window of samples, so that any backend is
// asked for the whole of it once and afterwards only for the tail.
package cache

import (
	"slices"
	"time"

	"attune.io/attune/internal/usage"
)

const (
	// rereadAfterGap is how far back a service whose samples stopped is read again.
	// It is about what a remote writer keeps while its store is away.
	rereadAfterGap = 2 * time.Hour

	// An incomplete answer is asked for again, at intervals that double.
	firstRecheck = 15 * time.Second
	lastRecheck  = time.Hour
)

// Window holds one workload's samples from one backend. It is not safe for
// concurrent use.
type Window struct {
	spec usage.Spec
	// roster is zero unless the window is a pool's.
	roster roster
	// server is the discovered address that the samples came from, if any.
	server string
	// lag is the source's, if it is Lagging.
	lag time.Duration
	// held is the range that was last read. Its step is 0 until then.
	held   usage.Range
	series []packed
	recent []usage.Series
	// starting is set while a container is in its first minutes.
	starting bool
	// settled is the last tick that needs no second read.
	settled   usage.Tick
	lateUntil time.Time
	// earlier holds the starts before the window, as far as they have been read.
	earlier []earlierStart
	// pinning is from the last read, if the request was pinnable then.
	pinnable bool
	pinning  usage.PinningNodes
	// nonFinite is from the last answer alone.
	nonFinite  []usage.SeriesID
	incomplete *incomplete

	// timeouts counts those since the last success.
	timeouts int
	failedAt time.Time
}

// incomplete covers the ticks for which an answer may have lacked data.
type incomplete struct {
	first, last usage.Tick
	warnings    []string
	capped      bool
	wait        time.Duration
	recheckAt   time.Time
}

// NewWindow returns an empty window.
func NewWindow(spec usage.Spec) *Window { return &Window{spec: spec} }

// RecheckAt is when an incomplete answer is worth asking for again, or zero.
func (w *Window) RecheckAt() time.Time {
	if w.incomplete == nil {
		return time.Time{}
	}
	return w.incomplete.recheckAt
}

// Follow drops what was read from a discovered server, if the source is another.
// It reports whether it did.
func (w *Window) Follow(source usage.Source) (dropped bool) {
	server := usage.DiscoveryOf(source).Address
	if dropped = w.server != server; dropped {
		earlier := w.earlier
		*w = Window{spec: w.spec, roster: w.roster, server: server}
		for _, start := range earlier {
			w.earlier = append(w.earlier, earlierStart{ticks: start.ticks})
		}
	}
	if late, ok := source.(usage.Lagging); ok {
		w.lag = late.Lag()
	}
	return dropped
}

// Samples returns a copy of what the window holds, with no request.
func (w *Window) Samples(source usage.Source) usage.Samples {
	return w.samples(source, w.unpack(new(scratch)))
}

func (w *Window) samples(source usage.Source, series []usage.Series) usage.Samples {
	samples := usage.Samples{
		Range: w.held, Query: w.describe(source), Discovery: usage.DiscoveryOf(source),
		Series: series, Recent: w.recent, Pinning: w.pinning, NonFinite: w.nonFinite,
	}
	for _, start := range w.earlier {
		samples.Earlier = append(samples.Earlier, start.series...)
	}
	if w.incomplete != nil {
		samples.Warnings, samples.Capped = w.incomplete.warnings, w.incomplete.capped
	}
	return samples
}

func (w *Window) unpack(from *scratch) []usage.Series {
	series := make([]usage.Series, len(w.series))
	for i, p := range w.series {
		series[i] = p.unpack(p.last(), from)
	}
	return series
}

func (w *Window) whole(now time.Time) usage.Range {
	return usage.Window(now, w.spec.History, w.spec.Step)
}

// missing returns the ticks that must be read to be up to date.
func (w *Window) missing(now time.Time) usage.Range {
	whole := w.whole(now)
	// Asking again for nothing costs the backend nothing, and a clock that
	// went back needs ticks that were already dropped.
	if w.newest() == 0 || whole.Last < w.held.Last {
		return whole
	}
	first := min(w.held.Last+1-w.unsettled(now), whole.Last)
	if silent := w.held.Last - w.newest(); !w.spec.Batch && silent > 0 && silent <= whole.Ticks(rereadAfterGap) {
		first -= whole.Ticks(rereadAfterGap)
	}
	if w.incomplete != nil && !now.Before(w.incomplete.recheckAt) {
		first = min(first, w.incomplete.first)
	}
	return whole.From(first)
}

func (w *Window) newest() (tick usage.Tick) {
	for _, p := range w.series {
		if !p.id.Signal.IsMark() {
			tick = max(tick, p.last())
		}
	}
	return tick
}

// update replaces the ticks that were read, and returns the whole window.
func (w *Window) update(now time.Time, read usage.Range, answer usage.Answer, recent []usage.Series, maxSeries int, from *scratch) []usage.Series {
	whole := w.whole(now)
	if read != whole && w.incomplete == nil {
		w.noteLate(now, read.Through(w.held.Last), answer.Series, from)
	}
	if w.held = whole; read == whole {
		w.settled = settledBy(whole)
	} else if read.First <= w.settled+1 {
		w.settled = max(w.settled, settledBy(whole))
	}
	series, capped := w.replace(read, answer.Series, maxSeries, from)
	w.recent, w.nonFinite = recent, answer.NonFinite
	w.timeouts, w.failedAt = 0, time.Time{}
	w.updateIncomplete(now, read, answer.Warnings, capped || answer.Capped)
	return series
}

// replace stores the held series, with what was read in the place of some ticks.
func (w *Window) replace(ticks usage.Range, read []usage.Series, maxSeries int, from *scratch) (series []usage.Series, capped bool) {
	read = usage.Join(read, ticks)
	for _, p := range w.series {
		var fresh usage.Series
		at, found := slices.BinarySearchFunc(read, p.id, func(s usage.Series, id usage.SeriesID) int { return s.Compare(id) })
		if found && read[at].First >= p.first {
			fresh, read[at].Values = read[at], nil
		}
		// Written in place, a week is not copied for the sake of one step.
		s := p.unpack(max(p.last(), fresh.Last()), from)
		for t := max(ticks.First, s.First); t <= min(ticks.Last, s.Last()); t++ {
			s.Values[t-s.First] = fresh.At(t)
		}
		series = append(series, s)
	}
	series, capped = usage.Cap(usage.Join(append(series, read...), w.held), maxSeries)
	w.series = make([]packed, len(series))
	for i, s := range series {
		w.series[i] = pack(s)
	}
	return series, capped
}

// wantsPodUsage holds once an hour, to show uneven load, since it is as much to read as the tail.
// While pods start, the others' usage is what tells a surge from a start.
func (w *Window) wantsPodUsage(read usage.Range) bool {
	return w.held.Step == 0 || w.starting || settledBy(read) != settledBy(w.held)
}

// withPodUsage adds each pod's usage as it was last read, at a new tick.
func (w *Window) withPodUsage(recent []usage.Series, at usage.Tick) []usage.Series {
	for _, s := range w.recent {
		if s.Signal != usage.Throttle {
			s.First = at
			recent = append(recent, s)
		}
	}
	return recent
}

// updateIncomplete keeps a window flagged until its incomplete ticks have been read
// again in full, or have left it.
func (w *Window) updateIncomplete(now time.Time, read usage.Range, warnings []string, capped bool) {
	old, wait := w.incomplete, firstRecheck
	if old != nil && (read.First <= max(old.first, w.held.First) || old.last < w.held.First) {
		old, wait = nil, min(2*old.wait, lastRecheck)
	}
	if len(warnings) == 0 && !capped {
		w.incomplete = old
		return
	}
	next := incomplete{first: read.First, last: read.Last, warnings: warnings, capped: capped}
	if capped {
		// A dropped series takes its whole past with it.
		next.first, wait = w.held.First, lastRecheck
	}
	next.wait, next.recheckAt = wait, now.Add(wait)
	if old != nil {
		next.first, next.capped = min(next.first, old.first), capped || old.capped
		next.wait, next.recheckAt = old.wait, old.recheckAt
		if len(warnings) == 0 {
			next.warnings = old.warnings
		}
	}
	w.incomplete = &next
}
