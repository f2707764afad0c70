package packing

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/workload"
)

// Reason is a kind of thing that keeps a node.
type Reason string

// These forbid a node's removal, or the eviction of one of its pods.
const (
	ReasonControlPlane      Reason = "ControlPlane"
	ReasonBilledByPod       Reason = "BilledByPod"
	ReasonAnnotation        Reason = "Annotation"
	ReasonDisruptionBudget  Reason = "PodDisruptionBudget"
	ReasonBarePod           Reason = "BarePod"
	ReasonLocalStorage      Reason = "LocalStorage"
	ReasonSystemPod         Reason = "SystemPod"
	ReasonUnknownConstraint Reason = "UnknownConstraint"
)

// These say why a pod has no other node.
const (
	ReasonNodeSelection    Reason = "NodeSelection"
	ReasonVolumeZone       Reason = "VolumeZone"
	ReasonVolumeCount      Reason = "VolumeCount"
	ReasonPodAffinity      Reason = "PodAffinity"
	ReasonPodAntiAffinity  Reason = "PodAntiAffinity"
	ReasonTopologySpread   Reason = "TopologySpread"
	ReasonHostPort         Reason = "HostPort"
	ReasonExtendedResource Reason = "ExtendedResource"
	ReasonPodCount         Reason = "PodCount"
	ReasonNoRoom           Reason = "NoRoom"
	ReasonSchedulingOrder  Reason = "SchedulingOrder"
	ReasonWaitingPod       Reason = "WaitingPod"
)

// Blocker is one thing that keeps a node.
type Blocker struct {
	// Node is an index of the cluster's nodes.
	Node   int
	Reason Reason
	// Pod is nil if the cause is the node's own.
	Pod *corev1.Pod
	// Message is a clause whose subject is the pod, or else the node.
	Message string
}

// What the Cluster Autoscaler and Karpenter obey.
const (
	safeToEvict       = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	safeVolumes       = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
	scaleDownDisabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	doNotDisrupt      = "karpenter.sh/do-not-disrupt"
	karpenterPool     = "karpenter.sh/nodepool"
)

// BilledByPod reports whether a node is one of Fargate, GKE Autopilot or a virtual kubelet.
func BilledByPod(n *corev1.Node) bool {
	return n.Labels["eks.amazonaws.com/compute-type"] == "fargate" || n.Labels["type"] == "virtual-kubelet" || strings.HasPrefix(n.Name, "gk3-")
}

func undisruptable(annotations map[string]string) bool {
	return annotations[doNotDisrupt] != "" && annotations[doNotDisrupt] != "false"
}

func keepsOfNode(index int, n *corev1.Node) (keeps []Blocker) {
	keep := func(holds bool, reason Reason, message string) {
		if holds {
			keeps = append(keeps, Blocker{Node: index, Reason: reason, Message: message})
		}
	}
	_, controlPlane := n.Labels["node-role.kubernetes.io/control-plane"]
	_, master := n.Labels["node-role.kubernetes.io/master"]
	keep(controlPlane || master, ReasonControlPlane, "runs the control plane")
	keep(BilledByPod(n), ReasonBilledByPod, "is not billed: its pods are, by their requests")
	keep(workload.IsTrue(n.Annotations[scaleDownDisabled]), ReasonAnnotation, "has the annotation "+scaleDownDisabled)
	keep(undisruptable(n.Annotations), ReasonAnnotation, "has the annotation "+doNotDisrupt)
	return keeps
}

// budgetsOf lists the budgets that select each pod.
func budgetsOf(budgets []policyv1.PodDisruptionBudget, index *podIndex) map[*pod][]*policyv1.PodDisruptionBudget {
	all := map[*pod][]*policyv1.PodDisruptionBudget{}
	for i := range budgets {
		// As for the eviction API, one that does not parse selects nothing.
		if selector, err := metav1.LabelSelectorAsSelector(budgets[i].Spec.Selector); err == nil {
			for _, p := range index.matching([]string{budgets[i].Namespace}, selector) {
				all[p] = append(all[p], &budgets[i])
			}
		}
	}
	return all
}

// keepsOf lists why a pod must stay where it is.
func (m *model) keepsOf(p *pod, mounted mounts, budgets []*policyv1.PodDisruptionBudget) (keeps []Blocker) {
	keep := func(reason Reason, format string, args ...any) {
		keeps = append(keeps, Blocker{Node: p.home, Reason: reason, Pod: p.Pod.Pod, Message: fmt.Sprintf(format, args...)})
	}
	if p.home != nowhere && undisruptable(p.Annotations) {
		keep(ReasonAnnotation, "has the annotation %s", doNotDisrupt)
	}
	if p.fixed {
		return keeps
	}
	if unknown := unknownIn(p, mounted, m.valid); unknown != "" {
		keep(ReasonUnknownConstraint, "%s, which is not simulated", unknown)
	}
	if p.home == nowhere {
		return keeps
	}
	if mounted.local != "" {
		keep(ReasonLocalStorage, "has the local volume %s", mounted.local)
	}
	if i := slices.IndexFunc(budgets, func(b *policyv1.PodDisruptionBudget) bool { return b.Status.DisruptionsAllowed <= 0 }); i >= 0 {
		keep(ReasonDisruptionBudget, "is under the PodDisruptionBudget %s, which allows no disruption", budgets[i].Name)
	} else if len(budgets) > 1 {
		keep(ReasonDisruptionBudget, "is under the PodDisruptionBudgets %s and %s, and with two it cannot be evicted", budgets[0].Name, budgets[1].Name)
	}
	switch p.Annotations[safeToEvict] {
	case "true":
		return keeps
	case "false":
		keep(ReasonAnnotation, "has the annotation %s=false", safeToEvict)
	}
	if controllerKind(p.Pod.Pod) == "" {
		keep(ReasonBarePod, "has no controller to make it again")
	}
	if name := scratchVolume(p.Pod.Pod); name != "" {
		keep(ReasonLocalStorage, "keeps data on the node, in the volume %s", name)
	}
	if p.Namespace == metav1.NamespaceSystem && len(budgets) == 0 && m.nodes[p.home].Labels[karpenterPool] == "" {
		keep(ReasonSystemPod, "is in kube-system with no PodDisruptionBudget, so the Cluster Autoscaler leaves it")
	}
	return keeps
}

// scratchVolume names the first volume whose data an eviction would lose, and that is not marked as safe to lose.
func scratchVolume(p *corev1.Pod) string {
	for i := range p.Spec.Volumes {
		v := &p.Spec.Volumes[i]
		onDisk := v.HostPath != nil || v.EmptyDir != nil && v.EmptyDir.Medium != corev1.StorageMediumMemory
		if onDisk && !slices.Contains(strings.Split(p.Annotations[safeVolumes], ","), v.Name) {
			return v.Name
		}
	}
	return ""
}

func unknownIn(p *pod, mounted mounts, valid validity) string {
	switch spec := &p.Spec; {
	case spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName:
		return "has the scheduler " + spec.SchedulerName
	case len(spec.ResourceClaims) > 0:
		return "has resource claims"
	case len(spec.SchedulingGates) > 0:
		return "has scheduling gates"
	case spec.SchedulingGroup != nil:
		return "is scheduled with a group"
	case p.Workload != nil && p.Workload.NamesNode:
		return "has a nodeName in its template"
	case !valid.selectorsParse(spec):
		return "has a selector that does not parse"
	}
	return mounted.unknown
}
