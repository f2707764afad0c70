package measure

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/confine"
	"attune.io/attune/internal/usage"
)

const (
	// checkTimeout is short because a pod's verdict waits for the answer.
	checkTimeout = 30 * time.Second
	// recheckAfter is how soon a check that is still wanted is repeated.
	recheckAfter = 15 * time.Second
	// resultTTL is how long a result is used.
	resultTTL = 2 * time.Minute
)

// podCheck is one pod's latest metric check. It is guarded by Loop.mu.
type podCheck struct {
	asked      snapshot.MetricCheck
	inFlight   bool
	answer     *snapshot.CheckResult
	answeredAt time.Time
}

// StartChecks starts those of a plan's metric checks that are not under way or just answered.
// Call it on every pass that has any. Wake follows each answer.
func (l *Loop) StartChecks(key Key, s *settings.Settings, workloadName string, checks []snapshot.MetricCheck) {
	if len(checks) == 0 {
		return
	}
	now := l.options.Clock.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.checks[key] == nil {
		l.checks[key] = map[string]*podCheck{}
	}
	var fresh []*podCheck
	for _, check := range checks {
		last, next := l.checks[key][check.Pod], &podCheck{asked: check, inFlight: true}
		if last != nil && last.asked.Since.Equal(check.Since) {
			same := last.asked.SLOs == check.SLOs && slices.Equal(last.asked.Throttle, check.Throttle)
			if last.inFlight || same && now.Sub(last.answeredAt) < recheckAfter {
				continue
			}
			next.answer, next.answeredAt = last.answer, last.answeredAt
		}
		l.checks[key][check.Pod] = next
		fresh = append(fresh, next)
	}
	if len(fresh) > 0 {
		b := l.acquire(l.options.Source.Share(s))
		l.spawn(func() {
			l.answer(key, b, &checker{settings: s, namespace: key.Namespace, workload: workloadName, confined: l.options.Source.Rules.Confines(s)}, fresh)
		})
	}
}

// CheckResults returns the recent answers for a record, by pod, for Snapshot.CheckResults.
func (l *Loop) CheckResults(key Key) map[string]snapshot.CheckResult {
	now := l.options.Clock.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	var answers map[string]snapshot.CheckResult
	for pod, p := range l.checks[key] {
		switch {
		case p.answer != nil && now.Sub(p.answeredAt) < resultTTL:
			if answers == nil {
				answers = map[string]snapshot.CheckResult{}
			}
			answers[pod] = *p.answer
		case !p.inFlight:
			delete(l.checks[key], pod)
		}
	}
	if len(l.checks[key]) == 0 {
		delete(l.checks, key)
	}
	return answers
}

func (l *Loop) answer(key Key, b *backend, runner *checker, pending []*podCheck) {
	runner.source, runner.outage = b.openForTenants(l.life)
	runner.guardrails = map[string]snapshot.Fact[[]float64]{}
	for _, p := range pending {
		answer := runner.ask(l.life, p.asked, l.options.Clock.Now())
		if l.life.Err() != nil {
			break
		}
		now := l.options.Clock.Now()
		l.mu.Lock()
		// A pod's throttling and its guardrails may be asked for separately.
		if p.answer != nil && now.Sub(p.answeredAt) < resultTTL {
			answer.Throttled, answer.Breached = overlay(p.answer.Throttled, answer.Throttled), overlay(p.answer.Breached, answer.Breached)
		}
		p.answer, p.answeredAt, p.inFlight = &answer, now, false
		l.mu.Unlock()
		l.options.Wake(key)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release(b)
}

func overlay[T any](below, above map[string]T) map[string]T {
	both := make(map[string]T, len(below)+len(above))
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}

// checker asks about some of one workload's pods, in turn.
type checker struct {
	settings            *settings.Settings
	namespace, workload string
	source              usage.Source
	// confined is set if a tenant's queries run with credentials, or on a store, that is not its own.
	confined bool
	// outage is a failure that every further query would only repeat.
	outage error
	// guardrails holds results by query, since most do not name the pod.
	guardrails map[string]snapshot.Fact[[]float64]
}

func (p *checker) ask(ctx context.Context, check snapshot.MetricCheck, now time.Time) snapshot.CheckResult {
	answer := snapshot.CheckResult{Since: check.Since, Throttled: map[string]snapshot.Fact[size.Ratio]{}, Breached: map[string]snapshot.Fact[bool]{}}
	if len(check.Throttle) > 0 {
		ratios := p.throttled(ctx, check, now)
		for _, container := range check.Throttle {
			ratio, found := ratios.Value[container]
			fact := snapshot.Known(ratio)
			if !found {
				fact = snapshot.Unknown[size.Ratio](cmp.Or(ratios.Why(), "the backend has no throttling samples since the resize; check that container_cpu_cfs_*periods_total is scraped"))
			}
			answer.Throttled[container] = fact
		}
	}
	if check.SLOs {
		for _, guardrail := range p.settings.Update.SLOGuardrails {
			answer.Breached[guardrail.Name] = p.breached(ctx, guardrail, check.Pod, now)
		}
	}
	return answer
}

func (p *checker) throttled(ctx context.Context, check snapshot.MetricCheck, now time.Time) snapshot.Fact[map[string]size.Ratio] {
	// The window never reaches back before the resize.
	window := min(p.settings.Metrics.RateWindow, now.Sub(check.Since)).Truncate(time.Second)
	return query(ctx, p, "throttling", func(ctx context.Context, source usage.ThrottleChecker) (map[string]size.Ratio, error) {
		return source.Throttled(ctx, p.namespace, check.Pod, max(window, time.Second), now)
	})
}

func (p *checker) breached(ctx context.Context, guardrail settings.Guardrail, pod string, now time.Time) snapshot.Fact[bool] {
	text := guardrail.QueryFor(p.namespace, p.workload, pod)
	result, known := p.guardrails[text]
	if !known {
		result = query(ctx, p, "SLO", func(ctx context.Context, source usage.SLOChecker) ([]float64, error) {
			return p.evaluate(ctx, source, text, now)
		})
		p.guardrails[text] = result
	}
	finite := func(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
	switch {
	case !result.Known():
		return snapshot.Unknown[bool](result.Why())
	case len(result.Value) == 0:
		return snapshot.Unknown[bool]("the query returned no series; check its metric name and labels")
	case !slices.ContainsFunc(result.Value, finite):
		return snapshot.Unknown[bool]("the query returned NaN or an infinite value; check it for a division by zero")
	}
	return snapshot.Known(slices.ContainsFunc(result.Value, guardrail.BreachedBy))
}

func (p *checker) evaluate(ctx context.Context, source usage.SLOChecker, text string, now time.Time) (_ []float64, err error) {
	if p.confined {
		m := p.settings.Metrics
		if text, err = confine.Query(text, m.Prometheus.LabelNames.Namespace, p.namespace); err != nil {
			return nil, err
		}
		for _, label := range slices.Sorted(maps.Keys(m.Boundary.Matchers)) {
			if text, err = confine.Query(text, label, m.Boundary.Matchers[label]); err != nil {
				return nil, err
			}
		}
	}
	return source.Evaluate(ctx, p.namespace, text, now)
}

// query runs one query, if the source is able to.
func query[Able, T any](ctx context.Context, p *checker, data string, run func(context.Context, Able) (T, error)) snapshot.Fact[T] {
	if p.outage != nil {
		return snapshot.Unknown[T](usage.AsError(p.outage).Error())
	}
	source, able := p.source.(Able)
	if !able {
		return snapshot.Unknown[T](string(p.settings.Metrics.Backend) + " cannot supply " + data + " data")
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	value, err := run(ctx, source)
	if err != nil {
		failure := usage.AsError(err)
		if failure.Outage() {
			p.outage = failure
		}
		return snapshot.Unknown[T](failure.Error())
	}
	return snapshot.Known(value)
}
