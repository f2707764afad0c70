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

// Verdict is what holds a change, or a warning about one. Its text does not vary between passes.
type Verdict struct {
	Effect Effect `json:"effect"`
	Reason Reason `json:"reason"`
	// Object names what is at fault, as Kind/name.
	// +optional
	Object  string `json:"object,omitempty"`
	Message string `json:"message"`
	// Fix says, on one line, what would lift the verdict.
	// +optional
	Fix string `json:"fix,omitempty"`
	// Remedy holds the parts of a fix that has commands.
	// +optional
	Remedy *Remedy `json:"remedy,omitempty"`
	// Until is when a wait ends, if that is known.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// Remedy is a fix as data.
type Remedy struct {
	// Text says what to do.
	// +optional
	Text string `json:"text,omitempty"`
	// Effect says what the commands change. It is empty if they only read.
	// +optional
	Effect string `json:"effect,omitempty"`
	// +optional
	Commands []Command `json:"commands,omitempty"`
}

// Command is a program and its arguments, not quoted.
type Command []string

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
