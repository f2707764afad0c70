package trial

import (
	"strings"

	"attune.io/attune/pkg/api/v1alpha1"
)

// InitialSize is what admission did to a pod. It holds the whole size of each
// container that changed, with any boost.
type InitialSize struct {
	From v1alpha1.Sizes `json:"from"`
	To   v1alpha1.Sizes `json:"to"`
}

// ReadInitialSize returns nil unless the pod was sized at its creation.
func ReadInitialSize(annotations map[string]string) *InitialSize {
	return readJSON[InitialSize](annotations[v1alpha1.AnnotationInitialSize])
}

// NotSized returns what kept admission from sizing the pod. The reason is empty
// if the pod was sized, or never reached the webhook.
func NotSized(annotations map[string]string) (v1alpha1.Reason, string) {
	reason, message, _ := strings.Cut(annotations[v1alpha1.AnnotationInitialSizingSkipped], ": ")
	return v1alpha1.Reason(reason), message
}

// SetSized says that admission took a pod from one size to another.
func (m *MetadataPatch) SetSized(from, to v1alpha1.Sizes) {
	change := InitialSize{From: v1alpha1.Sizes{}, To: v1alpha1.Sizes{}}
	for name := range to {
		if from[name] != to[name] {
			change.From[name], change.To[name] = from[name], to[name]
		}
	}
	m.annotate(v1alpha1.AnnotationInitialSizing, new("applied"))
	m.annotate(v1alpha1.AnnotationInitialSize, encode(&change))
}

// SetNotSized keeps the verdict that held at a pod's creation, for people.
func (m *MetadataPatch) SetNotSized(reason v1alpha1.Reason, message string) {
	m.annotate(v1alpha1.AnnotationInitialSizingSkipped, new(string(reason)+": "+message))
}
