package safety

import (
	"maps"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
)

// Release ends the agent's work on the pods of a deleted record. They keep the sizes
// that they have, less any boost, and lose the agent's label and annotations.
func Release(in Input) plan.Result {
	const what = "the agent's work on the pods to be ended"
	s := step{Input: in}
	if s.PodsUnread != "" {
		s.BlockCleanup(nil, "", what, s.PodsUnread, "list and watch pods")
		return s.Result
	}
	s.revertPods()
	for _, pod := range s.Pods {
		s.release(pod)
		cleaning := !pod.Taken && !pod.Action.Metadata.Empty()
		// A size that failed before the deletion is no longer being sent.
		if failure, failed := s.Failures[pod.Name]; failed && (pod.Taken || cleaning && failure.Sizes == nil && failure.Kind == snapshot.ResizeRefused) {
			s.BlockCleanup(pod, "", what, failure.Message, "patch pods and pods/resize")
		}
		s.Pending = s.Pending || pod.Taken || cleaning
	}
	return s.Result
}

func (s *step) release(pod *plan.Pod) {
	answer, _ := pod.Answer()
	switch live := pod.Live(); {
	case pod.Taken:
	case live && pod.In(trial.Reverting, trial.Withdrawing) && pod.Unsent():
		s.Resize(pod, plan.Revert, pod.Trial.To)
	case live && pod.Boosted():
		s.Resize(pod, plan.Revert, s.Unboosted(pod))
	case live && pod.In(trial.Applying) && pod.Sent() && (pod.Stalled() || answer == workload.Errored) && !maps.Equal(s.Withdrawn(pod), pod.Base):
		// Nobody would observe it if it were applied later.
		s.Resize(pod, plan.Revert, s.Withdrawn(pod))
	case live && s.restarting(pod):
		// Its trial tells the next pod to wait.
		pod.Taken = true
		s.WakeAt(pod.Trial.At.Add(restartTimeout))
	default:
		pod.Action.Metadata = trial.RemoveAll(&pod.ObjectMeta)
	}
}
