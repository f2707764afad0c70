package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ManualRaise is an increase of a container's request or limit that the agent did not
// make. It is not lowered for updateStrategy.manualRaiseHold.
type ManualRaise struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	// From holds the resource's values before the raise, and To what is left of it.
	// +optional
	From Size `json:"from,omitzero"`
	// +optional
	To Size `json:"to,omitzero"`
	// At is when the hold began.
	At metav1.Time `json:"at"`
}

// OfRequest reports whether the request is raised.
func (m *ManualRaise) OfRequest() bool { return m.To.Request(m.Resource) > m.From.Request(m.Resource) }

// OfLimit reports whether the limit is raised. A new limit is no raise.
func (m *ManualRaise) OfLimit() bool {
	return m.From.Limit(m.Resource) > 0 && m.To.Limit(m.Resource) > m.From.Limit(m.Resource)
}
