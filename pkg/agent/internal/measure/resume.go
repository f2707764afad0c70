package measure

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// After a restart, each record's stored measurement stands in until its window is read
// again. The windows take turns, and those that wait are glanced at on every step.
const (
	turns, turnLength = 30, time.Minute
	// maxStoredAge is the age at which evidence no longer waits for its turn.
	maxStoredAge = 2 * time.Hour
	// glanceSteps is enough for the latest usage, and to tell that samples have stopped.
	glanceSteps = 3
)

// standIn is a stored measurement that serves for an entry. It is guarded by Loop.mu.
type standIn struct {
	measured *snapshot.Measured
	// waits is set while the window is not to be read before turn, which is zero until it is dealt.
	waits bool
	turn  time.Time
}

func newStandIn(stored *snapshot.Measured, request usage.Request) *standIn {
	if stored == nil {
		return nil
	}
	sound := stored.State == v1alpha1.MeasurementFresh && stored.Evidence != nil && request.Ambiguous == ""
	// A pool's query names its pods, which only the whole window can list.
	return &standIn{measured: stored, waits: sound && request.Members == nil}
}

func (e *entry) waits() bool { return e.standIn != nil && e.standIn.waits }

func (s *standIn) end() time.Time { return s.measured.Evidence.Query.End.Time }

// StandIn returns the stored measurement that serves while Latest is nil, or nil. It
// has the latest usage if that has been read, and must be neither stored nor acted on.
func (l *Loop) StandIn(key Key) *snapshot.Measured {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.entries[key]; e != nil && e.standIn != nil {
		return e.standIn.measured
	}
	return nil
}

// Hurry gives up a record's stand-in, and has its window read at once.
func (l *Loop) Hurry(key Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.entries[key]; e != nil {
		e.hurry()
	}
}

func (e *entry) hurry() {
	if e.waits() {
		e.readAt = time.Time{}
		signal(e.backend.signals)
	}
	e.standIn = nil
}

// dealTurns spreads the entries that have no turn evenly, the oldest evidence first,
// so that an agent which keeps restarting still gets round. The caller holds the lock.
func (b *backend) dealTurns(now time.Time) {
	var undealt []*entry
	for _, e := range b.entries {
		if e.waits() && e.standIn.turn.IsZero() {
			undealt = append(undealt, e)
		}
	}
	slices.SortFunc(undealt, func(x, y *entry) int {
		return cmp.Or(x.standIn.end().Compare(y.standIn.end()), cmp.Compare(x.key.Namespace, y.key.Namespace), cmp.Compare(x.key.Name, y.key.Name))
	})
	for i, e := range undealt {
		turn := ((i+1)*turns + len(undealt) - 1) / len(undealt)
		e.standIn.turn = earliest(now.Add(time.Duration(turn)*turnLength), e.standIn.end().Add(maxStoredAge))
	}
}

// glance reads the last few steps of the windows that wait, so that a rise in usage,
// an outage or another question is seen as soon as it would be with no restart.
func (b *backend) glance(ctx context.Context, source usage.Source, now time.Time, tasks []task) {
	requests, windows := make([]usage.Request, len(tasks)), make([]*cache.Window, len(tasks))
	for i, t := range tasks {
		short := t.request
		short.History = min(short.History, max(glanceSteps*short.Step, short.CPUSurge, short.MemorySurge))
		short.NoMarks, short.CPURisks, short.MemoryRisks = true, nil, nil
		requests[i], windows[i] = short, cache.NewWindow(short.Spec)
	}
	cache.Refresh(ctx, source, now, windows, b.loop.options.Source.Limits.WithDefaults().MaxSeries, func(i int, samples usage.Samples, err error) {
		if ctx.Err() == nil {
			b.publishGlance(tasks[i], samples.Query, open.ResultOf(requests[i], samples, err), now)
		}
	})
}

func (b *backend) publishGlance(t task, asked v1alpha1.Query, seen open.Result, now time.Time) {
	l, e := b.loop, t.entry
	whole := usage.Window(now, t.request.History, t.request.Step)
	asked.Start, asked.End, asked.StepSeconds = metav1.NewTime(whole.Time(whole.First)), metav1.NewTime(whole.Time(whole.Last)), int64(whole.Step.Seconds())
	// A Job has no samples between its runs.
	sound := seen.State == v1alpha1.MeasurementFresh || seen.State == v1alpha1.MeasurementEmpty && t.request.Batch

	changed := false
	l.mu.Lock()
	switch {
	case !e.waits():
	case !sound || !recommend.SameQuestion(e.standIn.measured.Evidence.Query, asked):
		e.standIn.waits, e.readAt = false, now
	default:
		before := e.standIn.measured
		e.standIn.measured, e.readAt = withLatest(before, seen.Evidence), earliest(e.standIn.turn, nextStep(now, whole.Step))
		changed = !reflect.DeepEqual(before, e.standIn.measured)
	}
	l.mu.Unlock()
	if changed {
		l.options.Wake(e.key)
	}
}

// withLatest returns a copy of a measurement with those parts of the evidence that cover only the last steps.
func withLatest(stored *snapshot.Measured, latest *v1alpha1.Evidence) *snapshot.Measured {
	evidence := stored.Evidence.DeepCopy()
	for _, c := range evidence.Containers {
		for _, r := range size.Resources {
			if u, now := recommend.UsageOf(evidence, c.Name, r), recommend.UsageOf(latest, c.Name, r); u != nil && now != nil {
				u.Latest, u.Surge = now.Latest, now.Surge
			}
		}
	}
	return &snapshot.Measured{Measurement: stored.Measurement, Evidence: evidence}
}
