package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnnotationResumeDecreases holds a time, on a policy. The brake forgets its
// namespace's stops and harms up to that time.
const AnnotationResumeDecreases = "attune.io/resume-decreases"

// StopDuration is how long the brake stops decreases, unless someone resumes them.
const StopDuration = 24 * time.Hour

// Brake is a workload's part in the bounds on decreases. The agent counts over all
// records, and stores the result in each, where the webhook and the plugin read it.
type Brake struct {
	// Place is set while the workload counts against --max-concurrent-decreases.
	// +optional
	Place Place `json:"place,omitempty"`
	// Waiting is set while a decrease waits for a place.
	// +optional
	Waiting bool `json:"waiting,omitempty"`
	// Lowered is set while a container has less than its original size.
	// +optional
	Lowered bool `json:"lowered,omitempty"`
	// HarmedAt is when the workload was last harmed while it was lowered.
	// +optional
	HarmedAt *metav1.Time `json:"harmedAt,omitempty"`
	// Stop is the stop in force in the workload's namespace.
	// +optional
	Stop Stop `json:"stop,omitzero"`
	// ResumedAt is the time in a request to resume decreases, for a day.
	// +optional
	ResumedAt *metav1.Time `json:"resumedAt,omitempty"`
}

// Place says how a workload counts against --max-concurrent-decreases.
type Place string

// The places.
const (
	// PlaceTaken is that of a workload whose pods are being lowered, or observed after it.
	PlaceTaken Place = "Taken"
	// PlaceOffered is that of a workload whose next pod would start at a lower size that
	// no pod has proved. It gives way to others.
	PlaceOffered Place = "Offered"
)

// Stop says since when decreases are stopped. Each time is absent if there is no such stop.
type Stop struct {
	// Namespace is for harm in the workload's own namespace.
	// +optional
	Namespace *metav1.Time `json:"namespace,omitempty"`
	// Everywhere is for harm in several namespaces.
	// +optional
	Everywhere *metav1.Time `json:"everywhere,omitempty"`
}

// End returns when decreases may start again, or zero if there is no stop.
func (s Stop) End() (end time.Time) {
	for _, since := range []*metav1.Time{s.Namespace, s.Everywhere} {
		if since != nil && since.Add(StopDuration).After(end) {
			end = since.Add(StopDuration)
		}
	}
	return end
}
