package sizing

import (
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
		// A gate may hold the value.
		d := s.Receipt.Derivation(name, r)
		if d != nil && d.BackUp > 0 && next.To[name].Request(r) > next.From[name].Request(r) && !underWay(s, name, r, d.BackUp) {
			sparse.Set(want, name, r, d.BackUp, 0)
		}
	}
	if len(back)+len(want) == 0 {
		return nil
	}
	fitted := s.Controlled(fitSteadily(s, want, typical).Sizes, want)
	for name, r := range sparse.Values(fitted) {
		if to := fitted[name]; to.Request(r) > next.From[name].Request(r) {
			sparse.Set(back, name, r, to.Request(r), to.Limit(r))
		}
	}
	return back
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
