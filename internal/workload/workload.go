// Package workload gives one view of the kinds that Attune sizes, and of their
// pods.
package workload

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Workload is an object of one of the Kinds, or is inferred from its Members. It
// shares memory with the objects that it was made from.
type Workload struct {
	metav1.ObjectMeta

	Kind     v1alpha1.WorkloadKind
	Template corev1.PodTemplateSpec
	// Members is set for a workload of any other kind. Its Template is then their
	// spec, with the sizes that their owner gave them.
	Members *Members
	// TemplateRef is set for a Rollout whose template lives on another object.
	// Template is empty until AdoptTemplate is given that object.
	TemplateRef *Ref
	// Selector is nil for a CronJob, whose pods are found through its Jobs.
	Selector *metav1.LabelSelector
	// Replicas is the number of pods that it wants at once.
	Replicas int32
	// Batch is set for kinds whose pods run to completion.
	Batch bool
	// Indexes is one more than the highest ordinal or completion index. It is
	// zero where pods have neither.
	Indexes int32
	// Rollout says why no pod may be resized while pods are being replaced.
	// It is empty at rest.
	Rollout  string
	Strategy Strategy
	// MinReady and ProgressDeadline are a Deployment's minReadySeconds and progressDeadlineSeconds.
	MinReady, ProgressDeadline time.Duration
	// CannotCreate is the API server's refusal of a new pod, for the kinds that report one.
	CannotCreate string
	// PastDeadline is set when a rollout has made no progress for progressDeadlineSeconds.
	PastDeadline bool
	// ActiveJobs counts the Jobs of a CronJob that have not finished.
	ActiveJobs int
	// RevisionUnknown says why a DaemonSet's current revision is not known.
	RevisionUnknown string

	// revision, if set, is the only controller-revision-hash that may be resized.
	revision string
	// rolling is set for a DaemonSet that replaces its own pods.
	rolling bool
}

// From reads an object that Kind.New made.
func From(object Object) (*Workload, error) {
	for i := range Kinds {
		if w, err := Kinds[i].read(object); w != nil || err != nil {
			if w != nil {
				w.Kind = Kinds[i].Name
			}
			return w, err
		}
	}
	return nil, fmt.Errorf("%T %s is not of a kind that can be sized", object, object.GetName())
}

// String gives Kind/name.
func (w *Workload) String() string { return string(w.Kind) + "/" + w.Name }

// Skipped reports whether the workload has opted out.
func (w *Workload) Skipped() bool { return IsTrue(w.Annotations[v1alpha1.AnnotationSkip]) }

// TemplateSizes returns the size that a pod made from the template would have.
func (w *Workload) TemplateSizes() v1alpha1.Sizes { return SpecSizes(&w.Template.Spec) }

// PodSelector narrows a search for the workload's pods. Only the owner chain
// says which of them belong to it.
func (w *Workload) PodSelector() labels.Selector {
	if w.Selector == nil {
		return labels.Everything()
	}
	selector, err := metav1.LabelSelectorAsSelector(w.Selector)
	if err != nil {
		return labels.Everything()
	}
	return selector
}

// TemplateLock says why the agent may not write the pod template. The reason
// is empty if it may.
func (w *Workload) TemplateLock() (v1alpha1.Reason, string) {
	if w.TemplateRef != nil {
		return v1alpha1.ReasonTemplateWorkloadRef, fmt.Sprintf("%s takes its pod template from %s", w, w.TemplateRef)
	}
	if w.Inferred() {
		return v1alpha1.ReasonTemplateOwned, fmt.Sprintf("the size of these pods is set in %s, which Attune neither reads nor writes", w.Source())
	}
	if owner, owned := Controller(w); owned {
		return v1alpha1.ReasonTemplateOwned, fmt.Sprintf("%s writes the pod template of %s, and would undo an edit", owner, w)
	}
	if why := KindOf(w.Kind).Immutable; why != "" {
		return v1alpha1.ReasonTemplateImmutable, why
	}
	return "", ""
}

// unobserved is the Rollout of a workload whose controller lags behind its spec.
func unobserved(generation, observed int64) string {
	if generation > observed {
		return "its controller has not seen the latest spec yet"
	}
	return ""
}

// replacing is the Rollout of a workload that still has pods of an older
// template. Unavailable and missing pods do not count, so that neither a crash
// loop nor a scale-out does.
func replacing(replicas, updated int32) string {
	if replicas > updated {
		return "pods of an older template are still being replaced"
	}
	return ""
}
