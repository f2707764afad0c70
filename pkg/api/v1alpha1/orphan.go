package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Orphaned reports whether the record has outlived its policy's claim on the workload.
func (w *AttuneWorkload) Orphaned() bool { return w.Spec.Policy == "" && w.Spec.FormerPolicy != "" }

// Orphan says how long a record stays that no policy has.
type Orphan struct {
	// Since is when the agent first saw it without a policy.
	Since metav1.Time `json:"since"`
	// Changed is set if the agent has changed the workload's pods or template.
	// +optional
	Changed bool `json:"changed,omitempty"`
	// RestoredAt is since when they have had their original size again.
	// +optional
	RestoredAt *metav1.Time `json:"restoredAt,omitempty"`
	// AbsentSince is since when the workload has been gone.
	// +optional
	AbsentSince *metav1.Time `json:"absentSince,omitempty"`
	// Until is when the record is deleted. It is absent while a size is still the agent's.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}
