package explain

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// AdviceState says in a word whether a workload's suggested size can be had.
type AdviceState string

// The states.
const (
	// StateReady has a change that nothing holds, and StatePartlyHeld a held one beside it.
	StateReady      AdviceState = "Ready"
	StatePartlyHeld AdviceState = "PartlyHeld"
	StateHeld       AdviceState = "Held"
	StateSettled    AdviceState = "Settled"
	// StateUncontrolled is for one resource that controlledResources leaves out.
	StateUncontrolled AdviceState = "Uncontrolled"
	// StateCollecting has no suggestion.
	StateCollecting AdviceState = "Collecting"
)

// Hold is one resource of one container that a gate keeps at the template's size.
type Hold struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	// SizeDiff has only that resource.
	SizeDiff `json:",inline"`

	// Reason is that of the first of Verdicts.
	Reason   v1alpha1.Reason    `json:"reason"`
	Verdicts []v1alpha1.Verdict `json:"verdicts"`
	// Savings is what the move would change.
	Savings v1alpha1.WorkloadSavings `json:"savings"`
}

// WorkloadHold is a Hold with its workload.
type WorkloadHold struct {
	Subject `json:",inline"`
	Hold    `json:",inline"`
}

// ReasonMemoryDecreaseOff holds the memory that memory.allowDecrease keeps. It is no gate, so only a HeldTotal has it.
const ReasonMemoryDecreaseOff v1alpha1.Reason = "MemoryDecreaseOff"

// HeldTotal is one item of the to-do list: what one reason holds, and how to free it.
type HeldTotal struct {
	Reason                   v1alpha1.Reason `json:"reason"`
	Workloads                int             `json:"workloads"`
	v1alpha1.WorkloadSavings `json:",inline"`

	Subjects []Subject `json:"subjects"`
	Edit     Edit      `json:"edit,omitzero"`
	// Risk says what the edit may cost.
	Risk string `json:"risk,omitempty"`
}

// Edit is the one change that lifts a hold. It is zero for a hold that ends by itself.
type Edit struct {
	Text string `json:"text,omitempty"`
	// Setting is set if the edit is a policy's field, as --set takes it.
	Setting string `json:"setting,omitempty"`
	// FreesMicros is what that setting alone adds to the monthly saving. The rest needs another edit too.
	FreesMicros int64 `json:"freesMicros,omitempty"`
	// Commands make the edit, for every workload that has the same one.
	Commands []v1alpha1.Command `json:"commands,omitempty"`
}

// Awaiting is the part of a saving that is in running Guaranteed pods, and so comes with their next rollout.
type Awaiting struct {
	Workloads                int `json:"workloads"`
	v1alpha1.WorkloadSavings `json:",inline"`
}

// TargetMove is an HPA's utilization target that moves with a request.
type TargetMove struct {
	v1alpha1.HPAMove `json:",inline"`

	Namespace string `json:"namespace"`
	// File is set by --write.
	File string `json:"file,omitempty"`
}

// Coverage is the share of all running pods' requests that a report speaks for.
type Coverage struct {
	CPUPercent    float64 `json:"cpuPercent"`
	MemoryPercent float64 `json:"memoryPercent"`
}

// Uncovered is what the running pods request that no policy sizes.
type Uncovered struct {
	Requests `json:",inline"`

	Workloads int `json:"workloads"`
	// Largest has the five that cost most.
	Largest []UncoveredWorkload `json:"largest"`
}

// UncoveredWorkload is the top owner of some pods, or a pod that has none.
type UncoveredWorkload struct {
	Subject  `json:",inline"`
	Requests `json:",inline"`
}

// Requests is what some pods reserve, and what that costs.
type Requests struct {
	Pods              int                 `json:"pods"`
	CPU               v1alpha1.Millicores `json:"cpu"`
	Memory            v1alpha1.Bytes      `json:"memory"`
	MonthlyCostMicros int64               `json:"monthlyCostMicros"`
}
