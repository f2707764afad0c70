package apply

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/api/v1alpha1"
)

// subscribe lists what wakes the loop. In each listener, old is nil for a new
// object and current for a deleted one.
func (l *Loop) subscribe() error {
	errs := []error{
		watch(l, &v1alpha1.AttuneWorkload{}, l.recordChanged),
		watch(l, &v1alpha1.AttunePolicy{}, l.policyChanged),
		watch(l, &v1alpha1.AttuneClusterPolicy{}, l.clusterPolicyChanged),
		watch(l, &v1alpha1.AttuneDefaults{}, wakeNamespaceOnEdit[*v1alpha1.AttuneDefaults](l)),
		watch(l, &v1alpha1.AttuneNamespaceDefaults{}, wakeNamespaceOnEdit[*v1alpha1.AttuneNamespaceDefaults](l)),
		watch(l, &v1alpha1.AttuneRequest{}, l.requestChanged),
		watch(l, &corev1.Pod{}, l.podChanged),
		watch(l, &corev1.Node{}, l.nodeChanged),
		watch(l, &corev1.Namespace{}, l.namespaceChanged),
		watch(l, &corev1.LimitRange{}, func(old, current *corev1.LimitRange) {
			l.wakeListed(client.InNamespace(cmp.Or(current, old).Namespace))
		}),
		watch(l, &corev1.ResourceQuota{}, func(old, current *corev1.ResourceQuota) {
			l.wakeListed(client.InNamespace(cmp.Or(current, old).Namespace), client.MatchingFields{byTrait: traitWaiting})
		}),
		watch(l, &policyv1.PodDisruptionBudget{}, l.disruptionBudgetChanged),
		watch(l, &autoscalingv2.HorizontalPodAutoscaler{}, l.hpaChanged),
		watch(l, gather.NewVPA(), func(old, current *unstructured.Unstructured) {
			if cache.Edited(old, current) {
				wakeTargets(l, old, current)
			}
		}),
		watch(l, hpa.NewScaledObject(), func(old, current *unstructured.Unstructured) {
			// Its edits reach the HPA, but the HPA may be seen before it.
			if old == nil {
				l.wakeListed(client.InNamespace(current.GetNamespace()), client.MatchingFields{byTrait: traitWaiting})
			}
		}),
		watch(l, &appsv1.ControllerRevision{}, func(old, current *appsv1.ControllerRevision) {
			l.wakeOwners(cmp.Or(current, old), ordinary)
		}),
	}
	for i := range workload.Kinds {
		kind := &workload.Kinds[i]
		errs = append(errs, watch(l, client.Object(kind.New()), func(old, current client.Object) {
			l.workloadChanged(kind.Name, old, current)
		}))
	}
	return errors.Join(errs...)
}

func watch[T cache.Object](l *Loop, kind T, changed func(old, current T)) error {
	return l.Cache.Follow(kind, func(old, current client.Object) {
		if l.queue.Load() != nil {
			before, _ := old.(T)
			after, _ := current.(T)
			changed(before, after)
		}
	})
}

func wakeNamespaceOnEdit[T cache.Object](l *Loop) func(old, current T) {
	return func(old, current T) {
		if cache.Edited(old, current) {
			l.wakeListed(client.InNamespace(cmp.Or(current, old).GetNamespace()))
		}
	}
}

func (l *Loop) recordChanged(old, current *v1alpha1.AttuneWorkload) {
	l.wakeRelatives(old, current)
	// A workload's pools share its counters.
	if old != nil && !old.OfPool() && (current == nil || current.Spec != old.Spec) {
		l.Metrics.ForgetWorkload(old)
	}
	if current == nil {
		l.noteDeleted(old)
	} else {
		l.deleted.Delete(client.ObjectKeyFromObject(current))
	}
	l.wake(client.ObjectKeyFromObject(cmp.Or(current, old)), priorityOf(current))
}

func (l *Loop) policyChanged(old, current *v1alpha1.AttunePolicy) {
	if current == nil {
		l.budgets.forget(client.ObjectKeyFromObject(old))
	}
	if policy := cmp.Or(current, old); cache.Edited(old, current) || !maps.Equal(old.Annotations, current.Annotations) {
		l.wakeListed(client.InNamespace(policy.Namespace), client.MatchingFields{gather.ByPolicy: policy.Name})
	}
}

func (l *Loop) clusterPolicyChanged(old, current *v1alpha1.AttuneClusterPolicy) {
	name := cmp.Or(current, old).In("").Name
	if current == nil {
		l.budgets.forget(Key{Name: name})
	}
	if cache.Edited(old, current) || !maps.Equal(old.Annotations, current.Annotations) {
		for _, record := range cache.All[v1alpha1.AttuneWorkload](l.Cache) {
			if record.Spec.Policy == name {
				l.wake(client.ObjectKeyFromObject(record), priorityOf(record))
			}
		}
	}
}

func (l *Loop) requestChanged(old, current *v1alpha1.AttuneRequest) {
	request := cmp.Or(current, old)
	l.wakeWorkload(request.Namespace, string(request.Spec.Kind), request.Spec.Name, ordinary)
	// One that was written by hand may name another workload than its own name stands for.
	l.wake(client.ObjectKeyFromObject(request), ordinary)
}

func (l *Loop) podChanged(old, current *corev1.Pod) {
	rank := ordinary
	if showsHarm(old, current) {
		rank = harmed
	}
	pod := cmp.Or(current, old)
	l.wakeOwners(pod, rank)
	if surge := trial.ReadSurge(cmp.Or(old, current)); surge != nil {
		// Its ReplicaSet may be gone.
		l.wakeWorkload(pod.Namespace, string(v1alpha1.KindDeployment), surge.Deployment, rank)
	}
	if old != nil && current != nil && (!equality.Semantic.DeepEqual(old.OwnerReferences, current.OwnerReferences) ||
		old.Labels[v1alpha1.LabelWorkload] != current.Labels[v1alpha1.LabelWorkload]) {
		l.wakeOwners(old, ordinary)
	}
	if old == nil || current == nil || gather.Held(old) != gather.Held(current) {
		l.WakeWaitingOn(pod.Spec.NodeName)
	}
}

// showsHarm is true when a container has just stopped, and the pod is under
// observation or was OOM-killed. Decide judges; this only orders the queue.
func showsHarm(old, current *corev1.Pod) bool {
	if current == nil {
		return false
	}
	before, after := &workload.Pod{Pod: cmp.Or(old, &corev1.Pod{})}, &workload.Pod{Pod: current}
	for c := range workload.Containers(&current.Spec) {
		stopped := after.Restarts(c.Name) != before.Restarts(c.Name) || (before.Running(c.Name) && !after.Running(c.Name))
		if _, killed := after.LastOOMKill(c.Name); stopped && (killed || current.Labels[v1alpha1.LabelTracked] != "") {
			return true
		}
	}
	return false
}

func (l *Loop) workloadChanged(kind v1alpha1.WorkloadKind, old, current client.Object) {
	obj := cmp.Or(current, old)
	l.wakeWorkload(obj.GetNamespace(), string(kind), obj.GetName(), ordinary)
	l.wakeOwners(obj, ordinary)
	if cache.Edited(old, current) && (kind == v1alpha1.KindDeployment || kind == v1alpha1.KindReplicaSet) {
		// A Rollout may take its template from it.
		l.wakeListed(client.InNamespace(obj.GetNamespace()), client.MatchingFields{byTrait: string(v1alpha1.KindRollout)})
	}
	if w, _ := workload.From(obj); w != nil && w.Template.Labels[v1alpha1.LabelWorkload] != "" {
		l.wakeWorkload(w.Namespace, string(v1alpha1.KindLabelled), w.Template.Labels[v1alpha1.LabelWorkload], ordinary)
	}
	if old == nil || current == nil {
		for _, w := range l.Gatherer.Neighbours(context.Background(), obj.GetNamespace(), obj.GetName()) {
			l.wakeWorkload(w.Namespace, string(w.Kind), w.Name, bulk)
		}
	}
}

func (l *Loop) nodeChanged(old, current *corev1.Node) {
	sameState := func(a, b corev1.NodeCondition) bool { return a.Type == b.Type && a.Status == b.Status }
	l.wakeRelabelled(old, current)
	placement := gather.PlacementChanged(old, current)
	if placement {
		l.WakeWaitingOn(anyNode)
	}
	if placement ||
		!slices.EqualFunc(old.Status.Conditions, current.Status.Conditions, sameState) {
		l.WakeWaitingOn(cmp.Or(current, old).Name)
	}
}

func (l *Loop) namespaceChanged(old, current *corev1.Namespace) {
	if current != nil && (old == nil || old.Annotations[v1alpha1.AnnotationFreeze] != current.Annotations[v1alpha1.AnnotationFreeze] ||
		old.Labels[v1alpha1.LabelInitialSizing] != current.Labels[v1alpha1.LabelInitialSizing]) {
		// In any other namespace, a list would go to the API server.
		if l.Cache.Stores(current.Name) {
			l.wakeListed(client.InNamespace(current.Name))
		}
	}
}

func (l *Loop) disruptionBudgetChanged(old, current *policyv1.PodDisruptionBudget) {
	if cache.Edited(old, current) || old.Status.DisruptionsAllowed != current.Status.DisruptionsAllowed ||
		old.Status.CurrentHealthy != current.Status.CurrentHealthy ||
		old.Status.ObservedGeneration != current.Status.ObservedGeneration {
		l.wakeListed(client.InNamespace(cmp.Or(current, old).Namespace), client.MatchingFields{byTrait: traitWaiting})
	}
}

// hpaChanged passes over the readings that an HPA stores every few seconds.
func (l *Loop) hpaChanged(old, current *autoscalingv2.HorizontalPodAutoscaler) {
	sameState := func(a, b autoscalingv2.HorizontalPodAutoscalerCondition) bool {
		return a.Type == b.Type && a.Status == b.Status
	}
	if old == nil || current == nil || !equality.Semantic.DeepEqual(old.Spec, current.Spec) ||
		!maps.Equal(old.Annotations, current.Annotations) || !slices.EqualFunc(old.Status.Conditions, current.Status.Conditions, sameState) {
		wakeTargets(l, old, current)
	}
}

func wakeTargets[T cache.Object](l *Loop, old, current T) {
	for _, scaler := range cache.Versions[T](old, current) {
		target, _ := gather.Target(scaler)
		if target.WorkloadKind() == nil && l.Cache.Stores(scaler.GetNamespace()) {
			// It may be the owner of any workload.
			l.wakeListed(client.InNamespace(scaler.GetNamespace()))
		}
		if l.Cache.Stores(scaler.GetNamespace()) {
			l.wakeListed(client.InNamespace(scaler.GetNamespace()), client.MatchingFields{byTrait: string(v1alpha1.KindLabelled)})
		}
		l.wakeWorkload(scaler.GetNamespace(), target.Kind, target.Name, ordinary)
	}
}
