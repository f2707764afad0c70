package telemetry

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

var capacityReasons = map[v1alpha1.Reason]string{
	v1alpha1.ReasonNodeAllocatable: "allocatable",
	v1alpha1.ReasonNodeNeighbors:   "neighbors",
	v1alpha1.ReasonNodePressure:    "pressure",
	v1alpha1.ReasonNodeUnavailable: "unavailable",
}

var oomBumpResults = map[v1alpha1.Reason]string{
	v1alpha1.ReasonOOMBumped:         "applied",
	v1alpha1.ReasonOOMBumpCapped:     "capped",
	v1alpha1.ReasonOOMBumpClamped:    "clamped",
	v1alpha1.ReasonOOMBumpCannotHelp: "skipped",
}

var limitDecreaseResults = map[v1alpha1.Reason]string{
	v1alpha1.ReasonMemoryLimitUsageFloor: "clamped_usage",
	v1alpha1.ReasonMemoryLimitPlatform:   "clamped_platform",
	v1alpha1.ReasonHeapCeiling:           "clamped_heap",
}

// Happened counts an event, or a verdict at its first appearance. Detail is the
// harm behind a revert.
func (m *Metrics) Happened(record *v1alpha1.AttuneWorkload, reason v1alpha1.Reason, detail string) {
	if label, found := capacityReasons[reason]; found {
		m.capacitySkips.WithLabelValues(ofPolicy(record, label)...).Inc()
	}
	if label, found := oomBumpResults[reason]; found {
		m.oomBumps.WithLabelValues(ofPolicy(record, label)...).Inc()
	}
	switch reason { //nolint:exhaustive // most reasons have no counter
	case v1alpha1.ReasonReverted:
		m.reverts.WithLabelValues(ofWorkload(record, detail)...).Inc()
	case v1alpha1.ReasonOutsideWindow:
		m.scheduleSkips.WithLabelValues(ofPolicy(record)...).Inc()
	case v1alpha1.ReasonInfeasibleBlocked:
		m.infeasibleSkips.WithLabelValues(ofPolicy(record)...).Inc()
	case v1alpha1.ReasonBudgetExhausted:
		m.budgetSkips.WithLabelValues(ofPolicy(record)...).Inc()
	case v1alpha1.ReasonLastReplica:
		m.evictions.WithLabelValues(ofPolicy(record, "last_replica")...).Inc()
	case v1alpha1.ReasonHPAListUnavailable:
		m.Failed(ErrorListHPAs)
	case v1alpha1.ReasonVPAListUnavailable:
		m.Failed(ErrorListVPAs)
	}
}

// Resized counts one attempt to resize a pod.
func (m *Metrics) Resized(record *v1alpha1.AttuneWorkload, action *decide.PodAction, err error) {
	switch action.Action { //nolint:exhaustive // the rest are ordinary resizes
	case gate.Revert:
		if err != nil {
			m.revertFailures.WithLabelValues(ofWorkload(record)...).Inc()
		}
		return
	case gate.Boost:
		m.boosts.WithLabelValues(ofPolicy(record, result(err))...).Inc()
		return
	}
	for _, r := range size.Resources {
		for name, to := range action.Resize {
			if from := action.Pod.Asked[name]; to.Request(r) != from.Request(r) || to.Limit(r) != from.Limit(r) {
				m.resizes.WithLabelValues(ofWorkload(record, string(r), result(err))...).Inc()
				break
			}
		}
	}
	if err == nil {
		m.adjusted(record, action)
	}
}

func (m *Metrics) adjusted(record *v1alpha1.AttuneWorkload, action *decide.PodAction) {
	lowered := false
	for name, to := range action.Resize {
		lowered = lowered || to.MemoryLimit < action.Pod.Asked[name].MemoryLimit
	}
	outcome := ""
	if lowered {
		outcome = "applied"
	}
	m.countClamps(record, action.Adjustments)
	for _, adjustment := range action.Adjustments {
		if label, found := limitDecreaseResults[adjustment.Reason]; found {
			outcome = label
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
