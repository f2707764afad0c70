package decide

import (
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// judgePod runs the pod gates and records what they say.
func (p *pass) judgePod(pod *pod, action gate.Action, to v1alpha1.Sizes) (gate.Proposal, []v1alpha1.Verdict) {
	proposal := gate.Proposal{Action: action, Pod: pod.Pod, From: pod.held(), To: to}
	verdicts := p.judge.Pod(proposal)
	p.note(pod, verdicts...)
	return proposal, verdicts
}

// commit books a proposal that the gates allow.
func (p *pass) commit(pod *pod, proposal gate.Proposal, fitted shape.Fitted) {
	p.judge.Commit(proposal)
	if proposal.Action != gate.Undo {
		pod.action.Increase = gate.Increase(proposal)
	}
	for _, name := range slices.Sorted(maps.Keys(fitted.Adjustments)) {
		pod.action.Adjustments = append(pod.action.Adjustments, fitted.Adjustments[name]...)
	}
	if proposal.Action == gate.Resize {
		pod.action.Adjustments = append(pod.action.Adjustments, p.inheritedAdjustments(fitted)...)
	}
}

// inheritedAdjustments returns those that shaped the recommendation. A change's
// size is legal already, so fitting it to a pod does not repeat them.
func (p *pass) inheritedAdjustments(fitted shape.Fitted) (inherited []v1alpha1.Adjustment) {
	for _, c := range p.status.Containers {
		for _, a := range c.Adjustments {
			repeated := slices.ContainsFunc(fitted.Adjustments[c.Name], func(own v1alpha1.Adjustment) bool {
				return own.Reason == a.Reason && own.Resource == a.Resource
			})
			if !repeated {
				inherited = append(inherited, a)
			}
		}
	}
	return inherited
}

// begin gives a pod a new trial, and sends its size.
func (p *pass) begin(pod *pod, change int64, cause v1alpha1.ChangeCause, action gate.Action, to v1alpha1.Sizes) {
	repeat := pod.of(change) && pod.in(workload.PhaseApplying) && maps.Equal(pod.trial.To, to)
	if !repeat {
		pod.trial = &workload.Trial{Change: change, Cause: cause, Phase: workload.PhaseApplying, From: pod.held(), Earlier: pod.trial.Refusals()}
	}
	p.send(pod, action, to)
}

// send writes a size into the pod's trial, and then into its spec. It writes
// the trial again only if that differs.
func (p *pass) send(pod *pod, action gate.Action, to v1alpha1.Sizes) {
	pod.taken = true
	if pod.boosted() && !shows(to, pod.Boost.From) {
		pod.overrideBoost()
	}
	restarts, stopped := expectations(pod.Pod, pod.base, to)
	old := pod.trial
	if !maps.Equal(old.To, to) || !maps.Equal(old.Before(), pod.base) ||
		!maps.Equal(old.Restarts, restarts) || !slices.Equal(old.Unconfirmed, stopped) {
		t := pod.edit()
		t.To, t.At, t.Via, t.Overdue = to, p.Now, nil, false
		t.Restarts, t.Unconfirmed = restarts, stopped
		if !maps.Equal(t.From, pod.base) {
			t.Via = pod.base
		}
	}
	if !maps.Equal(pod.base, to) {
		p.resize(pod, action, keepBoost(pod, to))
	}
	// The kubelet's time must not be used up by an outage before the size went out.
	if pod.action.Resize != nil && p.Now.Sub(pod.trial.At) > stuckAfter/2 {
		pod.edit().At = p.Now
	}
}

// resize asks for a write to the spec, unless the last one failed too recently.
func (p *pass) resize(pod *pod, action gate.Action, to v1alpha1.Sizes) {
	pod.taken, pod.action.Action = true, action
	failure, failed := p.Failures[pod.Name]
	isNewRevert := action == gate.Revert && !maps.Equal(failure.Sizes, to)
	if !failed || isNewRevert || p.reached(failure.RetryAt) {
		pod.action.Resize = to
	}
}

// expectations returns the restart count from which each container's runs are
// the change's doing, and the containers that a memory limit may not reach.
func expectations(pod *workload.Pod, from, to v1alpha1.Sizes) (restarts map[string]int32, stopped []string) {
	for c := range workload.Containers(&pod.Spec) {
		from, to := from[c.Name], to[c.Name]
		count, running := pod.Restarts(c.Name), pod.Running(c.Name)
		if workload.RestartsFor(c, from, to) || !running {
			count++
		}
		if count > 0 {
			if restarts == nil {
				restarts = map[string]int32{}
			}
			restarts[c.Name] = count
		}
		if !running && to.MemoryLimit > from.MemoryLimit {
			stopped = append(stopped, c.Name)
		}
	}
	return restarts, stopped
}
