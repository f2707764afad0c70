package safety

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// stayUp is how long a container must run to confirm a size.
const stayUp = time.Minute

// confirm reports whether a size that the status shows can be believed, and otherwise
// works towards that. A memory limit that is raised while its container is down may
// never reach the pod's cgroup, although the status shows it. Only a different size,
// sent while the container runs, repairs that.
func (s *step) confirm(pod *plan.Pod) bool {
	t := pod.Trial
	if len(t.Unconfirmed) == 0 {
		return true
	}
	running := !slices.ContainsFunc(t.Unconfirmed, func(name string) bool { return !pod.Running(name) })
	switch {
	case running && t.Nudges < plan.MaxNudges && mayNotHaveTaken(pod) && s.nudge(pod):
	case running && !s.await(upSince(pod).Add(stayUp)):
		pod.Edit().Unconfirmed = nil
		return true
	case pod.BeyondRepair():
		s.Note(pod, verdict.Block(v1alpha1.ReasonResizeUnconfirmed,
			"The memory limit was raised while the container was down and did not take: the kills go on, too soon after each start to repair it in place.").
			Fix(plan.DeletePod("Make sure that the pod template has enough memory, then", pod)))
	default:
		s.Note(pod, verdict.Wait(v1alpha1.ReasonResizeUnconfirmed,
			"The memory limit was raised while the container was down, so it may not have taken. It is confirmed once the container stays up."))
	}
	return false
}

// mayNotHaveTaken leaves out a size sent at a first or second kill, when the restart
// is quick. That one does take.
func mayNotHaveTaken(pod *plan.Pod) bool {
	const firstBackedOffRun = 2
	return slices.ContainsFunc(pod.Trial.Unconfirmed, func(name string) bool {
		return pod.Trial.Restarts[name] >= firstBackedOffRun || pod.KilledInTrial(name)
	})
}

func upSince(pod *plan.Pod) time.Time {
	latest := pod.Trial.At
	for _, name := range pod.Trial.Unconfirmed {
		if started := pod.StartedAt(name); started.After(latest) {
			latest = started
		}
	}
	return latest
}

// nudge sends one Mi more, or one less where a quota or LimitRange has no room.
func (s *step) nudge(pod *plan.Pod) bool {
	for _, step := range []v1alpha1.Bytes{v1alpha1.Bytes(size.Mi), v1alpha1.Bytes(-size.Mi)} {
		to := maps.Clone(pod.Trial.To)
		for _, name := range pod.Trial.Unconfirmed {
			c := to[name]
			if c.MemoryRequest == c.MemoryLimit {
				c.MemoryRequest += step
			}
			c.MemoryLimit += step
			to[name] = c
		}
		if !s.legalAsIs(pod, to) {
			continue
		}
		action := plan.Revert
		if pod.In(trial.Applying) {
			action = plan.Bump
		}
		pod.Edit().Nudges++
		s.Send(pod, action, to)
		return true
	}
	return false
}

func (s *step) legalAsIs(pod *plan.Pod, to v1alpha1.Sizes) bool {
	return maps.Equal(shape.Fit(to, s.Exact(pod)).Sizes, to) && s.Legal(pod, to)
}
