package steer

import (
	"maps"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
)

// undo makes the size that a person asked for the accepted one. The pods then catch
// up with it, and no change opens until the hold ends.
func undo(s *goal.Scope) (out plan.Result) {
	current, open := s.Typical().Present, s.State.Open
	target, whole := targetOf(s)
	if open != nil {
		current = sparse.Overlay(current, open.To)
		out.Add(s.Change.Count())
		out.Add(s.Change.CutShort(change.Undone))
	}
	if last := s.State.Eviction; last != nil && last.ReplacementUnchanged {
		s.State.Eviction = nil
	}
	if whole {
		// A request that the target lacks must not be kept from the size before it.
		out.Add(s.Change.Release())
	}
	if len(target) > 0 {
		out.Add(s.Change.Undo(target, current))
	}
	return out
}

// targetOf returns the size that the undo names, and whether that has every value of its containers.
func targetOf(s *goal.Scope) (target v1alpha1.Sizes, whole bool) {
	switch to := v1alpha1.ParseUndo(s.State.Undo).To; {
	case to == v1alpha1.UndoTemplate:
		return s.Managed(s.State.Template), true
	case to == v1alpha1.UndoOriginal:
		return ours(s, s.State.Original), true
	case to == v1alpha1.UndoEarlier:
		if asked := s.Snapshot.Request.Value.Undo; asked != nil {
			target = asked.Sizes[s.Snapshot.Record.Name]
		}
		return ours(s, sparse.Overlay(s.State.Original, target)), true
	case s.State.Open != nil:
		return s.State.Open.From, false
	case s.State.Accepted != nil && !timeline.InNewestChange(s.Snapshot.Record, s.Whole().OtherRecords(), s.State.Undo, s.Now):
		return withFloors(s), false
	case s.State.Accepted != nil:
		return s.State.Accepted.Previous, false
	default:
		return nil, false
	}
}

// withFloors returns the accepted size as OOM floors have raised it, or nil if they have not.
// An undo's size takes no floor, and a pool that is only held must keep what it has.
func withFloors(s *goal.Scope) v1alpha1.Sizes {
	dest := s.Typical()
	if _, raised := sparse.Changed(dest.Present, s.Floors().Raise(dest.Present, dest)); len(raised) > 0 {
		return sparse.Overlay(s.Accepted().Sizes, raised)
	}
	return nil
}

// ours keeps the containers that the policy sizes, and those that an earlier one has changed.
func ours(s *goal.Scope, sizes v1alpha1.Sizes) v1alpha1.Sizes {
	sizes = maps.Clone(sizes)
	owners := s.Workload.OriginalSizes()
	maps.DeleteFunc(sizes, func(name string, _ v1alpha1.Size) bool {
		_, accepted := s.Accepted().Sizes[name]
		_, wanted := s.Wanted().Sizes[name]
		resized := s.Pods.Any(func(pod *plan.Pod) bool { return pod.Trial != nil && pod.Trial.From[name] != pod.Trial.To[name] })
		return !s.Manages(name) && !accepted && !wanted && !resized && owners[name] == s.State.Template[name]
	})
	return sizes
}
