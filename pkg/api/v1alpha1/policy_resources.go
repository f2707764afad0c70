package v1alpha1

// Tuning holds the settings of one resource that a container can override.
type Tuning struct {
	// How usage becomes a size. Percentile takes a percentile and adds margins.
	// Adaptive chooses its own margin from the workload's history, and ignores
	// percentile, overhead and burstSensitivity. Default: Percentile.
	// +optional
	Estimator Estimator `json:"estimator,omitempty"`
	// How much risk of running short the Adaptive estimator takes. Default: Low.
	// +optional
	Risk Risk `json:"risk,omitempty"`
	// The percentile of usage to start from: 50, 90, 95 or 99. The higher of the
	// whole window's and the busiest hour of the day's counts. Default: 95 for
	// CPU, 99 for memory.
	// +kubebuilder:validation:Enum=50;90;95;99
	// +optional
	Percentile *int32 `json:"percentile,omitempty"`
	// The percentage added to the percentile, 0 to 1000. Default: "20" for CPU,
	// "30" for memory.
	// +optional
	Overhead Decimal `json:"overhead,omitempty"`
	// How much is added for each doubling of the peak over the 95th percentile,
	// once the peak is more than three times as high. 0 to 1. Default: "0.1".
	// +optional
	BurstSensitivity Decimal `json:"burstSensitivity,omitempty"`
	// The smallest request to recommend. Default: 1m for CPU, 4Mi for memory.
	// +optional
	MinAllowed Quantity `json:"minAllowed,omitempty"`
	// The largest request to recommend. Default: no ceiling.
	// +optional
	MaxAllowed Quantity `json:"maxAllowed,omitempty"`
	// The most that one change moves the request, in percent, 1 to 100.
	// Default: 50 for CPU, 30 for memory.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxChangePercent *int32 `json:"maxChangePercent,omitempty"`
	// Overrides maxChangePercent for increases. 1 to 10000.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	MaxIncreasePercent *int32 `json:"maxIncreasePercent,omitempty"`
	// Overrides maxChangePercent for decreases. 1 to 100.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxDecreasePercent *int32 `json:"maxDecreasePercent,omitempty"`
	// Whether the request may fall. Default: true for CPU, false for memory.
	// +optional
	AllowDecrease *bool `json:"allowDecrease,omitempty"`
	// RequestsOnly leaves the limit alone. RequestsAndLimits keeps the ratio of
	// limit to request, and never creates a limit. Default: RequestsOnly.
	// +optional
	ControlledValues ControlledValues `json:"controlledValues,omitempty"`
	// The smallest limit to set under RequestsAndLimits.
	// +optional
	MinLimit Quantity `json:"minLimit,omitempty"`
	// The largest limit to set under RequestsAndLimits.
	// +optional
	MaxLimit Quantity `json:"maxLimit,omitempty"`
}

// MemoryTuning holds the memory settings that a container can override.
type MemoryTuning struct {
	Tuning `json:",inline"`

	// A memory limit is never lowered below the window's peak usage plus this
	// percentage. 0 to 100. Default: 10.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	DecreaseUsageMarginPercent *int32 `json:"decreaseUsageMarginPercent,omitempty"`
	// Sizes memory as this many GiB for each recommended core, in place of its
	// measured usage. For example "2".
	// +optional
	MemoryFromCPURatio Decimal `json:"memoryFromCpuRatio,omitempty"`
}

// PolicyWide holds the settings of one resource that all containers share.
type PolicyWide struct {
	// Sets the limit to this many times the request, in place of the present
	// ratio. 1 to 100. Needs controlledValues: RequestsAndLimits.
	// +optional
	LimitMultiplier Decimal `json:"limitMultiplier,omitempty"`
	// Follows a sudden rise in usage that the long window would dilute. Off
	// unless set; surge: {} turns it on with its defaults.
	// +optional
	Surge *Surge `json:"surge,omitempty"`
}

// CPUPolicy says how CPU is sized.
type CPUPolicy struct {
	Tuning     `json:",inline"`
	PolicyWide `json:",inline"`

	// Gives containers more CPU while they start. Off unless set.
	// +optional
	StartupBoost *StartupBoost `json:"startupBoost,omitempty"`
}

// MemoryPolicy says how memory is sized.
type MemoryPolicy struct {
	MemoryTuning `json:",inline"`
	PolicyWide   `json:",inline"`

	// Raises memory within seconds of an OOM kill. Off unless set; oomBump: {}
	// turns it on with its defaults.
	// +optional
	OOMBump *OOMBump `json:"oomBump,omitempty"`
}

// Surge replaces the long window's percentile with a short window's.
type Surge struct {
	// How many times the long percentile the short one must reach. Above 1.
	// Default: "1.5".
	// +optional
	TriggerRatio Decimal `json:"triggerRatio,omitempty"`
	// The percentile of the short window: 50, 90, 95 or 99. Default: 99.
	// +kubebuilder:validation:Enum=50;90;95;99
	// +optional
	Percentile *int32 `json:"percentile,omitempty"`
	// The length of the short window, from 5m up to the historyWindow. It must
	// hold three samples and half of its steps. Default: 30m.
	// +optional
	Window Duration `json:"window,omitempty"`
}

// StartupBoost raises the CPU request for a time after a container starts.
type StartupBoost struct {
	// How many times the recommended CPU a starting container gets, capped by
	// maxAllowed. Above 1, up to 10. Required here or in the defaults.
	// +optional
	Multiplier Decimal `json:"multiplier,omitempty"`
	// How long the boost lasts. 10s to 1h. Required here or in the defaults.
	// +optional
	Duration Duration `json:"duration,omitempty"`
	// Leaves CPU samples from the boost out of the recommendation. Default: false.
	// +optional
	ExcludeFromHistory *bool `json:"excludeFromHistory,omitempty"`
}

// OOMBump raises memory after OOM kills. Bump number n is the larger of
// origin x ratio^n and origin + minBump x n, where the origin is the request
// before the first.
type OOMBump struct {
	// The factor of each bump. Above 1, up to 10. Default: "1.2".
	// +optional
	Ratio Decimal `json:"ratio,omitempty"`
	// The least that each bump adds. Default: 100Mi.
	// +optional
	MinBump Quantity `json:"minBump,omitempty"`
	// How many bumps may follow each other. 1 to 100. Default: 3.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxBumps *int32 `json:"maxBumps,omitempty"`
	// How long memory stays at or above the bumped size. At least 1m. Default: 24h.
	// +optional
	Hold Duration `json:"hold,omitempty"`
}

// Estimator is a way to turn usage into a size.
//
// +kubebuilder:validation:Enum=Percentile;Adaptive
type Estimator string

// The estimators.
const (
	EstimatorPercentile Estimator = "Percentile"
	EstimatorAdaptive   Estimator = "Adaptive"
)

// Risk is how closely the Adaptive estimator follows usage.
//
// +kubebuilder:validation:Enum=Low;Moderate
type Risk string

// The risk levels.
const (
	RiskLow      Risk = "Low"
	RiskModerate Risk = "Moderate"
)

// ControlledValues says whether limits move with requests.
//
// +kubebuilder:validation:Enum=RequestsOnly;RequestsAndLimits
type ControlledValues string

// The choices of what to control.
const (
	RequestsOnly      ControlledValues = "RequestsOnly"
	RequestsAndLimits ControlledValues = "RequestsAndLimits"
)
