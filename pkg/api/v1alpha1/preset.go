package v1alpha1

// Preset names a set of values that lies just above the built-in ones.
//
// +kubebuilder:validation:Enum=Conservative;Aggressive
type Preset string

// The presets.
const (
	PresetConservative Preset = "Conservative"
	PresetAggressive   Preset = "Aggressive"
)

// ControlledResources lists the resources that are sized.
//
// +kubebuilder:validation:MinItems=1
// +kubebuilder:validation:MaxItems=2
// +listType=atomic
type ControlledResources []ControlledResource

// ControlledResource is cpu or memory.
//
// +kubebuilder:validation:Enum=cpu;memory
type ControlledResource string

// QoSClassPolicy says whether pods may leave the Guaranteed class.
//
// +kubebuilder:validation:Enum=Keep;AllowBurstable
type QoSClassPolicy string

// The choices for Guaranteed pods.
const (
	QoSKeep           QoSClassPolicy = "Keep"
	QoSAllowBurstable QoSClassPolicy = "AllowBurstable"
)

// Pinning is what is known of cores that a kubelet reserves for a workload's pods.
type Pinning struct {
	Evidence PinningEvidence `json:"evidence"`
	// Node is where it was seen.
	// +optional
	Node string `json:"node,omitempty"`
}

// PinningEvidence says how pinned cores showed, or that they did not.
type PinningEvidence string

// The kinds of evidence.
const (
	// PinningRefusal means that a kubelet refused a resize, and named its static policy.
	PinningRefusal PinningEvidence = "Refusal"
	// PinningMetrics means that the CPU manager of a pod's node has pinned cores.
	PinningMetrics PinningEvidence = "Metrics"
	// PinningNone means that the metrics were read, and show none.
	PinningNone PinningEvidence = "None"
	// PinningUnread means that the query for them failed.
	PinningUnread PinningEvidence = "Unread"
)
