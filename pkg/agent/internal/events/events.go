// Package events publishes Kubernetes events on policies, and on records that have none.
package events

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	if !e.Warning || !muted(policy, e.Reason) && !muted(policy, e.Cause) {
		p.publish("AttunePolicy", policy, e)
	}
}

// PublishOnRecord records an event about a workload that has no policy.
func (p Publisher) PublishOnRecord(record *v1alpha1.AttuneWorkload, e Event) {
	p.publish("AttuneWorkload", record, e)
}

func (p Publisher) publish(kind string, object metav1.Object, e Event) {
	severity := corev1.EventTypeNormal
	if e.Warning {
		severity = corev1.EventTypeWarning
	}
	// With a resourceVersion, each status write would start a new series.
	regarding := &corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: kind,
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
	}
	related := *regarding
	if e.Record != "" {
		related.Kind, related.Name, related.UID = "AttuneWorkload", e.Record, ""
	}
	related.FieldPath = e.Instance
	note := text.Shorten(e.Message, maxNote-len("..."))
	p.Recorder.Eventf(regarding, &related, severity, string(e.Reason), string(cmp.Or(e.Cause, e.Reason)), "%s", note)
}

func muted(policy *v1alpha1.AttunePolicy, reason v1alpha1.Reason) bool {
	words := strings.FieldsFunc(policy.Annotations[v1alpha1.AnnotationSuppressWarnings], func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, string(reason)) })
}
