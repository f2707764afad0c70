package telemetry

import (
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// CountReason counts an event, or a verdict at its first appearance. Detail is the
// harm behind a revert.
func (m *Metrics) CountReason(record *v1alpha1.AttuneWorkload, reason v1alpha1.Reason, detail string) {
	switch entry := verdict.Lookup(reason); {
	case entry.Counter == verdict.CountReverts:
		m.reverts.WithLabelValues(ofWorkload(record, detail)...).Inc()
	case entry.Counter == verdict.CountErrors:
		m.Failed(ErrorType(entry.Label))
	case m.ofReasons[entry.Counter] != nil:
		m.ofReasons[entry.Counter].WithLabelValues(ofPolicy(record, strings.Fields(entry.Label)...)...).Inc()
	}
}

// Resized counts one attempt to resize a pod.
func (m *Metrics) Resized(record *v1alpha1.AttuneWorkload, action *plan.PodAction, err error) {
	switch action.Action { //nolint:exhaustive // the rest are ordinary resizes
	case plan.Revert:
		if err != nil {
			m.revertFailures.WithLabelValues(ofWorkload(record)...).Inc()
		}
		return
	case plan.Boost:
		m.boosts.WithLabelValues(ofPolicy(record, result(err))...).Inc()
		return
	}
	for _, r := range size.Resources {
		for name, to := range action.Resize {
			if from := action.Pod.SpecResources[name]; to.Request(r) != from.Request(r) || to.Limit(r) != from.Limit(r) {
				m.resizes.WithLabelValues(ofWorkload(record, string(r), result(err))...).Inc()
				break
			}
		}
	}
	if err == nil {
		m.adjusted(record, action)
	}
}

func (m *Metrics) adjusted(record *v1alpha1.AttuneWorkload, action *plan.PodAction) {
	lowered := false
	for name, to := range action.Resize {
		lowered = lowered || to.MemoryLimit < action.Pod.SpecResources[name].MemoryLimit
	}
	outcome := ""
	if lowered {
		outcome = "applied"
	}
	m.countClamps(record, action.Adjustments)
	for _, adjustment := range action.Adjustments {
		if entry := verdict.Lookup(adjustment.Reason); entry.Counter == verdict.CountLimitDecreases {
			outcome = entry.Label
		}
	}
	if outcome == "clamped_usage" && !lowered {
		outcome = "skipped_unsafe"
	}
	if outcome != "" {
		m.limitDecreases.WithLabelValues(ofPolicy(record, outcome)...).Inc()
	}
}

// Evicted counts one attempt to evict a pod.
func (m *Metrics) Evicted(record *v1alpha1.AttuneWorkload, err error) {
	outcome := result(err)
	if apierrors.IsTooManyRequests(err) {
		outcome = "denied"
	}
	m.evictions.WithLabelValues(ofPolicy(record, outcome)...).Inc()
}

// BecameStale counts a workload whose samples have stopped.
func (m *Metrics) BecameStale(record *v1alpha1.AttuneWorkload) {
	m.stale.WithLabelValues(ofPolicy(record)...).Inc()
}

// WatchFailed counts a read of a workload's watch that failed.
func (m *Metrics) WatchFailed(record *v1alpha1.AttuneWorkload, cause v1alpha1.MeasurementCause) {
	m.watchFailures.WithLabelValues(ofWorkload(record, string(cause))...).Inc()
}

// DroppedSamples counts an answer that held samples that were not finite.
func (m *Metrics) DroppedSamples(record *v1alpha1.AttuneWorkload, container, resource string) {
	m.nonFinite.WithLabelValues(ofWorkload(record, container, resource)...).Inc()
}

// ResizeShown times a resize that a pod's status now shows.
func (m *Metrics) ResizeShown(took time.Duration) {
	m.resizeTime.WithLabelValues().Observe(took.Seconds())
}

// StillDeferred samples the age of a Deferred resize.
func (m *Metrics) StillDeferred(record *v1alpha1.AttuneWorkload, age time.Duration) {
	m.deferredAge.WithLabelValues(ofPolicy(record)...).Observe(age.Seconds())
}
