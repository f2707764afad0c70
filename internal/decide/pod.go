package decide

import (
	"iter"
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// pod is a pod with what this pass has decided about it.
type pod struct {
	*workload.Pod

	// base is the size in the spec, with a startup boost taken off. Trials
	// deal in base sizes.
	base v1alpha1.Sizes
	// trial is the embedded pod's until edit copies it.
	trial  *workload.Trial
	action PodAction
	// taken is set once a step has claimed the pod's one resize.
	taken bool
	// lacking is set when the pod does not have the wanted size, and queued
	// when only its turn is missing.
	lacking, queued bool
	drifted         bool
}

func newPod(seen *workload.Pod) *pod {
	pod := &pod{Pod: seen, base: seen.Asked, trial: seen.Trial, action: PodAction{Pod: seen}}
	if pod.boosted() {
		pod.base = overlay(seen.Asked, seen.Boost.From)
	}
	return pod
}

// edit returns the trial for changing, and so has it written to the pod.
func (pod *pod) edit() *workload.Trial {
	if pod.trial == pod.Trial {
		pod.trial = new(*pod.Trial)
	}
	return pod.trial
}

func (pod *pod) in(phases ...workload.Phase) bool {
	return pod.trial != nil && slices.Contains(phases, pod.trial.Phase)
}

func (pod *pod) of(change int64) bool { return pod.trial != nil && pod.trial.Change == change }

// sent reports whether the spec holds the trial's size.
func (pod *pod) sent() bool { return maps.Equal(pod.base, pod.trial.To) }

// unsent reports whether the spec is as it was before the trial's size was chosen.
func (pod *pod) unsent() bool { return !pod.sent() && maps.Equal(pod.base, pod.trial.Before()) }

// stalled reports whether the pod waits for room, which may never come.
func (pod *pod) stalled() bool {
	answer, _ := pod.Answer()
	return answer == workload.Deferred || answer == workload.Infeasible
}

// applied reports whether the pod got its trial's size at some time.
func (pod *pod) applied() bool {
	return pod.in(workload.PhaseObserving, workload.PhasePassed, workload.PhaseReverting, workload.PhaseReverted) ||
		pod.in(workload.PhaseApplying) && pod.sent()
}

// held returns the size that the pod can be said to have: not a boost, and not
// a wish that the kubelet has put off.
func (pod *pod) held() v1alpha1.Sizes {
	if pod.stalled() && !pod.boosted() {
		return pod.Actual
	}
	return pod.base
}

func (p *pass) livePods() iter.Seq[*pod] {
	return func(yield func(*pod) bool) {
		for _, pod := range p.pods {
			if pod.Live() && !yield(pod) {
				return
			}
		}
	}
}

func (p *pass) anyLive(match func(*pod) bool) bool {
	return slices.ContainsFunc(p.pods, func(pod *pod) bool { return pod.Live() && match(pod) })
}

func (p *pass) countPods(match func(*pod) bool) int32 {
	var count int32
	for _, pod := range p.pods {
		if match(pod) {
			count++
		}
	}
	return count
}

// destination describes a running pod to Fit.
func (p *pass) destination(pod *pod) shape.Destination {
	dest := p.templateDestination()
	dest.Spec, dest.Present, dest.Live = &pod.Spec, pod.held(), true
	return dest
}

func (p *pass) templateDestination() shape.Destination {
	dest := shape.Destination{Settings: p.settings, LimitRanges: p.LimitRanges.Value, Cluster: p.Cluster}
	if p.workload != nil {
		dest.Spec, dest.Template = &p.workload.Template.Spec, p.state.Template
		dest.Present = dest.Template
	}
	if p.status.Receipt != nil {
		dest.Evidence, dest.Target = &p.status.Receipt.Evidence, p.targets()
	}
	if p.state.Accepted != nil {
		dest.Previous = p.state.Accepted.Previous
	}
	return dest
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
		t.To, t.At, t.Via = to, p.Now, nil
		t.Restarts, t.Unconfirmed = restarts, stopped
		if !maps.Equal(t.From, pod.base) {
			t.Via = pod.base
		}
	}
	if !maps.Equal(pod.base, to) {
		p.resize(pod, action, keepBoost(pod, to))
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
		restarting := slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool {
			return workload.RestartsOnResize(c, r) && (from.Request(r) != to.Request(r) || from.Limit(r) != to.Limit(r))
		})
		if restarting || !running {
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
}
