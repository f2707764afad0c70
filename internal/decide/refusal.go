package decide

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (p *pass) refusal(pod *pod, message string, capacity bool) *workload.Refusal {
	return &workload.Refusal{Sizes: pod.trial.To, Allocatable: p.allocatable(pod), Capacity: capacity, Message: bounded(message)}
}

func (p *pass) allocatable(pod *pod) v1alpha1.Size {
	node := p.Nodes[pod.Spec.NodeName].Value.Node
	if node == nil {
		return v1alpha1.Size{}
	}
	return v1alpha1.SizeOf(corev1.ResourceRequirements{Requests: node.Status.Allocatable})
}

// withdraw takes a size that was never applied out of the spec. The kubelet
// would leave an infeasible one there for good.
func (p *pass) withdraw(pod *pod, refusal *workload.Refusal) {
	t := pod.edit()
	t.Phase, t.Refusal = workload.PhaseWithdrawing, refusal
	p.send(pod, gate.Revert, pod.heldBefore())
	t.Unconfirmed = nil
	if pod.sent() {
		t.Phase = withdrawn(t)
	}
}

// heldBefore returns the size that the containers had when the trial's was sent.
// The status is the last resort: it can mix a stuck size's requests with the old limits.
func (pod *pod) heldBefore() v1alpha1.Sizes {
	if pod.boosted() || pod.trial.Via == nil {
		return pod.trial.Before()
	}
	return pod.Actual
}

// refused returns the objection to sending a size that the pod's node has
// turned down. It lifts when the size or the node changes.
func (p *pass) refused(pod *pod, to v1alpha1.Sizes) []v1alpha1.Verdict {
	allocatable := p.allocatable(pod)
	for _, refusal := range pod.trial.Refusals() {
		nodeChanged := allocatable != (v1alpha1.Size{}) && allocatable != refusal.Allocatable
		if !nodeChanged && near(refusal.Sizes, to) && (refusal.Until.IsZero() || !p.reached(refusal.Until)) {
			return []v1alpha1.Verdict{p.refusalVerdict(pod, refusal)}
		}
	}
	return nil
}

func (p *pass) refusalVerdict(pod *pod, refusal workload.Refusal) v1alpha1.Verdict {
	if !refusal.Until.IsZero() {
		return wait(v1alpha1.ReasonResizeStuck,
			"The kubelet did not apply this size, so it was withdrawn. "+sentence(refusal.Message), refusal.Until)
	}
	fix := "Put the size in the pod template, so that new pods start with it."
	if refusal.Capacity {
		fix = "Lower maxAllowed, or move the pod to a larger node."
		if !p.recreates() {
			fix = "Lower maxAllowed, move the pod to a larger node, or set updateStrategy.resizeMethod to InPlaceOrRecreate."
		}
	}
	verdict := block(v1alpha1.ReasonInfeasibleBlocked, "The node cannot give this size, so it was withdrawn. "+sentence(refusal.Message), fix)
	verdict.Object = "Node/" + pod.Spec.NodeName
	return verdict
}
