package gather

import (
	"context"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/snapshot"
	vpasource "attune.io/attune/internal/source/vpa"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// VPAKind is the VerticalPodAutoscaler's kind, which needs a CRD.
var VPAKind = vpasource.Kind

// NewVPA returns an empty VerticalPodAutoscaler.
func NewVPA() *unstructured.Unstructured {
	vpa := &unstructured.Unstructured{}
	vpa.SetGroupVersionKind(VPAKind)
	return vpa
}

// NewVPAList returns an empty list of VerticalPodAutoscalers.
func NewVPAList() *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(VPAKind.GroupVersion().WithKind(VPAKind.Kind + "List"))
	return list
}

// HPAs returns the HorizontalPodAutoscalers that target a workload.
func (g *Gatherer) HPAs(ctx context.Context, namespace string, kind v1alpha1.WorkloadKind, name string) ([]autoscalingv2.HorizontalPodAutoscaler, error) {
	var list autoscalingv2.HorizontalPodAutoscalerList
	err := g.list(ctx, "HorizontalPodAutoscalers", &list, g.targeting(namespace, kind, name)...)
	return slices.DeleteFunc(list.Items, func(hpa autoscalingv2.HorizontalPodAutoscaler) bool {
		return !targets(&hpa, kind, name)
	}), err
}

// VPAs returns the VerticalPodAutoscalers that target a workload. Without their
// CRD there are none.
func (g *Gatherer) VPAs(ctx context.Context, namespace string, kind v1alpha1.WorkloadKind, name string) ([]snapshot.VPA, error) {
	list := NewVPAList()
	err := g.list(ctx, "VerticalPodAutoscalers", list, g.targeting(namespace, kind, name)...)
	if meta.IsNoMatchError(err) {
		return nil, nil
	}
	var vpas []snapshot.VPA
	for i := range list.Items {
		if vpa := &list.Items[i]; targets(vpa, kind, name) {
			mode, _, _ := unstructured.NestedString(vpa.Object, "spec", "updatePolicy", "updateMode")
			vpas = append(vpas, snapshot.VPA{Name: vpa.GetName(), UpdateMode: mode})
		}
	}
	return vpas, err
}

// PDBs returns the PodDisruptionBudgets that cover any of a namespace's pods.
func (g *Gatherer) PDBs(ctx context.Context, namespace string, pods []*workload.Pod) ([]policyv1.PodDisruptionBudget, error) {
	queries := [][]client.ListOption{{client.InNamespace(namespace)}}
	if g.Indexed {
		keys := sets.New(anyLabel)
		for _, pod := range pods {
			for key, value := range pod.Labels {
				keys.Insert(key + "=" + value)
			}
		}
		queries = nil
		for _, key := range sets.List(keys) {
			queries = append(queries, []client.ListOption{client.InNamespace(namespace), client.MatchingFields{byLabel: key}})
		}
	}
	var covering []policyv1.PodDisruptionBudget
	for _, query := range queries {
		var list policyv1.PodDisruptionBudgetList
		if err := g.list(ctx, "PodDisruptionBudgets", &list, query...); err != nil {
			return nil, err
		}
		for i := range list.Items {
			selector, err := metav1.LabelSelectorAsSelector(list.Items[i].Spec.Selector)
			if err == nil && slices.ContainsFunc(pods, func(pod *workload.Pod) bool { return selector.Matches(labels.Set(pod.Labels)) }) {
				covering = append(covering, list.Items[i])
			}
		}
	}
	slices.SortFunc(covering, func(a, b policyv1.PodDisruptionBudget) int { return strings.Compare(a.Name, b.Name) })
	return covering, nil
}

func (g *Gatherer) targeting(namespace string, kind v1alpha1.WorkloadKind, name string) []client.ListOption {
	opts := []client.ListOption{client.InNamespace(namespace)}
	if g.Indexed {
		opts = append(opts, client.MatchingFields{byTarget: workload.Ref{Kind: string(kind), Name: name}.String()})
	}
	return opts
}

// targets ignores the group, which people leave out or leave outdated.
func targets(scaler client.Object, kind v1alpha1.WorkloadKind, name string) bool {
	target, _ := Target(scaler)
	return target.Kind == string(kind) && target.Name == name
}
