package decide

import (
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// The reasons that history gives for a change that did not simply pass.
const (
	endedSuperseded = "superseded"
	endedInfeasible = "infeasible"
	endedOverridden = "overridden"
	endedAbandoned  = "abandoned"
)

func (p *pass) supersede() {
	open := p.state.Open
	if open.Passed > 0 && (open.Canary == nil || open.Canary.Promoted) {
		p.accept(open.ID, open.To, open.From)
	}
	p.cutShort(endedSuperseded)
}

// cutShort ends a change that neither passed nor did harm. One that pods were
// given, and that nothing took back, has not failed.
func (p *pass) cutShort(reason string) {
	result := v1alpha1.ResultFailed
	if p.state.Open.Applied > 0 && (reason == endedSuperseded || reason == endedAbandoned) {
		result = v1alpha1.ResultSuccess
	}
	p.endChange(result, reason)
}

// trying reports whether a pod is on its way through the open change.
func (p *pass) trying(pod *pod) bool {
	// A pass counts once it is stored. That write fails if the watch is late, and hides harm.
	if pod.of(p.state.Open.ID) && pod.in(workload.PhasePassed) && pod.Trial.Active() {
		return true
	}
	if !pod.of(p.state.Open.ID) || !pod.trial.Active() || pod.in(workload.PhaseApplying) && pod.stalled() {
		return false
	}
	// A pod that was sized at its creation may never start.
	return !pod.in(workload.PhaseObserving) || !pod.trial.Since.IsZero() || !p.reached(pod.CreationTimestamp.Add(stuckAfter))
}

// closeChange ends the open change once no pod is trying it or about to. Pods
// that a gate holds, or that wait for room, get the accepted size later.
func (p *pass) closeChange() {
	open := p.state.Open
	if open == nil {
		return
	}
	p.countProgress()
	if p.anyLive(p.proving) || p.awaitsPods(open) {
		return
	}
	switch {
	case open.Passed > 0 && open.Canary != nil && !open.Canary.Promoted:
	case open.Passed > 0:
		p.accept(open.ID, open.To, open.From)
		p.state.ConsecutiveReverts = 0
		p.addOutcome(v1alpha1.Outcome{Result: v1alpha1.ResultSuccess})
		p.endChange(v1alpha1.ResultSuccess, "")
	case p.anyLive(func(pod *pod) bool { return pod.of(open.ID) && pod.trial.Active() }), p.expectsBirths():
	default:
		p.cutShort(p.whyFailed(open))
	}
}

// proving reports whether the open change waits for a pod's result.
func (p *pass) proving(pod *pod) bool { return p.trying(pod) && !p.bornLate(pod) }

// bornLate reports whether a pod was created after the change had proved itself.
// Nothing waits for it: under steady churn there is always a new pod to observe.
func (p *pass) bornLate(pod *pod) bool {
	open := p.state.Open
	return open.Passed > 0 && pod.CreationTimestamp.Sub(open.OpenedAt.Time) > p.observationPeriod()
}

// awaitsPods reports whether some pod will get the change as soon as its turn comes.
func (p *pass) awaitsPods(open *v1alpha1.Change) bool {
	if write := p.state.TemplateWrite; write != nil && write.Change == open.ID && (!write.Done || p.workload.Rollout != "") {
		return true
	}
	if eviction := p.state.Eviction; eviction != nil && !eviction.Fruitless {
		return true
	}
	if !p.resizes() {
		return false
	}
	if p.Measured == nil {
		// Just after a restart, the gates cannot tell yet.
		return true
	}
	queuedOnly := func(verdicts []v1alpha1.Verdict) bool { return gate.Allows(slices.DeleteFunc(verdicts, gate.Queued)) }
	if !queuedOnly(p.judge.Workload(gate.Resize)) {
		return false
	}
	return slices.ContainsFunc(p.lackingPods(p.openGoal()), func(m move) bool {
		return !p.bornLate(m.pod) && p.inCohort(m.pod) && queuedOnly(p.objections(m, gate.Resize))
	})
}

func (p *pass) whyFailed(open *v1alpha1.Change) string {
	for _, pod := range p.pods {
		switch {
		case pod.of(open.ID) && pod.in(workload.PhaseInfeasible):
			if reason := p.evictionRefusal; reason != "" {
				return reason
			}
			return endedInfeasible
		case pod.of(open.ID) && pod.in(workload.PhaseOverridden):
			return endedOverridden
		}
	}
	return endedAbandoned
}

// countProgress keeps the highest counts, since pods come and go.
func (p *pass) countProgress() {
	open := p.state.Open
	applied := p.countPods(func(pod *pod) bool { return pod.of(open.ID) && pod.applied() })
	if open.Applied == 0 && applied > 0 {
		p.announce(v1alpha1.ReasonResized, "change %d: %s", open.ID, p.describeChange(open))
	}
	open.Applied = max(open.Applied, applied)
	open.Passed = max(open.Passed, p.countPods(func(pod *pod) bool { return pod.of(open.ID) && pod.in(workload.PhasePassed) }))
}

func (p *pass) describeChange(change *v1alpha1.Change) string {
	return describe(p.shownFrom(change), change.To)
}

// accept makes a size the one that steps start from and new pods are given.
func (p *pass) accept(change int64, sizes, previous v1alpha1.Sizes) {
	merged := maps.Clone(sizes)
	if old := p.state.Accepted; old != nil {
		for name, r := range values(old.Sizes) {
			if merged[name].Request(r) == 0 && p.manages(name) {
				set(merged, name, r, old.Sizes[name].Request(r), old.Sizes[name].Limit(r))
			}
		}
		if maps.Equal(sizes, previous) {
			previous = old.Previous
		}
	}
	p.state.Accepted = &v1alpha1.Accepted{Change: change, Sizes: merged, Previous: previous}
}

func (p *pass) endChange(result v1alpha1.Result, reason string) {
	open := p.state.Open
	if open.Applied > 0 || reason != endedAbandoned && reason != endedSuperseded || p.listed(open) {
		entry := p.entryFor(open)
		entry.Result, entry.Reason, entry.EndedAt = result, reason, new(p.now())
		p.log(entry)
	}
	p.state.Open = nil
}
