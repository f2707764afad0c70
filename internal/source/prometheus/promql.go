package prometheus

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// cAdvisor's metrics.
const (
	cpuMetric       = "container_cpu_usage_seconds_total"
	memoryMetric    = "container_memory_working_set_bytes"
	periodsMetric   = "container_cpu_cfs_periods_total"
	throttledMetric = "container_cpu_cfs_throttled_periods_total"
	waitingMetric   = "container_pressure_cpu_waiting_seconds_total"
	oomMetric       = "container_oom_events_total"
	coresMetric     = "machine_cpu_cores"
)

const (
	// cgroupLabel differs between the runs of a container, and not between two scrapes of one.
	cgroupLabel   = "id"
	instanceLabel = "instance"
)

// clusterLabels are the names by which shared stores tell clusters apart. The
// first that a series has counts.
func (s *Source) clusterLabels() []string {
	labels := []string{"cluster", "cluster_name", "k8s_cluster_name", "k8s_cluster", "kubernetes_cluster", "cluster_id"}
	if s.quotesLabels() {
		return append(labels, "k8s.cluster.name")
	}
	return labels
}

// quotesLabels reports whether queries hold a label name that only Prometheus 3 takes.
func (s *Source) quotesLabels() bool {
	c := &s.config
	names := slices.AppendSeq([]string{c.NamespaceLabel, c.PodLabel, c.ContainerLabel}, maps.Keys(c.Matchers))
	return slices.ContainsFunc(names, func(name string) bool { return labelName(name) != name })
}

// labelName quotes a name that is not a plain identifier, so it stays one name.
func labelName(name string) string {
	if model.LegacyValidation.IsValidLabelName(name) {
		return name
	}
	return strconv.Quote(name)
}

func match(label, operator, value string) string {
	return labelName(label) + operator + strconv.Quote(value)
}

func selector(metric string, matchers []string) string {
	if !model.LegacyValidation.IsValidMetricName(metric) {
		metric, matchers = "", append([]string{match(model.MetricNameLabel, "=", metric)}, matchers...)
	}
	return metric + "{" + strings.Join(matchers, ",") + "}"
}

func over(function, selector string, window time.Duration) string {
	return function + "(" + rangeOf(selector, window) + ")"
}

func rangeOf(selector string, window time.Duration) string {
	return fmt.Sprintf("%s[%s]", selector, model.Duration(window))
}

func aggregate(operator string, labels []string, expression string) string {
	return fmt.Sprintf("%s by (%s) (%s)", operator, text.Join(labels, ",", labelName), expression)
}

// tag sets a label from the first group of a pattern on another label.
func tag(expression, label, value, from, pattern string) string {
	return fmt.Sprintf("label_replace(%s,%q,%q,%q,%q)", expression, label, value, from, pattern)
}

// containers matches real containers, not the pod's total or its sandbox.
func (s *Source) containers(more ...string) []string {
	return s.withMatchers(slices.Concat(more, []string{match(s.config.ContainerLabel, "!=", ""), match(s.config.ContainerLabel, "!=", "POD")})...)
}

// withMatchers adds those that go on every selector.
func (s *Source) withMatchers(matchers ...string) []string {
	for _, label := range slices.Sorted(maps.Keys(s.config.Matchers)) {
		matchers = append(matchers, match(label, "=", s.config.Matchers[label]))
	}
	return matchers
}

func (s *Source) podMatchers(namespace, pattern, except string, containers usage.ContainerNames) []string {
	matchers := []string{match(s.config.NamespaceLabel, "=", namespace), match(s.config.PodLabel, "=~", pattern)}
	if except != "" {
		matchers = append(matchers, match(s.config.PodLabel, "!~", except))
	}
	if names := containers.List(); len(names) > 0 {
		return s.withMatchers(append(matchers, match(s.config.ContainerLabel, "=~", text.Join(names, "|", regexp.QuoteMeta)))...)
	}
	return s.containers(matchers...)
}

// perSecond is how fast a counter rises. Prometheus's rate divides by the whole
// window, so it reads low for a Job's run that fills little of it. The slope of the
// samples does not, but misses a counter's reset and work at the window's ends. So the higher counts.
func perSecond(counter string, window time.Duration, batch bool) string {
	rate := over("rate", counter, window)
	if batch {
		return fmt.Sprintf("(%s>%[2]s or %[2]s)", over("deriv", counter, window), rate)
	}
	return rate
}

// raw is a signal's value for each scraped series. A rate must come before any
// aggregation, or a restart would look like a spike.
func (s *Source) raw(signal usage.Signal, matchers []string, sampling usage.Sampling, batch bool) string {
	switch signal = signal.Base(); {
	case signal == usage.CPU && s.config.CPUMetric != "":
		return selector(s.config.CPUMetric, matchers)
	case signal == usage.CPU:
		return perSecond(selector(s.config.CPUCounter, matchers), sampling.RateWindow, batch)
	case signal == usage.Memory:
		return over("max_over_time", selector(cmp.Or(s.config.MemoryMetric, s.config.WorkingSet), matchers), sampling.Step)
	case signal == usage.Scrapes:
		return over("count_over_time", selector(s.config.WorkingSet, matchers), max(usage.RunLookback, sampling.Step))
	}
	return throttleRatio(matchers, max(2*sampling.Step, sampling.RateWindow))
}

// throttleRatio leaves idle containers out, whose ratio would be 0/0.
func throttleRatio(matchers []string, window time.Duration) string {
	return over("rate", selector(throttledMetric, matchers), window) + "/(" + over("rate", selector(periodsMetric, matchers), window) + ">0)"
}

// joined merges duplicate series by max, then pods as the sampling says, and
// keeps the given labels.
func (s *Source) joined(raw string, signal usage.Signal, sampling usage.Sampling, keep []string) string {
	keep = slices.Concat(keep, []string{s.config.ContainerLabel})
	withPod := slices.Concat(keep, []string{s.config.PodLabel})
	switch {
	case sampling.ByPod(signal):
		return aggregate("max", withPod, raw)
	case sampling.Averages(signal):
		// One pod's NaN would otherwise blank the average of all, and its zero lower it.
		pods := aggregate("max", withPod, raw) + "<Inf"
		if signal == usage.Memory {
			pods += ">0"
		}
		return aggregate("avg", keep, pods)
	}
	return aggregate("max", keep, raw)
}

// Describe returns the queries for one workload alone, which give the same
// samples as its share of a batch.
func (s *Source) Describe(w usage.Workload, sampling usage.Sampling) v1alpha1.Query {
	pods := selectionOf(w)
	query := func(signal usage.Signal) string {
		raw := pods.in(s, sampling.Step, func(matchers []string) string { return s.raw(signal, matchers, sampling, w.Batch) })
		return s.joined(raw, signal, sampling, nil)
	}
	return v1alpha1.Query{Backend: "prometheus", Address: s.display, CPU: query(usage.CPU), Memory: query(usage.Memory)}
}

func grouped(pattern string) string {
	if strings.Contains(pattern, "|") {
		return "(?:" + pattern + ")"
	}
	return pattern
}
