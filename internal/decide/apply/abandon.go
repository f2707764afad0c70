package apply

import (
	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/trial"
)

// Abandon is Close for a record that no policy has. Pods that have the open change's
// size are observed to the end, and no other pod gets it. The change stays open for
// a while, for a policy that is only being replaced.
func Abandon(scope *goal.Scope) plan.Result {
	s := step{Scope: scope}
	for pod := range s.Pods.Live() {
		if !pod.Taken && pod.In(trial.Applying) && (pod.Unsent() || pod.Stalled()) && !s.Undoing(pod.Trial.Change) {
			s.Withdraw(pod, nil)
		}
	}
	if s.State.Open == nil {
		return s.Result
	}
	s.Add(s.Change.Count())
	switch end := s.State.Orphan.Since.Add(plan.ReturnTimeout); {
	case end.After(s.Now):
		s.WakeAt(end)
	case s.Pods.Any(s.proving):
	case s.State.Open.Passed > 0 && s.Canary() == nil:
		s.Add(s.Change.Pass())
	default:
		s.Add(s.Change.CutShort(change.Abandoned))
	}
	return s.Result
}
