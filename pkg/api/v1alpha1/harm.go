package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Kill is an OOM kill in a container.
type Kill struct {
	Container string      `json:"container"`
	At        metav1.Time `json:"at"`
}

// HarmedSize is a size below the original at which a container came to harm. It and
// smaller ones are not tried again. Amounts are millicores or bytes.
type HarmedSize struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	// Request and Limit are zero where the value was not below the original, or cannot have caused the harm.
	// +optional
	Request int64 `json:"request,omitempty"`
	// +optional
	Limit int64 `json:"limit,omitempty"`
	// Needed is the peak usage in the window at the end of the two days, with a tenth to spare. The values
	// that did harm do not go below it: the harmed container's own samples could not show its need.
	// +optional
	Needed int64 `json:"needed,omitempty"`
	Harm   Harm  `json:"harm"`
	// Pod is the pod that showed it, and Detail says how.
	Pod string `json:"pod"`
	// +optional
	Detail string `json:"detail,omitempty"`
	// At is when it was noticed. The resource stays at its original size for two days from then.
	At metav1.Time `json:"at"`
	// Change is the number of the put-back in the history.
	Change int64 `json:"change"`
	// Lifted is set when a person asks to retry it. The entry stays, so that the same harm is not counted again.
	// +optional
	Lifted bool `json:"lifted,omitempty"`
}
