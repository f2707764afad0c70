package decide

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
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
		p.logEnvelopeSkip(m, v1alpha1.CauseRecommendation, objections)
		someone = p.replaceable(m) || someone || gate.Allows(objections)
	}
	if !byBirth && gate.Allows(verdicts) && !p.anyLive(func(*pod) bool { return true }) {
		p.note(nil, wait(v1alpha1.ReasonAwaitingNewPod, "No pod is running. The next one is resized once it is ready.", time.Time{}))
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
	return slices.Concat(verdicts, p.awaitBornPods(), p.awaitTargets(), p.editWar(v1alpha1.ContestedPods))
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
	// A pod whose bump is still to be sent has the change's size already.
	untouched := func(pod *pod) bool { return pod.in(workload.PhaseApplying) && pod.unsent() && pod.trial.Via == nil }
	if p.anyLive(func(pod *pod) bool { return p.trying(pod) && !untouched(pod) }) {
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
