package measure

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	defaultQuiet = 400 * time.Millisecond
	// A stream of registrations is cut after this many quiet periods.
	maxQuietPeriods = 25

	firstRetry = 2 * time.Second
	maxRetry   = time.Minute
	// maxCredentialRetry lets a new or corrected Secret be noticed within a minute.
	maxCredentialRetry = 30 * time.Second
	// scrapeLag lets a step's last samples arrive before it is read.
	scrapeLag = 15 * time.Second
)

// backend is one source with its own workers, so that its delays are its own.
type backend struct {
	loop     *Loop
	key      open.Key
	settings *settings.Settings
	stop     context.CancelFunc
	// signals and watchSignals tell each worker of a registration.
	signals, watchSignals chan struct{}

	// These are guarded by Loop.mu.
	users   int
	entries map[Key]*entry
	watches map[Key]*watch

	opening sync.Mutex
	source  usage.Source

	occupancy occupancy
}

// task is an entry with the request that it had when it was taken.
type task struct {
	entry   *entry
	request usage.Request
}

func signal(worker chan<- struct{}) {
	select {
	case worker <- struct{}{}:
	default:
	}
}

func (b *backend) open(ctx context.Context) (usage.Source, error) {
	b.opening.Lock()
	defer b.opening.Unlock()
	if found, ok := b.source.(usage.Discovered); ok && found.Outdated() {
		b.source.Close()
		b.source = nil
	}
	var err error
	if b.source == nil {
		b.source, err = open.Source(ctx, b.settings, b.loop.options.Source)
	}
	return b.source, err
}

func (b *backend) close() {
	b.opening.Lock()
	defer b.opening.Unlock()
	if b.source != nil {
		b.source.Close()
	}
}

func (b *backend) run(ctx context.Context) {
	for b.wait(ctx, b.nextRead(), b.signals) {
		now := b.loop.options.Clock.Now()
		read, summarize, glance := b.take(now)
		source, err := b.openForTenants(ctx)
		if err != nil {
			for _, t := range slices.Concat(read, summarize, glance) {
				b.publish(t, open.ResultOf(t.request, usage.Samples{}, err), now)
			}
			continue
		}
		for _, t := range summarize {
			if t.entry.window.Follow(source) {
				read = append(read, t)
				continue
			}
			b.publish(t, open.ResultOf(t.request, t.entry.window.Samples(source), nil), time.Time{})
		}
		b.glance(ctx, source, now, glance)
		b.read(ctx, source, now, read)
	}
}

// wait returns when there may be work, or false when the backend is dropped.
func (b *backend) wait(ctx context.Context, next time.Time, signals <-chan struct{}) bool {
	clock := b.loop.options.Clock
	var due <-chan time.Time
	if !next.IsZero() {
		timer := clock.NewTimer(next.Sub(clock.Now()))
		defer timer.Stop()
		if due = timer.C(); !clock.Now().Before(next) {
			return ctx.Err() == nil
		}
	}
	select {
	case <-ctx.Done():
	case <-due:
	case <-signals:
		b.debounce(ctx, signals)
	}
	return ctx.Err() == nil
}

// debounce waits for the registrations that belong with the one that just came.
func (b *backend) debounce(ctx context.Context, signals <-chan struct{}) {
	quiet := b.loop.options.Quiet
	enough := time.After(maxQuietPeriods * quiet)
	for {
		select {
		case <-signals:
			continue
		case <-time.After(quiet):
		case <-enough:
		case <-ctx.Done():
		}
		return
	}
}

func (b *backend) nextRead() (next time.Time) {
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	for _, e := range b.entries {
		if !e.readAt.IsZero() && (next.IsZero() || e.readAt.Before(next)) {
			next = e.readAt
		}
	}
	return next
}

// take returns the entries that are due a read, those whose held samples
// only need summarizing again, and those that are due a glance.
func (b *backend) take(now time.Time) (read, summarize, glance []task) {
	b.loop.mu.Lock()
	defer b.loop.mu.Unlock()
	b.dealTurns(now)
	for _, e := range b.entries {
		if e.waits() && !now.Before(e.standIn.turn) {
			e.standIn.waits = false
		}
		switch {
		case e.waits() && now.Before(e.readAt):
		case e.waits():
			glance = append(glance, task{e, e.request})
		case !now.Before(e.readAt) || e.changed && e.retries > 0:
			read = append(read, task{e, e.request})
		case e.changed:
			summarize = append(summarize, task{e, e.request})
		}
		e.changed = false
	}
	return read, summarize, glance
}

func (b *backend) read(ctx context.Context, source usage.Source, now time.Time, tasks []task) {
	options := b.loop.options
	windows := make([]*cache.Window, len(tasks))
	for i, t := range tasks {
		windows[i] = t.entry.window
		windows[i].WantStarts(&t.request, now)
		windows[i].WantPods(&t.request, now)
	}
	var logged sync.Once
	cache.Refresh(ctx, source, now, windows, options.Source.Limits.WithDefaults().MaxSeries, func(i int, samples usage.Samples, err error) {
		if ctx.Err() != nil {
			return
		}
		t := tasks[i]
		if b.publish(t, open.ResultOf(t.request, samples, err), now) && err != nil {
			logged.Do(func() {
				failure := usage.AsError(err)
				options.Log.Error(failure.Detail, failure.Problem, "record", t.entry.key, "cause", failure.Cause, "fix", failure.Fix)
			})
		}
		for _, id := range samples.NonFinite {
			options.Log.V(1).Info("Dropped NaN/Inf samples", "record", t.entry.key, "container", id.Container, "resource", id.Signal.String())
			options.NonFinite(t.entry.key, id.Container, id.Signal.String())
		}
	})
}

// publish stores a result and reports whether it changed. The time is that of
// the read, or zero if there was none.
func (b *backend) publish(t task, result open.Result, readAt time.Time) bool {
	l, e := b.loop, t.entry
	measured := &snapshot.Measured{Measurement: result.Measurement, Evidence: result.Evidence}
	l.mu.Lock()
	if !readAt.IsZero() {
		e.schedule(result.Measurement, readAt, l.options.Clock.Now())
	}
	changed := l.entries[e.key] == e && !outdates(e.request, t.request) && !reflect.DeepEqual(measured, e.latest)
	if changed {
		e.latest, e.standIn = measured, nil
	}
	l.mu.Unlock()
	if changed {
		l.options.Wake(e.key)
	}
	return changed
}

// schedule sets the next read: after the next step, or sooner if this one gave
// nothing to act on.
func (e *entry) schedule(outcome v1alpha1.Measurement, readAt, now time.Time) {
	state := outcome.State
	e.readAt = nextStep(readAt, e.request.Step)

	if state == v1alpha1.MeasurementFresh || state == v1alpha1.MeasurementAmbiguous {
		e.retries = 0
	} else {
		wait := firstRetry << min(e.retries, 16)
		e.retries++
		// Retries fall on multiples of the wait, so that they share queries.
		if state == v1alpha1.MeasurementUnavailable {
			wait = min(wait, maxRetryFor(outcome.Cause))
			e.readAt = now.Truncate(wait).Add(wait)
			return
		}
		e.readAt = earliest(e.readAt, now.Truncate(wait).Add(wait))
	}
	if recheck := e.window.RecheckAt(); !recheck.IsZero() {
		e.readAt = earliest(e.readAt, recheck)
	}
}

// nextStep is when the step after a read can be read.
func nextStep(readAt time.Time, step time.Duration) time.Time {
	grid := usage.Window(readAt, step, step)
	return grid.Time(grid.Last + 1).Add(min(scrapeLag, step/10))
}

func maxRetryFor(cause usage.Cause) time.Duration {
	if cause == usage.CauseCredentials || cause == usage.CauseUnauthorized || cause == usage.CauseForbidden {
		return maxCredentialRetry
	}
	return maxRetry
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
