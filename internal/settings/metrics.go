package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

const maxHistory = 30 * day

// Backend is a kind of metrics source.
type Backend string

// The backends.
const (
	BackendPrometheus Backend = "prometheus"
	BackendDatadog    Backend = "datadog"
	BackendCloudWatch Backend = "cloudwatch"
	BackendVPA        Backend = "vpa"
)

// Metrics says where usage comes from, and how much of it is read.
type Metrics struct {
	// Backend says which of the four blocks below is filled in.
	Backend Backend
	// Origin is the layer that chose where queries go. It is built-in for a
	// Prometheus that is left to discovery.
	Origin     Origin
	Prometheus Prometheus
	// Datadog, CloudWatch and VPA each come whole from Origin, credentials included.
	Datadog    v1alpha1.DatadogSource
	CloudWatch v1alpha1.CloudWatchSource
	VPA        v1alpha1.VPASource
	// Boundary is what the administrator set, whatever a tenant put in its place.
	Boundary Boundary

	HistoryWindow, QueryStep, RateWindow time.Duration
	// MinimumHistory is at most HistoryWindow.
	MinimumHistory    time.Duration
	MinimumDataPoints int64
	// MinimumDataPointsSet says that it is not the built-in number.
	MinimumDataPointsSet                      bool
	PodAggregation                            v1alpha1.PodAggregation
	CPURecordingMetric, MemoryRecordingMetric string
}

// Boundary is what tells a namespace's usage from all else in a shared store.
// A part that no administrator set is empty.
type Boundary struct {
	// Address is the administrator's Prometheus, and Authenticates is set if they log in there.
	Address       string
	Authenticates bool
	// PicksTenant is set if they send headers or query parameters, which may pick one of its tenants.
	// A Secret's headers count unless they go with a login.
	PicksTenant    bool
	Matchers       map[string]string
	NamespaceLabel string
	PodLabel       string
	// MemoryMetric is their name for the working set.
	MemoryMetric string
	// CloudWatchRegion and CloudWatchCluster name the cluster in CloudWatch.
	CloudWatchRegion, CloudWatchCluster string
}

type metricsSource = v1alpha1.MetricsSource

var (
	datadogSite = regexp.MustCompile(`^([a-z]{2,4}[0-9]{1,2}\.)?(datadoghq\.(com|eu)|ddog-gov\.com)$`)
	datadogTag  = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_./-]{0,199}$`)
	eksName     = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{0,99}$`)
	awsRegion   = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-[0-9]{1,2}$`)
	awsRole     = regexp.MustCompile(`^arn:aws[a-z-]*:iam::[0-9]{12}:role/[\w+=,.@/-]{1,512}$`)
)

func resolveMetrics(s stack[metricsSource], namespace string) (m Metrics, history setting) {
	switch m.Backend, m.Origin = chooseBackend(s); m.Backend {
	case BackendPrometheus:
		m.Prometheus, m.Origin = resolvePrometheus(descend(s, "prometheus",
			func(m *metricsSource) *v1alpha1.PrometheusSource { return m.Prometheus }))
	case BackendDatadog:
		m.Datadog = resolveDatadog(descend(s, "datadog",
			func(m *metricsSource) *v1alpha1.DatadogSource { return m.Datadog }).nearest())
	case BackendCloudWatch:
		m.CloudWatch = resolveCloudWatch(descend(s, "cloudwatch",
			func(m *metricsSource) *v1alpha1.CloudWatchSource { return m.CloudWatch }).nearest())
	case BackendVPA:
		m.VPA = resolveVPA(descend(s, "vpa", func(m *metricsSource) *v1alpha1.VPASource { return m.VPA }).nearest(), namespace)
	}

	m.Boundary = boundaryOf(s.administered())

	history = scalar(s, "historyWindow", func(m *metricsSource) v1alpha1.Duration { return m.HistoryWindow }).or("7d")
	m.HistoryWindow = history.duration(time.Hour, maxHistory, "7d")
	m.QueryStep = scalar(s, "queryStep", func(m *metricsSource) v1alpha1.Duration { return m.QueryStep }).
		or("5m").duration(10*time.Second, time.Hour, "5m")
	m.RateWindow = scalar(s, "rateWindow", func(m *metricsSource) v1alpha1.Duration { return m.RateWindow }).
		or(string(v1alpha1.DurationOf(m.QueryStep))).duration(10*time.Second, day, "5m")
	points := optional(s, "minimumDataPoints", func(m *metricsSource) *int32 { return m.MinimumDataPoints }).or("48")
	m.MinimumDataPoints, m.MinimumDataPointsSet = int64(points.between(1, unbounded)), points.set()
	m.MinimumHistory = min(m.HistoryWindow, scalar(s, "minimumHistory",
		func(m *metricsSource) v1alpha1.Duration { return m.MinimumHistory }).or("24h").duration(0, maxHistory, "24h"))
	m.PodAggregation = oneOf(
		scalar(s, "podAggregation", func(m *metricsSource) v1alpha1.PodAggregation { return m.PodAggregation }).or("Max"),
		v1alpha1.AggregationMax, v1alpha1.AggregationAvg, v1alpha1.AggregationNone)
	m.CPURecordingMetric = scalar(s, "cpuRecordingMetric", func(m *metricsSource) string { return m.CPURecordingMetric }).
		metricName("container:cpu_cores:rate5m")
	m.MemoryRecordingMetric = scalar(s, "memoryRecordingMetric", func(m *metricsSource) string { return m.MemoryRecordingMetric }).
		metricName("container:memory_bytes:max")
	return m, history
}

func boundaryOf(s stack[metricsSource]) (b Boundary) {
	server := descend(s, "prometheus", func(m *metricsSource) *prometheusSource { return m.Prometheus })
	b.Address = scalar(server, "address", func(p *prometheusSource) string { return p.Address }).text
	b.Authenticates = slices.ContainsFunc(server.layers, func(l layered[prometheusSource]) bool {
		return l.block.BearerTokenSecret != nil || l.block.BasicAuthSecret != nil || l.block.SigV4 != nil
	})
	b.PicksTenant = strings.Contains(b.Address, "?") || slices.ContainsFunc(server.layers, func(l layered[prometheusSource]) bool {
		return len(l.block.Headers)+len(l.block.QueryParameters) > 0 || l.block.HeadersSecret != nil && !b.Authenticates
	})
	b.Matchers, _ = pick(server, "matchers", func(p *prometheusSource) map[string]string { return p.Matchers }, formatPairs)
	b.NamespaceLabel = scalar(server, "labelNames.namespace", func(p *prometheusSource) string { return p.LabelNames.Namespace }).text
	b.PodLabel = scalar(server, "labelNames.pod", func(p *prometheusSource) string { return p.LabelNames.Pod }).text
	b.MemoryMetric = cmp.Or(scalar(s, "memoryRecordingMetric", func(m *metricsSource) string { return m.MemoryRecordingMetric }).text,
		scalar(server, "metricNames.memory", func(p *prometheusSource) string { return p.MetricNames.Memory }).text)

	type block = v1alpha1.CloudWatchSource
	cloudWatch := descend(s, "cloudwatch", func(m *metricsSource) *block { return m.CloudWatch }).nearest()
	b.CloudWatchRegion = scalar(cloudWatch, "region", func(c *block) string { return c.Region }).text
	b.CloudWatchCluster = scalar(cloudWatch, "clusterName", func(c *block) string { return c.ClusterName }).text
	return b
}

// chooseBackend takes the nearest layer that names one.
func chooseBackend(s stack[metricsSource]) (Backend, Origin) {
	for _, layer := range s.layers {
		var named []string
		add := func(backend Backend, present bool) {
			if present {
				named = append(named, string(backend))
			}
		}
		add(BackendPrometheus, layer.block.Prometheus != nil)
		add(BackendDatadog, layer.block.Datadog != nil)
		add(BackendCloudWatch, layer.block.CloudWatch != nil)
		add(BackendVPA, layer.block.VPA != nil)
		if len(named) > 1 {
			setting{run: s.run, field: "metricsSource", text: formatList(named), origin: layer.origin}.
				reject("takes at most one backend", "only "+named[0])
		}
		if len(named) > 0 {
			return Backend(named[0]), layer.origin
		}
	}
	return BackendPrometheus, builtIn
}

func resolveDatadog(s stack[v1alpha1.DatadogSource]) v1alpha1.DatadogSource {
	type block = v1alpha1.DatadogSource
	// The schema requires it, but the plugin may have its user's keys instead.
	key, field := keyRef(s, "apiKeySecretRef", func(b *block) *v1alpha1.KeyRef {
		if !isSet(b.APIKeySecretRef) {
			return nil
		}
		return &b.APIKeySecretRef
	})
	site := scalar(s, "site", func(b *block) string { return strings.ToLower(b.Site) }).or("datadoghq.com").
		matching(datadogSite.MatchString, "must be a Datadog site, without https://, app. or api.", "us5.datadoghq.com")
	field.useSecret(key, site)
	return v1alpha1.DatadogSource{
		Site: site, APIKeySecretRef: s.layers[0].block.APIKeySecretRef,
		ClusterName: scalar(s, "clusterName", func(b *block) string { return b.ClusterName }).
			matching(datadogTag.MatchString, "must be a tag value of letters, digits and _ . / -", "prod-eu"),
	}
}

func resolveCloudWatch(s stack[v1alpha1.CloudWatchSource]) v1alpha1.CloudWatchSource {
	type block = v1alpha1.CloudWatchSource
	origin := s.layers[0].origin
	return v1alpha1.CloudWatchSource{
		Region: scalar(s, "region", func(b *block) string { return b.Region }).region(origin),
		ClusterName: scalar(s, "clusterName", func(b *block) string { return b.ClusterName }).require(origin, "my-eks-cluster").
			matching(eksName.MatchString, "must be an EKS-style name: up to 100 letters, digits, - and _", "my-eks-cluster"),
		RoleARN: scalar(s, "roleArn", func(b *block) string { return b.RoleARN }).role(),
	}
}

func (f setting) region(block Origin) string {
	return f.require(block, "eu-west-1").matching(awsRegion.MatchString, "must be an AWS region", "eu-west-1")
}

func (f setting) role() string {
	return f.matching(awsRole.MatchString, "must be the ARN of an IAM role", "arn:aws:iam::123456789012:role/attune")
}

func resolveVPA(s stack[v1alpha1.VPASource], namespace string) v1alpha1.VPASource {
	type block = v1alpha1.VPASource
	return v1alpha1.VPASource{
		Name: scalar(s, "name", func(b *block) string { return b.Name }).require(s.layers[0].origin, "checkout").
			matching(isObjectName, "must be the name of a VerticalPodAutoscaler", "checkout"),
		Namespace: scalar(s, "namespace", func(b *block) string { return b.Namespace }).or(namespace).
			matching(isLabel, "must be the name of a namespace", "shop"),
	}
}
