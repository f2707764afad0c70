package checks

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// consolidation finds a loop: a shrunk pod makes its node look idle, the
// autoscaler evicts it, and its replacement asks for the template's size again.
func consolidation(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome := check.Fine("no shrunk pod is on a node that may be consolidated")
	records, err := view.ActiveRecords(ctx, v)
	shrunk := slices.DeleteFunc(slices.Clone(records), func(r view.Sized) bool { return !comesBackLarger(r) })
	if err != nil || len(shrunk) == 0 {
		return outcome, err
	}
	autoscalers, err := consolidatingNodes(ctx, v)
	if err != nil || len(autoscalers) == 0 {
		return outcome, err
	}
	judge, _ := admissionJudges(ctx, v) // initial-sizing reports an error
	shrunk = slices.DeleteFunc(shrunk, func(r view.Sized) bool { return judge(r).SizesAtCreation() })
	pods, err := view.List(ctx, v, &corev1.PodList{})
	exposed := map[string][]*corev1.Pod{}
	for i := range pods.Items {
		if pod := &pods.Items[i]; autoscalers[pod.Spec.NodeName] != "" && pod.Annotations[v1alpha1.AnnotationTrial] != "" {
			exposed[pod.Namespace] = append(exposed[pod.Namespace], pod)
		}
	}
	for _, r := range shrunk {
		selector := podSelector(ctx, v, r)
		i := slices.IndexFunc(exposed[r.Namespace], func(pod *corev1.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) })
		if i < 0 {
			continue
		}
		node, object := exposed[r.Namespace][i].Spec.NodeName, workloadObject(r.AttuneWorkload)
		outcome.Add(check.Finding{
			Object: object, Detail: "node " + node,
			Cause: fmt.Sprintf("pods were shrunk in place on nodes that %s consolidates; it may evict them, "+
				"and their replacements start at the template's larger size", autoscalers[node]),
			Fix:      "have the webhook size new pods (updateStrategy.initialSizing), turn on templatePersistence, or put the size in the template",
			Commands: thenApply(attune("diff", object, "-o", "yaml"), "--field-manager=attune-diff"),
		})
	}
	return outcome, err
}

// comesBackLarger leaves out the kinds whose pods an autoscaler does not move.
func comesBackLarger(r view.Sized) bool {
	update := r.Policy.Settings.Update
	if update.TemplatePersistence != "" || r.Spec.Kind == v1alpha1.KindDaemonSet {
		return false
	}
	for _, c := range r.Status.Containers {
		for _, resource := range size.Resources {
			if current := c.Current.Request(resource); current > 0 && current < c.Template.Request(resource) {
				return true
			}
		}
	}
	return false
}

func podSelector(ctx context.Context, v *view.View, r view.Sized) labels.Selector {
	if kind := workload.KindOf(r.Spec.Kind); kind != nil {
		byNamespace, _ := v.Workloads(ctx, kind) // Target-name reports it.
		for _, w := range byNamespace[r.Namespace] {
			if w.Name == r.Spec.Name && w.Selector != nil {
				return w.PodSelector()
			}
		}
	}
	return labels.Nothing()
}

// consolidatingNodes names the autoscaler that may remove each node.
func consolidatingNodes(ctx context.Context, v *view.View) (map[string]string, error) {
	nodes, err := view.List(ctx, v, &corev1.NodeList{}, view.Everywhere)
	// The Cluster Autoscaler leaves no mark on its nodes, but keeps its status here.
	status := client.ObjectKey{Namespace: "kube-system", Name: "cluster-autoscaler-status"}
	clusterAutoscaler := v.Reader.Get(ctx, status, &corev1.ConfigMap{}) == nil
	autoscalers := map[string]string{}
	for i := range nodes.Items {
		switch node := &nodes.Items[i]; {
		case node.Labels["karpenter.sh/nodepool"] != "":
			if !workload.IsTrue(node.Annotations["karpenter.sh/do-not-disrupt"]) {
				autoscalers[node.Name] = "Karpenter"
			}
		case clusterAutoscaler && !workload.IsTrue(node.Annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"]):
			autoscalers[node.Name] = "the Cluster Autoscaler"
		}
	}
	return autoscalers, err
}
