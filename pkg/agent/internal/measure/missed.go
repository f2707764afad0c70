package measure

import (
	"context"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
)

const (
	// maxMissedReads is a day's worth at the default step.
	maxMissedReads = 288
	// What those reads show is offered for missedKept, which leaves time to act on it.
	// Each is judged as it comes, so only the last few are kept.
	missedKept    = time.Hour
	maxMissedRuns = 8
)

// backlog holds the reads that a watch missed while the agent or its backend was away.
// It is guarded by Loop.mu.
type backlog struct {
	// inherited is set if an earlier agent had the watch.
	inherited bool
	// readTo is the end of the newest read.
	readTo time.Time
	// next is the end of the oldest read that is owed, or zero. None is owed from until on.
	next, until time.Time
	interval    time.Duration
	// found holds the past steps that may be harm, as Missed.
	found   strain.Readings
	foundAt time.Time
}

// owe notes that nothing was read between two times.
func (b *backlog) owe(from, to time.Time, interval time.Duration) {
	if from.IsZero() || to.Sub(from) < strain.SustainedSteps*interval {
		return
	}
	if !b.next.IsZero() {
		from = b.next.Add(-interval)
	}
	// The reads fall on multiples of the interval, so that they share queries.
	from = slices.MaxFunc([]time.Time{from, to.Add(-maxMissedReads * interval)}, time.Time.Compare)
	b.next, b.until, b.interval = from.Truncate(interval).Add(interval), to, interval
}

// keep remembers the containers of a past read that may show harm, and reports whether there are any.
func (b *backlog) keep(past strain.Readings, watched usage.Watched, now time.Time) (some bool) {
	for pod, containers := range past {
		for name, reading := range containers {
			if !strain.MayHarm(strain.Reading{Steps: reading.Steps}, watched.Sizes[pod][name]) {
				continue
			}
			if b.found == nil {
				b.found = strain.Readings{}
			}
			if b.found[pod] == nil {
				b.found[pod] = map[string]strain.Reading{}
			}
			runs := b.found[pod][name].Missed
			b.found[pod][name] = strain.Reading{Missed: slices.Concat(runs[max(0, len(runs)-maxMissedRuns+1):], [][]strain.Step{reading.Steps})}
			b.foundAt, some = now, true
		}
	}
	return some
}

// addTo returns some readings with the past steps. It does not change them.
func (b *backlog) addTo(readings strain.Readings, now time.Time) strain.Readings {
	if b.found == nil || now.Sub(b.foundAt) > missedKept {
		b.found = nil
		return readings
	}
	readings = maps.Clone(readings)
	for pod, past := range b.found {
		containers := maps.Clone(readings[pod])
		for name, reading := range containers {
			reading.Missed = past[name].Missed
			containers[name], readings[pod] = reading, containers
		}
	}
	return readings
}

// noteRead is told of each present read, before it is published. Only one that follows no other leaves a gap.
func (b *backend) noteRead(w *watch, inheritedTo, end time.Time, interval time.Duration) {
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	owed := &w.backlog
	if owed.readTo.IsZero() && owed.inherited {
		owed.readTo = inheritedTo
	}
	if w.readings == nil {
		owed.owe(owed.readTo, end, interval)
	}
	owed.readTo = end
}

// readMissed makes the reads that are owed, the oldest first, until a present one is due.
// After an outage it goes on from the next present one.
func (b *backend) readMissed(ctx context.Context) {
	for ctx.Err() == nil && len(b.takeWatches(b.loop.options.Clock.Now())) == 0 {
		tasks, sampling, end := b.takeMissed()
		if len(tasks) == 0 {
			return
		}
		_, answers, err := b.askStrain(ctx, sampling, tasks, end)
		if err != nil && usage.AsError(err).Outage() {
			return
		}
		for i, t := range tasks {
			var past strain.Readings
			if err == nil {
				past = answers[i].Readings
			}
			b.publishMissed(t, past)
		}
	}
}

// takeMissed returns some watches that owe the same read, which is the oldest of all.
func (b *backend) takeMissed() (tasks []watchTask, sampling usage.Sampling, end time.Time) {
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	for _, w := range b.watches {
		switch next := w.backlog.next; {
		case next.IsZero() || w.err != nil:
		case end.IsZero() || next.Before(end):
			tasks, sampling, end = []watchTask{{w, w.watched}}, w.sampling, next
		case next.Equal(end) && w.sampling == sampling && len(tasks) < maxWatchesPerRead:
			tasks = append(tasks, watchTask{w, w.watched})
		}
	}
	return tasks, sampling, end
}

func (b *backend) publishMissed(t watchTask, past strain.Readings) {
	l, w, now := b.loop, t.watch, b.loop.options.Clock.Now()
	l.mu.Lock()
	owed := &w.backlog
	if owed.next = owed.next.Add(owed.interval); !owed.next.Before(owed.until) {
		owed.next = time.Time{}
	}
	found := owed.keep(past, t.watched, now)
	w.readings = owed.addTo(w.readings, now)
	l.mu.Unlock()
	if found {
		l.options.Strained(w.key)
	}
}
