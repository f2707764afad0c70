// Package events publishes Kubernetes events on policies.
package events

import (
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// maxNote is the most bytes that the API server takes in an event's note.
const maxNote = 1024

// Event is something to tell a policy's owner. Events that differ only in
// Message form one series.
type Event struct {
	Warning bool
	Reason  v1alpha1.Reason
	// Cause is the typed reason, where Reason is a broader one.
	Cause v1alpha1.Reason
	// Record names the AttuneWorkload concerned, if there is one.
	Record string
	// Instance tells apart events that are alike in all the above.
	Instance string
	Message  string
}

// Publisher sends events in the background.
type Publisher struct{ Recorder events.EventRecorder }

// Publish records an event, unless it is a warning that the policy mutes.
func (p Publisher) Publish(policy *v1alpha1.AttunePolicy, e Event) {
	if e.Cause == "" {
		e.Cause = e.Reason
	}
	kind := corev1.EventTypeNormal
	if e.Warning {
		if muted(policy, e.Reason) || muted(policy, e.Cause) {
			return
		}
		kind = corev1.EventTypeWarning
	}
	// With a resourceVersion, each status write would start a new series.
	regarding := &corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "AttunePolicy",
		Namespace: policy.Namespace, Name: policy.Name, UID: policy.UID,
	}
	related := *regarding
	if e.Record != "" {
		related.Kind, related.Name, related.UID = "AttuneWorkload", e.Record, ""
	}
	related.FieldPath = e.Instance
	note := text.Shorten(e.Message, maxNote-len("..."))
	p.Recorder.Eventf(regarding, &related, kind, string(e.Reason), string(e.Cause), "%s", note)
}

func muted(policy *v1alpha1.AttunePolicy, reason v1alpha1.Reason) bool {
	words := strings.FieldsFunc(policy.Annotations[v1alpha1.AnnotationSuppressWarnings], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, string(reason)) })
}
