package usage

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Assess summarizes a window and says whether it can be acted on. The evidence
// is nil when there are no samples, or they may be someone else's.
func Assess(samples Samples, request Request) (v1alpha1.Measurement, *v1alpha1.Evidence) {
	return assess(samples, request, summarizeTrack)
}

func assess(samples Samples, request Request, summarize summarizer) (v1alpha1.Measurement, *v1alpha1.Evidence) {
	if request.Ambiguous != "" {
		return measurement(v1alpha1.MeasurementAmbiguous, CauseAmbiguousName, request.Ambiguous), nil
	}
	if label, values := manyClusters(samples); label != "" {
		return measurement(v1alpha1.MeasurementAmbiguous, CauseManyClusters, fmt.Sprintf(
			"pods of this name have samples from several clusters (%s: %s); pick one with %s",
			label, list(values), clusterChoice(samples.Query, label, values[0]))), nil
	}
	evidence := evidenceOf(samples, request, summarize)
	addGiven(evidence, samples, request.Raises)
	switch {
	case len(evidence.Containers) == 0:
		return empty(samples), nil
	case !request.Batch && evidence.Query.End.Sub(newest(evidence)) >= staleSteps*samples.Range.Step:
		return measurement(v1alpha1.MeasurementStale, CauseStale, fmt.Sprintf(
			"no sample in the last %d steps of %s; check that the pods are running and that their nodes are scraped",
			staleSteps, v1alpha1.DurationOf(samples.Range.Step))), evidence
	}
	cause, message := caveat(evidence, request)
	fresh := measurement(v1alpha1.MeasurementFresh, cause, message)
	fresh.Pinning = samples.Pinning.of(request.Pinnable)
	return fresh, evidence
}

// Unavailable is the measurement of a workload whose backend failed.
func Unavailable(err error) v1alpha1.Measurement {
	failure := AsError(err)
	return measurement(v1alpha1.MeasurementUnavailable, failure.Cause, failure.Error())
}

func measurement(state v1alpha1.MeasurementState, cause Cause, message string) v1alpha1.Measurement {
	return v1alpha1.Measurement{State: state, Cause: cause, Message: message}
}

const partialMessage = "the backend says that its answer is incomplete, so nothing is lowered; check its stores and remote reads"

func empty(samples Samples) v1alpha1.Measurement {
	switch {
	case len(samples.Warnings) > 0:
		return measurement(v1alpha1.MeasurementEmpty, CausePartial, partialMessage)
	case samples.Query.Backend == string(settings.BackendVPA):
		return measurement(v1alpha1.MeasurementEmpty, CauseNoSamples,
			"the VPA has no recommendation; if it is more than a few minutes old, check its conditions and its recommender")
	case len(samples.NonFinite) > 0:
		return measurement(v1alpha1.MeasurementEmpty, CauseNonFinite,
			"every sample is NaN or infinite; check for recording rules that divide by zero")
	case slices.ContainsFunc(samples.Series, func(s Series) bool { return s.Signal <= Memory && s.peakIn(samples.Range) != Gap }):
		return measurement(v1alpha1.MeasurementEmpty, CauseImplausible,
			"every sample is zero, negative or larger than any node; check the exporter, and the unit of any recording rule")
	}
	return measurement(v1alpha1.MeasurementEmpty, CauseNoSamples,
		"the backend has no samples for this workload's pods; if they have run for a few steps, ask the plugin's doctor command why")
}

// caveat returns the most serious problem of evidence that is still usable.
func caveat(evidence *v1alpha1.Evidence, request Request) (Cause, string) {
	switch {
	case evidence.Capped:
		return CauseSeriesCapped, "the workload has more series than the cap, so nothing is lowered; " +
			"use podAggregation Max or a shorter historyWindow, or raise --max-prometheus-series"
	case evidence.Partial:
		return CausePartial, partialMessage
	}
	for _, c := range evidence.Containers {
		switch {
		case c.Memory != nil && c.Memory.TooShort:
			return CauseRunsTooShort, fmt.Sprintf(
				"runs of container %s are too short to measure: most give fewer than %d samples, so nothing is lowered; scrape more often, or size it by hand",
				quote(c.Name), minScrapesPerRun)
		case c.ZeroCPU:
			return CauseImplausible, fmt.Sprintf(
				"most CPU samples of container %s are zero, which is no evidence, so its CPU is not lowered; "+
					"check the exporter, or size it by hand if it only sleeps", quote(c.Name))
		case c.SparseCPU:
			return CauseSparseCPU, fmt.Sprintf(
				"missing CPU coverage: container %s has memory samples but few for CPU, which needs two scrapes in each rate window (%s); "+
					"set metricsSource.rateWindow to four times the scrape interval",
				quote(c.Name), v1alpha1.DurationOf(request.RateWindow))
		case c.CPU != nil && c.Memory != nil && stale(c.CPU) != stale(c.Memory):
			stopped := map[bool]Signal{true: CPU, false: Memory}[stale(c.CPU)]
			return CauseStale, fmt.Sprintf(
				"the %[1]s samples of container %[2]s have stopped while its others go on, so its %[1]s is not lowered; "+
					"check the scrape's metric_relabel_configs, and any recording rule", stopped, quote(c.Name))
		}
	}
	return "", ""
}

func stale(u *v1alpha1.Usage) bool { return u.Coverage != nil && u.Coverage.Stale }

func newest(evidence *v1alpha1.Evidence) (at time.Time) {
	for _, c := range evidence.Containers {
		for _, u := range []*v1alpha1.Usage{c.CPU, c.Memory} {
			if u != nil && u.Newest.After(at) {
				at = u.Newest.Time
			}
		}
	}
	return at
}

// manyClusters finds a cluster label that has several values. Series without
// the label are ignored, because it may have been added during the window.
func manyClusters(samples Samples) (label string, values []string) {
	seen := map[string][]string{}
	for _, s := range samples.Series {
		if c := s.Cluster; c.Value != "" && !slices.Contains(seen[c.Label], c.Value) && len(s.Within(samples.Range).Values) > 0 {
			seen[c.Label] = append(seen[c.Label], c.Value)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(seen)) {
		if len(seen[label]) > 1 {
			return label, slices.Sorted(slices.Values(seen[label]))
		}
	}
	return "", nil
}

// clusterChoice names the setting that would pick one cluster.
func clusterChoice(query v1alpha1.Query, label, value string) string {
	if query.Backend == string(settings.BackendDatadog) {
		return "metricsSource.datadog.clusterName, such as " + quote(value)
	}
	return fmt.Sprintf("metricsSource.prometheus.matchers, such as {%s: %s}", label, quote(value))
}

// maxListed bounds the names in one message.
const maxListed = 8

func list(values []string) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = quote(v)
	}
	return text.List(quoted, maxListed)
}

// quote makes a backend's label value safe and short enough for a message.
func quote(value string) string { return strconv.Quote(fmt.Sprintf("%.80s", value)) }
