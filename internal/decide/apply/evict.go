package apply

import (
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Evict replaces, one at a time, the pods that cannot get their size in place.
func Evict(scope *goal.Scope) plan.Result {
	s := step{Scope: scope}
	if s.Undo().Recreates() || !s.followEviction() || !s.Resizes() {
		return s.Result
	}
	for pod := range s.Pods.Live() {
		action, want := s.needsReplacing(pod)
		if want == nil || pod.Taken || pod.Surge != nil || !s.tryEviction(action, pod, want) {
			continue
		}
		s.Judge.Commit(gate.Propose(action, pod, want))
		if old := s.State.Eviction; old == nil || old.UID != string(pod.UID) {
			from, to := sparse.Changed(pod.Size(), want)
			if pod.NeedsReplacing() {
				from, to = sparse.Changed(pod.Trial.Before(), want)
			}
			s.State.Eviction = &v1alpha1.Eviction{ID: s.Change.NextID(), Pod: pod.Name, UID: string(pod.UID), At: s.Time(), From: from, To: to}
			if s.Mode(v1alpha1.UpdateOneShot) {
				s.Add(s.Change.StartCooldown())
			}
		}
		s.Evict(pod)
		return s.Result
	}
	if old := s.State.Eviction; old != nil && !old.Done {
		s.State.Eviction = nil
	}
	return s.Result
}

// FollowEviction sees an eviction through in a record that starts none, since the workload's others wait for it.
func FollowEviction(scope *goal.Scope) plan.Result {
	s := step{Scope: scope}
	if !s.Undo().Recreates() {
		s.endEviction()
	}
	return s.Result
}

// endEviction follows an eviction that has happened, and drops one that has not.
func (s *step) endEviction() {
	if s.followEviction() && s.State.Eviction != nil && !s.State.Eviction.Done {
		s.State.Eviction = nil
	}
}

// awaitsReplacement reports whether the last eviction's pod has gone, and what came of it is still open.
// The replacement may run in any pool.
func (s *step) awaitsReplacement() bool {
	last := s.State.Eviction
	return last != nil && !last.ReplacementUnchanged && !s.Whole().Pods().Any(func(pod *plan.Pod) bool { return string(pod.UID) == last.UID })
}

// replaceable reports whether a new change could reach a pod by replacing it.
func (s *step) replaceable(m move) bool {
	want := m.fitted.Sizes
	switch {
	case s.Recreates() && m.pod.TooBig() && s.Refusal(m.pod, want) != nil:
	case !s.Outgrown(m.pod, want) || s.Mode(v1alpha1.UpdateCanary):
		return false
	case s.Persists() && s.Mode(v1alpha1.UpdateAuto) && s.Report(s.ForTemplate(s.Recommendation.To), &s.Result).Allows():
		return true
	}
	return s.tryEviction(plan.Evict, m.pod, want)
}

// tryEviction reports what the gates say to an eviction, and whether they allow it.
func (s *step) tryEviction(action plan.Action, pod *plan.Pod, want v1alpha1.Sizes) bool {
	verdicts := s.Report(goal.Replacing(s.Scope, action, pod, want), &s.Result)
	if !verdicts.Allows() {
		pod.NotEvicted = verdicts
	}
	return verdicts.Allows()
}

var notEvicted = map[v1alpha1.Reason]string{
	v1alpha1.ReasonLastReplica:        "eviction_last_replica",
	v1alpha1.ReasonDisruptionBudget:   "eviction_denied",
	v1alpha1.ReasonPDBListUnavailable: "eviction_list_failed",
}

// whyInfeasible gives history's reason for a size that no node gave.
func (s *step) whyInfeasible() string {
	for _, pod := range s.Pods {
		for _, v := range pod.NotEvicted {
			if reason, found := notEvicted[v.Reason]; found {
				return reason
			}
		}
	}
	return "infeasible"
}

// needsReplacing returns the size that only a new pod can have, or nil.
func (s *step) needsReplacing(pod *plan.Pod) (plan.Action, v1alpha1.Sizes) {
	switch {
	case pod.NeedsReplacing() && s.Recreates():
		return plan.Evict, pod.Trial.To
	case pod.NeedsReplacing() && pod.Trial.Harm != "":
		return plan.EvictHarmed, pod.Trial.To
	case !s.Recreates() || s.Wanted().Sizes == nil:
		return 0, nil
	}
	g := s.Wanted()
	want := s.ForPod(g, pod).Sizes
	if !maps.Equal(want, pod.Base) && (pod.TooBig() && s.Refusal(pod, want) != nil || s.Outgrown(pod, want) && s.hasTurn(pod, g)) {
		return plan.Evict, want
	}
	return 0, nil
}

// hasTurn reports whether the mode would let a pod have a goal now, were it resized.
func (s *step) hasTurn(pod *plan.Pod, g goal.Goal) bool {
	last := s.State.Eviction
	return last != nil && last.UID == string(pod.UID) || s.Canary() == nil && s.Judge.Workload(g.Action).Allows()
}

// logEviction tells, once, of an eviction whose pod has gone.
func (s *step) logEviction(last *v1alpha1.Eviction, cause v1alpha1.ChangeCause) {
	if last.Done {
		return
	}
	last.Done = true
	s.Log(plan.Done{
		ID: last.ID, At: last.At, Cause: cause, Method: v1alpha1.MethodEviction,
		From: last.From, To: last.To, Result: v1alpha1.ResultEvicted, Pods: 1, PodNames: []string{last.Pod}, EndedAt: new(s.Time()),
	})
	s.Announce(v1alpha1.ReasonEvicted, "evicted pod %s, which could not be resized in place", last.Pod)
}

// followEviction watches what came of the last eviction, and reports whether another may be considered.
func (s *step) followEviction() bool {
	last := s.State.Eviction
	if !s.awaitsReplacement() {
		return true
	}
	s.logEviction(last, v1alpha1.CauseRecommendation)
	live, stuckAt := plan.Pods(slices.Collect(s.Whole().Pods().Live())), last.At.Add(plan.StuckTimeout)
	if len(live) == 0 || len(live) < int(s.Workload.Replicas) {
		if s.WakeAt(stuckAt); !stuckAt.After(s.Now) {
			s.State.Eviction = nil
		}
		return false
	}
	newest := live.Newest()
	// Creation times have whole seconds, so several pods can be the newest.
	unchanged := func(pod *plan.Pod) bool {
		return pod.CreationTimestamp.Equal(&newest.CreationTimestamp) && sparse.ContainsAll(pod.Size(), last.From)
	}
	switch {
	case live.Any(unchanged) || !newest.Ready() && !stuckAt.After(s.Now):
		last.ReplacementUnchanged = true
	case newest.Ready():
		s.State.Eviction = nil
	default:
		s.WakeAt(stuckAt)
		return false
	}
	return true
}
