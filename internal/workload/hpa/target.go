// Package hpa keeps the usage at which a HorizontalPodAutoscaler scales the same
// while requests change. It reads an HPA's utilization targets and the bases in
// its annotations, and works out new targets.
package hpa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Autoscaler is a HorizontalPodAutoscaler.
type Autoscaler = autoscalingv2.HorizontalPodAutoscaler

// Object names an HPA as verdicts do.
func Object(name string) string { return "HorizontalPodAutoscaler/" + name }

// Treatment is what the agent does about an HPA's utilization targets.
type Treatment int

// The treatments.
const (
	// Untuned targets hold the requests that they are a share of.
	Untuned Treatment = iota
	// Tuned targets follow the requests.
	Tuned
	// Ignored targets neither hold nor follow.
	Ignored
	// Owned and Shared targets hold, and cannot be tuned: another object writes the HPA, or it scales other workloads too.
	Owned
	Shared
)

// TreatmentOf reads an HPA's annotation. With tuneAll, one that has none is tuned. A word
// that is not known may be a mistyped "false", so it never tunes.
func TreatmentOf(h *Autoscaler, tuneAll bool) Treatment {
	asked := Asked(h, tuneAll)
	if _, owned := workload.Controller(h); owned && asked != Ignored {
		return Owned
	}
	return asked
}

// Asked is TreatmentOf for an HPA that no owner would write back.
func Asked(h *Autoscaler, tuneAll bool) Treatment {
	switch word := strings.ToLower(strings.TrimSpace(h.Annotations[v1alpha1.AnnotationAutoTune])); {
	case word == "ignore":
		return Ignored
	case word == "true", word == "" && tuneAll:
		return Tuned
	default:
		return Untuned
	}
}

// Counts reports whether a container's resource is part of a metric.
func Counts(metric v1alpha1.HPAMetric, container string, r size.Resource) bool {
	return r == metric.Resource && cmp.Or(metric.Container, container) == container
}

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

// resourceTarget returns a metric, with a pointer into the HPA if it is on a resource that can be resized.
func resourceTarget(h *Autoscaler, i int) (v1alpha1.HPAMetric, *autoscalingv2.MetricTarget) {
	metric := v1alpha1.HPAMetric{HPA: h.Name}
	var target *autoscalingv2.MetricTarget
	switch spec := &h.Spec.Metrics[i]; {
	case spec.Resource != nil:
		metric.Resource, target = spec.Resource.Name, &spec.Resource.Target
	case spec.ContainerResource != nil:
		source := spec.ContainerResource
		metric.Container, metric.Resource, target = source.Container, source.Name, &source.Target
	}
	if metric.Resource != size.CPU && metric.Resource != size.Memory {
		return metric, nil
	}
	return metric, target
}

// utilization is resourceTarget for a target that is a share of the request.
func utilization(h *Autoscaler, i int) (v1alpha1.HPAMetric, *int32) {
	metric, target := resourceTarget(h, i)
	if target == nil {
		return metric, nil
	}
	return metric, target.AverageUtilization
}

// Utilization returns the target that is a percentage of the request.
func Utilization(percent int32) autoscalingv2.MetricTarget {
	return autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent}
}

// SetTarget replaces the utilization targets on a metric. The HPA must not belong to a cache.
func SetTarget(h *Autoscaler, of v1alpha1.HPAMetric, to autoscalingv2.MetricTarget) {
	for i := range h.Spec.Metrics {
		if metric, target := resourceTarget(h, i); target != nil && target.AverageUtilization != nil && metric == of {
			*target = *to.DeepCopy()
		}
	}
}

// OwnerFix says what to edit where an object such as KEDA's ScaledObject writes
// an HPA.
func OwnerFix(owner workload.Ref, target Target) string {
	return fmt.Sprintf("In %s, scale on an absolute %s usage (AverageValue) in place of Utilization.", owner, target.Resource)
}
