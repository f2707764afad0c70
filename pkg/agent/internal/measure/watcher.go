package measure

import (
	"cmp"
	"context"
	"slices"
	"time"

	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxWatchesPerRead lets the first workloads' results out while the rest are read.
	maxWatchesPerRead = 256
	// watchTimeout is short, since a read that hangs holds up every later one.
	watchTimeout = time.Minute
)

// watchTask is a watch with the request that it had when it was taken.
type watchTask struct {
	watch   *watch
	watched usage.Watched
}

// runWatches has a goroutine of its own, so that it never waits for a week of samples.
func (b *backend) runWatches(ctx context.Context) {
	for b.wait(ctx, b.nextWatch(), b.watchSignals) {
		now := b.loop.options.Clock.Now()
		// outage is a failure that further reads would only repeat.
		var outage error
		for sampling, due := range b.takeWatches(now) {
			slices.SortFunc(due, func(x, y watchTask) int { return cmp.Compare(x.watch.key.String(), y.watch.key.String()) })
			for tasks := range slices.Chunk(due, maxWatchesPerRead) {
				err := outage
				if err == nil {
					err = b.readWatches(ctx, sampling, tasks, now)
				}
				if err != nil && ctx.Err() == nil {
					b.failWatches(tasks, usage.AsError(err))
					if usage.AsError(err).Outage() {
						outage = err
					}
				}
			}
		}
		b.readMissed(ctx)
	}
}

func (b *backend) nextWatch() (next time.Time) {
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	for _, w := range b.watches {
		if !w.readAt.IsZero() && (next.IsZero() || w.readAt.Before(next)) {
			next = w.readAt
		}
	}
	return next
}

func (b *backend) takeWatches(now time.Time) map[usage.Sampling][]watchTask {
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	due := map[usage.Sampling][]watchTask{}
	for _, w := range b.watches {
		if !now.Before(w.readAt) {
			due[w.sampling] = append(due[w.sampling], watchTask{w, w.watched})
		}
	}
	return due
}

// askStrain returns one answer for each task, from the steps that end at a time.
func (b *backend) askStrain(ctx context.Context, sampling usage.Sampling, tasks []watchTask, end time.Time) (usage.StrainReader, []usage.StrainAnswer, error) {
	source, err := b.openForWatch(ctx)
	if err != nil {
		return nil, nil, err
	}
	reader, able := source.(usage.StrainReader)
	if !able {
		return nil, nil, &usage.Error{
			Cause: usage.CauseConfig, Problem: string(b.settings.Metrics.Backend) + " cannot supply samples of single pods",
			Fix: "set metricsSource.prometheus.address in an AttuneDefaults",
		}
	}
	q := usage.StrainQuery{Sampling: sampling, End: end}
	for _, t := range tasks {
		q.Workloads = append(q.Workloads, t.watched)
	}
	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	answers, err := reader.ReadStrain(ctx, q)
	return reader, answers, err
}

// readWatches publishes each task's outcome, unless it returns an error.
func (b *backend) readWatches(ctx context.Context, sampling usage.Sampling, tasks []watchTask, now time.Time) error {
	lag := min(scrapeLag, sampling.Step/10)
	end := now.Add(-lag).Truncate(time.Second)
	reader, answers, err := b.askStrain(ctx, sampling, tasks, end)
	if err != nil {
		return err
	}
	steady, worsening := reader.StrainIntervals(sampling)
	inheritedTo := b.loop.options.LastWatched(ctx)
	for i, t := range tasks {
		interval := steady
		if answers[i].Err != nil {
			b.failWatches(tasks[i:i+1], answers[i].Err)
			continue
		}
		if anyContainer(answers[i].Readings, t.watched, strain.Worsening) {
			interval = worsening
		}
		b.noteRead(t.watch, inheritedTo, end, steady)
		// Reads fall on multiples of the interval, so that they share queries.
		grid := usage.Window(now.Add(-lag), interval, interval)
		b.publishWatch(t, answers[i].Readings, grid.Time(grid.Last+1).Add(lag))
	}
	return nil
}

// publishWatch wakes the record unless this read and the last both show all to be well.
func (b *backend) publishWatch(t watchTask, readings strain.Readings, next time.Time) {
	lacks := func(r strain.Reading, has v1alpha1.Size) bool {
		unseen, _ := strain.Unseen(r, has, time.Time{})
		return len(unseen) > 0
	}
	l, w := b.loop, t.watch
	l.mu.Lock()
	before, current := w.readings, l.watches[w.key] == w
	w.readings, w.err, w.retries, w.readAt = w.backlog.addTo(readings, l.options.Clock.Now()), nil, 0, next
	l.mu.Unlock()
	switch {
	case !current:
	case anyContainer(readings, t.watched, strain.MayHarm):
		l.options.Strained(w.key)
	case before == nil || anyContainer(readings, t.watched, lacks) || anyContainer(before, t.watched, lacks):
		l.options.Wake(w.key)
	}
}

func (b *backend) failWatches(tasks []watchTask, failure *usage.Error) {
	l, logged := b.loop, false
	now := l.options.Clock.Now()
	for _, t := range tasks {
		w := t.watch
		l.mu.Lock()
		current, news := l.watches[w.key] == w, w.err == nil || w.err.Error() != failure.Error()
		wait := min(firstRetry<<min(w.retries, 16), maxRetryFor(failure.Cause))
		w.readings, w.err, w.retries, w.readAt = nil, failure, w.retries+1, now.Truncate(wait).Add(wait)
		l.mu.Unlock()
		if !current {
			continue
		}
		l.options.WatchFailed(w.key, failure.Cause)
		if news {
			l.options.Wake(w.key)
		}
		if news && !logged {
			l.options.Log.Error(failure.Detail, "The watch cannot read: "+failure.Problem, "record", w.key, "cause", failure.Cause, "fix", failure.Fix)
			logged = true
		}
	}
}

func anyContainer(readings strain.Readings, w usage.Watched, holds func(strain.Reading, v1alpha1.Size) bool) bool {
	for pod, containers := range readings {
		for name, reading := range containers {
			if holds(reading, w.Sizes[pod][name]) {
				return true
			}
		}
	}
	return false
}
