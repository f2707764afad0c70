package explain

import "attune.io/attune/pkg/api/v1alpha1"

// Pod is what happened to a pod at its creation, and what would to the next.
type Pod struct {
	Name string `json:"name"`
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

// NextPod is the agent's rules, run on a pod that the template would make now.
type NextPod struct {
	// To is absent if the pod would keep From, the template's size.
	From     v1alpha1.Sizes     `json:"from"`
	To       v1alpha1.Sizes     `json:"to,omitempty"`
	Verdicts []v1alpha1.Verdict `json:"verdicts,omitempty"`
}
