package apply

import (
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// track offers the stored measurement once: any later one is this agent's own.
func (p *pass) track(subject usage.Subject) {
	if p.memory.tracked {
		p.Measure.Track(p.key, subject)
		return
	}
	p.memory.tracked = true
	p.Measure.Resume(p.key, subject, snapshot.Stored(p.snapshot.Record))
}

// decide lets a stored measurement serve after a restart, but only for leaving things
// as they are. Whatever would follow from it waits for the window, which is then read at once.
func (p *pass) decide() plan.Plan {
	s := p.snapshot
	if s.Measured == nil && p.standIn != nil {
		s.Measured = p.standIn
		if planned := p.Brake.Decide(s, p.Decide); changesNothing(&planned, s.Record.Status) {
			return planned
		}
		s.Measured = nil
		p.Measure.Hurry(p.key)
	}
	return p.Brake.Decide(s, p.Decide)
}

// changesNothing passes over the figures that follow the number of pods.
func changesNothing(planned *plan.Plan, stored v1alpha1.AttuneWorkloadStatus) bool {
	stored.Pods, stored.Savings = planned.Status.Pods, planned.Status.Savings
	return !planned.Acts() && sameStatus(&stored, &planned.Status)
}
