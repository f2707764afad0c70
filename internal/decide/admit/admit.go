// Package admit says what size a pod that is being created starts with.
package admit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Result is what to do about a pod that is being created.
type Result struct {
	// Sizes covers every resizable container. It is nil if the pod stays as it is.
	Sizes v1alpha1.Sizes
	// Metadata hands the pod to Decide, which observes it and ends its boost.
	Metadata trial.MetadataPatch
	Boosted  bool
	// Verdicts are on the whole pod, and HeldValues on the values that stay while others may move.
	Verdicts, HeldValues verdict.List
	// Adjustments say how Sizes was made legal.
	Adjustments []v1alpha1.Adjustment
}

// Held reports whether a gate keeps the pod at its template's size.
func (r *Result) Held() bool { return !r.Verdicts.Allows() || r.Sizes == nil && len(r.HeldValues) > 0 }

// ApplyTo gives the pod its size, label and annotations.
func (r *Result) ApplyTo(pod *corev1.Pod) {
	shape.Apply(&pod.Spec, r.Sizes)
	r.Metadata.ApplyTo(&pod.ObjectMeta)
}

// Pod returns the size of a new pod. The scope must be Sizing.
func Pod(s *goal.Scope, incoming *corev1.Pod) (r Result) {
	pod, dest := plan.NewPod(workload.NewPod(incoming)), s.Template()
	dest.Spec, dest.Present = &incoming.Spec, pod.Base
	g, verdicts, held := s.ForNewPod(pod.Name, dest)
	fitted := s.Fit(g, dest)
	sized := !maps.Equal(fitted.Sizes, pod.Base)
	action := plan.Admit
	if g.Action == plan.AdmitFloor {
		action = g.Action
	}
	if r.Verdicts, r.HeldValues = verdicts, held; sized {
		r.Verdicts = append(r.Verdicts, s.Judge.Pod(gate.Proposal{Action: action, Pod: pod, From: pod.SpecResources, To: fitted.Sizes})...)
	}
	if !r.Verdicts.Allows() {
		g, fitted = goal.Goal{}, shape.Fitted{Sizes: pod.Base}
	}
	if r.addWhatNoResizeCan(s, pod, &fitted, dest) {
		if !sized {
			g = goal.Goal{}
		}
		sized = true
	}
	if !r.Verdicts.Allows() {
		r.leave()
		return r
	}
	to := r.boost(s, pod, fitted.Sizes, dest)
	if maps.Equal(to, pod.SpecResources) {
		r.leave()
		return r
	}
	r.Sizes, r.Adjustments = to, fitted.All()
	if r.Metadata.SetSized(pod.SpecResources, to); sized {
		// The pod is observed from its start.
		pod.Trial = &trial.Trial{Change: g.Change, Cause: v1alpha1.CauseInitialSizing, From: pod.Base, To: fitted.Sizes, At: s.Now}
		if pod.Advance(trial.CreatedAtSize); g.Action.Is(plan.Undo | plan.AdmitFloor) {
			pod.Trial.Cause = g.Cause
		}
		if s.InOpen(pod) {
			pod.Trial.From = sparse.Overlay(pod.Base, s.State.Open.From)
		}
		r.Metadata.SetTrial(pod.Trial, s.Ref.Policy)
	}
	return r
}

// addWhatNoResizeCan lays missing requests and the Burstable class on top of a size, and reports
// whether it did. Neither waits for a running pod to prove it, since none could.
func (r *Result) addWhatNoResizeCan(s *goal.Scope, pod *plan.Pod, fitted *shape.Fitted, dest shape.Destination) bool {
	dest.Present = fitted.Sizes
	want, held := s.MissingRequests(dest.Present)
	r.HeldValues = append(held, r.HeldValues...)
	if len(want) == 0 {
		want = s.OutOfGuaranteed(dest)
	}
	if len(want) == 0 {
		return false
	}
	more := shape.Fit(want, dest)
	if maps.Equal(more.Sizes, dest.Present) {
		return false
	}
	verdicts := append(s.Judge.Workload(plan.Admit), s.Judge.Pod(gate.Proposal{Action: plan.Admit, Pod: pod, From: pod.SpecResources, To: more.Sizes})...)
	if !verdicts.Allows() {
		r.HeldValues = append(verdicts, r.HeldValues...)
		return false
	}
	if fitted.Sizes = more.Sizes; !r.Verdicts.Allows() {
		r.Verdicts, r.HeldValues = verdicts, slices.Concat(r.Verdicts, r.HeldValues)
	}
	for name, notes := range more.Adjustments {
		fitted.Note(name, notes...)
	}
	return true
}

// leave says on a pod why it stays as it is.
func (r *Result) leave() {
	if !r.Held() {
		r.Metadata.SetNotSized(v1alpha1.ReasonAlreadySized, "it already had the wanted size, or as near as its limits allow")
		return
	}
	first := slices.Concat(r.Verdicts, r.HeldValues).FirstHold()
	r.Metadata.SetNotSized(first.Reason, text.Shorten(first.Message, plan.MaxMessage))
}

// boost lays the startup boost on top. A boost that a gate holds is left out, and the
// pod still gets its size.
func (r *Result) boost(s *goal.Scope, pod *plan.Pod, base v1alpha1.Sizes, dest shape.Destination) v1alpha1.Sizes {
	if s.Settings.StartupBoost == nil || !s.Resizes() || !s.Cluster.Resize {
		return base
	}
	// Only a resize can end it, so it must be one that a running pod could have had.
	dest.Present, dest.Live = base, true
	raised := s.Boosted(s.Managed(base), dest).Sizes
	from, to := sparse.Changed(base, raised)
	if len(to) == 0 {
		r.Verdicts = append(r.Verdicts, goal.NoRoomForBoost()...)
		return base
	}
	verdicts := append(s.Judge.Pod(gate.Proposal{Action: plan.Admit, Pod: pod, From: pod.SpecResources, To: raised}),
		s.Judge.Pod(gate.Proposal{Action: plan.EndBoost, Pod: pod, From: base, To: raised})...)
	if !verdicts.Allows() {
		for _, v := range verdicts {
			r.Verdicts = append(r.Verdicts, verdict.Warn(v1alpha1.ReasonBoostSkipped, "No startup boost: "+plan.Sentence(v.Message)).Fix(verdict.FixOf(v))...)
		}
		return base
	}
	r.Boosted = true
	r.Metadata.SetBoost(&trial.Boost{From: from, To: to, At: s.Now, Until: s.Now.Add(s.Settings.StartupBoost.Duration)})
	return raised
}
