package decide

import (
	"iter"
	"maps"
	"slices"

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
	// stranded is set when the pod's revert has failed so far.
	stranded bool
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

func (pod *pod) errored() bool {
	answer, _ := pod.Answer()
	return answer == workload.Errored
}

// applied reports whether the pod got its trial's size at some time.
func (pod *pod) applied() bool {
	if pod.in(workload.PhaseApplying) {
		answer, _ := pod.Answer()
		return pod.sent() && answer == workload.Applied
	}
	return pod.in(workload.PhaseObserving, workload.PhasePassed, workload.PhaseReverting, workload.PhaseReverted)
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
