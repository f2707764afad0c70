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
	Verdicts verdict.List
	// Adjustments say how Sizes was made legal.
	Adjustments []v1alpha1.Adjustment
}

// Held reports whether a gate keeps the pod at its template's size.
func (r *Result) Held() bool { return !r.Verdicts.Allows() }

// ApplyTo gives the pod its size, label and annotations.
func (r *Result) ApplyTo(pod *corev1.Pod) {
	shape.Apply(&pod.Spec, r.Sizes)
	r.Metadata.ApplyTo(&pod.ObjectMeta)
}

// Pod returns the size of a new pod. The scope must be Sizing.
func Pod(s *goal.Scope, incoming *corev1.Pod) (r Result) {
	pod, dest := plan.NewPod(workload.NewPod(incoming)), s.Template()
	dest.Spec, dest.Present = &incoming.Spec, pod.Base
	g, verdicts := s.ForNewPod(pod.Name, dest)
	fitted := s.Fit(g, dest)
	sized := !maps.Equal(fitted.Sizes, pod.Base)
	action := plan.Admit
	if g.Action == plan.AdmitFloor {
		action = g.Action
	}
	if r.Verdicts = verdicts; sized {
		r.Verdicts = append(r.Verdicts, s.Judge.Pod(gate.Proposal{Action: action, Pod: pod, From: pod.SpecResources, To: fitted.Sizes})...)
	}
	if r.Held() {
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

// valueHolds gives the reasons that hold one value of a new pod their own effect back.
var valueHolds = map[v1alpha1.Reason]v1alpha1.Effect{
	verdict.ReasonSizeUnproven: v1alpha1.EffectWait, v1alpha1.ReasonVPAConflict: v1alpha1.EffectBlock,
	v1alpha1.ReasonHPAConflict: v1alpha1.EffectBlock, v1alpha1.ReasonHPAOwned: v1alpha1.EffectBlock, v1alpha1.ReasonHPABaseUnreadable: v1alpha1.EffectBlock,
}

// leave says on a pod why it stays as it is.
func (r *Result) leave() {
	if !r.Held() {
		// With nothing left to give, a value that is held is what holds the pod.
		for i := range r.Verdicts {
			if effect, holds := valueHolds[r.Verdicts[i].Reason]; holds {
				r.Verdicts[i].Effect = effect
			}
		}
	}
	if i := slices.IndexFunc(r.Verdicts, func(v v1alpha1.Verdict) bool { return v.Effect != v1alpha1.EffectWarn }); i >= 0 {
		r.Metadata.SetNotSized(r.Verdicts[i].Reason, text.Shorten(r.Verdicts[i].Message, plan.MaxMessage))
	} else {
		r.Metadata.SetNotSized(v1alpha1.ReasonAlreadySized, "it already had the wanted size, or as near as its limits allow")
	}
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
