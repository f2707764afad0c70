package decide

import (
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// revert takes harmful changes back. The harm is written on the pod, and the
// record follows from it, so a revert goes ahead even if the record cannot be
// written.
func (p *pass) revert() {
	if p.state.Revert != nil && !p.anyLive(p.awaitsRevert) {
		p.finishRevert()
	}
	for _, pod := range p.pods {
		if pod.trial != nil && pod.trial.Harm != "" && p.state.Revert == nil {
			p.noticeHarm(pod)
		}
	}
	for pod := range p.livePods() {
		if p.needsRevert(pod) {
			p.revertPod(pod)
		}
	}
}

// noticeHarm stops the change that a pod was harmed by, if it still stands. An
// open change goes with an accepted one, since it was built on it.
func (p *pass) noticeHarm(pod *pod) {
	t, open, accepted := pod.trial, p.state.Open, p.state.Accepted
	withdraws := accepted != nil && accepted.Change == t.Change
	if !withdraws && (open == nil || open.ID != t.Change) {
		return
	}
	p.state.Revert = &v1alpha1.Revert{Change: t.Change, Harm: t.Harm, Pod: pod.Name, At: p.now()}
	if withdraws {
		p.reject(pod, pick(t.From, accepted.Sizes), accepted.Sizes)
		p.state.Accepted = nil
	} else {
		p.reject(pod, open.From, open.To)
	}
	if open != nil {
		p.state.Revert.Open = open.ID
		p.countProgress()
		open.Applied = max(open.Applied, 1)
		p.endChange(v1alpha1.ResultReverted, string(t.Harm))
	}
	p.state.ConsecutiveReverts++
	p.addOutcome(v1alpha1.Outcome{Result: v1alpha1.ResultReverted, Harm: t.Harm})
	p.startCooldown()
	p.alarm(v1alpha1.ReasonReverted, string(t.Harm), "reverting change %d: pod %s shows harm (%s)", t.Change, pod.Name, t.Harm)
}

func (p *pass) needsRevert(pod *pod) bool {
	trying := pod.in(workload.PhaseApplying, workload.PhaseObserving)
	if trying && pod.trial.Harm != "" {
		return true
	}
	revert := p.state.Revert
	if revert == nil {
		return false
	}
	// Pods that passed long ago stay as they are when a catch-up fails.
	return trying && pod.of(revert.Change) ||
		revert.Open != 0 && pod.of(revert.Open) && (trying || pod.in(workload.PhasePassed) && pod.sent())
}

// awaitsRevert leaves out the pods that only their kubelet or a person can help.
func (p *pass) awaitsRevert(pod *pod) bool {
	return p.needsRevert(pod) || pod.in(workload.PhaseReverting) && !pod.stalled() && !pod.beyondRepair()
}

func (p *pass) revertPod(pod *pod) {
	t := pod.edit()
	if t.Harm == "" {
		t.Harm = p.state.Revert.Harm
	}
	neverSent := t.Phase == workload.PhaseApplying && t.Via == nil && pod.unsent()
	t.Phase = workload.PhaseReverting
	p.send(pod, gate.Revert, p.withFloors(p.fitExactly(pod, t.From).Sizes, pod))
	if neverSent && pod.sent() {
		t.Phase = workload.PhaseAbandoned
	}
}

// fitExactly makes a size legal with no regard for the policy.
func (p *pass) fitExactly(pod *pod, want v1alpha1.Sizes) shape.Fitted {
	dest := p.destination(pod)
	dest.Settings, dest.Evidence = nil, nil
	return shape.Fit(want, dest)
}

func (p *pass) finishRevert() {
	p.markReverted(v1alpha1.ResultReverted)
	p.state.Revert = nil
}

const keptOutcomes = 5

func (p *pass) addOutcome(outcome v1alpha1.Outcome) {
	p.state.Outcomes = append(p.state.Outcomes, outcome)
	p.state.Outcomes = p.state.Outcomes[max(0, len(p.state.Outcomes)-keptOutcomes):]
}

// reject counts a revert against each request that could have caused it.
func (p *pass) reject(pod *pod, from, to v1alpha1.Sizes) {
	harm := pod.trial.Harm
	_, moved := changed(from, to)
	for name, r := range values(moved) {
		innocent := harm == v1alpha1.HarmOOMKill && (r != size.Memory || !lowers(from[name], to[name], r)) ||
			harm == v1alpha1.HarmThrottle && r != size.CPU
		if innocent {
			continue
		}
		rejection := v1alpha1.Rejection{
			Container: name, Resource: r, Request: to[name].Request(r),
			Count: 1, Harm: harm, At: p.now(), PolicyGeneration: p.policyGeneration(),
		}
		p.state.Rejections = slices.DeleteFunc(p.state.Rejections, func(old v1alpha1.Rejection) bool {
			same := old.Container == name && old.Resource == r
			if same && !far(old.Request, rejection.Request) {
				rejection.Count += old.Count
			}
			return same
		})
		p.state.Rejections = append(p.state.Rejections, rejection)
	}
}

// rejected returns the rejection that rules a request out, if any. One revert
// may be chance, so a size gets another try; an OOM kill leaves less doubt.
func (p *pass) rejected(name string, r size.Resource, baseline, request int64) *v1alpha1.Rejection {
	for i, old := range p.state.Rejections {
		tries := int32(3)
		if old.Harm == v1alpha1.HarmOOMKill {
			tries = 2
		}
		lower := old.Request < baseline && request < old.Request
		if old.Container == name && old.Resource == r && old.Count >= tries && (lower || !far(old.Request, request)) {
			return &p.state.Rejections[i]
		}
	}
	return nil
}
