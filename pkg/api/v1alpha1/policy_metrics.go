package v1alpha1

// MetricsSource says where usage comes from.
//
// +kubebuilder:validation:XValidation:rule="[has(self.prometheus), has(self.datadog), has(self.cloudwatch), has(self.vpa)].filter(set, set).size() <= 1",message="set at most one of prometheus, datadog, cloudwatch and vpa"
type MetricsSource struct {
	// Reads cAdvisor series from Prometheus or a store with its API. With no
	// backend here or in the defaults, the agent looks for a Prometheus.
	// +optional
	Prometheus *PrometheusSource `json:"prometheus,omitempty"`
	// Reads container metrics from Datadog.
	// +optional
	Datadog *DatadogSource `json:"datadog,omitempty"`
	// Reads Container Insights metrics from CloudWatch.
	// +optional
	CloudWatch *CloudWatchSource `json:"cloudwatch,omitempty"`
	// Takes a VerticalPodAutoscaler's target in place of a percentile, at full
	// confidence.
	// +optional
	VPA *VPASource `json:"vpa,omitempty"`

	// How much history is read. 1h to 30d. Default: 7d.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || (duration(self) >= duration('1h') && duration(self) <= duration('720h'))",message="historyWindow must be at least 1h and at most 30d, for example 7d"
	// +optional
	HistoryWindow Duration `json:"historyWindow,omitempty"`
	// The time between samples. 10s to 1h. Default: 5m.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || (duration(self) >= duration('10s') && duration(self) <= duration('1h'))",message="queryStep must be at least 10s and at most 1h, for example 5m"
	// +optional
	QueryStep Duration `json:"queryStep,omitempty"`
	// The span that each CPU rate is taken over. It must hold at least two
	// scrapes. Default: the queryStep.
	// +optional
	RateWindow Duration `json:"rateWindow,omitempty"`
	// How many samples a container needs before it gets a recommendation.
	// Default: 48, which is 4 hours at the default step.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MinimumDataPoints *int32 `json:"minimumDataPoints,omitempty"`
	// What a resource's usage must cover before it is lowered. 0s also lifts the
	// first week's floor of half the original request. Default: 24h. More than
	// the historyWindow counts as the whole window.
	// +kubebuilder:validation:XValidation:rule="!self.matches('^(0|([0-9]{1,6}(s|m|h))+)$') || duration(self) <= duration('720h')",message="minimumHistory must be at most 30d, for example 24h"
	// +optional
	MinimumHistory Duration `json:"minimumHistory,omitempty"`
	// How replicas are joined at each step: Max takes the busiest pod, Avg the
	// mean, and None pools the samples of all pods. Default: Max.
	// +optional
	PodAggregation PodAggregation `json:"podAggregation,omitempty"`
	// A Prometheus metric that already holds CPU usage in cores, read in place
	// of the rate of container_cpu_usage_seconds_total.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	CPURecordingMetric string `json:"cpuRecordingMetric,omitempty"`
	// A Prometheus metric that already holds memory usage in bytes, read in
	// place of container_memory_working_set_bytes.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	MemoryRecordingMetric string `json:"memoryRecordingMetric,omitempty"`
}

// PodAggregation is a way to join the samples of replicas.
//
// +kubebuilder:validation:Enum=Max;Avg;None
type PodAggregation string

// The aggregations.
const (
	AggregationMax  PodAggregation = "Max"
	AggregationAvg  PodAggregation = "Avg"
	AggregationNone PodAggregation = "None"
)

// PrometheusSource is a server with the Prometheus query API. Headers, query
// parameters, Secrets, sigv4 and tls are not inherited past the object that
// sets the address. A credential in clear is refused, unless it is already stored.
type PrometheusSource struct {
	// The server's http or https URL, with any path prefix, for example
	// http://prometheus-server.monitoring:80.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="!self.matches('(?i)^[^?#]*//[^/?#]*@|[?](.*&)?[^&=]*(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)') || (oldSelf.hasValue() && oldSelf.value() == self)",optionalOldSelf=true,message="address holds a credential, which anyone who may read this object would see; put it in a Secret, and name that in basicAuthSecret or headersSecret"
	// +optional
	Address string `json:"address,omitempty"`
	// Headers sent with every query, for example X-Scope-OrgID.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(name, !name.matches('(?i)(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)')) || (oldSelf.hasValue() && oldSelf.value() == self)",optionalOldSelf=true,message="headers holds a credential, which anyone who may read this object would see; put that header in a Secret, and name it in headersSecret"
	// +optional
	Headers map[string]string `json:"headers,omitempty"`
	// Parameters sent with every query. query, time, start, end, step and
	// timeout are refused.
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(name, !name.matches('(?i)(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)')) || (oldSelf.hasValue() && oldSelf.value() == self)",optionalOldSelf=true,message="queryParameters holds a credential, which anyone who may read this object would see; send it as a header, from a Secret that headersSecret names"
	// +optional
	QueryParameters map[string]string `json:"queryParameters,omitempty"`
	// A Secret in the policy's namespace that holds a bearer token.
	// +optional
	BearerTokenSecret *KeyRef `json:"bearerTokenSecret,omitempty"`
	// A Secret with the keys username and password. It is in the policy's
	// namespace, but one that an AttuneDefaults names is looked for in the agent's first.
	// +optional
	BasicAuthSecret *SecretRef `json:"basicAuthSecret,omitempty"`
	// A Secret whose keys are the names of headers to send with every query. It
	// is looked for as basicAuthSecret is.
	// +optional
	HeadersSecret *SecretRef `json:"headersSecret,omitempty"`
	// How the server's certificate is checked.
	// +optional
	TLS *PrometheusTLS `json:"tls,omitempty"`
	// Signs queries for Amazon Managed Service for Prometheus.
	// +optional
	SigV4 *SigV4 `json:"sigv4,omitempty"`
	// Labels and values that every query must match, for example cluster: eu-1
	// in a store that several clusters share.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Matchers map[string]string `json:"matchers,omitempty"`
	// The names of the usual labels, where scrapes relabel them.
	// +optional
	LabelNames LabelNames `json:"labelNames,omitzero"`
	// The names of the usage metrics, where they are not cAdvisor's.
	// +optional
	MetricNames MetricNames `json:"metricNames,omitzero"`
}

// KeyRef names one key of a Secret or ConfigMap.
type KeyRef struct {
	// The object's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// The key that holds the value.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// SecretRef names a whole Secret.
type SecretRef struct {
	// The Secret's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// PrometheusTLS says how to check the server's certificate.
type PrometheusTLS struct {
	// Accepts any certificate. Default: false.
	// +optional
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
	// A ConfigMap that holds PEM certificates of the authorities to trust.
	// +optional
	CAConfigMap *KeyRef `json:"caConfigMap,omitempty"`
}

// SigV4 signs requests with the agent's AWS identity.
type SigV4 struct {
	// The workspace's region, for example eu-west-1.
	// +kubebuilder:validation:MaxLength=63
	Region string `json:"region"`
	// An IAM role to assume first.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	RoleARN string `json:"roleArn,omitempty"`
}

// LabelNames are the labels that identify a container's series.
type LabelNames struct {
	// The label that holds the namespace. Default: namespace.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// The label that holds the pod's name. Default: pod.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Pod string `json:"pod,omitempty"`
	// The label that holds the container's name. Default: container.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Container string `json:"container,omitempty"`
}

// MetricNames are the metrics that hold a container's usage.
type MetricNames struct {
	// The counter of CPU seconds, for example container.cpu.time. Default:
	// container_cpu_usage_seconds_total.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	CPU string `json:"cpu,omitempty"`
	// The gauge of the working set in bytes, for example
	// container.memory.working_set. Default: container_memory_working_set_bytes.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Memory string `json:"memory,omitempty"`
}

// DatadogSource is a Datadog organisation.
type DatadogSource struct {
	// The Datadog site, for example datadoghq.eu. Default: datadoghq.com.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Site string `json:"site,omitempty"`
	// A Secret that holds the API key. Its key app-key holds the application key.
	APIKeySecretRef KeyRef `json:"apiKeySecretRef"`
	// The value of the kube_cluster_name tag, where several clusters report to
	// one organisation.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	ClusterName string `json:"clusterName,omitempty"`
}

// CloudWatchSource is a cluster's Container Insights metrics.
type CloudWatchSource struct {
	// The AWS region, for example eu-west-1.
	// +kubebuilder:validation:MaxLength=63
	Region string `json:"region"`
	// The EKS cluster's name, for example my-eks-cluster.
	// +kubebuilder:validation:MaxLength=255
	ClusterName string `json:"clusterName"`
	// An IAM role to assume first.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	RoleARN string `json:"roleArn,omitempty"`
}

// VPASource is a VerticalPodAutoscaler that only recommends.
type VPASource struct {
	// The VerticalPodAutoscaler's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Its namespace. Default: the policy's.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}
