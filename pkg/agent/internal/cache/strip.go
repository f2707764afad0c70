package cache

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// strip drops, in place, the bulky fields that no decision reads.
func strip(obj client.Object) {
	if _, spec := podSpecIn(obj); spec != nil {
		// The key stays, since a patch must know whether the object has any annotations.
		if annotations := obj.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
			annotations[corev1.LastAppliedConfigAnnotation] = ""
		}
		// A DaemonSet's pod names its node, and so its pool, in its affinity until it is scheduled.
		stripSpec(spec, makesPods(obj) || spec.NodeName == "" && workload.NodeOf(spec) != "")
	}
	switch o := obj.(type) {
	case *corev1.Pod:
		stripPod(o)
	case *appsv1.Deployment, *appsv1.DaemonSet, *batchv1.CronJob:
		keepManagers(obj, workload.ManagesSize)
	case *appsv1.StatefulSet:
		keepManagers(obj, workload.ManagesSize)
		o.Spec.VolumeClaimTemplates = nil
	case *appsv1.ReplicaSet:
		// Only one without an owner can have its template written, and put back.
		if metav1.GetControllerOfNoCopy(o) != nil {
			o.ManagedFields = nil
		}
		keepManagers(obj, workload.ManagesSize)
	case *appsv1.ControllerRevision:
		o.ManagedFields, o.Annotations, o.Data = nil, nil, runtime.RawExtension{}
	case *corev1.Node:
		o.ManagedFields, o.Annotations = nil, nil
		o.Status.Images, o.Status.VolumesAttached, o.Status.VolumesInUse = nil, nil, nil
	case *autoscalingv2.HorizontalPodAutoscaler:
		keepManagers(obj, workload.ManagesTarget)
	case *v1alpha1.AttunePolicy, *v1alpha1.AttuneClusterPolicy, *v1alpha1.AttuneNamespaceDefaults, *v1alpha1.AttuneDefaults:
		// Their managed fields say who wrote each setting.
	case *unstructured.Unstructured:
		keepManagers(obj, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "" })
	default:
		obj.SetManagedFields(nil)
	}
}

func stripPod(pod *corev1.Pod) {
	// These entries name whoever resized the pod.
	keepManagers(pod, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "resize" })
	pod.Status.HostIPs, pod.Status.PodIPs = nil, nil
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			statuses[i].ImageID, statuses[i].VolumeMounts, statuses[i].User = "", nil, nil
		}
	}
}

// keepManagers keeps the names and times of some writers, but not their fields.
func keepManagers(meta metav1.Object, keep func(metav1.ManagedFieldsEntry) bool) {
	var kept []metav1.ManagedFieldsEntry
	for _, entry := range meta.GetManagedFields() {
		if keep(entry) {
			entry.FieldsV1 = nil
			kept = append(kept, entry)
		}
	}
	meta.SetManagedFields(kept)
}

// makesPods reports whether an object's template is the one that new pods are judged by.
// Pods, and the ReplicaSets and Jobs of other workloads, are far more numerous.
func makesPods(obj client.Object) bool {
	_, isPod := obj.(*corev1.Pod)
	owner, _ := workload.Controller(obj)
	_, standsForOwner := workload.Joins(obj)
	return standsForOwner || !isPod && owner.WorkloadKind() == nil
}

func stripSpec(spec *corev1.PodSpec, keepPlacement bool) {
	if !keepPlacement {
		spec.Affinity, spec.Tolerations = crossNamespace(spec.Affinity), nil
	}
	spec.Volumes, spec.TopologySpreadConstraints = nil, nil
	spec.SecurityContext, spec.ImagePullSecrets, spec.EphemeralContainers = nil, nil, nil
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			c := &containers[i]
			c.VolumeMounts, c.Ports, c.EnvFrom, c.SecurityContext, c.Lifecycle = nil, nil, nil, nil, nil
			c.LivenessProbe, c.ReadinessProbe, c.StartupProbe = nil, nil, nil
			// Literal values and resource references can set a heap ceiling.
			c.Env = slices.DeleteFunc(c.Env, func(v corev1.EnvVar) bool {
				return v.ValueFrom != nil && v.ValueFrom.ResourceFieldRef == nil
			})
		}
	}
}

// crossNamespace keeps the terms by which a ResourceQuota's scope picks pods.
func crossNamespace(affinity *corev1.Affinity) *corev1.Affinity {
	if affinity == nil || (affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil) {
		return nil
	}
	affinity.NodeAffinity = nil
	return affinity
}
