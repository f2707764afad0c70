// Package creation follows what a pod gets only at its creation: its QoS class, and which
// requests it has at all. It owns State.Pinning.
package creation

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// NoticePinning keeps the evidence of pinned cores for the webhook, which sees no other pod.
// A refusal stands for as long as the owner's size is Guaranteed.
func NoticePinning(s *goal.Scope) (out plan.Result) {
	if s.Workload == nil {
		return out
	}
	known := &s.State.Pinning
	if workload.QoS(&s.Workload.Template.Spec, s.State.Original) != corev1.PodQOSGuaranteed {
		*known = v1alpha1.Pinning{}
		return out
	}
	if known.Evidence == v1alpha1.PinningRefusal {
		return out
	}
	if pod := s.Pods.First(refusedForPinning); pod != nil {
		*known = v1alpha1.Pinning{Evidence: v1alpha1.PinningRefusal, Node: pod.Spec.NodeName}
	} else if measured := s.Snapshot.Measured; measured != nil && measured.Pinning.Evidence == v1alpha1.PinningMetrics {
		*known = measured.Pinning
	} else if measured != nil && measured.Pinning.Evidence == v1alpha1.PinningNone {
		*known = v1alpha1.Pinning{}
	}
	return out
}

func refusedForPinning(pod *plan.Pod) bool {
	answer, message := pod.Answer()
	return answer == workload.Infeasible && workload.NamesStaticPolicy(message) ||
		slices.ContainsFunc(pod.Trial.Refusals(), func(r trial.Refusal) bool { return workload.NamesStaticPolicy(r.Message) })
}

// Report says which pods lack a request, and which cannot get their class back.
func Report(s *goal.Scope) (out plan.Result) {
	if !s.Sizing() || !s.Resizes() {
		return out
	}
	for pod := range s.Pods.Live() {
		missing := missingRequests(s, pod)
		out.Note(pod, missing)
		out.Pending = out.Pending || len(missing) > 0
		out.Note(pod, staysBurstable(s, pod))
	}
	return out
}

func missingRequests(s *goal.Scope, pod *plan.Pod) verdict.List {
	lacks := false
	for _, has := range pod.Base {
		lacks = lacks || has.CPURequest == 0 || has.MemoryRequest == 0
	}
	if !lacks {
		return nil
	}
	add, held := s.MissingRequests(pod.Base)
	if len(add) == 0 {
		return held
	}
	dest := s.Template()
	next := gate.Proposal{Action: plan.Admit, From: dest.Present, To: shape.Fit(add, dest).Sizes}
	if verdicts := append(s.Judge.Workload(plan.Admit), s.Judge.Pod(next)...); !verdicts.Allows() {
		return append(held, verdicts...)
	}
	for name, r := range sparse.Values(add) {
		held = append(held, gate.AwaitRollout(s.Judge, fmt.Sprintf("Container %s has no %s request, and a running pod cannot be given one. The next rollout adds it.", name, r))...)
	}
	return held
}

// staysBurstable is for a pod that is back at its original size, after harm or an undo.
func staysBurstable(s *goal.Scope, pod *plan.Pod) verdict.List {
	back := s.State.Undo != "" || s.State.ConsecutiveReverts > 0 || slices.ContainsFunc(s.State.HarmedSizes, s.Holding)
	if !back || pod.Trial.Active() || s.AnyBelow(pod.Base) || !s.LeftGuaranteed(&pod.Spec, pod.Base) {
		return nil
	}
	return verdict.Warn(verdict.ReasonStaysBurstable, "The pod has its original size again, less one unit: it was created Burstable, and no resize can make it Guaranteed.").
		Advise("Its replacement is Guaranteed, so restart the workload if the class matters.")
}
