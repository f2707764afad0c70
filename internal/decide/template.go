package decide

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/pkg/api/v1alpha1"
)

// persists reports whether the policy asks for the template, and the agent may
// write it.
func (p *pass) persists() bool {
	if p.settings == nil || p.workload == nil || p.settings.Update.TemplatePersistence == "" {
		return false
	}
	lock, _ := p.workload.TemplateLock()
	return lock == ""
}

// noteTemplateLock only warns, since resizes go on without the template.
func (p *pass) noteTemplateLock() {
	lock, _ := p.workload.TemplateLock()
	if lock == "" || p.settings == nil || p.settings.Update.TemplatePersistence == "" || p.settings.Update.Type == v1alpha1.UpdateObserve {
		return
	}
	for _, verdict := range p.judge.Workload(gate.Persist) {
		if verdict.Reason == lock {
			verdict.Effect = v1alpha1.EffectWarn
			p.note(nil, verdict)
		}
	}
}

// persistsEarly reports whether the template gets a size before any pod has
// proved it: by the policy's choice, or because only a new pod can have it.
func (p *pass) persistsEarly() bool {
	if !p.persists() {
		return false
	}
	return p.settings.Update.TemplatePersistence == v1alpha1.PersistOnRecommendation || p.onlyNewPodsCanProve()
}

// sizesNewPods reports whether a size can reach pods at their creation, with no resize.
func (p *pass) sizesNewPods() bool {
	return p.persistsEarly() || p.settings.Update.InitialSizing && (p.workload.Batch || p.resizes())
}

// birthAllowed reports whether the gates let new pods have the proposed size.
func (p *pass) birthAllowed() bool {
	if p.persistsEarly() {
		to := p.fitTemplate(p.proposal)
		return !maps.Equal(to, p.state.Template) && p.mayPersist(to)
	}
	verdicts := p.judge.Workload(gate.Admit)
	p.note(nil, verdicts...)
	return gate.Allows(verdicts)
}

// expectsBirths reports whether the open change will be tried by pods yet to come.
func (p *pass) expectsBirths() bool {
	return p.acts() && (p.persistsEarly() || p.workload.Batch && p.settings.Update.InitialSizing)
}

func (p *pass) awaitBirths() {
	if !p.anyLive(p.trying) {
		p.note(nil, wait(v1alpha1.ReasonAwaitingNewPod, "The next new pod gets the size, and is observed.", time.Time{}))
	}
}

// persistTemplate brings the template to the wanted size, from stored state
// alone, so that a failed write is simply made again.
func (p *pass) persistTemplate() {
	if p.workload == nil {
		return
	}
	p.noteTemplateLock()
	write := p.state.TemplateWrite
	if revert := p.state.Revert; write != nil && revert != nil && !write.Restore && (write.Change == revert.Change || write.Change == revert.Open) {
		p.restoreTemplate(write)
		write = p.state.TemplateWrite
	}
	if p.sendRestore() {
		return
	}
	change, want := p.wantedInTemplate()
	to := p.fitTemplate(want)
	if len(want) == 0 || maps.Equal(to, p.state.Template) || write != nil && write.Done && !write.Undone && write.Change == change && !p.underFloor() {
		p.dropTemplateIntent()
		return
	}
	if !p.mayPersist(to) {
		p.dropTemplateIntent()
		return
	}
	from, sparse := changed(p.state.Template, to)
	if write == nil || write.Done || write.Restore || !maps.Equal(write.To, sparse) {
		p.state.TemplateWrite = &v1alpha1.TemplateWrite{ID: p.nextID(), Change: change, From: from, To: sparse}
	}
	p.plan.Template, p.plan.TemplateAdjustments = to, p.adjustmentsBehind(sparse)
}

// adjustmentsBehind returns those of the next size, for the requests that equal it.
func (p *pass) adjustmentsBehind(sparse v1alpha1.Sizes) []v1alpha1.Adjustment {
	var found []v1alpha1.Adjustment
	for _, c := range p.status.Containers {
		for _, adjustment := range c.Adjustments {
			if r := adjustment.Resource; c.Next != nil && sparse[c.Name].Request(r) == c.Next.Request(r) {
				found = append(found, adjustment)
			}
		}
	}
	return found
}

func (p *pass) dropTemplateIntent() {
	if write := p.state.TemplateWrite; write != nil && !write.Done {
		p.state.TemplateWrite = nil
	}
}

// wantedInTemplate returns no sizes while a change has yet to earn its place there.
func (p *pass) wantedInTemplate() (change int64, sizes v1alpha1.Sizes) {
	open, accepted := p.state.Open, p.state.Accepted
	switch {
	case !p.persists() || !p.acts() || p.state.Revert != nil || p.canary() != nil:
		return 0, nil
	case open != nil && p.persistsEarly():
		return open.ID, open.To
	case open == nil && accepted != nil:
		return accepted.Change, accepted.Sizes
	default:
		return 0, nil
	}
}

func (p *pass) fitTemplate(want v1alpha1.Sizes) v1alpha1.Sizes {
	if len(want) == 0 {
		return p.state.Template
	}
	g := goal{action: gate.Persist, sizes: maps.Clone(want)}
	maps.DeleteFunc(g.sizes, func(name string, _ v1alpha1.Size) bool { return !p.manages(name) })
	if p.state.Undo != "" {
		g.action = gate.Undo
	}
	return p.fitGoalTo(p.templateDestination(), g).Sizes
}

func (p *pass) underFloor() bool {
	return !maps.Equal(p.floored(p.state.Template, p.templateDestination()), p.state.Template)
}

func (p *pass) mayPersist(to v1alpha1.Sizes) bool {
	verdicts := slices.Concat(
		p.judge.Workload(gate.Persist),
		p.judge.Pod(gate.Proposal{Action: gate.Persist, From: p.state.Template, To: to}),
		p.editWar(v1alpha1.ContestedTemplate), p.templateHolds())
	if p.undoesWrite() {
		// The rollout is that of the size being undone, and may never end.
		verdicts = slices.DeleteFunc(verdicts, func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonRolloutInProgress })
	}
	if write := p.state.TemplateWrite; write != nil && write.Undone && p.state.LastChangeAt != nil && !p.resumed(v1alpha1.ContestedTemplate) {
		if until := p.state.LastChangeAt.Add(p.settings.Update.Cooldown); !p.reached(until) {
			verdict := wait(v1alpha1.ReasonTemplateUndone, writer(lastWriter(p.workload.ManagedFields))+" put the template's size back.", until)
			verdict.Object = p.workload.String()
			verdict.Fix = "Turn templatePersistence off, and put the size where the template comes from: " + p.command("diff")
			verdicts = append(verdicts, verdict)
		}
	}
	p.note(nil, verdicts...)
	return gate.Allows(verdicts)
}

// templateHolds returns decide's own objections to a write. None holds an undo.
func (p *pass) templateHolds() []v1alpha1.Verdict {
	if p.state.Undo != "" {
		return nil
	}
	// Only the last write can be taken back.
	verdicts := p.awaitBornPods()
	for _, contest := range p.state.Contests {
		if until := contest.At.Add(p.settings.Update.Cooldown); contest.Over == v1alpha1.ContestedPods && contest.Standing && !p.reached(until) {
			verdict := wait(v1alpha1.ReasonCooldownActive, "The template waits, since its rollout would replace a pod that another writer has just resized.", until)
			verdict.Object = p.workload.String()
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts
}
