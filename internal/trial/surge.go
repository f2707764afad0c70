package trial

import (
	"math"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Surge is on a pod that was taken out of its ReplicaSet, so that a replacement starts beside it.
// It holds all that is needed to hand the pod back, since the record may be lost.
type Surge struct {
	// Pod keeps a copy of the pod from being taken for it.
	Pod           types.UID `json:"pod"`
	Deployment    string    `json:"deployment"`
	ReplicaSet    string    `json:"replicaSet"`
	ReplicaSetUID types.UID `json:"replicaSetUID"`
	// Hash is the pod's pod-template-hash, and Cost its owner's deletion cost.
	Hash string  `json:"hash"`
	Cost *string `json:"cost,omitempty"`
	// Replicas is what the Deployment wanted at the start.
	Replicas int32     `json:"replicas"`
	At       time.Time `json:"at"`
	// ReturnedAt is when the pod got its label back.
	ReturnedAt time.Time `json:"returnedAt,omitzero"`
	// Stranded is set once no ReplicaSet is expected to adopt the pod.
	Stranded bool `json:"stranded,omitempty"`
}

// ReadSurge returns a pod's surge, or nil.
func ReadSurge(pod metav1.Object) *Surge {
	s := readJSON[Surge](pod.GetAnnotations()[v1alpha1.AnnotationSurge])
	if s == nil || s.Pod != pod.GetUID() || s.Deployment == "" || s.ReplicaSet == "" || s.Hash == "" {
		return nil
	}
	return s
}

// SetSurge stores a surge. The pod has the label by which its ReplicaSet selects it only once it is returned.
func (m *MetadataPatch) SetSurge(s Surge) {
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

// RemoveLabel takes a label off the pod.
func (m *MetadataPatch) RemoveLabel(key string) { m.label(key, nil) }
