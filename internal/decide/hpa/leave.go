package hpa

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Release hands the HPAs back, each with targets that need no agent.
func Release(s *goal.Scope) (out plan.Result) {
	autoscalers := s.Snapshot.HPAs
	if !autoscalers.Known() && len(s.State.HPATargets) > 0 {
		out.BlockCleanup(nil, "HorizontalPodAutoscalers", "the HPA's target to be handed back", autoscalers.Why(), "list and watch horizontalpodautoscalers")
	}
	if !s.Snapshot.Pods.Known() {
		// Their size decides the target, and the record waits for them anyway.
		return out
	}
	for _, h := range byName(autoscalers.Value) {
		handBack(s, h, &out)
	}
	for _, write := range out.HPAWrites {
		object := hpa.Object(write.From.Name)
		if message, refused := s.Snapshot.RefusedWrites[object]; refused {
			out.BlockCleanup(nil, object, "the target of HPA "+write.From.Name+" to be handed back", message, "patch horizontalpodautoscalers")
		}
		out.Pending = true
	}
	return out
}

func handBack(s *goal.Scope, h *hpa.Autoscaler, out *plan.Result) {
	var handed *hpa.Autoscaler
	switch {
	case s.Snapshot.Treatment(h) == hpa.Shared:
		handed = hpa.Absolute(h)
	case s.Snapshot.Workload.Known() && s.Workload == nil:
		handed = hpa.Restored(h)
	default:
		handed = hpa.HandedBack(h, func(metric v1alpha1.HPAMetric, base hpa.Base) autoscalingv2.MetricTarget {
			return lastingTarget(s, metric, base)
		})
	}
	if handed != nil {
		out.HPAWrites = append(out.HPAWrites, plan.HPAWrite{From: h, To: handed})
	}
}

// lastingTarget scales at the base's usage from now on. A percentage does so only if the
// pods and their replacements all have the original request.
func lastingTarget(s *goal.Scope, metric v1alpha1.HPAMetric, base hpa.Base) autoscalingv2.MetricTarget {
	share, measurable := shareOf(s, metric, unboosted)
	if s.Pods.None() && s.Workload != nil {
		share, measurable = hpa.ShareOf(metric, []hpa.Pod{{Spec: &s.Workload.Template.Spec, Sizes: s.Workload.TemplateSizes()}}, s.Cluster)
	}
	if !measurable {
		return base.AverageValue(metric.Resource)
	}
	percent, clamp := base.Retune(share, settings.PercentBounds{})
	switch {
	case atOriginal(s, metric):
		return hpa.Utilization(percent)
	case clamp == hpa.AtLimit:
		base.Percent, base.Request = percent, share.Request
	}
	return base.AverageValue(metric.Resource)
}

// atOriginal reports whether the pods and the template have their owner's requests for a metric.
func atOriginal(s *goal.Scope, metric v1alpha1.HPAMetric) bool {
	same := func(has, original v1alpha1.Sizes) bool {
		for name := range has {
			if r := metric.Resource; hpa.Counts(metric, name, r) && has[name].Request(r) != original[name].Request(r) {
				return false
			}
		}
		return true
	}
	return s.Workload != nil && same(s.Workload.TemplateSizes(), s.Workload.OriginalSizes()) &&
		!s.Pods.Any(func(pod *plan.Pod) bool {
			return !same(pod.Base, original(s, pod, pod.Scaled(metric.Resource)).Sizes) || pod.Trial.Active() && !same(pod.Trial.To, pod.Base)
		})
}
