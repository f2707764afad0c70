// Package events publishes Kubernetes events on policies, on records, and on workloads and pods.
package events

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
type Publisher struct {
	Recorder events.EventRecorder
	// NotInDefault is set if the agent does not serve the namespace default, where Kubernetes
	// keeps the events of cluster-scoped objects.
	NotInDefault bool
}

// Publish records an event on a policy.
func (p Publisher) Publish(policy *v1alpha1.AttunePolicy, e Event) {
	ref := v1alpha1.RefTo(policy.Name)
	regarding := Object(v1alpha1.GroupVersion.WithKind(ref.Kind()), policy)
	regarding.Namespace, regarding.Name = ref.Namespace(policy.Namespace), ref.Name
	if ref.Cluster && policy.Namespace != "" {
		e.Instance, e.Message = policy.Namespace+"/"+e.Instance, "In namespace "+policy.Namespace+": "+e.Message
	}
	if !ref.Cluster || !p.NotInDefault {
		p.PublishOn(policy, regarding, e)
	}
}

// Object refers to an object. With a resourceVersion, each status write would start a new series.
func Object(kind schema.GroupVersionKind, object metav1.Object) *corev1.ObjectReference {
	return &corev1.ObjectReference{
		APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
	}
}

// PublishOn records an event on any object, unless it is a warning that the policy mutes.
// The policy may be nil.
func (p Publisher) PublishOn(policy *v1alpha1.AttunePolicy, regarding *corev1.ObjectReference, e Event) {
	severity := corev1.EventTypeNormal
	if e.Warning {
		if policy != nil && (muted(policy, e.Reason) || muted(policy, e.Cause)) {
			return
		}
		severity = corev1.EventTypeWarning
	}
	related := *regarding
	if e.Record != "" {
		related.APIVersion, related.Kind, related.Name, related.UID = v1alpha1.GroupVersion.String(), "AttuneWorkload", e.Record, ""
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
