package sizing

import (
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// inputFor gathers all that the chain needs to know, apart from the evidence.
func inputFor(s *goal.Scope, names []string, baseline v1alpha1.Sizes) recommend.Input {
	input := recommend.Input{Settings: s.Settings}
	if since := s.State.WatchedSince; since != nil {
		input.Watched = s.Now.Sub(since.Time)
	}
	for _, name := range names {
		c := recommend.Container{
			Name: name, Baseline: baseline[name], OOMFloor: int64(s.Floors().Of(name).Request),
			Original: s.State.Original[name], RisenFrom: s.State.RisenFrom[name],
			Killed: slices.ContainsFunc(s.State.Kills, func(kill v1alpha1.Kill) bool { return kill.Container == name }),
		}
		for _, raise := range s.State.Raises {
			if raise.Container == name {
				c.Raised = append(c.Raised, raise.Resource)
			}
		}
		for _, b := range s.State.BackUps {
			if b.Container == name && b.At.Add(recommend.BackUpHold).After(s.Now) {
				c.BackedUp = append(c.BackedUp, b.Resource)
			}
		}
		input.Containers = append(input.Containers, c)
	}
	return input
}

// risenFrom follows the requests that the agent has raised, where only such a rise
// may be taken back. A size that the pods had from anyone else is not among them.
func risenFrom(s *goal.Scope) (from v1alpha1.Sizes) {
	accepted := s.State.Accepted
	if accepted == nil {
		return nil
	}
	for name, r := range sparse.Values(accepted.Sizes) {
		before, highest := accepted.Previous[name].Request(r), max(accepted.Sizes[name].Request(r), accepted.Previous[name].Request(r))
		if bump := s.Floors().Of(name); r == size.Memory && bump.Origin > 0 {
			before = int64(bump.Origin)
		}
		if known := s.State.RisenFrom[name].Request(r); known > 0 && known < highest {
			before = known
		}
		if before > 0 && before < highest && !s.Settings.For(name).Of(r).AllowDecrease {
			if from == nil {
				from = v1alpha1.Sizes{}
			}
			sparse.Set(from, name, r, before, 0)
		}
	}
	return from
}
