// Package hpa keeps the usage at which a HorizontalPodAutoscaler scales the same
// while requests change. It reads an HPA's utilization targets and the bases in
// its annotations, and works out new targets.
package hpa

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Autoscaler is a HorizontalPodAutoscaler.
type Autoscaler = autoscalingv2.HorizontalPodAutoscaler

// Object names an HPA as verdicts do.
func Object(name string) string { return "HorizontalPodAutoscaler/" + name }

// OptedIn reports whether an HPA asks to be tuned.
func OptedIn(h *Autoscaler) bool { return workload.IsTrue(h.Annotations[v1alpha1.AnnotationAutoTune]) }

// Target is a share of a CPU or memory request at which an HPA scales.
type Target struct {
	v1alpha1.HPAMetric

	Percent int32
}

// Targets returns an HPA's utilization targets. Any other target means the same
// at every size. Of two on one metric the lower decides, and is the one given.
func Targets(h *Autoscaler) []Target {
	var targets []Target
	for i := range h.Spec.Metrics {
		metric, percent := utilization(h, i)
		if percent == nil {
			continue
		}
		if same := slices.IndexFunc(targets, func(t Target) bool { return t.HPAMetric == metric }); same >= 0 {
			targets[same].Percent = min(targets[same].Percent, *percent)
		} else {
			targets = append(targets, Target{metric, *percent})
		}
	}
	return targets
}

// utilization returns a metric, with a pointer into the HPA if its target is a
// share of a request that can be resized.
func utilization(h *Autoscaler, i int) (v1alpha1.HPAMetric, *int32) {
	metric := v1alpha1.HPAMetric{HPA: h.Name}
	var percent *int32
	switch spec := &h.Spec.Metrics[i]; {
	case spec.Resource != nil:
		metric.Resource, percent = spec.Resource.Name, spec.Resource.Target.AverageUtilization
	case spec.ContainerResource != nil:
		source := spec.ContainerResource
		metric.Container, metric.Resource, percent = source.Container, source.Name, source.Target.AverageUtilization
	}
	if metric.Resource != size.CPU && metric.Resource != size.Memory {
		return metric, nil
	}
	return metric, percent
}

func setTarget(h *Autoscaler, target Target) {
	for i := range h.Spec.Metrics {
		if metric, percent := utilization(h, i); percent != nil && metric == target.HPAMetric {
			*percent = target.Percent
		}
	}
}

// OwnerFix says what to edit where an object such as KEDA's ScaledObject writes
// an HPA.
func OwnerFix(owner workload.Ref, target Target) string {
	return fmt.Sprintf("In %s, scale on an absolute %s usage (AverageValue) in place of Utilization.", owner, target.Resource)
}
