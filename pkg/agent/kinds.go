package agent

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/agent/internal/apply"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attunepolicies;attuneworkloads;attunerequests;attunedefaults;attunenamespacedefaults,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods;nodes;namespaces;resourcequotas;limitranges,verbs=get;list;watch
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets;replicasets;controllerrevisions,verbs=get;list;watch
// +kubebuilder:rbac:groups=batch,resources=jobs;cronjobs,verbs=get;list;watch
// +kubebuilder:rbac:groups=argoproj.io,resources=rollouts,verbs=get;list;watch
// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch
// +kubebuilder:rbac:groups=autoscaling.k8s.io,resources=verticalpodautoscalers,verbs=get;list;watch
// +kubebuilder:rbac:groups=keda.sh,resources=scaledobjects,verbs=get;list;watch
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch

// A Rollout's workloadRef may name one. That is rare, so they are not cached.
// +kubebuilder:rbac:groups="",resources=podtemplates,verbs=get

// cachedKinds lists the kinds that the agent watches. An Optional one may come and
// go, and shows in attune_dependency_available.
func cachedKinds(otherShardPods, otherShardPolicies, otherShardRecords cache.OtherShardListener) []cache.Kind {
	kinds := []cache.Kind{
		{Object: &v1alpha1.AttunePolicy{}, Resource: "attunepolicies", Optional: true, OtherShards: otherShardPolicies},
		{Object: &v1alpha1.AttuneWorkload{}, Resource: "attuneworkloads", Optional: true, Indexes: apply.RecordIndexes(), OtherShards: otherShardRecords},
		{Object: &v1alpha1.AttuneRequest{}, Resource: "attunerequests", Optional: true},
		{Object: &v1alpha1.AttuneNamespaceDefaults{}, Resource: "attunenamespacedefaults", Optional: true},
		{Object: &v1alpha1.AttuneDefaults{}, Resource: "attunedefaults", Optional: true, ClusterScoped: true},
		{Object: &v1alpha1.AttuneClusterPolicy{}, Resource: "attuneclusterpolicies", Optional: true, ClusterScoped: true},
		{Object: &corev1.Node{}, Resource: "nodes", ClusterScoped: true},
		{Object: &corev1.Namespace{}, Resource: "namespaces", ClusterScoped: true},
		{Object: &corev1.Pod{}, Resource: "pods", OtherShards: otherShardPods},
		{Object: &corev1.ResourceQuota{}, Resource: "resourcequotas"},
		{Object: &corev1.LimitRange{}, Resource: "limitranges"},
		{Object: &appsv1.ControllerRevision{}, Resource: "controllerrevisions"},
		{Object: &autoscalingv2.HorizontalPodAutoscaler{}, Resource: "horizontalpodautoscalers"},
		{Object: &policyv1.PodDisruptionBudget{}, Resource: "poddisruptionbudgets"},
		{Object: gather.NewVPA(), Resource: "verticalpodautoscalers", Optional: true},
		{Object: hpa.NewScaledObject(), Resource: "scaledobjects", Optional: true},
	}
	for i := range workload.Kinds {
		k := &workload.Kinds[i]
		kinds = append(kinds, cache.Kind{Object: k.New(), Resource: k.Resource, Optional: k.Optional})
	}
	for i := range kinds {
		indexes := gather.Indexes(kinds[i].Object)
		maps.Copy(indexes, kinds[i].Indexes)
		kinds[i].Indexes = indexes
	}
	return kinds
}
