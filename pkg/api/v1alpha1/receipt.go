package v1alpha1

// Receipt holds a recommendation with all of its inputs, so that anyone can
// compute it again. Amounts are millicores and bytes; ratios are parts per
// million.
type Receipt struct {
	// Algorithm numbers the rules that gave these results.
	Algorithm int32    `json:"algorithm"`
	Evidence  Evidence `json:"evidence"`
	// Containers lists the managed containers by name.
	// +optional
	Containers []ContainerReceipt `json:"containers,omitempty"`
	// Digest covers the inputs, so that an edit shows even if it changes no result.
	Digest string `json:"digest"`
}

// ContainerReceipt holds one container's derivations. A resource with too
// little data has none.
type ContainerReceipt struct {
	Name string `json:"name"`
	// +optional
	CPU *Derivation `json:"cpu,omitempty"`
	// +optional
	Memory *Derivation `json:"memory,omitempty"`
}

// Derivation is the way from one resource's usage to its request.
type Derivation struct {
	Parameters Parameters `json:"parameters"`
	// Baseline is the request that the step cap starts from.
	// +optional
	Baseline int64 `json:"baseline,omitempty"`
	// OOMFloor is the least request that an OOM bump allows.
	// +optional
	OOMFloor int64 `json:"oomFloor,omitempty"`
	// Holds are the reasons not to go below the baseline.
	// +optional
	Holds []Hold `json:"holds,omitempty"`
	Steps []Step `json:"steps"`
	// Confidence grows with the history, from 0 to 1000000.
	Confidence int64 `json:"confidence"`
	// Target is the request that usage calls for, within the bounds.
	Target int64 `json:"target"`
	// Uncapped is Next without the step cap: what diffs and exports carry.
	Uncapped int64 `json:"uncapped"`
	// Next is the request after one step towards the target.
	Next int64 `json:"next"`
}

// Parameters are the settings that a derivation used.
type Parameters struct {
	Percentile int32 `json:"percentile"`
}

// Hold is a reason not to lower a request.
type Hold string

// HoldTemplateRaised means that someone raised the template's request, and too
// few samples have followed.
const HoldTemplateRaised Hold = "TemplateRaised"

// Step is one link of the chain.
type Step struct {
	Name   string `json:"name"`
	Before int64  `json:"before"`
	After  int64  `json:"after"`
	// +optional
	Note string `json:"note,omitempty"`
}
