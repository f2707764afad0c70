package hpa

import (
	"cmp"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// Tolerance is how far past its target a reading must be before an HPA acts, by default.
	Tolerance = 10 * size.Percent
	// beyondTolerance is how much further a limit must let usage go.
	beyondTolerance = 15 * size.Percent
	// syncPeriod is the controller manager's default.
	syncPeriod = 15 * time.Second
)

// LeastLimits returns the limits under which an HPA could no longer scale out: 1.25 times
// the usage at which it scales, and never more than the original limit. Any one container
// may be the one that takes the load, so each needs room for the whole pod's target.
func LeastLimits(autoscalers []Autoscaler, original Pod, cluster workload.Cluster) v1alpha1.Sizes {
	least := v1alpha1.Sizes{}
	for i := range autoscalers {
		h := &autoscalers[i]
		for j := range h.Spec.Metrics {
			metric, target := resourceTarget(h, j)
			if target == nil {
				continue
			}
			r := metric.Resource
			room := size.RoundUp(r, headroom(h).Of(scalingUsage(h, metric, target, original, cluster)))
			for name, has := range original.Sizes {
				if limit := min(room, cmp.Or(has.Limit(r), room)); Counts(metric, name, r) && limit > least[name].Limit(r) {
					least[name] = least[name].With(r, 0, limit)
				}
			}
		}
	}
	return least
}

// ScalingUsage is the usage per pod at which a metric makes an HPA scale, as its owner
// meant it. It is zero where the HPA lacks the metric, or cannot compute it.
func ScalingUsage(h *Autoscaler, of v1alpha1.HPAMetric, pod Pod, cluster workload.Cluster) (least int64) {
	for i := range h.Spec.Metrics {
		if metric, target := resourceTarget(h, i); target != nil && metric == of {
			if usage := scalingUsage(h, metric, target, pod, cluster); least == 0 || usage < least {
				least = usage
			}
		}
	}
	return least
}

// OwnTargets is Targets as the HPA's owner set them, before any tuning.
func OwnTargets(h *Autoscaler) []Target {
	targets := Targets(h)
	for i, target := range targets {
		if base, stored, err := ReadBase(h, target); stored && err == nil {
			targets[i].Percent = base.Percent
		}
	}
	return targets
}

// scalingUsage is zero for a target that has no fixed meaning.
func scalingUsage(h *Autoscaler, metric v1alpha1.HPAMetric, target *autoscalingv2.MetricTarget, original Pod, cluster workload.Cluster) int64 {
	switch {
	case target.AverageValue != nil:
		return size.FromQuantity(metric.Resource, *target.AverageValue)
	case target.AverageUtilization == nil || TreatmentOf(h, false) == Ignored:
		return 0
	}
	if base, stored, err := ReadBase(h, Target{metric, *target.AverageUtilization}); stored && err == nil {
		return Usage(base.Percent, base.Request)
	}
	share, _ := ShareOf(metric, []Pod{original}, cluster)
	return Usage(*target.AverageUtilization, share.Request)
}

func headroom(h *Autoscaler) size.Ratio {
	tolerance := Tolerance
	if b := h.Spec.Behavior; b != nil && b.ScaleUp != nil && b.ScaleUp.Tolerance != nil {
		tolerance = max(tolerance, size.Ratio(size.MulDivUp(int64(size.One), b.ScaleUp.Tolerance.MilliValue(), 1000)))
	}
	return size.One + tolerance + beyondTolerance
}

// ScalesInAtOnce reports whether one low reading can remove pods. By default an HPA
// takes the highest reading of five minutes.
func ScalesInAtOnce(autoscalers []Autoscaler, name string) bool {
	return slices.ContainsFunc(autoscalers, func(h Autoscaler) bool {
		b := h.Spec.Behavior
		return h.Name == name && b != nil && b.ScaleDown != nil && b.ScaleDown.StabilizationWindowSeconds != nil &&
			time.Duration(*b.ScaleDown.StabilizationWindowSeconds)*time.Second <= syncPeriod
	})
}
