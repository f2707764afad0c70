package gather

import (
	"context"
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	vpasource "attune.io/attune/internal/source/vpa"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// scalerReader reads the autoscalers and disruption budgets that bear on a workload.
type scalerReader struct{ *Gatherer }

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

// fillScalers reads the autoscalers of the workload and of its owners, such as an
// operator's resource. Call it once the workload has been read.
func (g scalerReader) fillScalers(ctx context.Context, s *snapshot.Snapshot) {
	_, kind := s.Record.Spec.Kind.Split()
	namespace, scaled := s.Record.Namespace, []workload.Ref{{Kind: string(kind), Name: s.Record.Spec.Name}}
	if w := s.Workload.Value; w != nil {
		for _, owner := range w.OwnerReferences {
			scaled = append(scaled, workload.Ref{Kind: owner.Kind, Name: owner.Name, UID: owner.UID})
		}
	}
	g.together(
		func() {
			found, shared, err := g.hpas(ctx, namespace, scaled)
			s.HPAs, s.SharedHPAs, s.KEDAHPAs = snapshot.Read(found, err), shared, g.tunedThroughKEDA(ctx, found)
		},
		func() { s.VPAs = snapshot.Read(g.vpas(ctx, namespace, scaled)) },
	)
}

// hpas also names those that target an owner of several workloads.
func (g scalerReader) hpas(ctx context.Context, namespace string, scaled []workload.Ref) (found []autoscalingv2.HorizontalPodAutoscaler, shared []string, err error) {
	for _, ref := range scaled {
		var list autoscalingv2.HorizontalPodAutoscalerList
		if err := g.list(ctx, "HorizontalPodAutoscalers", &list, g.targeting(namespace, ref)...); err != nil {
			return nil, nil, err
		}
		for i := range list.Items {
			if h := &list.Items[i]; targets(h, ref) {
				several, err := g.ownsSeveral(ctx, namespace, ref)
				if err != nil {
					return nil, nil, err
				}
				if found = append(found, *h); several {
					shared = append(shared, h.Name)
				}
			}
		}
	}
	return found, shared, nil
}

// tunedThroughKEDA goes by the agent's marks where the ScaledObject may not be read, as in a bundle.
func (g scalerReader) tunedThroughKEDA(ctx context.Context, autoscalers []hpa.Autoscaler) (names []string) {
	for i := range autoscalers {
		h, owner := &autoscalers[i], hpa.NewScaledObject()
		key := client.ObjectKey{Namespace: h.Namespace, Name: hpa.ScaledObjectOf(h)}
		if key.Name == "" || len(hpa.Targets(h)) == 0 {
			continue
		}
		if err := g.get(ctx, owner.GetKind(), key, owner); err == nil && hpa.Tunes(owner, h) || unlessGone(err) != nil && hpa.WasTuned(h) {
			names = append(names, h.Name)
		}
	}
	return names
}

// ownsSeveral reports whether an owner has more than one workload that it could scale.
func (g scalerReader) ownsSeveral(ctx context.Context, namespace string, owner workload.Ref) (bool, error) {
	if owner.UID == "" {
		return false, nil
	}
	owned := 0
	for _, kind := range []v1alpha1.WorkloadKind{v1alpha1.KindDeployment, v1alpha1.KindStatefulSet, v1alpha1.KindReplicaSet} {
		objects, err := g.listKind(ctx, kind, client.InNamespace(namespace))
		if err != nil {
			return false, err
		}
		for _, object := range objects {
			if slices.ContainsFunc(object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID }) {
				owned++
			}
		}
	}
	return owned > 1, nil
}

// vpas returns none without their CRD.
func (g scalerReader) vpas(ctx context.Context, namespace string, scaled []workload.Ref) (found []snapshot.VPA, err error) {
	for _, ref := range scaled {
		list := NewVPAList()
		if err := g.list(ctx, "VerticalPodAutoscalers", list, g.targeting(namespace, ref)...); meta.IsNoMatchError(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		for i := range list.Items {
			if object := &list.Items[i]; targets(object, ref) {
				vpa, err := readVPA(object)
				if err != nil {
					return nil, err
				}
				found = append(found, vpa)
			}
		}
	}
	return found, nil
}

func readVPA(object *unstructured.Unstructured) (snapshot.VPA, error) {
	type boost struct {
		CPU *struct{} `json:"cpu"`
	}
	var read struct {
		Spec struct {
			UpdatePolicy struct {
				UpdateMode string `json:"updateMode"`
			} `json:"updatePolicy"`
			StartupBoost   boost `json:"startupBoost"`
			ResourcePolicy struct {
				ContainerPolicies []struct {
					ContainerName string           `json:"containerName"`
					Mode          string           `json:"mode"`
					Controlled    *[]size.Resource `json:"controlledResources"`
					StartupBoost  boost            `json:"startupBoost"`
				} `json:"containerPolicies"`
			} `json:"resourcePolicy"`
		} `json:"spec"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &read); err != nil {
		return snapshot.VPA{}, fmt.Errorf("read VerticalPodAutoscaler %s: %w", object.GetName(), err)
	}
	vpa := snapshot.VPA{
		Name: object.GetName(), UpdateMode: read.Spec.UpdatePolicy.UpdateMode, Boosts: read.Spec.StartupBoost.CPU != nil,
		Containers: map[string]snapshot.VPAContainer{},
	}
	for _, policy := range read.Spec.ResourcePolicy.ContainerPolicies {
		container := snapshot.VPAContainer{Boosts: policy.StartupBoost.CPU != nil}
		for _, r := range size.Resources {
			if policy.Mode == "Off" || policy.Controlled != nil && !slices.Contains(*policy.Controlled, r) {
				container.Spared = append(container.Spared, r)
			}
		}
		vpa.Containers[policy.ContainerName] = container
	}
	return vpa, nil
}

// PDBs returns the PodDisruptionBudgets that cover any of a namespace's pods.
func (g scalerReader) PDBs(ctx context.Context, namespace string, pods []*workload.Pod) ([]policyv1.PodDisruptionBudget, error) {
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

func (g scalerReader) targeting(namespace string, scaled workload.Ref) []client.ListOption {
	opts := []client.ListOption{client.InNamespace(namespace)}
	if g.Indexed {
		opts = append(opts, client.MatchingFields{byTarget: scaled.String()})
	}
	return opts
}

// targets ignores the group, which people leave out or leave outdated.
func targets(scaler client.Object, scaled workload.Ref) bool {
	target, _ := Target(scaler)
	return target.String() == scaled.String()
}
