// Package workload gives one view of the kinds that Attune sizes, and of their
// pods.
package workload

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Workload is a Deployment, StatefulSet, DaemonSet, ReplicaSet, Job, CronJob or
// Argo Rollout. It shares memory with the object that it was made from.
type Workload struct {
	metav1.ObjectMeta

	Kind     v1alpha1.WorkloadKind
	Template corev1.PodTemplateSpec
	// Replicas is the number of pods that it wants at once.
	Replicas int32
	// Batch is set for kinds whose pods run to completion.
	Batch bool
	// Rollout says why no pod may be resized while pods are being replaced.
	// It is empty at rest.
	Rollout string
}

// TemplateSizes returns the size that a pod made from the template would have.
func (w *Workload) TemplateSizes() v1alpha1.Sizes { return SpecSizes(&w.Template.Spec) }
