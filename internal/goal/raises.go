package goal

import (
	"maps"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ForPod is Fit for a running pod. A manual raise in it stays while a gate holds it,
// and then falls by one step at a time. A later undo is a person's wish too, and ends it.
func (s *Scope) ForPod(g Goal, pod *plan.Pod) shape.Fitted {
	if g.Action == plan.Undo {
		return s.Undo().inPlace(g, pod)
	}
	dest := s.Destination(pod)
	fitted := s.Fit(g, dest)
	if len(pod.Raises) == 0 || len(g.Sizes) == 0 {
		return fitted
	}
	g.Sizes = maps.Clone(g.Sizes)
	for _, raise := range pod.Raises {
		name, r := raise.Container, raise.Resource
		has, to := dest.Present[name], fitted.Sizes[name]
		move := gate.MoveOf(name, r, has, to)
		move.Pod = pod
		switch step := s.Settings.For(name).Of(r).MaxDecrease; {
		case !sparse.Lowers(has, to, r):
		case !s.Judge.Value(plan.Resize, move).Allows():
			sparse.Set(g.Sizes, name, r, 0, 0)
		default:
			sparse.Set(g.Sizes, name, r, stepDown(r, has.Request(r), to.Request(r), step), stepDown(r, has.Limit(r), to.Limit(r), step))
		}
	}
	fitted = s.Fit(g, dest)
	s.KeepRaisedLimits(fitted.Sizes, dest.Present, pod.Raises)
	return fitted
}

// stepDown returns to, or as near as the step cap lets a value fall.
func stepDown(r size.Resource, from, to int64, most size.Ratio) int64 {
	if most == 0 || to >= from {
		return to
	}
	return max(to, min(size.RoundUp(r, from-most.OfDown(from)), size.RoundDown(r, from-1)))
}

// KeepRaisedLimits leaves a held limit where it is, in sizes whose request rises.
func (s *Scope) KeepRaisedLimits(sizes, present v1alpha1.Sizes, raises []v1alpha1.ManualRaise) {
	for _, raise := range raises {
		name, r := raise.Container, raise.Resource
		if to, found := sizes[name]; found && raise.OfLimit() && !s.Judge.HoldEnd(raise).IsZero() {
			sizes[name] = to.With(r, to.Request(r), max(to.Limit(r), min(present[name].Limit(r), raise.To.Limit(r))))
		}
	}
}
