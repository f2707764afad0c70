package sizing

import (
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// keepRaises leaves what a person has raised in a size that goes to Git, whose
// rollout would take it away.
func keepRaises(s *goal.Scope, suggested, present v1alpha1.Sizes) {
	_, moved := sparse.Changed(present, suggested)
	for name, r := range sparse.Values(moved) {
		was, to := present[name], suggested[name]
		if !s.Judge.Value(plan.FollowRaises, gate.MoveOf(name, r, was, to)).Allows() {
			suggested[name] = to.With(r, was.Request(r), was.Limit(r))
		}
	}
	s.KeepRaisedLimits(suggested, present, s.State.ManualRaises)
}
