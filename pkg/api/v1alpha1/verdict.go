package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Reason identifies a verdict, an adjustment or an event.
type Reason string

// Effect is what a verdict does to a change.
type Effect string

// The effects.
const (
	// EffectWarn lets the change go ahead.
	EffectWarn Effect = "Warn"
	// EffectWait holds it until something ends by itself.
	EffectWait Effect = "Wait"
	// EffectBlock holds it until someone acts.
	EffectBlock Effect = "Block"
)

// Verdict is one objection to a change. Its text does not vary between passes.
type Verdict struct {
	Effect Effect `json:"effect"`
	Reason Reason `json:"reason"`
	// Object names what is at fault, as Kind/name.
	// +optional
	Object  string `json:"object,omitempty"`
	Message string `json:"message"`
	// Fix says what would lift the objection.
	// +optional
	Fix string `json:"fix,omitempty"`
	// Until is when a wait ends, if that is known.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// VerdictSummary is a verdict with the pods that it holds.
type VerdictSummary struct {
	Verdict `json:",inline"`
	// Pods counts them. It is zero for a verdict on the whole workload.
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// SamplePods names up to three.
	// +optional
	SamplePods []string `json:"samplePods,omitempty"`
}
