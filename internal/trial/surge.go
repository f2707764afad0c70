package trial

import (
	"math"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

// LongestSurge bounds the wait for a replacement, since a Deployment's own progress deadline may be endless.
const LongestSurge = time.Hour

// Surge is on a pod that was taken out of its ReplicaSet, so that a replacement starts beside it.
// It holds all that is needed to hand the pod back, since the record may be lost.
type Surge struct {
	// Pod keeps a copy of the pod from being taken for it.
	Pod           types.UID `json:"pod"`
	Deployment    string    `json:"deployment"`
	DeploymentUID types.UID `json:"deploymentUID"`
	ReplicaSet    string    `json:"replicaSet"`
	ReplicaSetUID types.UID `json:"replicaSetUID"`
	// Hash is the pod's pod-template-hash, and Cost its owner's deletion cost.
	Hash string  `json:"hash"`
	Cost *string `json:"cost,omitempty"`
	// Replicas is what the Deployment wanted at the start.
	Replicas int32     `json:"replicas"`
	At       time.Time `json:"at"`
	// ReturnedAt is when the pod was handed back.
	ReturnedAt time.Time `json:"returnedAt,omitzero"`
}

// owner is the pod's controller. Meanwhile that is the Deployment: a pod with none could be adopted
// by another, be pruned by a GitOps tool, or outlive its workload.
func (s *Surge) owner() metav1.OwnerReference {
	kind, name, uid := v1alpha1.KindReplicaSet, s.ReplicaSet, s.ReplicaSetUID
	if s.ReturnedAt.IsZero() {
		kind, name, uid = v1alpha1.KindDeployment, s.Deployment, s.DeploymentUID
	}
	return metav1.OwnerReference{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: string(kind), Name: name, UID: uid, Controller: new(true)}
}

// ReadSurge returns a pod's surge, or nil. The annotation counts only if the pod's controller bears it out.
func ReadSurge(pod metav1.Object) *Surge {
	s := readJSON[Surge](pod.GetAnnotations()[v1alpha1.AnnotationSurge])
	if s == nil || s.Pod != pod.GetUID() || s.Deployment == "" || s.ReplicaSet == "" || s.Hash == "" {
		return nil
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner == nil || owner.UID != s.DeploymentUID && owner.UID != s.ReplicaSetUID {
		return nil
	}
	return s
}

// SetSurge stores a surge. The pod has the label by which its ReplicaSet selects it only once it is returned.
// If that ReplicaSet has gone by then, the garbage collector removes the pod.
func (m *MetadataPatch) SetSurge(pod metav1.Object, s Surge) {
	others := slices.DeleteFunc(slices.Clone(pod.GetOwnerReferences()), func(o metav1.OwnerReference) bool { return ptr.Deref(o.Controller, false) })
	m.OwnerReferences = slices.Concat(others, []metav1.OwnerReference{s.owner()})
	m.annotate(v1alpha1.AnnotationSurge, encode(&s))
	if m.label(appsv1.DefaultDeploymentUniqueLabelKey, nil); !s.ReturnedAt.IsZero() {
		m.label(appsv1.DefaultDeploymentUniqueLabelKey, &s.Hash)
	}
}

// DeleteFirst makes the pod the one that its ReplicaSet deletes, of those that are as ready.
func (m *MetadataPatch) DeleteFirst() {
	m.annotate(corev1.PodDeletionCost, new(lowestCost))
}

var lowestCost = strconv.Itoa(math.MinInt32)

// EndSurge removes a surge from a pod that stays, and gives it its owner's deletion cost again.
func (m *MetadataPatch) EndSurge(pod metav1.Object, s *Surge) {
	if m.annotate(v1alpha1.AnnotationSurge, nil); pod.GetAnnotations()[corev1.PodDeletionCost] == lowestCost {
		m.annotate(corev1.PodDeletionCost, s.Cost)
	}
}
