package explain

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Pod is what happened to a pod at its creation and since, and what would to the next.
type Pod struct {
	Name string `json:"name"`
	// Resize is the last one that the agent sent to the running pod, if any.
	Resize *PodResize `json:"resize,omitempty"`
	// Sized is true if admission took it from From to To, with any startup boost.
	Sized bool           `json:"sized"`
	From  v1alpha1.Sizes `json:"from,omitempty"`
	To    v1alpha1.Sizes `json:"to,omitempty"`
	// Reason and Message say why it was not sized.
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Message string          `json:"message,omitempty"`
	// Next is absent if some fact could not be read.
	Next *NextPod `json:"next,omitempty"`
}

// PodResize is one pod's part in a change, or in its revert.
type PodResize struct {
	Change int64          `json:"change"`
	At     metav1.Time    `json:"at"`
	From   v1alpha1.Sizes `json:"from"`
	To     v1alpha1.Sizes `json:"to"`
	// Phase is that of the pod's trial.
	Phase string `json:"phase"`
	Why   string `json:"why"`
}

// NextPod is the agent's rules, run on a pod that the template would make now.
type NextPod struct {
	// To is absent if the pod would keep From, the template's size.
	From     v1alpha1.Sizes     `json:"from"`
	To       v1alpha1.Sizes     `json:"to,omitempty"`
	Verdicts []v1alpha1.Verdict `json:"verdicts,omitempty"`
}
