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

// openChange starts a change if the recommendation calls for one and some pod
// can take it.
func (p *pass) openChange() {
	if open := p.state.Open; open != nil {
		if !p.outdated(open) {
			return
		}
		p.supersede()
		// Without the change, the steps start from another size.
		p.recommend()
	}
	stepping := !maps.Equal(p.proposal, p.baseline)
	target := goal{sizes: p.proposal, action: gate.Resize}
	lacking := p.lackingPods(target)
	if stepping && len(lacking) == 0 && p.mayAdopt() {
		// The pods have it already, as after an OOM bump.
		p.accept(p.nextID(), p.proposal, p.baseline)
		p.recommend()
		stepping = false
	}
	if !stepping && p.state.Accepted != nil {
		// Other pods catch up with no change of their own.
		lacking = slices.DeleteFunc(lacking, func(m move) bool { return !m.pod.drifted })
	}
	p.wanting = stepping || len(lacking) > 0
	if p.mayOpen(lacking) {
		p.open(stepping)
	}
}

// mayAdopt reports whether a size that no pod lacks can be accepted with no change.
func (p *pass) mayAdopt() bool {
	return p.acts() && !p.persistsEarly() && p.state.Undo == "" && p.state.Revert == nil &&
		p.anyLive(func(*pod) bool { return true }) && !p.anyLive(func(pod *pod) bool { return pod.taken || pod.trial.Active() })
}

// mayOpen runs every gate, also when an earlier one objects, so that all the
// blockers are known at once.
func (p *pass) mayOpen(lacking []move) bool {
	verdicts := append(p.judge.Workload(gate.Open), p.holds()...)
	byBirth := p.sizesNewPods() && (p.workload.Batch || p.persistsEarly())
	if byBirth && p.acts() {
		verdicts = slices.DeleteFunc(verdicts, func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonModeDoesNotResize })
	}
	if !p.wanting && len(p.proposal) > 0 {
		// A wait is of no interest when there is nothing to wait for.
		verdicts = slices.DeleteFunc(verdicts, func(v v1alpha1.Verdict) bool {
			return v.Effect == v1alpha1.EffectWait && p.status.Measurement.State == v1alpha1.MeasurementFresh
		})
	}
	p.note(nil, verdicts...)
	if !p.wanting {
		return false
	}
	someone := byBirth && p.birthAllowed()
	if byBirth && !p.resizes() {
		return someone && gate.Allows(verdicts)
	}
	for _, m := range lacking {
		m.pod.lacking = true
		// Whose turn it is matters only once the change is open.
		objections := slices.DeleteFunc(p.objections(m, gate.Resize), gate.Queued)
		p.note(m.pod, objections...)
		someone = someone || gate.Allows(objections)
	}
	return someone && gate.Allows(verdicts)
}

// holds returns decide's own objections to a new change.
func (p *pass) holds() []v1alpha1.Verdict {
	var verdicts []v1alpha1.Verdict
	if p.state.Undo != "" {
		verdicts = append(verdicts, block(v1alpha1.ReasonUndoHeld, "The size is held since an undo.", p.command("resume")))
	}
	if p.state.Revert != nil {
		verdicts = append(verdicts, v1alpha1.Verdict{Effect: v1alpha1.EffectWait, Reason: v1alpha1.ReasonReverted, Message: "The last change is being reverted."})
	}
	if write := p.state.TemplateWrite; write != nil && !write.Proven && !write.Restore && p.anyLive(func(pod *pod) bool { return pod.of(write.Change) && pod.trial.Active() }) {
		verdicts = append(verdicts, v1alpha1.Verdict{Effect: v1alpha1.EffectWait, Reason: v1alpha1.ReasonObserving, Message: "Pods from the new template are under observation."})
	}
	return append(verdicts, p.editWar(v1alpha1.ContestedPods)...)
}

func (p *pass) open(stepping bool) {
	change := &v1alpha1.Change{ID: p.nextID(), Cause: v1alpha1.CauseRecommendation, From: p.baseline, To: p.proposal, OpenedAt: p.now()}
	if !stepping && p.anyLive(func(pod *pod) bool { return pod.drifted }) {
		change.Cause = v1alpha1.CauseDrift
	}
	if p.settings.Update.Type == v1alpha1.UpdateCanary {
		change.Canary = &v1alpha1.CanaryState{StartedAt: p.now(), PolicyGeneration: p.policyGeneration()}
	}
	p.state.Open = change
	// OneShot's cooldown starts with each pod, and its gate would hold the first.
	if p.settings.Update.Type != v1alpha1.UpdateOneShot {
		p.startCooldown()
	}
	p.keepReceipt(change.ID)
	p.wanting = false
}

// outdated reports whether an open change that no pod is trying should give way:
// one that waits for room, a turn or a promotion can outlive its reasons.
func (p *pass) outdated(open *v1alpha1.Change) bool {
	if p.anyLive(func(pod *pod) bool { return p.trying(pod) && !(pod.in(workload.PhaseApplying) && pod.unsent()) }) {
		return false
	}
	if !p.acts() {
		return true
	}
	if write := p.state.TemplateWrite; write != nil && write.Change == open.ID {
		return false
	}
	return p.Measured != nil && p.Measured.State == v1alpha1.MeasurementFresh && !near(open.To, p.proposal)
}

func (p *pass) supersede() {
	open := p.state.Open
	if open.Passed > 0 && (open.Canary == nil || open.Canary.Promoted) {
		p.accept(open.ID, open.To, open.From)
	}
	result := v1alpha1.ResultSuccess
	if open.Passed == 0 {
		result = v1alpha1.ResultFailed
	}
	p.endChange(result, endedSuperseded)
}

// trying reports whether a pod is on its way through the open change.
func (p *pass) trying(pod *pod) bool {
	return pod.of(p.state.Open.ID) && pod.trial.Active() && !(pod.in(workload.PhaseApplying) && pod.stalled())
}

// closeChange ends the open change once no pod is trying it or about to. Pods
// that a gate holds, or that wait for room, get the accepted size later.
func (p *pass) closeChange() {
	open := p.state.Open
	if open == nil {
		return
	}
	p.countProgress()
	// Under steady churn there is always a new pod to observe.
	newcomer := func(pod *pod) bool { return open.Passed > 0 && p.bornLate(pod) }
	if p.anyLive(func(pod *pod) bool { return p.trying(pod) && !newcomer(pod) }) || p.awaitsPods(open) {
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
		p.endChange(v1alpha1.ResultFailed, p.whyFailed(open))
	}
}

// bornLate reports whether a pod was created after the change had proved itself.
func (p *pass) bornLate(pod *pod) bool {
	return pod.CreationTimestamp.Sub(p.state.Open.OpenedAt.Time) > p.observationPeriod()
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
		if open.Passed > 0 && p.bornLate(m.pod) {
			return false
		}
		return p.inCohort(m.pod) && queuedOnly(p.objections(m, gate.Resize))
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
