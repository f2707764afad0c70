package gate

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

func activeVPA(j *Judge, _ plan.Action) verdict.List {
	if !j.s.VPAs.Known() {
		return unreadable(v1alpha1.ReasonVPAListUnavailable, "VerticalPodAutoscalers", j.s.VPAs.Why(), "verticalpodautoscalers")
	}
	var verdicts verdict.List
	for _, vpa := range j.s.VPAs.Value {
		if vpa.Active() {
			verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonVPAConflict,
				fmt.Sprintf("VerticalPodAutoscaler %s also sizes these pods, with updateMode %s", vpa.Name, cmp.Or(vpa.UpdateMode, "Recreate"))).On("VerticalPodAutoscaler/"+vpa.Name).
				Fix(j.patch("vpa", vpa.Name, `{"updatePolicy":{"updateMode":"Off"}}`, "The VPA only recommends from then on."))...)
		}
	}
	return verdicts
}

func hpasUnknown(j *Judge, _ plan.Action) verdict.List {
	if j.s.HPAs.Known() {
		return nil
	}
	return unreadable(v1alpha1.ReasonHPAListUnavailable, "HorizontalPodAutoscalers", j.s.HPAs.Why(), "horizontalpodautoscalers")
}

func scaledToZero(j *Judge, _ plan.Action) verdict.List {
	for i := range j.s.HPAs.Value {
		h := &j.s.HPAs.Value[i]
		for _, c := range h.Status.Conditions {
			if c.Type == "ScaledToZero" && c.Status == corev1.ConditionTrue {
				return verdict.Wait(v1alpha1.ReasonScaledToZero,
					fmt.Sprintf("HorizontalPodAutoscaler %s has scaled the workload to zero", h.Name)).On(hpa.Object(h.Name))
			}
		}
	}
	if w := j.workload; w != nil && !w.Batch && w.Replicas == 0 {
		return verdict.Wait(v1alpha1.ReasonScaledToZero, "the workload is scaled to zero").On(w.String())
	}
	return nil
}

// sharedWithHPA warns of targets that are a share of the request, and that will
// not follow it. Where pods are resized, an owned HPA holds the request instead.
func sharedWithHPA(j *Judge, _ plan.Action) verdict.List {
	var verdicts verdict.List
	for i := range j.s.HPAs.Value {
		h := &j.s.HPAs.Value[i]
		owner, owned := workload.Controller(h)
		if !owned && hpa.OptedIn(h) || owned && j.settings != nil && j.settings.Update.Type.Resizes() {
			continue
		}
		for _, target := range hpa.Targets(h) {
			fix := j.kubectl("", "The agent moves the HPA's target with the request.", "annotate", "--overwrite", "hpa", h.Name, v1alpha1.AnnotationAutoTune+"=true")
			if owned {
				fix = verdict.Fix{Text: hpa.OwnerFix(owner, target)}
			}
			verdicts = append(verdicts, verdict.Warn(v1alpha1.ReasonHPAConflict,
				fmt.Sprintf("HorizontalPodAutoscaler %s scales at %d%% of the %s request, so a resize moves the usage at which it scales",
					h.Name, target.Percent, target.Label())).On(hpa.Object(h.Name)).Fix(fix)...)
		}
	}
	return verdicts
}
