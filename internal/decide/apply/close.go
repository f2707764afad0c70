// Package apply opens a workload's change, takes it to the pods, and closes it. It owns
// State.Eviction, State.BackUps, the canary's cohort and the pods' manual raises.
package apply

import (
	"slices"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
)

type step struct {
	*goal.Scope
	plan.Result
}

// Close ends the open change once no pod is trying it or about to. Pods that a gate
// holds, or that wait for room, get the accepted size later.
func Close(scope *goal.Scope) plan.Result {
	s, open := step{Scope: scope}, scope.State.Open
	if open == nil {
		return s.Result
	}
	s.Add(s.Change.Count())
	switch pod := s.Pods.First(s.proving); {
	case pod != nil && notStarted(pod):
		s.WakeAt(pod.CreationTimestamp.Add(plan.StuckTimeout))
	case pod != nil || s.awaitsPods():
	case open.Passed > 0 && s.Canary() != nil:
	case open.Passed > 0:
		s.Add(s.Change.Pass())
	case s.Pods.Any(func(pod *plan.Pod) bool { return s.InOpen(pod) && pod.Trial.Active() }):
	case s.Acts() && (s.PersistsEarly() || s.Workload.Batch && s.Judge.SizesAtCreation()), s.awaitsRollout():
		// Pods yet to come will try it.
	default:
		s.Add(s.Change.CutShort(s.whyFailed()))
	}
	return s.Result
}

// notStarted reports whether a pod was sized at its creation, and has yet to run.
func notStarted(pod *plan.Pod) bool { return pod.In(trial.Observing) && pod.Trial.Since.IsZero() }

// trying reports whether a pod is on its way through the open change.
func (s *step) trying(pod *plan.Pod) bool {
	switch {
	case !s.InOpen(pod):
		return false
	case pod.In(trial.Passed):
		// A pass counts once it is stored. That write fails if the watch is late, and so may hide harm.
		return pod.Pod.Trial.Active()
	case notStarted(pod):
		return pod.CreationTimestamp.Add(plan.StuckTimeout).After(s.Now)
	default:
		return pod.Trial.Active() && !(pod.In(trial.Applying) && pod.Stalled())
	}
}

// proving reports whether the open change waits for a pod's result.
func (s *step) proving(pod *plan.Pod) bool { return s.trying(pod) && !s.createdAfterValidation(pod) }

// createdAfterValidation reports whether a pod came after the change had proved itself.
// Nothing waits for it: under steady churn there is always a new pod to observe.
func (s *step) createdAfterValidation(pod *plan.Pod) bool {
	open := s.State.Open
	return open.Passed > 0 && pod.CreationTimestamp.Sub(open.OpenedAt.Time) > s.Settings.Update.SafetyObservationPeriod
}

// awaitsPods reports whether some pod will get the open change as soon as its turn comes.
func (s *step) awaitsPods() bool {
	write, eviction := s.State.TemplateWrite, s.State.Eviction
	switch {
	case write != nil && write.Change == s.State.Open.ID && (!write.Done || s.Workload.Rollout != ""), eviction != nil && !eviction.ReplacementUnchanged:
		return true
	case !s.Resizes():
		return false
	case s.Snapshot.Measured == nil:
		// Just after a restart, the gates cannot tell yet.
		return true
	}
	return s.Judge.Workload(plan.Resize).AllowsInTurn() && slices.ContainsFunc(s.lacking(s.Wanted()), func(m move) bool {
		return !s.createdAfterValidation(m.pod) && s.inCohort(m.pod) && s.Judge.Pod(m.as(plan.Resize)).AllowsInTurn()
	})
}

// awaitsRollout reports whether the open change can reach some pod only by its replacement.
// The last pod may be gone before that comes.
func (s *step) awaitsRollout() bool {
	if !s.Resizes() || !s.Settings.Update.AllowBurstable {
		return false
	}
	return s.Pods.None() && s.Workload.Replicas > 0 && s.Judge.SizesAtCreation() || slices.ContainsFunc(s.lacking(s.Wanted()), func(m move) bool {
		return s.Judge.Pod(m.as(plan.Resize)).Has(verdict.ReasonAwaitingRollout)
	})
}

// whyFailed gives history's reason for a change that no pod can finish.
func (s *step) whyFailed() string {
	for _, pod := range s.Pods {
		switch {
		case s.InOpen(pod) && pod.In(trial.Infeasible):
			return s.whyInfeasible()
		case s.InOpen(pod) && pod.In(trial.Overridden):
			return "overridden"
		}
	}
	return change.Abandoned
}
