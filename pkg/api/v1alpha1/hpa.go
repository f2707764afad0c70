package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Reasons of the events and verdicts on an HPA's utilization targets.
const (
	ReasonHPATargetUpdated  Reason = "HPATargetUpdated"
	ReasonHPATargetAdopted  Reason = "HPATargetAdopted"
	ReasonHPATargetPending  Reason = "HPATargetPending"
	ReasonHPATargetClamped  Reason = "HPATargetClamped"
	ReasonHPATargetUndone   Reason = "HPATargetUndone"
	ReasonHPATuneFailed     Reason = "HPATuneFailed"
	ReasonHPALimitFloor     Reason = "HPALimitFloor"
	ReasonHPAOwned          Reason = "HPAOwned"
	ReasonHPABaseRepaired   Reason = "HPABaseRepaired"
	ReasonHPABaseUnreadable Reason = "HPABaseUnreadable"
)

// HPAMetric names one utilization target of a HorizontalPodAutoscaler.
type HPAMetric struct {
	// HPA is the autoscaler's name.
	HPA string `json:"hpa"`
	// Container is set for a ContainerResource metric.
	// +optional
	Container string              `json:"container,omitempty"`
	Resource  corev1.ResourceName `json:"resource"`
}

// Label gives "cpu" for the whole pod, and "app cpu" for one container.
func (m HPAMetric) Label() string {
	if m.Container == "" {
		return string(m.Resource)
	}
	return m.Container + " " + string(m.Resource)
}

// HPATarget is a utilization target that the agent keeps in step with the
// request. Requests are in millicores or bytes.
type HPATarget struct {
	HPAMetric `json:",inline"`

	// OriginalPercent and OriginalRequest copy the base in the HPA's annotations.
	// They stand in for it until it is stored, and if the HPA is replaced.
	OriginalPercent int32 `json:"originalPercent"`
	OriginalRequest int64 `json:"originalRequest"`
	// Stored is set while the HPA holds the base.
	// +optional
	Stored bool `json:"stored,omitempty"`
	// Adding lists the new containers whose requests are being added to the base.
	// +optional
	Adding []string `json:"adding,omitempty"`
	// Request is what the HPA divides usage by, as a mean over the pods.
	Request int64 `json:"request"`
	// Percent is the HPA's target, and Wanted the one that Request calls for.
	Percent int32 `json:"percent"`
	Wanted  int32 `json:"wanted"`
	// Settled is the target when the pods were last at rest, and Previous the one
	// before that.
	Settled int32 `json:"settled"`
	// +optional
	Previous int32 `json:"previous,omitempty"`
	// Undone is set while the HPA has an earlier target that another writer put back.
	// +optional
	Undone bool `json:"undone,omitempty"`
	// DisputedAt is when Undone last changed. It is dropped a cooldown after the
	// agent's target has returned.
	// +optional
	DisputedAt *metav1.Time `json:"disputedAt,omitempty"`
}

// HPAMove is a change of a utilization target, in percent.
type HPAMove struct {
	HPAMetric `json:",inline"`

	From int32 `json:"from"`
	To   int32 `json:"to"`
}
