package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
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
	autoscalers, err := autoscaledNodes(ctx, v)
	if err != nil || len(autoscalers) == 0 {
		return outcome, err
	}
	judge, _ := admissionJudges(ctx, v) // initial-sizing reports an error
	shrunk = slices.DeleteFunc(shrunk, func(r view.Sized) bool { return judge(r).SizesAtCreation() })
	pods, err := view.List(ctx, v, &corev1.PodList{})
	exposed := map[string][]*corev1.Pod{}
	for i := range pods.Items {
		if pod := &pods.Items[i]; autoscalers[pod.Spec.NodeName].consolidates && pod.Annotations[v1alpha1.AnnotationTrial] != "" {
			exposed[pod.Namespace] = append(exposed[pod.Namespace], pod)
		}
	}
	for _, r := range shrunk {
		selector := podSelector(ctx, v, r.AttuneWorkload)
		i := slices.IndexFunc(exposed[r.Namespace], func(pod *corev1.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) })
		if i < 0 {
			continue
		}
		node, object := exposed[r.Namespace][i].Spec.NodeName, workloadObject(r.AttuneWorkload)
		outcome.Add(check.Finding{
			Object: object, Detail: "node " + node,
			Cause: fmt.Sprintf("pods were shrunk in place on nodes that %s consolidates; it may evict them, "+
				"and their replacements start at the template's larger size", autoscalers[node].name),
			Fix:      "have the webhook size new pods (updateStrategy.initialSizing), turn on templatePersistence, or put the size in the template",
			Effect:   "the template gets the recommended size, which rolls its pods out",
			Commands: thenApply(attune("diff", object, "-o", "yaml"), "--field-manager=attune-diff"),
		})
	}
	return outcome, err
}

// daemonSetTemplates finds another loop: an autoscaler sizes a new node for each DaemonSet's
// template, and the pod that comes is larger.
func daemonSetTemplates(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome := check.Fine("no autoscaler sizes nodes for a DaemonSet that is larger than its template")
	records, err := view.AllRecords(ctx, v)
	for _, r := range records {
		c, resource, found := offTemplate(r, func(pod, template int64) bool { return pod > template })
		if r.Spec.Kind != v1alpha1.KindDaemonSet || !found {
			continue
		}
		autoscalers, err := autoscaledNodes(ctx, v)
		if len(autoscalers) == 0 {
			return outcome, err
		}
		object := workloadObject(r.AttuneWorkload)
		outcome.Add(check.Finding{
			Object: object,
			Cause: fmt.Sprintf("a DaemonSet's pods are larger than its template, by which %s sizes new nodes, so those are chosen too small",
				autoscalers[slices.Min(slices.Collect(maps.Keys(autoscalers)))].name),
			Detail: fmt.Sprintf("container %s has %s of %s, and the template %s",
				c.Name, text.Size(resource, c.Current.Request(resource)), resource, text.Size(resource, c.Template.Request(resource))),
			Fix:    "raise the requests in its template, and in Git if it comes from there",
			Effect: "the DaemonSet's pods roll out on every node",
			Commands: kubectl(slices.Concat([]string{"set", "resources", "daemonset", object.Name}, inNamespace(object.Namespace),
				[]string{"-c", c.Name, fmt.Sprintf("--requests=%s=%s", resource, size.Format(resource, c.Current.Request(resource)))}, limitOf(c, resource))...),
		})
	}
	return outcome, err
}

// limitOf returns the flag for a limit that has risen with its request.
func limitOf(c v1alpha1.ContainerSizes, r size.Resource) []string {
	if c.Current.Limit(r) <= c.Template.Limit(r) {
		return nil
	}
	return []string{fmt.Sprintf("--limits=%s=%s", r, size.Format(r, c.Current.Limit(r)))}
}

// offTemplate returns the first request whose pods differ from their template in some way. A main record
// has the largest of its pools, which is the one size for a fix to put in the template.
func offTemplate(r view.Sized, differs func(pod, template int64) bool) (v1alpha1.ContainerSizes, size.Resource, bool) {
	for _, c := range r.Status.Containers {
		for _, resource := range size.Resources {
			if pod, template := c.Current.Request(resource), c.Template.Request(resource); !r.OfPool() && pod > 0 && template > 0 && differs(pod, template) {
				return c, resource, true
			}
		}
	}
	return v1alpha1.ContainerSizes{}, "", false
}

// comesBackLarger leaves out the kinds whose pods an autoscaler does not move.
func comesBackLarger(r view.Sized) bool {
	_, _, shrunk := offTemplate(r, func(pod, template int64) bool { return pod < template })
	return shrunk && r.Policy.Settings.Update.TemplatePersistence == "" && r.Spec.Kind != v1alpha1.KindDaemonSet
}

func podSelector(ctx context.Context, v *view.View, r *v1alpha1.AttuneWorkload) labels.Selector {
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

// nodeAutoscaler is the one that made a node.
type nodeAutoscaler struct {
	name string
	// consolidates is set if it may remove the node.
	consolidates bool
}

func autoscaledNodes(ctx context.Context, v *view.View) (map[string]nodeAutoscaler, error) {
	return view.Once(v, "autoscaled nodes", func() (map[string]nodeAutoscaler, error) {
		nodes, err := view.List(ctx, v, &corev1.NodeList{}, view.Everywhere)
		// The Cluster Autoscaler leaves no mark on its nodes, but keeps its status here.
		status := client.ObjectKey{Namespace: "kube-system", Name: "cluster-autoscaler-status"}
		clusterAutoscaler := v.Reader.Get(ctx, status, &corev1.ConfigMap{}) == nil
		autoscalers := map[string]nodeAutoscaler{}
		for i := range nodes.Items {
			switch node := &nodes.Items[i]; {
			case node.Labels["karpenter.sh/nodepool"] != "":
				autoscalers[node.Name] = nodeAutoscaler{"Karpenter", !workload.IsTrue(node.Annotations["karpenter.sh/do-not-disrupt"])}
			case clusterAutoscaler:
				autoscalers[node.Name] = nodeAutoscaler{"the Cluster Autoscaler", !workload.IsTrue(node.Annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"])}
			}
		}
		return autoscalers, err
	})
}
