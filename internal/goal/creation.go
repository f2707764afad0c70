package goal

import (
	"iter"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// recommendedMoves yields the move to each request that the receipt has for some sizes.
func (s *Scope) recommendedMoves(has v1alpha1.Sizes, request func(*v1alpha1.Derivation) int64) iter.Seq[gate.Move] {
	return func(yield func(gate.Move) bool) {
		want := Requests(s.Receipt, request)
		for name, r := range sparse.Values(want) {
			from, present := has[name]
			if present && s.Settings.Controls(name, r) && !yield(gate.MoveOf(name, r, from, from.With(r, want[name].Request(r), from.Limit(r)))) {
				return
			}
		}
	}
}

// MissingRequests returns the requests that some sizes lack and a new pod may get, and the
// verdicts on those that it may not. None is less than the other pods have.
func (s *Scope) MissingRequests(has v1alpha1.Sizes) (add v1alpha1.Sizes, held verdict.List) {
	add = v1alpha1.Sizes{}
	first := func(d *v1alpha1.Derivation) int64 { return max(d.Baseline, d.Uncapped) }
	for m := range s.recommendedMoves(has, first) {
		if m.From > 0 {
			continue
		}
		if verdicts := s.Judge.Value(plan.Admit, m); !verdicts.Allows() {
			held = append(held, verdicts...)
		} else if s.Settings.Update.AddMissingRequests {
			sparse.Set(add, m.Container, m.Resource, m.To, 0)
		}
	}
	return add, held
}

// OutOfGuaranteed returns the least cut that makes a new pod Burstable, if a real one is due
// and has yet to get its turn. That cut can then follow in place, and needs no second rollout.
func (s *Scope) OutOfGuaranteed(dest shape.Destination) v1alpha1.Sizes {
	if !s.Settings.Update.AllowBurstable || !s.Resizes() || s.State.Undo != "" || workload.QoS(dest.Spec, dest.Present) != corev1.PodQOSGuaranteed ||
		s.State.ConsecutiveReverts > 0 && !plan.OpenCut(s.State) || s.Judge.Workload(plan.AdmitCut).Has(v1alpha1.ReasonDecreasesStopped) {
		return nil
	}
	for m := range s.recommendedMoves(dest.Present, Next) {
		due := m.To < m.From && sparse.ExceedsThreshold(m.From, m.To)
		// A limit that follows its request keeps the class, and needs no new pod.
		if due && !s.ControlsLimit(m.Container, m.Resource) && s.Judge.Value(plan.Open, m).Allows() {
			return v1alpha1.Sizes{m.Container: v1alpha1.Size{}.With(m.Resource, m.From-size.Unit(m.Resource), 0)}
		}
	}
	return nil
}
