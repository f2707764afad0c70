package v1alpha1

// Watch says how the agent's watch on a workload's metrics is going.
type Watch struct {
	// Unseen lists the signals that the backend lacks for some running container.
	// +optional
	Unseen []WatchSignal `json:"unseen,omitempty"`
	// Failure says why nothing can be read.
	// +optional
	Failure string `json:"failure,omitempty"`
	// +optional
	Source *WatchSource `json:"source,omitempty"`
}

// WatchSignal is a kind of series in which the watch sees harm.
type WatchSignal string

// The signals.
const (
	SignalUsage      WatchSignal = "Usage"
	SignalPressure   WatchSignal = "Pressure"
	SignalThrottling WatchSignal = "Throttling"
	SignalOOMEvents  WatchSignal = "OOMEvents"
)

// WatchSource is a copy of what a policy sets in metricsSource, so that the watch
// can read on when the policy is invalid or gone. It holds no credential and names
// no Secret, and it is resolved over the defaults as the policy was.
type WatchSource struct {
	// Address, Matchers, LabelNames, MetricNames and TLS are those of metricsSource.prometheus.
	// +optional
	Address string `json:"address,omitempty"`
	// +optional
	Matchers map[string]string `json:"matchers,omitempty"`
	// +optional
	LabelNames LabelNames `json:"labelNames,omitzero"`
	// +optional
	MetricNames MetricNames `json:"metricNames,omitzero"`
	// +optional
	TLS *PrometheusTLS `json:"tls,omitempty"`
	// +optional
	CloudWatch *CloudWatchSource `json:"cloudwatch,omitempty"`
	// +optional
	QueryStep Duration `json:"queryStep,omitempty"`
	// +optional
	RateWindow Duration `json:"rateWindow,omitempty"`
	// +optional
	CPURecordingMetric string `json:"cpuRecordingMetric,omitempty"`
	// CredentialsOmitted is set if the policy had credentials of its own. A backend
	// that it named with them is left out too.
	// +optional
	CredentialsOmitted bool `json:"credentialsOmitted,omitempty"`
}
