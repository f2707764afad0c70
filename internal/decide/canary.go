package decide

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// canary returns the open change's canary while it holds the other pods back.
func (p *pass) canary() *v1alpha1.CanaryState {
	if open := p.state.Open; open != nil && open.Canary != nil && !open.Canary.Promoted {
		return open.Canary
	}
	return nil
}

// advanceCanary keeps the cohort to pods that can prove the size, and promotes
// the change when they have.
func (p *pass) advanceCanary() {
	canary := p.canary()
	if canary == nil || !p.acts() {
		return
	}
	open := p.state.Open
	p.countProgress()
	if canary.PolicyGeneration != p.policyGeneration() {
		canary.PolicyGeneration, canary.StartedAt = p.policyGeneration(), p.now()
	}
	canary.Pods = nil
	for _, pod := range p.pods {
		if pod.of(open.ID) && (pod.Live() && p.trying(pod) || pod.in(workload.PhasePassed)) {
			canary.Pods = append(canary.Pods, pod.Name)
			if since := pod.trial.Since; since.After(canary.StartedAt.Time) && !p.bornLate(pod) {
				canary.StartedAt.Time = since
			}
		}
	}
	asked := strings.TrimSpace(p.request(v1alpha1.AnnotationPrefixPromote)) == strconv.FormatInt(open.ID, 10)
	automatic := p.settings.Update.Type != v1alpha1.UpdateCanary || p.canaryPassed() && p.settings.Update.Canary.AutoPromote
	if asked || automatic {
		canary.Promoted = true
		p.announce(v1alpha1.ReasonCanaryPromoted, "change %d goes to all pods", open.ID)
	}
}

func (p *pass) canaryPassed() bool {
	open := p.state.Open
	return open.Passed > 0 && !p.anyLive(p.proving) && !p.awaitsPods(open) && p.reached(p.canaryEnd()) && !p.anyLive(p.ailing)
}

// ailing reports whether a pod passed the open change, and is not ready now.
func (p *pass) ailing(pod *pod) bool {
	return pod.of(p.state.Open.ID) && pod.in(workload.PhasePassed) && !pod.Ready()
}

func (p *pass) canaryEnd() time.Time {
	return p.canary().StartedAt.Add(p.settings.Update.Canary.ObservationPeriod)
}

// cohortSize is rounded up, and at least one.
func (p *pass) cohortSize() int {
	live := p.countPods(func(pod *pod) bool { return pod.Live() })
	return int(max(1, size.MulDivUp(int64(live), int64(p.settings.Update.Canary.Percentage), 100)))
}

// inCohort reports whether a pod may have the open change's size yet.
func (p *pass) inCohort(pod *pod) bool {
	canary := p.canary()
	return canary == nil || slices.Contains(canary.Pods, pod.Name) || len(canary.Pods) < p.cohortSize()
}

// enlist gives a free place in the cohort to a pod that can take it.
func (p *pass) enlist(pod *pod, able bool) bool {
	if !p.inCohort(pod) {
		return false
	}
	if canary := p.canary(); canary != nil && able && !slices.Contains(canary.Pods, pod.Name) {
		canary.Pods = append(canary.Pods, pod.Name)
		slices.Sort(canary.Pods)
	}
	return true
}

func (p *pass) noteCanary() {
	if p.canary() == nil {
		return
	}
	id := p.state.Open.ID
	switch {
	case p.canaryPassed():
		p.note(nil, block(v1alpha1.ReasonAwaitingPromotion,
			fmt.Sprintf("The canary of change %d has passed, and autoPromote is off.", id), p.command("promote")))
	case p.anyLive(p.ailing):
		verdict := wait(v1alpha1.ReasonCanaryInProgress, "A pod of the canary is not ready, so the other pods wait.", time.Time{})
		verdict.Fix = "If the size is the cause: " + p.command("undo")
		p.note(nil, verdict)
	case p.state.Open.Passed > 0 && !p.anyLive(p.proving):
		p.note(nil, wait(v1alpha1.ReasonCanaryInProgress, "The other pods wait for the canary.", p.canaryEnd()))
	default:
		p.note(nil, wait(v1alpha1.ReasonCanaryInProgress, "The other pods wait for the canary.", time.Time{}))
	}
}
