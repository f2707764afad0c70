package gate

import (
	"cmp"
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Active reports whether the VPA writes resources.
func (v VPA) Active() bool { return v.UpdateMode != "Off" }

func activeVPA(j *Judge, _ Action) []v1alpha1.Verdict {
	if !j.s.VPAs.Known() {
		return unreadable(v1alpha1.ReasonVPAListUnavailable, "VerticalPodAutoscalers", j.s.VPAs.Unknown, "verticalpodautoscalers")
	}
	var verdicts []v1alpha1.Verdict
	for _, vpa := range j.s.VPAs.Value {
		if vpa.Active() {
			verdicts = append(verdicts, block(v1alpha1.ReasonVPAConflict, "VerticalPodAutoscaler/"+vpa.Name,
				fmt.Sprintf("VerticalPodAutoscaler %s also sizes these pods, with updateMode %s", vpa.Name, cmp.Or(vpa.UpdateMode, "Recreate")),
				j.kubectl(`patch vpa %s --type merge -p '{"spec":{"updatePolicy":{"updateMode":"Off"}}}'`, vpa.Name))...)
		}
	}
	return verdicts
}

func hpasUnknown(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.s.HPAs.Known() {
		return nil
	}
	return unreadable(v1alpha1.ReasonHPAListUnavailable, "HorizontalPodAutoscalers", j.s.HPAs.Unknown, "horizontalpodautoscalers")
}

func scaledToZero(j *Judge, _ Action) []v1alpha1.Verdict {
	for i := range j.s.HPAs.Value {
		hpa := &j.s.HPAs.Value[i]
		for _, c := range hpa.Status.Conditions {
			if c.Type == "ScaledToZero" && c.Status == corev1.ConditionTrue {
				return wait(v1alpha1.ReasonScaledToZero, "HorizontalPodAutoscaler/"+hpa.Name,
					fmt.Sprintf("HorizontalPodAutoscaler %s has scaled the workload to zero", hpa.Name), "")
			}
		}
	}
	if w := j.workload; w != nil && !w.Batch && w.Replicas == 0 {
		return wait(v1alpha1.ReasonScaledToZero, w.String(), "the workload is scaled to zero", "")
	}
	return nil
}

// sharedWithHPA warns of targets that are a share of the request. An absolute
// target means the same at any size.
func sharedWithHPA(j *Judge, _ Action) []v1alpha1.Verdict {
	var verdicts []v1alpha1.Verdict
	for i := range j.s.HPAs.Value {
		hpa := &j.s.HPAs.Value[i]
		if workload.IsTrue(hpa.Annotations[v1alpha1.AnnotationAutoTune]) {
			continue
		}
		for _, metric := range hpa.Spec.Metrics {
			if r, target := utilization(metric); target != nil {
				verdicts = append(verdicts, warn(v1alpha1.ReasonHPAConflict, "HorizontalPodAutoscaler/"+hpa.Name,
					fmt.Sprintf("HorizontalPodAutoscaler %s scales at %d%% of the %s request, so a resize moves the usage at which it scales", hpa.Name, *target, r),
					j.kubectl("annotate --overwrite hpa %s %s=true", hpa.Name, v1alpha1.AnnotationAutoTune))...)
			}
		}
	}
	return verdicts
}

func utilization(metric autoscalingv2.MetricSpec) (corev1.ResourceName, *int32) {
	switch {
	case metric.Resource != nil:
		return metric.Resource.Name, metric.Resource.Target.AverageUtilization
	case metric.ContainerResource != nil:
		return metric.ContainerResource.Name, metric.ContainerResource.Target.AverageUtilization
	default:
		return "", nil
	}
}
