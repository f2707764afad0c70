package gather

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
)

// ByPolicy selects records by their policy, on the API server and in a cache.
const ByPolicy = "spec.policy"

const (
	byController = "controller"
	byTarget     = "target"
	byLabel      = "label"
	// anyLabel files the budgets whose selector names no exact label.
	anyLabel = "*"
	// ofAnyGroup files, in byController, what an owner of an unknown kind controls.
	ofAnyGroup = "*."
)

// Indexes returns the indexes that an Indexed reader must have on a kind. They
// keep the cost of a snapshot independent of the namespace's size.
func Indexes(kind client.Object) map[string]client.IndexerFunc {
	indexes := map[string]client.IndexerFunc{}
	switch kind.(type) {
	case *corev1.Pod:
		indexes[byController], indexes[byMembership], indexes[byStem] = podControllerKeys, membershipKeys, podStemIndex
	case *appsv1.ReplicaSet, *batchv1.Job:
		indexes[byController], indexes[byMembership] = controllerKey, membershipKeys
	case *appsv1.ControllerRevision:
		indexes[byController] = controllerKey
	case *policyv1.PodDisruptionBudget:
		indexes[byLabel] = labelKey
	}
	if _, scales := Target(kind); scales {
		indexes[byTarget] = func(obj client.Object) []string {
			target, _ := Target(obj)
			return []string{target.String()}
		}
	}
	if w, _ := workload.From(kind); w != nil {
		indexes[byStem] = stemIndex
	}
	return indexes
}

// Target returns what an HPA or a VPA scales. It is false for any other object.
func Target(obj client.Object) (workload.Ref, bool) {
	switch o := obj.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		ref := o.Spec.ScaleTargetRef
		return workload.Ref{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name}, true
	case *unstructured.Unstructured:
		ref, _, _ := unstructured.NestedStringMap(o.Object, "spec", "targetRef")
		return workload.Ref{APIVersion: ref["apiVersion"], Kind: ref["kind"], Name: ref["name"]}, o.GroupVersionKind() == VPAKind
	default:
		return workload.Ref{}, false
	}
}

func controllerKey(obj client.Object) []string {
	if owner, owned := workload.Controller(obj); owner.WorkloadKind() != nil {
		return []string{owner.String()}
	} else if owned {
		return []string{ofAnyGroup + owner.String()}
	}
	return nil
}

func podControllerKeys(pod client.Object) []string {
	if surge := trial.ReadSurge(pod); surge != nil {
		return append(controllerKey(pod), releasedKey(surge.Deployment))
	}
	return controllerKey(pod)
}

// labelKey gives one label that every pod under a budget must have.
func labelKey(obj client.Object) []string {
	pdb, _ := obj.(*policyv1.PodDisruptionBudget)
	if pdb == nil || pdb.Spec.Selector == nil || len(pdb.Spec.Selector.MatchLabels) == 0 {
		return []string{anyLabel}
	}
	key := slices.Max(slices.Collect(maps.Keys(pdb.Spec.Selector.MatchLabels)))
	return []string{key + "=" + pdb.Spec.Selector.MatchLabels[key]}
}
