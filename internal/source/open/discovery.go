package open

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/prometheus"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	maxCandidates = 12
	// attemptTimeout keeps a dead candidate from holding up a live one for long.
	attemptTimeout = 10 * time.Second
	// A choice is made again after this long if it holds no usage, or if a
	// likelier candidate did not answer.
	retryEmpty, retrySecondBest = 30 * time.Second, 5 * time.Minute

	unresolved = "Cannot resolve Prometheus config: no address is set, and "
	setAddress = "set metricsSource.prometheus.address in the policy or in an AttuneDefaults"
)

// attempt is a candidate and how it answered.
type attempt struct {
	discover.Candidate

	source   *prometheus.Source
	hasUsage bool
	err      error
}

// discover takes the likeliest candidate that holds cAdvisor data or, failing
// that, the likeliest that answers at all.
func (o opener) discover(ctx context.Context) (usage.Source, error) {
	candidates, unfit, err := o.candidates(ctx)
	if err != nil {
		return nil, err
	}
	attempts := o.try(ctx, candidates)
	best := slices.IndexFunc(attempts, func(t attempt) bool { return t.hasUsage })
	if best < 0 {
		best = slices.IndexFunc(attempts, func(t attempt) bool { return t.err == nil })
	}
	for i, t := range attempts {
		if i != best && t.source != nil {
			t.source.Close()
		}
	}
	if best < 0 {
		first := usage.AsError(attempts[0].err)
		return nil, &usage.Error{
			Cause: first.Cause, Detail: first.Detail, Query: first.Query, Fix: first.Fix + "; or " + setAddress,
			Problem: fmt.Sprintf("%sno discovered server can be used; at %s, %s", unresolved, attempts[0].Address, first.Problem),
		}
	}
	found := &discovered{Source: attempts[best].source, now: o.now, choice: choiceOf(attempts, best, unfit)}
	switch {
	case !attempts[best].hasUsage:
		found.until = o.now().Add(retryEmpty)
	case slices.ContainsFunc(attempts[:best], func(t attempt) bool { return t.err != nil }):
		found.until = o.now().Add(retrySecondBest)
	}
	return found, nil
}

// candidates returns those that may serve the settings' namespace, and the others.
func (o opener) candidates(ctx context.Context) (fit, unfit []discover.Candidate, err error) {
	failure := &usage.Error{Cause: usage.CauseConfig, Problem: unresolved + "no Prometheus was found in the cluster", Fix: setAddress}
	if o.Cluster == nil {
		return nil, nil, failure
	}
	found, err := discover.Find(ctx, o.Cluster, o.Discovery)
	if err != nil {
		failure.Problem, failure.Detail = unresolved+"Services cannot be listed to find one", err
		return nil, nil, failure
	}
	o.Locals.note(found)
	if fit, unfit = discover.Serving(found, o.settings.Namespace); len(unfit) > 0 {
		failure.Problem = unresolved + "discovery passed over " + text.List(discover.Describe(unfit), 3)
		failure.Fix += "; " + unfit[0].Remedy()
	}
	if p := o.settings.Metrics.Prometheus; len(p.Headers)+len(p.QueryParameters) > 0 && len(fit) > 0 {
		// They may be credentials, and anyone can name a Service prometheus.
		failure.Problem = unresolved + "headers and query parameters go only to a server in a monitoring namespace, where none was found"
		fit = slices.DeleteFunc(fit, func(c discover.Candidate) bool { return !c.Trusted })
	}
	if len(fit) == 0 {
		return nil, nil, failure
	}
	return fit[:min(len(fit), maxCandidates)], unfit, nil
}

// try asks all candidates at once, and stops when no answer could change the choice.
func (o opener) try(ctx context.Context, candidates []discover.Candidate) []attempt {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	attempts, finished := make([]attempt, len(candidates)), make([]chan struct{}, len(candidates))
	var running sync.WaitGroup
	for i, candidate := range candidates {
		finished[i] = make(chan struct{})
		running.Go(func() {
			defer close(finished[i])
			attempts[i] = o.tryOne(ctx, candidate)
		})
	}
	for i := range attempts {
		if <-finished[i]; attempts[i].hasUsage {
			break
		}
	}
	cancel()
	running.Wait()
	return attempts
}

func (o opener) tryOne(ctx context.Context, candidate discover.Candidate) attempt {
	t := attempt{Candidate: candidate}
	var route Route
	if route, t.err = o.routeTo(ctx, candidate.Address); t.err != nil {
		return t
	}
	if t.source, t.err = o.at(ctx, route, candidate.Unrivalled); t.err == nil {
		t.hasUsage, t.err = t.source.HasUsage(ctx, o.now())
	}
	return t
}

// choiceOf mentions only candidates that were waited for, so that the same
// cluster always gives the same words.
func choiceOf(attempts []attempt, best int, unfit []discover.Candidate) v1alpha1.Discovery {
	reason := attempts[best].Source + " holds cAdvisor data"
	if !attempts[best].hasUsage {
		reason = attempts[best].Source + " answers, but no candidate holds cAdvisor data"
	}
	// Other tenants' Services are no concern of a namespace that has its usage.
	passedOver := discover.Describe(slices.DeleteFunc(unfit, func(c discover.Candidate) bool { return !c.Sharded && attempts[best].hasUsage }))
	for _, t := range attempts[:best] {
		if t.err == nil {
			passedOver = append(passedOver, t.Source+" (no cAdvisor data)")
		} else {
			passedOver = append(passedOver, fmt.Sprintf("%s (%s)", t.Source, usage.AsError(t.err).Cause))
		}
	}
	switch {
	case len(passedOver) > 0:
		reason += "; passed over " + text.List(passedOver, 4)
	case len(attempts) > 1:
		reason += fmt.Sprintf("; it is the likeliest of %d candidates", len(attempts))
	}
	return v1alpha1.Discovery{Address: attempts[best].Address, Reason: reason}
}

// discovered is a Prometheus that nobody named. It is a usage.Discovered.
type discovered struct {
	*prometheus.Source

	choice v1alpha1.Discovery
	now    func() time.Time
	// until is zero for a choice that stands as long as it works.
	until  time.Time
	failed atomic.Bool
}

func (d *discovered) Discovery() v1alpha1.Discovery { return d.choice }

func (d *discovered) Outdated() bool {
	return d.failed.Load() || !d.until.IsZero() && !d.now().Before(d.until)
}

func (d *discovered) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	answers, err := d.Source.Read(ctx, q)
	if err != nil {
		d.failed.Store(true)
	}
	return answers, err
}

func (d *discovered) Occupants(ctx context.Context, within settings.Boundary, own usage.SystemPodLister, at time.Time) (usage.Occupants, error) {
	found, err := d.Source.Occupants(ctx, within, own, at)
	if err != nil {
		d.failed.Store(true)
	}
	return found, err
}

func (d *discovered) ReadStrain(ctx context.Context, q usage.StrainQuery) ([]usage.StrainAnswer, error) {
	answers, err := d.Source.ReadStrain(ctx, q)
	if err != nil {
		d.failed.Store(true)
	}
	return answers, err
}
