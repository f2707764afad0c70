package decide

import (
	"cmp"
	"time"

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
	p.revertPods()
}

// restartPatience bounds the wait for one pod's restart before the next is reverted.
const restartPatience = 2 * time.Minute

// revertPods sends every revert at once, except those that would restart a pod
// that is serving. These take turns, or the revert would be an outage.
func (p *pass) revertPods() {
	harms := map[int64]v1alpha1.Harm{}
	for _, pod := range p.pods {
		if t := pod.trial; t != nil && t.Harm != "" {
			harms[t.Change] = cmp.Or(harms[t.Change], t.Harm)
		}
	}
	var serving []*pod
	for pod := range p.livePods() {
		// Its fellows tell of a change that the record no longer holds.
		if pod.in(workload.PhaseApplying, workload.PhaseObserving) && pod.trial.Harm == "" && harms[pod.trial.Change] != "" {
			pod.edit().Harm = harms[pod.trial.Change]
		}
		switch {
		case !p.needsRevert(pod):
		case pod.Ready() && suddenHarm(pod) == "" && workload.RestartedBy(&pod.Spec, pod.Actual, pod.trial.From) != "":
			serving = append(serving, pod)
		default:
			p.revertPod(pod)
		}
	}
	for _, pod := range serving {
		if pod.taken = true; p.anyLive(p.comingBack) {
			p.note(pod, wait(v1alpha1.ReasonOneAtATime, "The revert restarts the pod, and another pod is not back yet.", time.Time{}))
		} else {
			p.revertPod(pod)
		}
	}
}

// comingBack reports whether a revert has lately restarted a pod, or is about to.
func (p *pass) comingBack(pod *pod) bool {
	if !pod.in(workload.PhaseReverting, workload.PhaseReverted) {
		return false
	}
	t := pod.trial
	about := pod.unsent() && workload.RestartedBy(&pod.Spec, t.Before(), t.To) != ""
	return (about || pod.Restarting(t)) && !p.reached(t.At.Add(restartPatience))
}

// strand reports a pod that its revert has not reached.
func (p *pass) strand(pod *pod, message, fix string) {
	pod.stranded = true
	p.note(pod, block(v1alpha1.ReasonRevertFailed, message, fix))
}

// noticeHarm stops the change that a pod was harmed by, if it still stands. An
// open change goes with an accepted one, since it was built on it.
func (p *pass) noticeHarm(pod *pod) {
	t, open, accepted := pod.trial, p.state.Open, p.state.Accepted
	ofOpen := open != nil && open.ID == t.Change
	// A change that only brings pods into line gives them the accepted size.
	aligning := ofOpen && shows(open.From, open.To)
	withdraws := accepted != nil && (accepted.Change == t.Change || aligning || ofOpen && p.killedAboveAccepted(pod))
	if !withdraws && !ofOpen {
		return
	}
	p.state.Revert = &v1alpha1.Revert{Change: t.Change, Harm: t.Harm, Pod: pod.Name, At: p.now()}
	switch {
	case withdraws:
		p.reject(pod, pick(t.From, accepted.Sizes), accepted.Sizes)
		p.state.Accepted = nil
	case aligning:
		p.reject(pod, pick(t.From, open.To), open.To)
	default:
		p.reject(pod, open.From, open.To)
	}
	if open != nil {
		p.state.Revert.Open = open.ID
		p.countProgress()
		if ofOpen {
			open.Applied = max(open.Applied, 1)
		}
		p.endChange(v1alpha1.ResultReverted, string(t.Harm))
	}
	p.state.ConsecutiveReverts++
	p.addOutcome(v1alpha1.Outcome{Result: v1alpha1.ResultReverted, Harm: t.Harm})
	p.startCooldown()
	p.alarm(v1alpha1.ReasonReverted, string(t.Harm), "reverting change %d: pod %s shows harm (%s)", t.Change, pod.Name, t.Harm)
}

// killedAboveAccepted reports whether a pod ran out of memory under an open change
// that gives no less than the accepted size. Its catch-up would kill it again.
func (p *pass) killedAboveAccepted(pod *pod) bool {
	for name, accepted := range p.state.Accepted.Sizes {
		if _, killed := pod.LastOOMKill(name); killed && pod.trial.Harm == v1alpha1.HarmOOMKill && accepted.MemoryRequest > 0 &&
			lowers(pod.trial.From[name], accepted, size.Memory) && !lowers(accepted, p.state.Open.To[name], size.Memory) {
			return true
		}
	}
	return false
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
	if p.needsRevert(pod) {
		return true
	}
	return pod.in(workload.PhaseReverting) && !pod.stalled() && !pod.beyondRepair() &&
		(pod.unsent() || !p.reached(pod.trial.At.Add(stuckAfter)))
}

func (p *pass) revertPod(pod *pod) {
	t := pod.edit()
	if t.Harm == "" {
		t.Harm = p.state.Revert.Harm
	}
	neverSent := t.Phase == workload.PhaseApplying && t.Via == nil && pod.unsent()
	t.Phase = workload.PhaseReverting
	earlier := shape.KeepClass(p.fitExactly(pod, t.From).Sizes, p.destination(pod))
	p.send(pod, gate.Revert, p.withFloors(earlier, pod))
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
	p.logRevertEnd()
	p.state.Revert = nil
}

const keptOutcomes = 5

func (p *pass) addOutcome(outcome v1alpha1.Outcome) {
	p.state.Outcomes = append(p.state.Outcomes, outcome)
	p.state.Outcomes = p.state.Outcomes[max(0, len(p.state.Outcomes)-keptOutcomes):]
}
