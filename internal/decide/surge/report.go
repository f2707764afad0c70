package surge

import (
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// report brings the record's surge into line with its pod, and tells once of its start and of its end.
func report(s *goal.Scope) (out plan.Result) {
	last := s.State.Replacement
	if last == nil {
		return out
	}
	pods := s.Whole().Pods()
	pod := pods.First(func(pod *plan.Pod) bool { return string(pod.UID) == last.UID })
	switch {
	case pod == nil:
		if s.State.Replacement = nil; last.Released && last.FailedAt == nil && s.Workload != nil && !pods.None() {
			out.Log(row(s, last, v1alpha1.ResultReplaced))
			out.Announce(verdict.ReasonReplaced, "replaced pod %s, which could not get its size back in place", last.Pod)
		}
	case pod.Surge != nil:
		if !last.Released {
			last.Released = true
			out.Announce(verdict.ReasonReplacing, "starting a replacement beside pod %s, which cannot get its size back in place", last.Pod)
		}
	case !harmed(pod):
		s.State.Replacement = nil
	case last.Released && last.FailedAt == nil:
		// Tries go on for as long as no node has room, and would crowd out the rest of the history.
		if last.FailedAt = new(s.Time()); last.EarlierTries == 0 {
			out.Log(row(s, last, v1alpha1.ResultFailed))
		}
	}
	return out
}

func row(s *goal.Scope, last *v1alpha1.Replacement, result v1alpha1.Result) plan.Done {
	return plan.Done{
		ID: s.Change.NextID(), At: last.At, Cause: v1alpha1.CauseHarm, Reason: string(last.Harm), Method: v1alpha1.MethodSurge,
		From: last.From, To: last.To, Result: result, Pods: 1, PodNames: []string{last.Pod}, EndedAt: new(s.Time()),
	}
}
