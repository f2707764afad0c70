package cache

import (
	"context"
	"slices"
	"time"

	"attune.io/attune/internal/usage"
)

// A step is read when it is new, and once more an hour or two later, for the samples that
// came late. Where some did, every read of the tail also reaches back over the last steps.
const (
	settledAfter = time.Hour
	// lateMemory is how long a window expects late samples after it has seen one.
	lateMemory = 24 * time.Hour
	// Values are then taken to change for this long, as scrapes and remote writes arrive.
	settleSteps = 2
	settleTime  = 2 * time.Minute
)

// unsettled is how many of the newest held ticks the next read must repeat.
func (w *Window) unsettled(now time.Time) usage.Tick {
	// A short window's ticks leave it before their second read.
	if w.lag == 0 && w.spec.Step > settleTime && w.spec.History > 2*settledAfter && !now.Before(w.lateUntil) {
		return 0
	}
	return max(settleSteps, w.held.Ticks(max(settleTime, w.lag)))
}

// settledBy returns the last tick that is old enough for its second read. It moves an hour
// at a time, so that windows share their queries.
func settledBy(r usage.Range) usage.Tick {
	hour := r.Ticks(settledAfter)
	return r.Last/hour*hour - hour
}

// dueAgain returns the ticks that are due their second read. A backlog is given up beyond a limit.
func (w *Window) dueAgain() usage.Range {
	if w.newest() == 0 || !w.failedAt.IsZero() {
		return usage.Range{First: 1}
	}
	last := settledBy(w.held)
	return w.held.From(max(w.settled, last-w.held.Ticks(rereadAfterGap)) + 1).Through(last)
}

// keepHeld gives up the second read of all that is held, as it would no longer ask for the same pods.
func (w *Window) keepHeld() { w.settled = max(w.settled, w.held.Last) }

// noteLate looks for values of some ticks that are not as they were held.
func (w *Window) noteLate(now time.Time, ticks usage.Range, read []usage.Series, from *scratch) {
	if ticks.Len() == 0 {
		return
	}
	held := w.unpack(from)
	for _, s := range usage.Join(read, ticks) {
		was := find(held, s.SeriesID)
		for i, v := range s.Values {
			if !s.Signal.IsMark() && v != usage.Gap && v != was.At(s.First+usage.Tick(i)) {
				w.lateUntil = now.Add(lateMemory)
				return
			}
		}
	}
}

// withHeld fills a second read's gaps with the held samples, which a store or one replica of it may have lost.
func (w *Window) withHeld(ticks usage.Range, read []usage.Series, from *scratch) []usage.Series {
	read = usage.Join(read, ticks)
	all := slices.Clone(read)
	for _, s := range w.unpack(from) {
		s, fresh := s.Within(ticks), find(read, s.SeriesID)
		for i := range s.Values {
			if fresh.At(s.First+usage.Tick(i)) != usage.Gap {
				s.Values[i] = usage.Gap
			}
		}
		// An end that later samples belie was no end.
		if s.Signal != usage.Ended || len(read) == 0 {
			all = append(all, s)
		}
	}
	return all
}

// find returns the series with an id, which has no values if there is none. The series are in order.
func find(series []usage.Series, id usage.SeriesID) usage.Series {
	if at, found := slices.BinarySearchFunc(series, id, func(s usage.Series, id usage.SeriesID) int { return s.Compare(id) }); found {
		return series[at]
	}
	return usage.Series{}
}

// readAgain gives some windows' ticks their second read, which shows in their next delivery.
// What fails, or may lack data, is asked for again with the next tail.
func (r *refresh) readAgain(ctx context.Context, one read) {
	if r.outage.Load() != nil {
		return
	}
	windows := r.windowsOf(one)
	answers, err := readAll(ctx, r.source.Read, usage.Query{Sampling: one.sampling, Range: one.ticks}, windows)
	if err != nil {
		r.noteOutage(usage.AsError(err))
		return
	}
	var lent scratch
	for i, w := range windows {
		lent.reset()
		if answer := answers[i]; answer.Err == nil && len(answer.Warnings) == 0 && !answer.Capped {
			w.noteLate(r.now, one.ticks, answer.Series, &lent)
			if _, capped := w.replace(one.ticks, w.withHeld(one.ticks, answer.Series, &lent), r.maxSeries, &lent); capped {
				w.updateIncomplete(r.now, one.ticks, nil, true)
			}
			w.settled = one.ticks.Last
		}
	}
}
