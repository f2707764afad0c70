package decide

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (p *pass) persists() bool {
	return p.settings != nil && p.settings.Update.TemplatePersistence != ""
}

// persistsEarly reports whether the template gets a size before any pod has
// proved it: by the policy's choice, or because only a new pod can have it.
func (p *pass) persistsEarly() bool {
	if !p.persists() {
		return false
	}
	open := p.state.Open
	return p.settings.Update.TemplatePersistence == v1alpha1.PersistOnRecommendation ||
		open != nil && open.Passed == 0 && p.recreates() && p.anyLive(func(pod *pod) bool { return pod.of(open.ID) && tooBig(pod) })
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

// followTemplateWrite notices that the template shows our write, or no longer does.
func (p *pass) followTemplateWrite(was, is v1alpha1.Sizes) {
	write := p.state.TemplateWrite
	if write == nil {
		return
	}
	switch shown := shows(is, write.To); {
	case shown && !write.Done:
		write.Done = true
		p.startCooldown()
		p.logTemplateWrite(write)
		p.announce(v1alpha1.ReasonTemplatePatched, "template: %s", describe(write.From, write.To))
		p.contest(v1alpha1.ContestedTemplate, false, "")
	case write.Done && !shown && shows(was, write.To) && shows(is, write.From) && !write.Restore:
		// Putting back exactly what was there is a sync's doing, not a person's new size.
		p.contest(v1alpha1.ContestedTemplate, true, p.templateManager())
		p.startCooldown()
		write.Undone = true
	}
}

func (p *pass) templateManager() string {
	var manager string
	var latest time.Time
	for _, entry := range p.workload.ManagedFields {
		if entry.Subresource == "" && entry.Manager != workload.FieldManager && entry.Time != nil && !entry.Time.Time.Before(latest) {
			manager, latest = entry.Manager, entry.Time.Time
		}
	}
	return manager
}

// explainedByWrite reports whether a template value is ours, or ours undone.
func (p *pass) explainedByWrite(name string, r size.Resource, now v1alpha1.Size) bool {
	write := p.state.TemplateWrite
	if write == nil || write.To[name].Request(r) == 0 {
		return false
	}
	ours := write.To
	if write.Undone {
		ours = write.From
	}
	limit := ours[name].Limit(r)
	return ours[name].Request(r) == now.Request(r) && (limit == 0 || limit == now.Limit(r))
}

// adoptBornPods observes the pods that start at a size that we put in the
// template. A start can need more than a running pod did.
func (p *pass) adoptBornPods() {
	write := p.state.TemplateWrite
	if write == nil || !write.Done || write.Proven || write.Restore || write.Undone {
		return
	}
	passed, active := false, false
	for _, pod := range p.pods {
		started := pod.Status.Phase != corev1.PodPending && pod.DeletionTimestamp == nil
		if pod.trial == nil && started && !pod.Garbled && shows(pod.base, write.To) {
			pod.trial = &workload.Trial{
				Change: write.Change, Cause: v1alpha1.CauseTemplate, Phase: workload.PhaseObserving,
				From: overlay(pod.base, write.From), To: pod.base, At: p.Now, Since: p.Now,
			}
		}
		if pod.of(write.Change) && pod.trial.Cause == v1alpha1.CauseTemplate {
			passed = passed || pod.in(workload.PhasePassed)
			active = active || pod.trial.Active() && pod.DeletionTimestamp == nil
		}
	}
	write.Proven = passed && !active && p.workload != nil && p.workload.Rollout == ""
}

// persistTemplate brings the template to the wanted size, from stored state
// alone, so that a failed write is simply made again.
func (p *pass) persistTemplate() {
	if p.workload == nil {
		return
	}
	write := p.state.TemplateWrite
	if revert := p.state.Revert; write != nil && revert != nil && !write.Restore && (write.Change == revert.Change || write.Change == revert.Open) {
		p.restoreTemplate(write)
		write = p.state.TemplateWrite
	}
	if write != nil && write.Restore && !write.Done {
		p.plan.Template = overlay(p.state.Template, write.To)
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
	if write == nil || write.Done || !maps.Equal(write.To, sparse) {
		p.state.TemplateWrite = &v1alpha1.TemplateWrite{ID: p.nextID(), Change: change, From: from, To: sparse}
	}
	p.plan.Template = to
}

func (p *pass) dropTemplateIntent() {
	if write := p.state.TemplateWrite; write != nil && !write.Done {
		p.state.TemplateWrite = nil
	}
}

func (p *pass) restoreTemplate(write *v1alpha1.TemplateWrite) {
	p.state.TemplateWrite = nil
	if !shows(p.state.Template, write.To) {
		return
	}
	dest := p.templateDestination()
	to := overlay(dest.Present, write.From)
	if p.settings != nil {
		to = p.floored(to, dest)
	}
	if from, sparse := changed(dest.Present, to); len(sparse) > 0 {
		p.state.TemplateWrite = &v1alpha1.TemplateWrite{ID: p.nextID(), Change: write.Change, From: from, To: sparse, Restore: true}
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
	dest := p.templateDestination()
	want = maps.Clone(want)
	maps.DeleteFunc(want, func(name string, _ v1alpha1.Size) bool { return !p.manages(name) })
	if p.state.Undo != "" {
		dest.Settings, dest.Evidence = nil, nil
		return shape.Fit(want, dest).Sizes
	}
	return p.floored(shape.Fit(want, dest).Sizes, dest)
}

func (p *pass) underFloor() bool {
	return !maps.Equal(p.floored(p.state.Template, p.templateDestination()), p.state.Template)
}

func (p *pass) mayPersist(to v1alpha1.Sizes) bool {
	verdicts := slices.Concat(
		p.judge.Workload(gate.Persist),
		p.judge.Pod(gate.Proposal{Action: gate.Persist, From: p.state.Template, To: to}),
		p.editWar(v1alpha1.ContestedTemplate))
	if write := p.state.TemplateWrite; write != nil && write.Undone && p.state.LastChangeAt != nil {
		if until := p.state.LastChangeAt.Add(p.settings.Update.Cooldown); !p.reached(until) {
			verdicts = append(verdicts, wait(v1alpha1.ReasonDrifted, "Another writer put the template back. It is written again after a cooldown.", until))
		}
	}
	p.note(nil, verdicts...)
	return gate.Allows(verdicts)
}
