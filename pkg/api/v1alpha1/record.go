package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AttuneWorkload is the agent's record of one workload: the evidence, the
// recommendation with its receipt, and every change. Only the agent writes it.
// Read it with `kubectl attune explain`.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=aw,categories=attune
// +kubebuilder:selectablefield:JSONPath=`.spec.policy`
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.spec.policy`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.status.mode`
// +kubebuilder:printcolumn:name="Data",type=string,JSONPath=`.status.measurement.state`
// +kubebuilder:printcolumn:name="Pods",type=integer,JSONPath=`.status.pods.total`
// +kubebuilder:printcolumn:name="Activity",type=string,JSONPath=`.status.activity`
// +kubebuilder:printcolumn:name="Pool",type=string,priority=1,JSONPath=`.spec.partition.pool`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AttuneWorkload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AttuneWorkloadSpec `json:"spec"`
	// +optional
	Status AttuneWorkloadStatus `json:"status,omitzero"`
}

// AttuneWorkloadList is a list of records.
// +kubebuilder:object:root=true
type AttuneWorkloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AttuneWorkload `json:"items"`
}

// AttuneWorkloadSpec ties a workload to the policy that sizes it.
type AttuneWorkloadSpec struct {
	// Policy names the AttunePolicy that won this workload, or as acp/NAME the
	// AttuneClusterPolicy. It is empty while no policy has it.
	Policy string `json:"policy"`
	// FormerPolicy names the last policy, while Policy is empty.
	// +optional
	FormerPolicy string `json:"formerPolicy,omitempty"`
	// Kind is the workload's kind. Any but the seven known ones has its API group after a dot.
	Kind WorkloadKind `json:"kind"`
	// Name is the workload's name.
	Name string `json:"name"`
	// Partition is set in the record of one node pool, and absent in the workload's main record.
	// +optional
	Partition Partition `json:"partition,omitzero"`
}

// AttuneWorkloadStatus is rebuilt on every pass. Decisions read only
// Measurement, Receipt and State; the rest is output.
// ---
// It has one writer, so managedFields need not list its fields.
// +structType=atomic
type AttuneWorkloadStatus struct {
	// ObservedGeneration is the record's generation behind this status.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// PolicyGeneration is the policy's generation behind this status.
	// +optional
	PolicyGeneration int64 `json:"policyGeneration,omitempty"`
	// Mode is the policy's updateStrategy.type.
	// +optional
	Mode UpdateType `json:"mode,omitempty"`
	// Activity says in a word what the agent is doing.
	// +optional
	Activity Activity `json:"activity,omitempty"`
	// Measurement is how the last attempt to read usage ended.
	// +optional
	Measurement Measurement `json:"measurement,omitzero"`
	// Progress compares the samples held with those required.
	// +optional
	Progress Progress `json:"progress,omitzero"`
	// Receipt holds the evidence and the derivation of each request.
	// +optional
	Receipt *Receipt `json:"receipt,omitempty"`
	// Containers holds the sizes of each managed container.
	// +optional
	Containers []ContainerSizes `json:"containers,omitempty"`
	// Pods counts the workload's pods.
	// +optional
	Pods PodCounts `json:"pods,omitzero"`
	// Savings is what the suggested sizes would change, over all replicas.
	// +optional
	Savings WorkloadSavings `json:"savings,omitzero"`
	// Verdicts lists all that holds a change back, and all warnings.
	// +optional
	Verdicts []VerdictSummary `json:"verdicts,omitempty"`
	// Sync is absent where the agent does not resize.
	// +optional
	Sync *Sync `json:"sync,omitempty"`
	// Undo is present while an undo holds the size.
	// +optional
	Undo *UndoProgress `json:"undo,omitempty"`
	// State is what the agent must remember.
	// +optional
	State State `json:"state,omitzero"`
	// Watch is present while a container has less than its original size.
	// +optional
	Watch *Watch `json:"watch,omitempty"`
	// History lists the last 200 changes, oldest first.
	// +optional
	History []HistoryEntry `json:"history,omitempty"`
	// PastReceipts holds the receipts behind the last ten changes.
	// +optional
	PastReceipts []PastReceipt `json:"pastReceipts,omitempty"`
	// Timeline holds the reverts, kills, holds and edits between the changes.
	// +optional
	Timeline Timeline `json:"timeline,omitzero"`
}

// Activity says in a word what the agent is doing with a workload.
type Activity string

// The activities.
const (
	ActivityCollecting   Activity = "Collecting"
	ActivityRecommending Activity = "Recommending"
	ActivitySettled      Activity = "Settled"
	ActivityWaiting      Activity = "Waiting"
	ActivityBlocked      Activity = "Blocked"
	ActivityResizing     Activity = "Resizing"
	ActivityObserving    Activity = "Observing"
	ActivityReverting    Activity = "Reverting"
	// ActivityOrphaned is that of a record that no policy has. The agent only watches.
	ActivityOrphaned Activity = "Orphaned"
)

// Progress compares the samples held with those required.
type Progress struct {
	// Collected is the count of the managed container and resource that has fewest.
	Collected int64 `json:"collected"`
	Required  int64 `json:"required"`
}

// ContainerSizes sets what a container has beside what it should have.
type ContainerSizes struct {
	Name string `json:"name"`
	// Template is the size in the workload's pod template.
	// +optional
	Template Size `json:"template,omitzero"`
	// Current is the largest size that a pod really has.
	// A startup boost is left out.
	// +optional
	Current Size `json:"current,omitzero"`
	// Pending is a size that was asked for, and that a kubelet has not applied.
	// +optional
	Pending *Size `json:"pending,omitempty"`
	// Next is the size after one step. It is absent without a recommendation.
	// +optional
	Next *Size `json:"next,omitempty"`
	// Target is the size that usage calls for.
	// +optional
	Target *Size `json:"target,omitempty"`
	// Suggested is the size to put in the template: Next without the step cap. A
	// resource that a gate holds has the template's values.
	// +optional
	Suggested *Size `json:"suggested,omitempty"`
	// Held lists the resources that a gate keeps out of Suggested.
	// +optional
	Held []HeldSize `json:"held,omitempty"`
	// Uncontrolled is the resource that controlledResources leaves out, if any.
	// +optional
	Uncontrolled corev1.ResourceName `json:"uncontrolled,omitempty"`
	// Adjustments say why Next differs from the receipt's request.
	// +optional
	Adjustments []Adjustment `json:"adjustments,omitempty"`
}

// HeldSize is one resource that may not go to the template.
type HeldSize struct {
	Resource corev1.ResourceName `json:"resource"`
	// Wanted has the resource's request and limit.
	Wanted Size `json:"wanted"`
	// Reason and Message are those of the first gate that holds it.
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

// Adjustment is one way in which a wanted size was made legal.
type Adjustment struct {
	Resource corev1.ResourceName `json:"resource"`
	Reason   Reason              `json:"reason"`
	Message  string              `json:"message"`
}

// PodCounts counts a workload's live pods.
type PodCounts struct {
	Total int32 `json:"total"`
	// Pending pods do not have the wanted size yet.
	// +optional
	Pending int32 `json:"pending,omitempty"`
	// Applying pods wait for their kubelet.
	// +optional
	Applying int32 `json:"applying,omitempty"`
	// Observing pods are within their observation period.
	// +optional
	Observing int32 `json:"observing,omitempty"`
	// Evaluating pods are past that period, and wait for a check or a revert.
	// +optional
	Evaluating int32 `json:"evaluating,omitempty"`
	// Incomplete pods carry tracking that cannot be read.
	// +optional
	Incomplete int32 `json:"incomplete,omitempty"`
	// +optional
	Deferred int32 `json:"deferred,omitempty"`
	// +optional
	Infeasible int32 `json:"infeasible,omitempty"`
	// +optional
	Boosted int32 `json:"boosted,omitempty"`
}

// WorkloadSavings is what a set of sizes would change, over all replicas.
type WorkloadSavings struct {
	// CPUTotal is what the pods request now.
	// +optional
	CPUTotal Millicores `json:"cpuTotal,omitempty"`
	// +optional
	CPUReduction Millicores `json:"cpuReduction,omitempty"`
	// +optional
	CPUIncrease Millicores `json:"cpuIncrease,omitempty"`
	// MemoryTotal is what the pods request now.
	// +optional
	MemoryTotal Bytes `json:"memoryTotal,omitempty"`
	// +optional
	MemoryReduction Bytes `json:"memoryReduction,omitempty"`
	// +optional
	MemoryIncrease Bytes `json:"memoryIncrease,omitempty"`
	// MonthlySavingsMicros prices the reductions, in millionths of a dollar.
	// +optional
	MonthlySavingsMicros int64 `json:"monthlySavingsMicros,omitempty"`
	// MonthlyIncreaseMicros prices the increases, in millionths of a dollar.
	// +optional
	MonthlyIncreaseMicros int64 `json:"monthlyIncreaseMicros,omitempty"`
	// MeanCostMicros is set where the money is for the pods that ran over the window,
	// since today's are more or fewer. It is what their requests cost in a month.
	// +optional
	MeanCostMicros int64 `json:"meanCostMicros,omitempty"`
	// Idle is set for a Job or CronJob with no pod. Its amounts are one run's, and count in no total.
	// +optional
	Idle bool `json:"idle,omitempty"`
	// Note says what keeps a smaller request from being a saving.
	// +optional
	Note string `json:"note,omitempty"`
	// Billing is set where the provider bills by the pod. The monthly figures follow its sizes.
	// +optional
	Billing Billing `json:"billing,omitempty"`
}

// Billing names a provider's way of billing by the pod.
type Billing string

// The providers whose bills are known.
const (
	BillingAutopilot Billing = "Autopilot"
	BillingFargate   Billing = "Fargate"
)

// Sync says whether the pods have the size that the agent wants, or are held
// from it by a gate.
type Sync struct {
	Synced bool `json:"synced"`
	// +optional
	Reason Reason `json:"reason,omitempty"`
}
