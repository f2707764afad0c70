package open

import (
	"context"
	"slices"
	"sync"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Result is one workload's usage.
type Result struct {
	v1alpha1.Measurement

	// Evidence is nil unless the state is Fresh or Stale.
	Evidence *v1alpha1.Evidence
	// Err is why the state is Unavailable.
	Err error

	samples usage.Samples
	request usage.Request
}

// Range is the window that was read.
func (r Result) Range() usage.Range { return r.samples.Range }

// Tracks returns the samples behind the evidence, for charts and backtests.
func (r Result) Tracks() []usage.Track { return usage.Tracks(r.samples, r.request) }

// Measure reads each subject's whole window as it stood at the given time, in
// as few queries as it can. The results are in the subjects' order, and equal
// the agent's. For a backtest, pass settings with a longer HistoryWindow.
func Measure(ctx context.Context, at time.Time, subjects []usage.Subject, options Options) []Result {
	results := make([]Result, len(subjects))
	MeasureEach(ctx, at, subjects, options, func(i int, r Result) { results[i] = r })
	return results
}

// MeasureEach is Measure for callers that show progress, or that cannot keep
// every workload's samples (32 KB a container for a week). It calls visit once
// for each subject, one call at a time, in no fixed order.
func MeasureEach(ctx context.Context, at time.Time, subjects []usage.Subject, options Options, visit func(index int, r Result)) {
	if slices.ContainsFunc(subjects, func(s usage.Subject) bool {
		_, refused := options.Rules.Judge(s.Settings)
		return Discovers(s.Settings) && refused == nil
	}) {
		options.Locals = options.FindLocals(ctx)
	}
	byBackend, shared := map[Key][]int{}, map[Key]*settings.Settings{}
	for i, subject := range subjects {
		key, s := options.Share(subject.Settings)
		byBackend[key], shared[key] = append(byBackend[key], i), s
	}
	var turn sync.Mutex
	var running sync.WaitGroup
	for key, indexes := range byBackend {
		running.Go(func() {
			own := make([]usage.Subject, len(indexes))
			for n, i := range indexes {
				own[n] = subjects[i]
			}
			measureAtOneBackend(ctx, at, shared[key], own, options, func(n int, r Result) {
				turn.Lock()
				defer turn.Unlock()
				visit(indexes[n], r)
			})
		})
	}
	running.Wait()
}

func measureAtOneBackend(ctx context.Context, at time.Time, s *settings.Settings, subjects []usage.Subject, options Options, visit func(int, Result)) {
	source, err := Source(ctx, s, options)
	if err != nil {
		for i := range subjects {
			visit(i, ResultOf(usage.Request{}, usage.Samples{}, options.advised(s, err)))
		}
		return
	}
	defer source.Close()
	requests, windows := make([]usage.Request, len(subjects)), make([]*cache.Window, len(subjects))
	for i, subject := range subjects {
		requests[i] = subject.Request()
		windows[i] = cache.NewWindow(requests[i].Spec)
		windows[i].WantStarts(&requests[i], at)
		windows[i].WantPods(&requests[i], at)
	}
	cache.Refresh(ctx, source, at, windows, options.Limits.WithDefaults().MaxSeries, func(i int, samples usage.Samples, err error) {
		visit(i, ResultOf(requests[i], samples, options.advised(s, err)))
	})
}

func (o Options) advised(s *settings.Settings, err error) error {
	if err == nil || o.Advise == nil {
		return err
	}
	failure := *usage.AsError(err)
	failure.Fix = o.Advise(s, &failure)
	return &failure
}

// ResultOf judges the outcome of one read.
func ResultOf(request usage.Request, samples usage.Samples, err error) Result {
	if err != nil {
		return Result{Measurement: usage.Unavailable(err), Err: err}
	}
	r := Result{samples: samples, request: request}
	r.Measurement, r.Evidence = usage.Assess(samples, request)
	r.Discovery = samples.Discovery
	return r
}
