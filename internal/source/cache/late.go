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
	if w.lag == 0 && w.spec.Step > settleTime && !now.Before(w.lateUntil) {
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

// noteLate compares what was held for some ticks with what has now been read for them.
func (w *Window) noteLate(now time.Time, ticks usage.Range, read []usage.Series) {
	values := func(series []usage.Series) []usage.Series {
		return slices.DeleteFunc(usage.Join(series, ticks), func(s usage.Series) bool { return s.Signal.IsMark() })
	}
	same := func(a, b usage.Series) bool {
		return a.SeriesID == b.SeriesID && a.First == b.First && slices.Equal(a.Values, b.Values)
	}
	if ticks.Len() > 0 && !slices.EqualFunc(values(w.unpack()), values(read), same) {
		w.lateUntil = now.Add(lateMemory)
	}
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
	for i, w := range windows {
		if answer := answers[i]; answer.Err == nil && len(answer.Warnings) == 0 && !answer.Capped {
			w.noteLate(r.now, one.ticks, answer.Series)
			w.replace(one.ticks, answer.Series, r.maxSeries)
			w.settled = one.ticks.Last
		}
	}
}
