package template

import (
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// A divided workload's main record writes the template. Its pools' records observe the pods that come from it.

// writtenByMain reports whether a value that a pool finds changed is the main record's write, or that write undone.
func writtenByMain(s *goal.Scope, name string, r size.Resource, before, now v1alpha1.Size) bool {
	write := s.Whole().LastWrite()
	if !s.OfPool() || write == nil || !touches(write, name, r) {
		return false
	}
	shows := func(has v1alpha1.Size, side v1alpha1.Sizes) bool {
		ours := withSide(v1alpha1.Sizes{name: has}, write, side)[name]
		return ours.Request(r) == has.Request(r) && ours.Limit(r) == has.Limit(r)
	}
	return shows(now, write.To) || shows(before, write.To) && shows(now, write.From)
}

// madeFrom reports whether a pod was made from a written template, whichever size its pool then gave it.
func madeFrom(pod *plan.Pod, write *v1alpha1.TemplateWrite) bool {
	if sized := trial.ReadInitialSize(pod.Annotations); sized != nil {
		return sparse.ContainsAll(sized.From, write.To)
	}
	return pod.Trial != nil && pod.Trial.Cause == v1alpha1.CauseTemplate && sparse.ContainsAll(pod.Trial.To, write.To)
}

// passedInPools is newPodsPassed for a divided workload.
func passedInPools(s *goal.Scope, write *v1alpha1.TemplateWrite) bool {
	pods := s.Whole().Pods()
	return pods.Any(func(pod *plan.Pod) bool { return pod.In(trial.Passed) && madeFrom(pod, write) }) &&
		!pods.Any(func(pod *plan.Pod) bool { return pod.Outdated != "" || pod.Trial.Active() && madeFrom(pod, write) })
}

// revertedInPool reports whether a pool has reverted to more than a write left in the template.
func revertedInPool(s *goal.Scope, write *v1alpha1.TemplateWrite) bool {
	safe := s.Accepted().Sizes
	if !s.PoolsInStep() || !slices.ContainsFunc(s.Pools, func(pool plan.Pool) bool { return pool.Status != nil && pool.Status.State.ConsecutiveReverts > 0 }) {
		return false
	}
	for name, r := range sparse.Values(write.To) {
		needs, accepted := safe[name]
		if sparse.Lowers(write.From[name], write.To[name], r) && (!accepted || needs.Request(r) > write.To[name].Request(r) || write.To[name].Limit(r) > 0 && needs.Limit(r) > write.To[name].Limit(r)) {
			return true
		}
	}
	return false
}
