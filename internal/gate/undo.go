package gate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates are the few that concern only what a person has asked for.

// requestUnknown holds new work, since the request may be a pause.
func requestUnknown(j *Judge, _ plan.Action) verdict.List {
	if j.s.Request.Known() {
		return nil
	}
	return unreadable(verdict.ReasonRequestUnavailable, "the workload's AttuneRequest", j.s.Request.Why(), "attunerequests")
}

func workloadPaused(j *Judge, _ plan.Action) verdict.List {
	if !j.d.State.Paused {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonPaused, "the workload is paused").On("AttuneRequest/" + workload.RequestName(j.d.Ref)).Fix(j.d.Attune("", "resume"))
}

// lowersInRollout lets an undo raise pods at once, since the rollout may be stuck for want of
// that. A pod of another revision may need what it has, so it is not lowered.
func lowersInRollout(j *Judge, w *write) verdict.List {
	for name, r := range sparse.Values(w.From) {
		if sparse.Lowers(w.From[name], w.To[name], r) {
			return slices.Concat(revisionUnknown(j, w.Action), rollingOut(j, w.Action), podOutdated(j, w))
		}
	}
	return nil
}

// notReplaced holds the eviction of a pod that would not come back, or whose work would be lost.
func notReplaced(j *Judge, w *write) verdict.List {
	if _, owned := workload.Controller(w.Pod); !owned {
		return verdict.Block(v1alpha1.ReasonEvictionBlocked, "The pod has no controller, so nothing would replace it.").Advise("Create it again yourself.")
	}
	if j.workload != nil && j.workload.Batch {
		return verdict.Wait(v1alpha1.ReasonEvictionBlocked, "The pod belongs to a Job, whose run an eviction could fail. It keeps its size until it ends.")
	}
	return append(asksToStay(w.Pod, ""), onlyOneReady(j, w)...)
}

// replacementNotBack holds an eviction whose replacement would lack the undo's size too.
func replacementNotBack(j *Judge, w *write) verdict.List {
	for _, last := range j.d.Whole().Evictions() {
		if last.ReplacementUnchanged {
			return verdict.Block(v1alpha1.ReasonEvictionBlocked, "Pod "+last.Pod+" was evicted, and its replacement cannot go back either.").
				Advise("Look for another admission webhook that sets its resources.")
		}
	}
	if j.workload == nil || j.workload.Inferred() && maps.Equal(w.Pod.CreatedSizes(), w.To) {
		return nil
	}
	coming := w.Replacement
	if coming == nil {
		coming = j.d.State.Template
	}
	coming = shape.WithDefaults(&j.workload.Template.Spec, coming, j.s.LimitRanges.Value)
	for name, has := range coming {
		if want, found := w.To[name]; found && has != want && w.From[name] != want {
			return verdict.Wait(v1alpha1.ReasonEvictionBlocked, "A replacement would not start at the undo's size, so the pod is not evicted yet.").
				Advise("Put the size in the pod template, or turn on updateStrategy.initialSizing.")
		}
	}
	return nil
}

// outageWithoutRoom keeps a pod that no other stands in for, unless its replacement is sure of a node.
// Any other replacement may wait for one, which is how a node autoscaler learns that one is needed.
func outageWithoutRoom(j *Judge, w *write) verdict.List {
	if !w.Pod.Ready() || j.workload == nil {
		return nil
	}
	perNode := j.workload.Kind == v1alpha1.KindDaemonSet
	if !perNode && j.d.Whole().Pods().Any(func(pod *plan.Pod) bool { return pod.Name != w.Pod.Name && pod.Ready() }) {
		return nil
	}
	own, mayRun := j.s.Nodes[w.spec.NodeName].Value, workload.MayRunOnNow(&j.workload.Template.Spec)
	if own.Node != nil && own.Requested.Known() && (perNode || !own.Spec.Unschedulable) {
		held := requests(w.held)
		if fits(own.Requested.Value.Plus(requests(w.after)).Plus(snapshot.Amounts{CPU: -held.CPU, Memory: -held.Memory}), allocatable(own.Node)) {
			return nil
		}
	}
	// A volume may tie the pod to its zone.
	if own.Node != nil && !perNode && hasRoom(j, w, func(node *corev1.Node) bool {
		return node.Labels[corev1.LabelTopologyZone] == own.Labels[corev1.LabelTopologyZone] && mayRun(node)
	}) {
		return nil
	}
	if perNode {
		return verdict.Wait(v1alpha1.ReasonNodeNeighbors, "Node "+w.spec.NodeName+" has no room for the size, and a DaemonSet's pod can run on no other.").
			On("Node/" + w.spec.NodeName).Fix(describeNode("move another pod off it", w.spec.NodeName))
	}
	return verdict.Wait(v1alpha1.ReasonNodeNeighbors, "No other pod is ready, and no node in the pod's zone has room for its replacement.").
		Advise("Add a node, or delete the pod if the cluster adds nodes by itself.")
}
