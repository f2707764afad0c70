package plan

import (
	"iter"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Pod is a pod with the claims that this pass has made on it.
type Pod struct {
	*workload.Pod

	// Base is the size in the spec, with a startup boost taken off. Trials deal in
	// base sizes.
	Base v1alpha1.Sizes
	// Trial is the stored one until Edit copies it.
	Trial  *trial.Trial
	Action PodAction
	// Prepared is a size that waits only for an HPA's target to rise.
	Prepared v1alpha1.Sizes
	// Raises is what another writer has raised in the pod.
	Raises Raises
	// Taken is set once a step has claimed the pod's one resize.
	Taken bool
	// Lacking is set when the pod does not have the wanted size, and Queued when it
	// only waits for its turn.
	Lacking, Queued       bool
	Drifted, RevertFailed bool
	// NotEvicted is what held the pod's eviction.
	NotEvicted verdict.List
	// NotInPlace says why no resize can give the pod the size of an undo.
	NotInPlace verdict.List

	// retryAt is when a write that failed may be sent again.
	retryAt time.Time
	errors  []error
}

// NewPod starts a pod with no claims.
func NewPod(seen *workload.Pod) *Pod {
	pod := &Pod{Pod: seen, Base: seen.SpecResources, Trial: seen.Trial, Action: PodAction{Pod: seen}}
	pod.Raises = Raises(trial.ReadManualRaises(seen.Annotations)).Without(func(raise v1alpha1.ManualRaise) bool {
		_, present := seen.SpecResources[raise.Container]
		return !present
	})
	if pod.Boosted() {
		pod.Base = sparse.Overlay(seen.SpecResources, seen.Boost.From)
	}
	return pod
}

// Edit returns the trial for changing, and so has it written to the pod.
func (pod *Pod) Edit() *trial.Trial {
	if !pod.Edited() {
		pod.Trial = new(*pod.Trial)
	}
	return pod.Trial
}

// Edited reports whether this pass has changed the trial.
func (pod *Pod) Edited() bool { return pod.Trial != pod.Pod.Trial }

// Advance moves the trial to its next phase.
func (pod *Pod) Advance(event trial.Event) {
	if err := pod.Edit().Advance(event); err != nil {
		pod.errors = append(pod.errors, err)
	}
}

// In reports whether the pod's trial is in one of some phases.
func (pod *Pod) In(phases ...trial.Phase) bool {
	return pod.Trial != nil && slices.Contains(phases, pod.Trial.Phase)
}

// Of reports whether the pod's trial belongs to a change.
func (pod *Pod) Of(change int64) bool { return pod.Trial != nil && pod.Trial.Change == change }

// FromTemplate reports whether the pod got a change's size from the template.
func (pod *Pod) FromTemplate(change int64) bool {
	return pod.Of(change) && pod.Trial.Cause == v1alpha1.CauseTemplate
}

// Sent reports whether the spec holds the trial's size.
func (pod *Pod) Sent() bool { return maps.Equal(pod.Base, pod.Trial.To) }

// Unsent reports whether the spec is as it was before the trial's size was chosen.
func (pod *Pod) Unsent() bool { return !pod.Sent() && maps.Equal(pod.Base, pod.Trial.Before()) }

// Applied reports whether the pod got its trial's size at some time.
func (pod *Pod) Applied() bool {
	if pod.In(trial.Applying) {
		answer, _ := pod.Answer()
		return pod.Sent() && answer == workload.Applied
	}
	return pod.In(trial.Observing, trial.Passed, trial.Reverting, trial.Reverted)
}

// Size returns the size that counts for the pod: without a boost, and without a
// resize that the kubelet has put off.
func (pod *Pod) Size() v1alpha1.Sizes {
	if pod.Stalled() && !pod.Boosted() {
		return pod.StatusResources
	}
	return pod.Base
}

// SizeBefore returns the size that the containers had when the trial's was sent.
// The status is the last resort: it can mix a stuck size's requests with the old limits.
func (pod *Pod) SizeBefore() v1alpha1.Sizes {
	if pod.Boosted() || pod.Trial.Via == nil {
		return pod.Trial.Before()
	}
	return pod.StatusResources
}

// Has reports whether the pod has a size, apart from any nudges.
func (pod *Pod) Has(to v1alpha1.Sizes) bool {
	if maps.Equal(to, pod.Size()) {
		return true
	}
	if pod.Trial == nil || pod.Trial.Nudges == 0 || !pod.Sent() {
		return false
	}
	slack := v1alpha1.Bytes(int64(pod.Trial.Nudges) * size.Mi)
	within := func(a, b v1alpha1.Bytes) bool { return max(a-b, b-a) <= slack }
	return maps.EqualFunc(pod.Base, to, func(a, b v1alpha1.Size) bool {
		return a.CPURequest == b.CPURequest && a.CPULimit == b.CPULimit &&
			within(a.MemoryRequest, b.MemoryRequest) && within(a.MemoryLimit, b.MemoryLimit)
	})
}

// TooBig reports whether the pod's size was infeasible where another node might do.
func (pod *Pod) TooBig() bool {
	return pod.In(trial.Infeasible) && pod.Trial.Refusal != nil && pod.Trial.Refusal.Capacity
}

// KilledInTrial reports whether a container was OOM-killed at the trial's size.
func (pod *Pod) KilledInTrial(name string) bool {
	kill, killed := pod.LastOOMKill(name)
	return killed && kill.Run >= pod.Trial.Restarts[name]
}

// MaxNudges bounds the slightly different sizes that are sent to make a limit take.
const MaxNudges = 3

// BeyondRepair reports whether a container keeps dying before it can be nudged.
func (pod *Pod) BeyondRepair() bool {
	const kills = 3
	return pod.Trial.Active() && slices.ContainsFunc(pod.Trial.Unconfirmed, func(name string) bool {
		kill, killed := pod.LastOOMKill(name)
		return killed && !pod.Running(name) &&
			(kill.Run >= pod.Trial.Restarts[name]+kills-1 || pod.Trial.Nudges >= MaxNudges && pod.KilledInTrial(name))
	})
}

// NeedsReplacing reports whether only a new pod can have the trial's size: the container is
// beyond repair, or its node has no room for a revert.
func (pod *Pod) NeedsReplacing() bool {
	return pod.BeyondRepair() || pod.In(trial.Reverting) && pod.Sent() && pod.Stalled()
}

// Boosted reports whether the spec holds a boost.
func (pod *Pod) Boosted() bool {
	b := pod.Boost
	// If someone edited the boost so that going back would not end it, it would be ended for ever.
	return b != nil && !b.Ended && sparse.ContainsAll(pod.SpecResources, b.To) && !sparse.ContainsAll(sparse.Overlay(pod.SpecResources, b.From), b.To)
}

// Boosting also covers a boost that is about to be sent or to be closed.
func (pod *Pod) Boosting() bool {
	return pod.Boost != nil && !pod.Boost.Ended || pod.Action.Action == Boost
}

// Pods is a workload's pods, by name.
type Pods []*Pod

// Live yields the pods that are neither finished nor being deleted.
func (pods Pods) Live() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		for _, pod := range pods {
			if pod.Live() && !yield(pod) {
				return
			}
		}
	}
}

// First returns the first live pod that matches, or nil.
func (pods Pods) First(match func(*Pod) bool) *Pod {
	for _, pod := range pods {
		if pod.Live() && match(pod) {
			return pod
		}
	}
	return nil
}

// Any reports whether a live pod matches.
func (pods Pods) Any(match func(*Pod) bool) bool { return pods.First(match) != nil }

// None reports whether no pod is live.
func (pods Pods) None() bool { return !pods.Any((*Pod).Live) }

// Count counts the pods that match, live or not.
func (pods Pods) Count(match func(*Pod) bool) (count int32) {
	for _, pod := range pods {
		if match(pod) {
			count++
		}
	}
	return count
}

// Newest returns the pod that was created last. There must be one.
func (pods Pods) Newest() *Pod {
	return slices.MaxFunc(pods, func(a, b *Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
}

// Current returns the live pods of the current revision, or all the live ones if it has none.
func (pods Pods) Current() Pods {
	live := slices.Collect(pods.Live())
	if current := slices.DeleteFunc(slices.Clone(live), func(pod *Pod) bool { return pod.Outdated != "" }); len(current) > 0 {
		return current
	}
	return live
}

// Largest returns, for each of the containers, the largest request among the pods
// with the limit that goes with it.
func (pods Pods) Largest(containers v1alpha1.Sizes, of func(*Pod) v1alpha1.Sizes) v1alpha1.Sizes {
	result := make(v1alpha1.Sizes, len(containers))
	for name := range containers {
		var largest v1alpha1.Size
		for _, pod := range pods {
			s := of(pod)[name]
			for _, r := range size.Resources {
				if s.Request(r) > largest.Request(r) || s.Request(r) == largest.Request(r) && s.Limit(r) > largest.Limit(r) {
					largest = largest.With(r, s.Request(r), s.Limit(r))
				}
			}
		}
		result[name] = largest
	}
	return result
}
