package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// amount is millicores and bytes.
type amount struct{ cpu, memory int64 }

func amountOf(list corev1.ResourceList) amount {
	return amount{list.Cpu().MilliValue(), list.Memory().Value()}
}

func (a amount) plus(b amount) amount { return amount{a.cpu + b.cpu, a.memory + b.memory} }

func requestsOf(pod *corev1.Pod) amount {
	return amountOf(resource.PodRequests(pod, resource.PodResourcesOptions{}))
}

// usedByOthers sums, for each node, the allocated requests of every pod but p.
func (k *Kubelet) usedByOthers(p *podState) map[string]amount {
	used := map[string]amount{}
	for _, other := range k.states {
		if other != p {
			used[other.node] = used[other.node].plus(other.requests)
		}
	}
	return used
}

// schedule binds the pod to the suitable node with the most free CPU.
func (k *Kubelet) schedule(ctx context.Context, p *podState) error {
	pod := p.pod
	if k.options.NoScheduler || p.node != "" || pod.Spec.SchedulerName != corev1.DefaultSchedulerName || len(pod.Spec.SchedulingGates) > 0 || pod.DeletionTimestamp != nil {
		return nil
	}
	nodes, err := k.nodes.List(labels.Everything())
	if err != nil {
		return err
	}
	total, wanted, used := len(nodes), requestsOf(pod), k.usedByOthers(p)
	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool { return !suits(node, pod, wanted.plus(used[node.Name])) })
	if len(nodes) == 0 {
		k.wantRoom[p.name()] = true
		return k.markUnschedulable(ctx, pod, total)
	}
	free := func(node *corev1.Node) int64 { return amountOf(node.Status.Allocatable).cpu - used[node.Name].cpu }
	best := slices.MinFunc(nodes, func(a, b *corev1.Node) int { return cmp.Or(cmp.Compare(free(b), free(a)), cmp.Compare(a.Name, b.Name)) })
	err = k.api.Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: best.Name},
	}, metav1.CreateOptions{})
	if err == nil {
		p.node, p.requests = best.Name, wanted
	}
	return err
}

func suits(node *corev1.Node, pod *corev1.Pod, needed amount) bool {
	capacity := amountOf(node.Status.Allocatable)
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	_, tainted := scheduling.FindMatchingUntoleratedTaint(klog.Background(), node.Spec.Taints, pod.Spec.Tolerations,
		func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }, false)
	return matches && !tainted && !node.Spec.Unschedulable && needed.cpu <= capacity.cpu && needed.memory <= capacity.memory
}

func (k *Kubelet) markUnschedulable(ctx context.Context, pod *corev1.Pod, nodes int) error {
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }) {
		return nil
	}
	return k.patchStatus(ctx, pod, corev1.PodStatus{}, corev1.PodStatus{Conditions: []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
		Message: fmt.Sprintf("0/%d nodes are available", nodes), LastTransitionTime: k.now(),
	}}})
}
