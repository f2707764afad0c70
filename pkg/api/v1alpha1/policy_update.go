package v1alpha1

// UpdateStrategy says whether, when and where recommendations are applied.
type UpdateStrategy struct {
	// Observe only reports how much data it has. Recommend computes sizes and
	// resizes nothing. OneShot resizes one pod of each workload per cooldown.
	// Canary resizes a share of the pods first. Auto resizes all of them.
	// Default: Recommend.
	// +optional
	Type UpdateType `json:"type,omitempty"`
	// The wait between changes to one workload. It doubles with each revert in
	// a row, up to 16 times. At least 1m. Default: 1h.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || duration(self) >= duration('1m')",message="cooldown must be at least 1m, or omit the field for the default"
	// +optional
	Cooldown Duration `json:"cooldown,omitempty"`
	// How long a request or limit that someone raised, in a pod or in the pod
	// template, is not lowered. It then falls step by step. 0s to 90d. Default: 72h.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || duration(self) <= duration('2160h')",message="manualRaiseHold must be at most 90d, for example 72h"
	// +optional
	ManualRaiseHold Duration `json:"manualRaiseHold,omitempty"`
	// Takes a change back when it harms a pod: at once for an OOM kill or two
	// restarts, and at the end of the observation period for lost readiness,
	// CPU throttling above 50% or a breached guardrail. Default: true.
	// +optional
	AutoRevert *bool `json:"autoRevert,omitempty"`
	// How long resized pods are watched. At least 1m. Default: the canary's
	// observationPeriod, else 5m.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || duration(self) >= duration('1m')",message="safetyObservationPeriod must be at least 1m, or omit the field for the default"
	// +optional
	SafetyObservationPeriod Duration `json:"safetyObservationPeriod,omitempty"`
	// Prometheus queries that must stay healthy after a resize. The list is
	// inherited whole.
	// +kubebuilder:validation:MaxItems=20
	// +listType=map
	// +listMapKey=name
	// +optional
	SLOGuardrails []SLOGuardrail `json:"sloGuardrails,omitempty"`
	// The first share of pods under type: Canary.
	// +optional
	Canary *Canary `json:"canary,omitempty"`
	// InPlaceOnly evicts only as evictAfterHarm says. InPlaceOrRecreate evicts a
	// pod whose node cannot fit its new size, within disruption budgets and never
	// the last running replica. Default: InPlaceOnly.
	// +optional
	ResizeMethod ResizeMethod `json:"resizeMethod,omitempty"`
	// Under InPlaceOnly, replace a harmed pod whose node has no room to give its
	// size back, by an eviction or a surge. Default: true, unless resizeMethod is set
	// to InPlaceOnly.
	// +optional
	EvictAfterHarm *bool `json:"evictAfterHarm,omitempty"`
	// How many pods of a workload may await the kubelet at once. 1 to 50.
	// Default: 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=50
	// +optional
	MaxConcurrentResizes *int32 `json:"maxConcurrentResizes,omitempty"`
	// The most CPU that the policy adds to requests in a minute, for example
	// 4000m. Default: no limit.
	// +optional
	MaxCPUIncreasePerMinute Quantity `json:"maxCpuIncreasePerMinute,omitempty"`
	// The most memory that the policy adds to requests in a minute, for example
	// 8Gi. Default: no limit.
	// +optional
	MaxMemoryIncreasePerMinute Quantity `json:"maxMemoryIncreasePerMinute,omitempty"`
	// The most CPU that the policy adds to requests per cooldown, for example
	// 4. Default: no limit.
	// +optional
	MaxTotalCPUIncrease Quantity `json:"maxTotalCpuIncrease,omitempty"`
	// The most memory that the policy adds to requests per cooldown, for example
	// 8Gi. Default: no limit.
	// +optional
	MaxTotalMemoryIncrease Quantity `json:"maxTotalMemoryIncrease,omitempty"`
	// When changes may start. Reverts run at any time. Default: always.
	// +optional
	Schedule *Schedule `json:"schedule,omitempty"`
	// Sizes new pods as they are created. The label
	// attune.io/initial-sizing=disabled leaves a namespace out, and one named kube-*
	// needs the value enabled. Default: true under OneShot, Canary and Auto.
	// +optional
	InitialSizing *bool `json:"initialSizing,omitempty"`
	// Keep leaves a Guaranteed pod in its class. AllowBurstable lets a new pod, a
	// template or a file leave it: requests fall, and limits stay. No running pod
	// is restarted for this. Pods of critical priority or with pinned cores keep
	// their class. Default: Keep.
	// +optional
	QoSClass QoSClassPolicy `json:"qosClass,omitempty"`
	// Gives a new pod the requests that its template lacks, if a node and the
	// quotas have room. Needs initialSizing. Default: false.
	// +optional
	AddMissingRequests *bool `json:"addMissingRequests,omitempty"`
	// Writes sizes to the workload's pod template, which starts a rollout.
	// +optional
	TemplatePersistence *TemplatePersistence `json:"templatePersistence,omitempty"`
	// Moves every HPA's utilization targets with the requests, as if it had the
	// annotation attune.io/auto-tune: "true", unless it has another value there.
	// A target that is not tuned holds its request. Default: false.
	// +optional
	TuneHPAs *bool `json:"tuneHPAs,omitempty"`
	// Bounds on the utilization target of a tuned HPA.
	// +optional
	HPATargetBounds *HPATargetBounds `json:"hpaTargetBounds,omitempty"`
	// Publishes recommendations for GitOps tools.
	// +optional
	Export *Export `json:"export,omitempty"`
	// How many workloads status.recommendations lists. It limits the summary
	// only. 0 to 500. Default: 100.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=500
	// +optional
	MaxStatusRecommendations *int32 `json:"maxStatusRecommendations,omitempty"`
	// Whether status.recommendations shows each step's result. Default: true.
	// +optional
	IncludeExplanationsInStatus *bool `json:"includeExplanationsInStatus,omitempty"`
}

// UpdateType is how far a policy goes.
//
// +kubebuilder:validation:Enum=Observe;Recommend;OneShot;Canary;Auto
type UpdateType string

// The update types.
const (
	UpdateObserve   UpdateType = "Observe"
	UpdateRecommend UpdateType = "Recommend"
	UpdateOneShot   UpdateType = "OneShot"
	UpdateCanary    UpdateType = "Canary"
	UpdateAuto      UpdateType = "Auto"
)

// Resizes reports whether the type changes running pods.
func (t UpdateType) Resizes() bool {
	return t == UpdateOneShot || t == UpdateCanary || t == UpdateAuto
}

// ResizeMethod says whether a pod may be evicted to get its new size.
//
// +kubebuilder:validation:Enum=InPlaceOnly;InPlaceOrRecreate
type ResizeMethod string

// The resize methods.
const (
	InPlaceOnly       ResizeMethod = "InPlaceOnly"
	InPlaceOrRecreate ResizeMethod = "InPlaceOrRecreate"
)

// SLOGuardrail reverts a change when a query crosses a threshold. A query that
// fails or gives no finite value reverts nothing, and is reported.
type SLOGuardrail struct {
	// The name shown in history, as slo:<name>.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// A PromQL query. It may use {{ .Namespace }}, {{ .WorkloadName }} and
	// {{ .PodName }}.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Query string `json:"query"`
	// The value that the result must not cross, for example "0.5".
	Threshold Decimal `json:"threshold"`
	// The side of the threshold that is a breach. Default: above.
	// +optional
	Comparison Comparison `json:"comparison,omitempty"`
	// How long after the resize the query is judged. At least 1m. Default: 5m.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || duration(self) >= duration('1m')",message="evaluationWindow must be at least 1m, or omit the field for the default"
	// +optional
	EvaluationWindow Duration `json:"evaluationWindow,omitempty"`
}

// Comparison is the side of a threshold that is a breach.
//
// +kubebuilder:validation:Enum=above;below
type Comparison string

// The comparisons.
const (
	ComparisonAbove Comparison = "above"
	ComparisonBelow Comparison = "below"
)

// Canary describes the pods that get a change first.
type Canary struct {
	// The share of each workload's pods, rounded up to at least one. 1 to 100.
	// Default: 10.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	Percentage *int32 `json:"percentage,omitempty"`
	// How long the canary pods are watched. At least 1m. Default: the
	// safetyObservationPeriod.
	// +optional
	ObservationPeriod Duration `json:"observationPeriod,omitempty"`
	// Resizes the other pods once the canaries pass. Otherwise they wait for
	// kubectl attune promote. Default: false.
	// +optional
	AutoPromote *bool `json:"autoPromote,omitempty"`
}

// Schedule limits when changes may start.
type Schedule struct {
	// The times of day. Default: the whole day.
	// +kubebuilder:validation:MaxItems=24
	// +listType=atomic
	// +optional
	Windows []TimeWindow `json:"windows,omitempty"`
	// Full English day names in any case, such as Monday. An overnight window
	// belongs to the day it starts. Default: every day.
	// +kubebuilder:validation:MaxItems=14
	// +kubebuilder:validation:items:MaxLength=32
	// +listType=atomic
	// +optional
	DaysOfWeek []string `json:"daysOfWeek,omitempty"`
	// An IANA time zone, such as America/New_York. Default: UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Timezone string `json:"timezone,omitempty"`
}

// TimeWindow is a part of the day. An end before the start runs overnight.
//
// +kubebuilder:validation:XValidation:rule="self.start != self.end",message="start and end must differ, or the window never opens; for example 22:00 to 06:00"
type TimeWindow struct {
	// The first minute, as HH:MM in quotes.
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule="self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')",message="must be a time of day such as 02:00 or 22:30"
	Start string `json:"start"`
	// The minute after the last, as HH:MM in quotes.
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule="self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')",message="must be a time of day such as 06:00 or 22:30"
	End string `json:"end"`
}

// TemplatePersistence writes sizes to the workload's pod template.
type TemplatePersistence struct {
	// Turns it on. Leave it off where a GitOps tool owns the template.
	// Default: false.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// AfterSuccessfulResize writes a size that pods were resized to.
	// OnRecommendation also works under type: Recommend.
	// Default: AfterSuccessfulResize.
	// +optional
	When PersistWhen `json:"when,omitempty"`
}

// PersistWhen is the moment at which a template is written.
//
// +kubebuilder:validation:Enum=AfterSuccessfulResize;OnRecommendation
type PersistWhen string

// The moments.
const (
	PersistAfterSuccessfulResize PersistWhen = "AfterSuccessfulResize"
	PersistOnRecommendation      PersistWhen = "OnRecommendation"
)

// HPATargetBounds limits retuned HPA targets. It does not turn retuning on.
type HPATargetBounds struct {
	// Bounds on a CPU utilization target.
	// +optional
	CPU PercentBounds `json:"cpu,omitzero"`
	// Bounds on a memory utilization target.
	// +optional
	Memory PercentBounds `json:"memory,omitzero"`
}

// PercentBounds is a range of utilization percentages.
//
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || self.min <= self.max",message="min must not be above max, for example min: 50 and max: 90"
type PercentBounds struct {
	// The lowest target. Default: none.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Min *int32 `json:"min,omitempty"`
	// The highest target. Default: none.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Max *int32 `json:"max,omitempty"`
}
