package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MeasurementState says whether a workload's usage can be acted on.
type MeasurementState string

// The states of a measurement.
const (
	// MeasurementFresh means the backend answered with recent samples.
	MeasurementFresh MeasurementState = "Fresh"
	// MeasurementEmpty means the backend answered with no samples.
	MeasurementEmpty MeasurementState = "Empty"
	// MeasurementStale means the newest sample is too old.
	MeasurementStale MeasurementState = "Stale"
	// MeasurementAmbiguous means the samples may belong to another workload or cluster.
	MeasurementAmbiguous MeasurementState = "Ambiguous"
	// MeasurementUnavailable means the backend could not be used.
	MeasurementUnavailable MeasurementState = "Unavailable"
)

// Measurement is how the last attempt to read a workload's usage ended.
type Measurement struct {
	// State is empty until the first attempt ends.
	// +optional
	State MeasurementState `json:"state,omitempty"`
	// Cause identifies the problem, if there is one. Fresh usage can have one too.
	// +optional
	Cause MeasurementCause `json:"cause,omitempty"`
	// Message names the problem and its fix.
	// +optional
	Message string `json:"message,omitempty"`
	// Discovery is set when the server was found rather than named.
	// +optional
	Discovery Discovery `json:"discovery,omitzero"`
	// Pinning is what the kubelets' metrics say, if a Guaranteed pod with whole cores runs.
	// +optional
	Pinning Pinning `json:"pinning,omitzero"`
}

// Discovery is the choice of a Prometheus for a policy that names none.
type Discovery struct {
	// Address is the server's URL inside the cluster.
	Address string `json:"address"`
	// Reason says what led to it, and which candidates were passed over.
	Reason string `json:"reason"`
}

// MeasurementCause identifies a problem with a metrics backend or its data.
type MeasurementCause string

// Evidence is everything that a recommendation needs to know about usage.
// Amounts are millicores and bytes; ratios are parts per million.
type Evidence struct {
	// Query says what was asked, and of whom.
	Query Query `json:"query"`
	// Partial is set when the backend said that data may be missing.
	// +optional
	Partial bool `json:"partial,omitempty"`
	// Capped is set when series were dropped at the series cap.
	// +optional
	Capped bool `json:"capped,omitempty"`
	// Warnings are the backend's notices.
	// +optional
	Warnings []string `json:"warnings,omitempty"`
	// Containers is sorted by name.
	// +optional
	Containers []ContainerEvidence `json:"containers,omitempty"`
	// MeanPods is how many pods ran on average, in thousandths. Only prices depend on it.
	// +optional
	MeanPods MilliPods `json:"meanPodsMilli,omitempty"`
	// PeakPods is the most pods that ran at a full hour. A plan for nodes keeps room for them.
	// +optional
	PeakPods int64 `json:"peakPods,omitempty"`
}

// MilliPods counts pods in thousandths.
type MilliPods int64

// Query describes the request behind some evidence.
type Query struct {
	// Backend is prometheus, datadog, cloudwatch or vpa.
	Backend string `json:"backend"`
	// Address identifies the backend, without credentials.
	// +optional
	Address string `json:"address,omitempty"`
	// CPU is a query that returns this workload's CPU samples.
	// +optional
	CPU string `json:"cpu,omitempty"`
	// Memory is a query that returns this workload's memory samples.
	// +optional
	Memory string `json:"memory,omitempty"`
	// Start is the first step of the range.
	Start metav1.Time `json:"start"`
	// End is the last step of the range.
	End metav1.Time `json:"end"`
	// StepSeconds is the distance between samples.
	StepSeconds int64 `json:"stepSeconds"`
}

// ContainerEvidence is one container's usage.
type ContainerEvidence struct {
	Name string `json:"name"`
	// +optional
	CPU *Usage `json:"cpu,omitempty"`
	// +optional
	Memory *Usage `json:"memory,omitempty"`
	// SparseCPU is set when memory has samples where CPU mostly has none, as
	// when scrapes are too far apart for the rate window.
	// +optional
	SparseCPU bool `json:"sparseCpu,omitempty"`
	// ZeroCPU is set when most CPU samples are exactly zero, which is no evidence.
	// +optional
	ZeroCPU bool `json:"zeroCpu,omitempty"`
}

// Usage summarizes one resource's samples.
type Usage struct {
	// Points counts the steps that have a sample, from however many pods.
	Points int64 `json:"points"`
	// Oldest is the time of the first sample.
	Oldest metav1.Time `json:"oldest"`
	// Newest is the time of the last sample.
	Newest metav1.Time `json:"newest"`
	// Window holds the percentiles of all samples.
	Window Percentiles `json:"window"`
	// BusiestHour holds, for each percentile, the highest of the 24 hours of the day (UTC).
	BusiestHour Percentiles `json:"busiestHour"`
	// Peak is the largest sample, apart from those of a container's first minutes.
	Peak int64 `json:"peak"`
	// PodPeak is the largest sample of any one pod, where pods are averaged.
	// +optional
	PodPeak int64 `json:"podPeak,omitempty"`
	// Digest identifies the samples.
	Digest string `json:"digest"`
	// Surge summarizes the short window, where one is configured.
	// +optional
	Surge *SurgeUsage `json:"surge,omitempty"`
	// Forecasts holds one forecast for each risk at which Adaptive is used.
	// +optional
	Forecasts []Forecast `json:"forecasts,omitempty"`
	// Given is a size that the backend itself recommends, as a VPA does.
	// +optional
	Given int64 `json:"given,omitempty"`
	// Throttled is the recent share of CPU periods that were throttled, in the worst pod.
	// +optional
	Throttled int64 `json:"throttled,omitempty"`
	// TooShort is set when runs end too soon for their samples to show their usage.
	// +optional
	TooShort bool `json:"tooShort,omitempty"`
	// PointsSinceEdit counts the samples since someone raised the template's request.
	// +optional
	PointsSinceEdit int64 `json:"pointsSinceEdit,omitempty"`
	// StartupExcluded counts the samples that were left out as a pod's startup.
	// +optional
	StartupExcluded int64 `json:"startupExcluded,omitempty"`
	// Skew is set when, at a step in the last hour, one pod used far more than the others.
	// +optional
	Skew *PodSkew `json:"skew,omitempty"`
	// Coverage says how much time the samples stand for.
	// +optional
	Coverage *Coverage `json:"coverage,omitempty"`
	// Latest holds the last two steps, if both have a sample.
	// +optional
	Latest *LatestUsage `json:"latest,omitempty"`
	// StartPeak is the largest sample of a container's first minutes, which may
	// lie before the window.
	// +optional
	StartPeak int64 `json:"startPeak,omitempty"`
	// NoStart is set when no sample is known to be of a container's first minutes.
	// +optional
	NoStart bool `json:"noStart,omitempty"`
	// Impossible counts the samples that were dropped as larger than any node.
	// +optional
	Impossible int64 `json:"impossible,omitempty"`
	// KilledAt is the last step in which the backend counted an OOM kill.
	// +optional
	KilledAt *metav1.Time `json:"killedAt,omitempty"`
	// StarvedAt is the end of the last hour in which the container was starved of CPU.
	// +optional
	StarvedAt *metav1.Time `json:"starvedAt,omitempty"`
	// ThrottledAt is the end of the last hour in which it was throttled most of the time.
	// +optional
	ThrottledAt *metav1.Time `json:"throttledAt,omitempty"`
}

// Coverage is the time that a resource's samples stand for.
type Coverage struct {
	// Seconds is the longest time, from one sample to another, with samples in four
	// fifths of the steps in which the workload had a pod. For Jobs it is the time
	// that has samples.
	Seconds int64 `json:"seconds"`
	// WholeWindow is set when that is all of the window.
	// +optional
	WholeWindow bool `json:"wholeWindow,omitempty"`
	// Runs counts the finished runs of a workload whose pods run to completion.
	// +optional
	Runs *int64 `json:"runs,omitempty"`
	// Stale is set when the samples have stopped, though the workload had a pod.
	// +optional
	Stale bool `json:"stale,omitempty"`
}

// LatestUsage is the lower and the higher of two samples.
type LatestUsage struct {
	Low  int64 `json:"low"`
	High int64 `json:"high"`
}

// AnyPodPeak is the most that one pod used, which a limit must leave room for.
func (u Usage) AnyPodPeak() int64 { return max(u.Peak, u.PodPeak, u.StartPeak) }

// PodSkew compares the busiest pod of a workload with a typical one.
type PodSkew struct {
	// Pods counts the pods that were compared.
	Pods int64 `json:"pods"`
	// Pod names the busiest.
	Pod string `json:"pod"`
	// Busiest is that pod's usage.
	Busiest int64 `json:"busiest"`
	// Typical is the median pod's usage.
	Typical int64 `json:"typical"`
}

// SurgeUsage summarizes the most recent samples.
type SurgeUsage struct {
	// Points counts the samples in the short window.
	Points int64 `json:"points"`
	// Steps counts the samples that it could hold.
	Steps       int64       `json:"steps"`
	Percentiles Percentiles `json:"percentiles"`
}

// Percentiles holds every percentile that a policy can choose.
type Percentiles struct {
	P50 int64 `json:"p50"`
	P90 int64 `json:"p90"`
	P95 int64 `json:"p95"`
	P99 int64 `json:"p99"`
}
