package goal

import (
	"strings"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// KeepHeld takes the values that a gate holds out of a next size. The others move on.
func (s *Scope) KeepHeld(action plan.Action, present v1alpha1.Sizes, next *shape.Fitted) (all verdict.List) {
	_, moved := sparse.Changed(present, next.Sizes)
	for name, r := range sparse.Values(moved) {
		was := present[name]
		verdicts := s.Judge.Value(action, gate.MoveOf(name, r, was, next.Sizes[name]))
		if all = append(all, verdicts...); verdicts.Allows() {
			continue
		}
		next.Sizes[name] = next.Sizes[name].With(r, was.Request(r), was.Limit(r))
		first := verdicts.FirstHold()
		adjustment := v1alpha1.Adjustment{Resource: r, Reason: first.Reason, Message: first.Message}
		if autoscaler, found := strings.CutPrefix(first.Object, hpa.Object("")); found {
			adjustment.Message = "held for HPA " + autoscaler + ", whose target would not follow"
		}
		next.Note(name, adjustment)
	}
	return all
}

// KeepUncut takes the cuts that the brake holds out of a next size.
func (s *Scope) KeepUncut(action plan.Action, present v1alpha1.Sizes, next *shape.Fitted) (all verdict.List) {
	_, moved := sparse.Changed(present, next.Sizes)
	for name, r := range sparse.Values(moved) {
		was, is := present[name], next.Sizes[name]
		verdicts := s.Judge.Cut(action, gate.MoveOf(name, r, was, is))
		if all = append(all, verdicts...); verdicts.Allows() {
			continue
		}
		limit := is.Limit(r)
		if sparse.LowersLimit(was, is, r) {
			limit = was.Limit(r)
		}
		next.Sizes[name] = is.With(r, max(was.Request(r), is.Request(r)), limit)
		next.Note(name, v1alpha1.Adjustment{Resource: r, Reason: verdicts[0].Reason, Message: "held by the brake"})
	}
	return all
}

// leastLimits returns the limits that the HPAs need in order to scale out.
func (s *Scope) leastLimits(dest shape.Destination) v1alpha1.Sizes {
	if len(s.Snapshot.HPAs.Value) == 0 || dest.Spec == nil {
		return nil
	}
	return hpa.LeastLimits(s.Snapshot.HPAs.Value, s.AtOriginal(hpa.Pod{Spec: dest.Spec, Sizes: dest.Present}), s.Cluster)
}

// AtOriginal returns a pod at the size that its owner gave it.
func (s *Scope) AtOriginal(pod hpa.Pod) hpa.Pod {
	pod.Sizes = sparse.Overlay(pod.Sizes, s.State.Original)
	// A resize may have raised the pod-level resources.
	if w := s.Workload; w != nil && pod.Spec.Resources != nil && w.Template.Spec.Resources != nil && len(w.Template.Spec.Resources.Requests) > 0 {
		pod.Spec = new(*pod.Spec)
		pod.Spec.Resources = w.Template.Spec.Resources
	}
	return pod
}
