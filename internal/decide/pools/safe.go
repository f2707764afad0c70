package pools

import (
	"maps"
	"slices"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Follow gives a divided workload's main record all that its pools have learned. Its accepted size
// becomes their largest. That goes to the template, to a new pool, and to a pod whose node is not known.
func Follow(s *goal.Scope) (out plan.Result) {
	waiting := false
	for _, pool := range s.Pools {
		if pool.Status == nil {
			waiting = waiting || len(pool.Pods) > 0
			continue
		}
		for _, h := range pool.Status.State.HarmedSizes {
			s.Change.Remember(h)
		}
		if at := pool.Status.State.Brake.HarmedAt; at != nil {
			s.Change.CountHarm(at.Time)
		}
	}
	if s.State.Open != nil && len(s.Pools) > 0 && !waiting {
		// Each pool has taken a copy of it along.
		out.Add(s.Change.Count())
		out.Add(s.Change.CutShort(change.Superseded))
	}
	// An undo does not wait for a record that may never come.
	if s.State.Open != nil || len(s.Pools) == 0 || s.PoolsLag() || waiting && s.State.Undo == "" {
		return out
	}
	was, is := s.Accepted().Sizes, safeSize(s)
	if waiting {
		is = sparse.Largest(is, was)
	}
	if !maps.Equal(was, is) {
		if out.Add(s.Change.Release()); len(is) > 0 {
			out.Add(s.Change.Adopt(is, was))
		}
	}
	return out
}

// safeSize has the values that any pool has accepted, each at the largest that a pool has.
func safeSize(s *goal.Scope) v1alpha1.Sizes {
	keys, safe := v1alpha1.Sizes{}, v1alpha1.Sizes{}
	started := slices.DeleteFunc(slices.Clone(s.Pools), func(pool plan.Pool) bool { return pool.Status == nil })
	for _, pool := range started {
		if accepted := pool.Status.State.Accepted; accepted != nil {
			keys = sparse.Largest(keys, accepted.Sizes)
		}
	}
	for _, pool := range started {
		state, has := &pool.Status.State, pool.Pods.Largest(keys, (*plan.Pod).Size)
		if state.Open != nil {
			has = sparse.Overlay(has, state.Open.From)
		}
		if state.Accepted != nil {
			has = sparse.Overlay(has, state.Accepted.Sizes)
		}
		for _, floor := range state.OOMBumps {
			if was, sized := has[floor.Container]; sized && s.Now.Before(floor.HoldUntil.Time) {
				has[floor.Container] = plan.AtLeast(was, v1alpha1.Size{MemoryRequest: floor.Request, MemoryLimit: floor.Limit}, size.Memory)
			}
		}
		safe = sparse.Largest(safe, sparse.Pick(has, keys))
	}
	return safe
}
