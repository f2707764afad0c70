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

// schedulingPatience is how long a boosted pod may wait for a node, as for one
// that an autoscaler adds.
const schedulingPatience = 5 * time.Minute

var noRoomForBoost = warn(v1alpha1.ReasonBoostSkipped, "The CPU request is already at its limit or at cpu.maxAllowed, so there is no room for a boost.",
	"Set cpu.controlledValues to RequestsAndLimits, or raise the limit or cpu.maxAllowed.")

// boosted reports whether the spec holds a boost.
func (pod *pod) boosted() bool {
	boost := pod.Boost
	// An edited boost that going back would not end must not be ended again and again.
	return boost != nil && !boost.Ended && shows(pod.Asked, boost.To) && !shows(overlay(pod.Asked, boost.From), boost.To)
}

// unboosted returns the size that the pod really has, less a boost that will end.
func (pod *pod) unboosted() v1alpha1.Sizes {
	if pod.Boost != nil && !pod.Boost.Ended && shows(pod.Actual, pod.Boost.To) {
		return overlay(pod.Actual, pod.Boost.From)
	}
	return pod.Actual
}

// boosting also covers a boost that is about to be sent or to be closed.
func (pod *pod) boosting() bool {
	return pod.Boost != nil && !pod.Boost.Ended || pod.action.Action == gate.Boost
}

func (pod *pod) boostUntil() time.Time {
	if pod.Boost == nil || pod.Boost.Ended {
		return time.Time{}
	}
	return pod.Boost.Until
}

// overrideBoost hands the boosted values over to a trial that changes the CPU.
func (pod *pod) overrideBoost() {
	boost := *pod.Boost
	boost.Ended = true
	pod.action.Marks.SetBoost(&boost)
	pod.base = pod.Asked
}

// keepBoost leaves a boost in place under a resize that does not concern it.
func keepBoost(pod *pod, to v1alpha1.Sizes) v1alpha1.Sizes {
	if pod.boosted() && shows(to, pod.Boost.From) {
		return overlay(to, pod.Boost.To)
	}
	return to
}

// endBoosts takes boosts back on time. The time is on the pod, so a restart of
// the agent or a broken policy does not keep one running.
func (p *pass) endBoosts() {
	for pod := range p.livePods() {
		if pod.Boost == nil || pod.Boost.Ended || pod.taken {
			continue
		}
		boost := *pod.Boost
		wanted := p.settings == nil || p.settings.StartupBoost != nil
		switch until := p.boostDeadline(pod, boost.To); {
		case !pod.boosted():
		case pod.stalled() && boost.Until.After(p.Now):
			// The node has no room, and the start will not wait for it.
			boost.Until = p.Now
			pod.action.Marks.SetBoost(&boost)
		case !pod.stalled() && until.After(boost.Until):
			// A container has started, or started again, since the boost began.
			boost.Until = until
			pod.action.Marks.SetBoost(&boost)
		}
		// The boost itself may be what keeps the pod from a node.
		starting := pod.Status.Phase == corev1.PodPending && (pod.Spec.NodeName != "" || !p.reached(boost.At.Add(schedulingPatience)))
		running := wanted && pod.Spec.NodeName != "" && !p.reached(boost.Until)
		switch {
		case pod.boosted() && (running || starting):
		case pod.boosted():
			p.resize(pod, gate.Revert, p.fitUnboosted(pod))
		case running && shows(pod.Asked, boost.From):
			// It was written and not sent; startBoosts sends it again.
		default:
			boost.Ended = true
			pod.action.Marks.SetBoost(&boost)
		}
	}
}

func (p *pass) fitUnboosted(pod *pod) v1alpha1.Sizes {
	dest := p.destination(pod)
	dest.Settings, dest.Evidence, dest.Present = nil, nil, pod.Asked
	return shape.Fit(pod.base, dest).Sizes
}

// boostDeadline returns when the last of some containers will have had its time.
func (p *pass) boostDeadline(pod *pod, containers v1alpha1.Sizes) time.Time {
	var deadline time.Time
	if p.settings == nil || p.settings.StartupBoost == nil {
		return deadline
	}
	for name := range containers {
		if until := pod.StartedAt(name).Add(p.settings.StartupBoost.Duration); pod.Running(name) && until.After(deadline) {
			deadline = until.UTC()
		}
	}
	return deadline
}

// startBoosts raises the CPU of containers that have just started.
func (p *pass) startBoosts() {
	if p.settings.StartupBoost == nil || !p.resizes() {
		return
	}
	for pod := range p.livePods() {
		if pod.taken || pod.boosted() || pod.trial.Active() && !pod.in(workload.PhaseObserving) {
			continue
		}
		starting := p.startingContainers(pod)
		until := p.boostDeadline(pod, starting)
		started := until.Add(-p.settings.StartupBoost.Duration)
		if old := pod.Boost; len(starting) == 0 || old != nil && old.Ended && !(until.After(old.Until) && started.After(old.At)) {
			continue
		}
		p.startBoost(pod, starting, until)
	}
}

// startingContainers returns the sizes of the containers that a boost is for.
func (p *pass) startingContainers(pod *pod) v1alpha1.Sizes {
	starting := v1alpha1.Sizes{}
	for c := range workload.Containers(&pod.Spec) {
		fresh := pod.Running(c.Name) && p.Now.Before(pod.StartedAt(c.Name).Add(p.settings.StartupBoost.Duration))
		if fresh && p.manages(c.Name) && pod.base[c.Name].CPURequest > 0 {
			starting[c.Name] = pod.base[c.Name]
		}
	}
	return starting
}

func (p *pass) startBoost(pod *pod, starting v1alpha1.Sizes, until time.Time) {
	fitted := p.fitBoost(starting, p.destination(pod))
	from, to := changed(pod.base, fitted.Sizes)
	if len(to) == 0 {
		p.note(pod, noRoomForBoost)
		return
	}
	shared := p.judge.Workload(gate.Boost)
	proposal, verdicts := p.judgePod(pod, gate.Boost, fitted.Sizes)
	p.note(nil, shared...)
	if !gate.Allows(slices.Concat(shared, verdicts)) {
		return
	}
	p.commit(pod, proposal, fitted)
	if old := pod.Boost; old == nil || old.Ended || !maps.Equal(old.To, to) {
		pod.action.Marks.SetBoost(&workload.Boost{From: from, To: to, At: p.Now, Until: until})
	}
	p.wakeAt(until)
	p.resize(pod, gate.Boost, fitted.Sizes)
}

// fitBoost multiplies the CPU requests of some containers, up to maxAllowed.
func (p *pass) fitBoost(containers v1alpha1.Sizes, dest shape.Destination) shape.Fitted {
	want := v1alpha1.Sizes{}
	for name, s := range containers {
		request := p.settings.StartupBoost.Multiplier.Of(int64(s.CPURequest))
		if most := p.settings.For(name).CPU.MaxAllowed; most > 0 {
			request = min(request, most)
		}
		if request > int64(s.CPURequest) {
			set(want, name, size.CPU, request, 0)
		}
	}
	return shape.Fit(want, dest)
}
