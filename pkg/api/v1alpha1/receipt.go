package v1alpha1

import corev1 "k8s.io/api/core/v1"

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

// Of returns the derivation of cpu or memory, or nil.
func (c ContainerReceipt) Of(r corev1.ResourceName) *Derivation {
	if r == corev1.ResourceCPU {
		return c.CPU
	}
	return c.Memory
}

// Derivation finds one container's derivation of cpu or memory. It returns nil
// if there is none, or no receipt.
func (r *Receipt) Derivation(container string, resource corev1.ResourceName) *Derivation {
	if r == nil {
		return nil
	}
	for _, c := range r.Containers {
		if c.Name == container {
			return c.Of(resource)
		}
	}
	return nil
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
	// Original is the request that the workload's owner gave it.
	// +optional
	Original int64 `json:"original,omitempty"`
	// RisenFrom is the request from which the agent itself raised the baseline. It may
	// fall back to that even where allowDecrease is false.
	// +optional
	RisenFrom int64 `json:"risenFrom,omitempty"`
	// WatchedAWeek is set when the agent has watched the workload for a week.
	// +optional
	WatchedAWeek bool `json:"watchedAWeek,omitempty"`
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
	// BackUp is the request to return to at once, because usage stays above a
	// baseline that is below the original. Next is no less.
	// +optional
	BackUp int64 `json:"backUp,omitempty"`
	// Bound is the bound that set Target, if one did.
	// +optional
	Bound Bound `json:"bound,omitempty"`
	// Restraint is the rule that keeps Next from Target, if one does.
	// +optional
	Restraint Restraint `json:"restraint,omitempty"`
}

// Parameters are the settings that a derivation used.
type Parameters struct {
	// Risk is set where the estimator is Adaptive, which has no percentile.
	// +optional
	Risk       Risk  `json:"risk,omitempty"`
	Percentile int32 `json:"percentile"`
	// Overhead is the share that is added: 200000 is 20%.
	// +optional
	Overhead int64 `json:"overhead,omitempty"`
	// +optional
	BurstSensitivity int64 `json:"burstSensitivity,omitempty"`
	// BurstWithinPeak stops the burst step at the peak with its overhead.
	// +optional
	BurstWithinPeak bool `json:"burstWithinPeak,omitempty"`
	// SurgeTrigger is absent where surge is off.
	// +optional
	SurgeTrigger int64 `json:"surgeTrigger,omitempty"`
	// +optional
	SurgePercentile int32 `json:"surgePercentile,omitempty"`
	// FromCPURatio is memory in GiB per core, where memory follows CPU.
	// +optional
	FromCPURatio int64 `json:"fromCpuRatio,omitempty"`
	// +optional
	MinAllowed int64 `json:"minAllowed,omitempty"`
	// MaxAllowed is absent for no ceiling.
	// +optional
	MaxAllowed int64 `json:"maxAllowed,omitempty"`
	// MaxIncrease caps a step up, as a share of the baseline. It is 0 for no cap.
	MaxIncrease int64 `json:"maxIncrease"`
	// MaxDecrease caps a step down, as a share of the baseline. It is 0 for no cap.
	MaxDecrease   int64 `json:"maxDecrease"`
	AllowDecrease bool  `json:"allowDecrease"`
	// MinimumDataPoints is how many samples are needed, at first and after a
	// raise of the template.
	MinimumDataPoints int64 `json:"minimumDataPoints"`
	// MinimumHistorySeconds is what usage must cover before a decrease. Where it is
	// absent, so is the first week's floor.
	// +optional
	MinimumHistorySeconds int64 `json:"minimumHistorySeconds,omitempty"`
	// FullConfidenceRuns is how many finished runs of a Job give full confidence.
	// Where it is absent, only time and samples count.
	// +optional
	FullConfidenceRuns int64 `json:"fullConfidenceRuns,omitempty"`
}

// Hold is a reason not to lower a request.
type Hold string

// The holds.
const (
	// HoldPartialAnswer means that the backend said data may be missing.
	HoldPartialAnswer Hold = "PartialAnswer"
	// HoldSeriesCapped means that series were dropped at the series cap.
	HoldSeriesCapped Hold = "SeriesCapped"
	// HoldRunsTooShort means that runs end too soon for samples to show their usage.
	HoldRunsTooShort Hold = "RunsTooShort"
	// HoldThrottled means that the CPU limit caps usage, which hides demand.
	HoldThrottled Hold = "Throttled"
	// HoldTemplateRaised means that someone raised the template's request, and
	// too few samples have followed.
	HoldTemplateRaised Hold = "TemplateRaised"
	// HoldOOMKilled means that the container was OOM-killed within the window.
	HoldOOMKilled Hold = "OOMKilled"
	// HoldStarved means that the container was starved of CPU within the window,
	// which hides demand.
	HoldStarved Hold = "Starved"
	// HoldBackedUp means that the request went back up less than two days ago.
	HoldBackedUp Hold = "BackedUp"
	// HoldStale means that this resource's samples have stopped.
	HoldStale Hold = "Stale"
	// HoldShortHistory means that usage does not cover minimumHistory.
	HoldShortHistory Hold = "ShortHistory"
)

// Bound is a floor or ceiling that set a target.
type Bound string

// The bounds.
const (
	BoundMin      Bound = "min"
	BoundMax      Bound = "max"
	BoundOOMFloor Bound = "oomFloor"
)

// Restraint is a rule that keeps the next request from the target.
type Restraint string

// The restraints.
const (
	// RestraintMinChange means that the change is too small to be worth making.
	RestraintMinChange Restraint = "MinChange"
	// RestraintSmallGain means that Adaptive expects too little of a resize.
	RestraintSmallGain Restraint = "SmallGain"
	// RestraintMaxIncrease means that the step up is capped.
	RestraintMaxIncrease Restraint = "MaxIncrease"
	// RestraintMaxDecrease means that the step down is capped.
	RestraintMaxDecrease Restraint = "MaxDecrease"
	// RestraintNoDecrease means that allowDecrease is false.
	RestraintNoDecrease Restraint = "NoDecrease"
	// RestraintHold means that the derivation's holds forbid a decrease.
	RestraintHold Restraint = "Hold"
	// RestraintFirstWeek means that the request stays at half of the original or
	// more, until usage covers six days.
	RestraintFirstWeek Restraint = "FirstWeek"
	// RestraintLatestUsage means that a lower request would have to go back up at once.
	RestraintLatestUsage Restraint = "LatestUsage"
	// RestraintConfidenceMargin means that the margin for a short history is
	// left out, because allowDecrease is false and it could not be taken back.
	RestraintConfidenceMargin Restraint = "ConfidenceMargin"
)

// Step is one link of the chain. Before and After are rounded up; the chain
// carries the fraction on to the bounds.
type Step struct {
	Name   StepName `json:"name"`
	Before int64    `json:"before"`
	After  int64    `json:"after"`
	// Factor is what the step multiplied by, if it is that kind of step.
	// +optional
	Factor int64 `json:"factor,omitempty"`
	// Note says in a few words what the step did.
	// +optional
	Note string `json:"note,omitempty"`
}

// StepName identifies a step.
type StepName string

// The steps. A chain starts with one of the first five.
const (
	StepPercentile   StepName = "percentile"
	StepSurge        StepName = "surge"
	StepAdaptive     StepName = "adaptive"
	StepVPATarget    StepName = "vpaTarget"
	StepFromCPU      StepName = "memoryFromCpuRatio"
	StepOverhead     StepName = "overhead"
	StepBurst        StepName = "burst"
	StepConfidence   StepName = "confidence"
	StepBounds       StepName = "bounds"
	StepBackUp       StepName = "backUp"
	StepChangeFilter StepName = "changeFilter"
)
