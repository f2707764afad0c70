package sizing

import (
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// backUp returns the part of the next size that may not wait, or nil.
func backUp(s *goal.Scope, typical shape.Destination, next plan.Recommendation) v1alpha1.Sizes {
	back, want := outgrownDecreases(s, s.Receipt), v1alpha1.Sizes{}
	for name, r := range sparse.Values(next.To) {
		d, from, original := s.Receipt.Derivation(name, r), typical.Present[name], s.State.Original[name]
		if countedByUntunedHPA(s, name, r, from) && !underWay(s, name, r, original.Request(r)) {
			sparse.Set(want, name, r, original.Request(r), 0)
		} else if d != nil && d.BackUp > 0 && !underWay(s, name, r, d.BackUp) {
			sparse.Set(want, name, r, d.BackUp, 0)
		}
	}
	if len(back)+len(want) == 0 {
		return nil
	}
	// The gates judge this move, and not the next step, which may go beyond the original.
	raised := fitSteadily(s, want, typical)
	s.KeepHeld(plan.BackUp, typical.Present, &raised)
	fitted := s.Controlled(raised.Sizes, want)
	for name, r := range sparse.Values(fitted) {
		if to := fitted[name]; to.Request(r) > next.From[name].Request(r) {
			sparse.Set(back, name, r, to.Request(r), to.Limit(r))
		}
	}
	return back
}

// countedByUntunedHPA reports whether an HPA came after a cut that it would have held. Its
// target is meant for the original request.
func countedByUntunedHPA(s *goal.Scope, name string, r size.Resource, has v1alpha1.Size) bool {
	original := s.State.Original[name]
	if request, _ := plan.Below(has, original, r); request == 0 || s.State.Accepted == nil || !s.Pods.Any(s.Answerable) {
		return false
	}
	verdicts := s.Judge.Value(plan.BackUp, gate.MoveOf(name, r, original, has))
	return verdicts.Has(v1alpha1.ReasonHPAConflict) || verdicts.Has(v1alpha1.ReasonHPAOwned)
}

// underWay reports whether the open change has given every pod as much already.
func underWay(s *goal.Scope, name string, r size.Resource, request int64) bool {
	return s.State.Open != nil && s.State.Open.To[name].Request(r) >= request &&
		!s.Pods.Any(func(pod *plan.Pod) bool { return pod.Size()[name].Request(r) < request })
}

// outgrownDecreases returns what the open change started from, for the requests that it
// lowers to less than is used now. The chain does not see them until they are accepted.
func outgrownDecreases(s *goal.Scope, receipt *v1alpha1.Receipt) v1alpha1.Sizes {
	back, open := v1alpha1.Sizes{}, s.State.Open
	if open == nil {
		return back
	}
	for name, r := range sparse.Values(open.To) {
		if from, to := open.From[name], open.To[name].Request(r); to < from.Request(r) && recommend.Outgrown(receipt, name, r, to) {
			sparse.Set(back, name, r, from.Request(r), from.Limit(r))
		}
	}
	return back
}
