package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AttunePolicyStatus is a capped summary of a policy's AttuneWorkload records.
// It is output only: no decision reads it.
// ---
// Only the agent writes it, so managedFields need not list its fields.
// +structType=atomic
type AttunePolicyStatus struct {
	// The generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The update type in effect, after defaults.
	// +optional
	Type UpdateType `json:"type,omitempty"`
	// Ready, Resizing, Degraded, ScheduleBlocked, ResizeBlocked,
	// SafetyObservation, TemplatePersistence, GitOpsPullRequest, Synced and
	// CredentialsExposed.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Counts over all of the policy's workloads.
	// +optional
	Workloads WorkloadCounts `json:"workloads"`
	// The first workloads by name, up to maxStatusRecommendations.
	// +listType=atomic
	// +optional
	Recommendations []WorkloadRecommendation `json:"recommendations,omitempty"`
	// What the recommendations save and add, over all replicas.
	// +optional
	Savings *PolicySavings `json:"savings,omitempty"`
	// The latest 50 entries, oldest first. kubectl attune history shows more.
	// +listType=atomic
	// +optional
	ResizeHistory []ResizeHistoryEntry `json:"resizeHistory,omitempty"`
	// The cooldown of the workload that has backed off furthest.
	// +optional
	Cooldown *CooldownStatus `json:"cooldown,omitempty"`
	// The progress of open canaries.
	// +optional
	Canary *CanaryStatus `json:"canary,omitempty"`
	// Problems with single workloads, at most 10.
	// +listType=atomic
	// +optional
	WorkloadErrors []WorkloadError `json:"workloadErrors,omitempty"`
	// The policy's latest pull request.
	// +optional
	GitOpsPR *GitOpsPRStatus `json:"gitopsPR,omitempty"`
	// When this status last changed.
	// +optional
	LastReconcileTime *metav1.Time `json:"lastReconcileTime,omitempty"`
}

// WorkloadCounts counts a policy's workloads and pods.
type WorkloadCounts struct {
	// Workloads that this policy sizes.
	// +optional
	Discovered int32 `json:"discovered"`
	// Workloads with a recommendation from fresh data.
	// +optional
	WithRecommendations int32 `json:"withRecommendations"`
	// Workloads with a change under way or under observation.
	// +optional
	Resized int32 `json:"resized"`
	// Workloads whose next size differs from their current one and has not
	// been started.
	// +optional
	Pending int32 `json:"pending"`
	// Pods whose resize waits for room on their node.
	// +optional
	Deferred int32 `json:"deferred"`
	// Pods whose node can never fit their new size.
	// +optional
	Infeasible int32 `json:"infeasible"`
	// The samples of the workload that is furthest along.
	// +optional
	DataPointsCollected int32 `json:"dataPointsCollected"`
	// The samples that a container needs: minimumDataPoints.
	// +optional
	DataPointsRequired int32 `json:"dataPointsRequired"`
}

// WorkloadRecommendation is the recommendation for one workload.
type WorkloadRecommendation struct {
	// The workload's name.
	Workload string `json:"workload"`
	// The workload's kind.
	Kind WorkloadKind `json:"kind"`
	// The data is too old to act on.
	// +optional
	Stale bool `json:"stale,omitempty"`
	// The time of the newest sample behind the recommendation.
	// +optional
	LastDataTime *metav1.Time `json:"lastDataTime,omitempty"`
	// +listType=atomic
	// +optional
	Containers []ContainerRecommendation `json:"containers,omitempty"`
}

// ContainerRecommendation is the recommendation for one container.
type ContainerRecommendation struct {
	// The container's name.
	Name string `json:"name"`
	// How far the data can be trusted, 0 to 1: the lower of CPU's and memory's.
	// +optional
	Confidence Decimal `json:"confidence,omitempty"`
	// The samples behind the recommendation: the fewer of CPU's and memory's.
	// +optional
	DataPoints int32 `json:"dataPoints"`
	// When the recommendation was computed.
	// +optional
	LastUpdated *metav1.Time `json:"lastUpdated,omitempty"`
	// The size that the container has.
	// +optional
	Current Size `json:"current,omitzero"`
	// The size of the next change.
	// +optional
	Recommended Size `json:"recommended,omitzero"`
	// The size that the changes lead to.
	// +optional
	Target Size `json:"target,omitzero"`
	// The result of each step.
	// +optional
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Explanation shows how a container's sizes came about.
type Explanation struct {
	// +optional
	CPU *ResourceExplanation `json:"cpu,omitempty"`
	// +optional
	Memory *ResourceExplanation `json:"memory,omitempty"`
}

// ResourceExplanation holds the result of each step for one resource. A step
// that did not run is absent.
type ResourceExplanation struct {
	// The percentile of usage that the steps start from.
	// +optional
	RawPercentile Quantity `json:"rawPercentile,omitempty"`
	// +optional
	AfterOverhead Quantity `json:"afterOverhead,omitempty"`
	// The margin for peaks far above the 95th percentile.
	// +optional
	BurstFactor Decimal `json:"burstFactor,omitempty"`
	// +optional
	AfterBurst Quantity `json:"afterBurst,omitempty"`
	// The margin for a short history.
	// +optional
	ConfidenceFactor Decimal `json:"confidenceFactor,omitempty"`
	// +optional
	AfterConfidence Quantity `json:"afterConfidence,omitempty"`
	// The bound that moved the size: min or max.
	// +optional
	BoundsApplied string `json:"boundsApplied,omitempty"`
	// The target.
	// +optional
	AfterBounds Quantity `json:"afterBounds,omitempty"`
	// The rule that keeps the next size from the target.
	// +optional
	ChangeFilterApplied string `json:"changeFilterApplied,omitempty"`
	// +optional
	AfterChangeFilter Quantity `json:"afterChangeFilter,omitempty"`
	// The next size.
	// +optional
	Final Quantity `json:"final,omitempty"`
	// What else shaped the size, such as surge or allowDecrease=false.
	// +optional
	FinalAdjustment string `json:"finalAdjustment,omitempty"`
}

// PolicySavings adds up requests over all replicas with fresh recommendations.
type PolicySavings struct {
	// The CPU that would be freed.
	// +optional
	CPURequestReduction Millicores `json:"cpuRequestReduction"`
	// The memory that would be freed.
	// +optional
	MemoryRequestReduction Bytes `json:"memoryRequestReduction"`
	// The CPU that would be added.
	// +optional
	CPURequestIncrease Millicores `json:"cpuRequestIncrease"`
	// The memory that would be added.
	// +optional
	MemoryRequestIncrease Bytes `json:"memoryRequestIncrease"`
	// The CPU that is requested now.
	// +optional
	CPURequestTotal Millicores `json:"cpuRequestTotal"`
	// The memory that is requested now.
	// +optional
	MemoryRequestTotal Bytes `json:"memoryRequestTotal"`
	// The price of what would be freed, such as $12.50.
	// +optional
	EstimatedMonthlySavings string `json:"estimatedMonthlySavings,omitempty"`
	// The price of what would be added.
	// +optional
	EstimatedMonthlyCostIncrease string `json:"estimatedMonthlyCostIncrease,omitempty"`
}

// ResizeHistoryEntry is one resource of one container in one change.
type ResizeHistoryEntry struct {
	// When the change was applied.
	Timestamp metav1.Time `json:"timestamp"`
	// The workload's name.
	Workload string `json:"workload"`
	// +optional
	Container string `json:"container,omitempty"`
	// cpu or memory.
	// +optional
	Resource corev1.ResourceName `json:"resource,omitempty"`
	// The request before the change.
	// +optional
	From Quantity `json:"from,omitempty"`
	// The request after it.
	// +optional
	To Quantity `json:"to,omitempty"`
	// InPlace, Eviction, Surge, Admission, TemplatePersistence or HPATarget.
	Method string `json:"method"`
	// Success, Failed, Reverted, Evicted or TemplatePatched.
	Result string `json:"result"`
	// Why the change was made, failed or was reverted.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// CooldownStatus is a cooldown after backoff.
type CooldownStatus struct {
	// The wait between changes.
	EffectiveCooldown Duration `json:"effectiveCooldown"`
	// How many times the configured cooldown that is.
	BackoffMultiplier int32 `json:"backoffMultiplier"`
	// The reverts in a row behind the backoff.
	ConsecutiveReverts int32 `json:"consecutiveReverts"`
}

// CanaryStatus is the progress of a policy's canaries.
type CanaryStatus struct {
	// CanaryInProgress while any workload's is, else FullRollout.
	Phase CanaryPhase `json:"phase"`
	// +listType=atomic
	// +optional
	Workloads []CanaryWorkload `json:"workloads,omitempty"`
}

// CanaryWorkload is the canary of one workload.
type CanaryWorkload struct {
	// The workload's name.
	Workload string `json:"workload"`
	// CanaryInProgress or FullRollout.
	Phase CanaryPhase `json:"phase"`
	// The pods that got the change first.
	// +listType=atomic
	// +optional
	Pods []string `json:"pods,omitempty"`
}

// WorkloadError is a problem with one workload.
type WorkloadError struct {
	// The workload's name.
	Workload string `json:"workload"`
	// The kind of problem.
	// +optional
	Reason string `json:"reason,omitempty"`
	// What went wrong.
	Error string `json:"error"`
}
