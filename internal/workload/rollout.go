package workload

import (
	"cmp"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

var rolloutGVK = schema.GroupVersionKind{Group: "argoproj.io", Version: "v1alpha1", Kind: "Rollout"}

var rolloutKind = Kind{
	Name:         v1alpha1.KindRollout,
	GVK:          rolloutGVK,
	Resource:     "rollouts",
	Short:        "ro",
	Optional:     true,
	TemplatePath: []string{"spec", "template"},
	Via:          v1alpha1.KindReplicaSet,
	New: func() Object {
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(rolloutGVK)
		return object
	},
	NewList: func() ObjectList {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(rolloutGVK.GroupVersion().WithKind("RolloutList"))
		return list
	},
	read: readRollout,
}

// argoRollout holds the fields of an Argo Rollout that matter here.
type argoRollout struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Replicas    *int32                  `json:"replicas"`
		Selector    *metav1.LabelSelector   `json:"selector"`
		Template    corev1.PodTemplateSpec  `json:"template"`
		WorkloadRef *corev1.ObjectReference `json:"workloadRef"`
		Strategy    argoStrategy            `json:"strategy"`
	} `json:"spec"`
	Status struct {
		Phase              string             `json:"phase"`
		Abort              bool               `json:"abort"`
		ObservedGeneration intstr.IntOrString `json:"observedGeneration"`
		CurrentPodHash     string             `json:"currentPodHash"`
		StableRS           string             `json:"stableRS"`
		Replicas           int32              `json:"replicas"`
		UpdatedReplicas    int32              `json:"updatedReplicas"`
		Conditions         []condition        `json:"conditions"`
	} `json:"status"`
}

func readRollout(object Object) (*Workload, error) {
	u, ok := object.(*unstructured.Unstructured)
	if !ok || u.GroupVersionKind().GroupKind() != rolloutGVK.GroupKind() {
		return nil, nil //nolint:nilnil // another kind's reader takes it
	}
	var r argoRollout
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &r); err != nil {
		return nil, fmt.Errorf("reading Rollout %s: %w", u.GetName(), err)
	}
	w := &Workload{
		ObjectMeta: r.Metadata,
		Template:   r.Spec.Template,
		Selector:   r.Spec.Selector,
		Replicas:   ptr.Deref(r.Spec.Replicas, 1),
		Rollout:    r.progress(),
	}
	w.Strategy = r.Spec.Strategy.of(w.Replicas)
	for _, c := range r.Status.Conditions {
		w.note(c)
	}
	if ref := r.Spec.WorkloadRef; ref != nil {
		w.TemplateRef = &Ref{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name}
	}
	return w, nil
}

func (r *argoRollout) progress() string {
	s := &r.Status
	// Argo counts a generation that is not a number as observed.
	if observed, err := strconv.ParseInt(s.ObservedGeneration.String(), 10, 64); err == nil && observed > 0 && observed < r.Metadata.Generation {
		return unobserved(r.Metadata.Generation, observed)
	}
	switch {
	case s.Abort:
		return "its update was aborted"
	case s.Phase == "Paused" || s.Phase == "Degraded":
		return "its phase is " + s.Phase
	case s.CurrentPodHash != s.StableRS || (s.Phase == "Progressing" && s.StableRS == ""):
		return "its new revision is not stable yet"
	case s.Phase == "Progressing":
		// A scale-out or one unavailable pod gives this phase too.
		return replacing(s.Replicas, s.UpdatedReplicas)
	default:
		return ""
	}
}

// NewTemplateSource returns an empty object, of the kind that TemplateRef
// names, to be read and given to AdoptTemplate.
func (w *Workload) NewTemplateSource() (Object, error) {
	if w.TemplateRef.Name == "" {
		return nil, fmt.Errorf("spec.workloadRef of %s has no name", w)
	}
	switch w.TemplateRef.Kind {
	case "Deployment":
		return &appsv1.Deployment{}, nil
	case "ReplicaSet":
		return &appsv1.ReplicaSet{}, nil
	case "PodTemplate":
		return &corev1.PodTemplate{}, nil
	default:
		return nil, fmt.Errorf("spec.workloadRef of %s has the kind %q; use Deployment, ReplicaSet or PodTemplate", w, w.TemplateRef.Kind)
	}
}

// AdoptTemplate takes the pod template from the object that TemplateRef names,
// and its selector if the Rollout has none.
func (w *Workload) AdoptTemplate(source Object) error {
	var template corev1.PodTemplateSpec
	var selector *metav1.LabelSelector
	switch s := source.(type) {
	case *appsv1.Deployment:
		template, selector = s.Spec.Template, s.Spec.Selector
	case *appsv1.ReplicaSet:
		template, selector = s.Spec.Template, s.Spec.Selector
	case *corev1.PodTemplate:
		template = s.Template
	}
	if len(template.Spec.Containers) == 0 {
		return fmt.Errorf("spec.workloadRef of %s names %s, which has no containers", w, w.TemplateRef)
	}
	w.Template, w.Selector = template, cmp.Or(w.Selector, selector)
	return nil
}
