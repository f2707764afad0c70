package gate

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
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
		h := &j.s.HPAs.Value[i]
		for _, c := range h.Status.Conditions {
			if c.Type == "ScaledToZero" && c.Status == corev1.ConditionTrue {
				return wait(v1alpha1.ReasonScaledToZero, hpa.Object(h.Name),
					fmt.Sprintf("HorizontalPodAutoscaler %s has scaled the workload to zero", h.Name), "")
			}
		}
	}
	if w := j.workload; w != nil && !w.Batch && w.Replicas == 0 {
		return wait(v1alpha1.ReasonScaledToZero, w.String(), "the workload is scaled to zero", "")
	}
	return nil
}

// sharedWithHPA warns of targets that are a share of the request, and that will
// not follow it. Where pods are resized, an owned HPA holds the request instead.
func sharedWithHPA(j *Judge, _ Action) []v1alpha1.Verdict {
	var verdicts []v1alpha1.Verdict
	for i := range j.s.HPAs.Value {
		h := &j.s.HPAs.Value[i]
		owner, owned := workload.Controller(h)
		if !owned && hpa.OptedIn(h) || owned && j.settings != nil && j.settings.Update.Type.Resizes() {
			continue
		}
		for _, target := range hpa.Targets(h) {
			fix := j.kubectl("annotate --overwrite hpa %s %s=true", h.Name, v1alpha1.AnnotationAutoTune)
			if owned {
				fix = hpa.OwnerFix(owner, target)
			}
			verdicts = append(verdicts, warn(v1alpha1.ReasonHPAConflict, hpa.Object(h.Name),
				fmt.Sprintf("HorizontalPodAutoscaler %s scales at %d%% of the %s request, so a resize moves the usage at which it scales",
					h.Name, target.Percent, target.Label()), fix)...)
		}
	}
	return verdicts
}
