package datadog

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	clusterTag   = "kube_cluster_name"
	namespaceTag = "kube_namespace"
	podTag       = "pod_name"
	containerTag = "kube_container_name"
)

// metric is one of the kubelet check's, with how its raw points become a bucket.
type metric struct {
	name, rollup string
	// unit is how many of the metric's make a core, a byte or a count.
	unit float64
}

var (
	metrics = map[usage.Signal]metric{
		usage.CPU:     {"kubernetes.cpu.usage.total", "avg", 1e9},
		usage.Memory:  {"kubernetes.memory.working_set", "max", 1},
		usage.Scrapes: {"kubernetes.memory.working_set", "count", 1},
	}
	periods          = metric{"kubernetes.cpu.cfs.periods", "avg", 1}
	throttledPeriods = metric{"kubernetes.cpu.cfs.throttled.periods", "avg", 1}
)

// query keeps pods apart, since Datadog would average them before the rollup's
// peak could count, and leaves gaps unfilled.
func (m metric) query(filter string, step time.Duration) string {
	return fmt.Sprintf("max:%s{%s} by {%s,%s,%s,%s}.rollup(%s, %d).fill(null)",
		m.name, filter, clusterTag, namespaceTag, podTag, containerTag, m.rollup, int64(step.Seconds()))
}

var notInTagValue = regexp.MustCompile(`[^a-z0-9_./-]`)

// tagValue writes text as Datadog stores it. The query language has no quoting,
// so this is also what keeps a name from being read as syntax.
func tagValue(text string) string { return notInTagValue.ReplaceAllString(strings.ToLower(text), "_") }

// filter selects at least the workloads' pods. Datadog has no patterns, so the
// rest of each name is checked in the answer.
func (s *Source) filter(workloads ...usage.Workload) string {
	pods := map[string][]string{}
	for _, w := range workloads {
		pods[w.Namespace] = append(pods[w.Namespace], podTag+":"+tagValue(w.Pods.Prefix)+"*")
	}
	var terms []string
	for _, namespace := range slices.Sorted(maps.Keys(pods)) {
		terms = append(terms, namespaceTag+":"+tagValue(namespace)+" AND "+anyOf(pods[namespace], "%s"))
	}
	filter := anyOf(terms, "(%s)")
	if s.config.Cluster != "" {
		// Datadog's agent may write a dash for each underscore.
		name := tagValue(s.config.Cluster)
		spellings := []string{clusterTag + ":" + name, clusterTag + ":" + strings.ReplaceAll(name, "_", "-")}
		filter = anyOf(slices.Compact(spellings), "%s") + " AND " + filter
	}
	return filter
}

// anyOf joins terms by OR, each in the given format if there are several.
func anyOf(terms []string, format string) string {
	if len(terms) == 1 {
		return terms[0]
	}
	return "(" + text.Join(terms, " OR ", func(term string) string { return fmt.Sprintf(format, term) }) + ")"
}

// Describe implements usage.Source.
func (s *Source) Describe(w usage.Workload, sampling usage.Sampling) v1alpha1.Query {
	filter := s.filter(w)
	return v1alpha1.Query{
		Backend: string(settings.BackendDatadog), Address: s.config.Address,
		CPU: metrics[usage.CPU].query(filter, sampling.Step), Memory: metrics[usage.Memory].query(filter, sampling.Step),
	}
}
