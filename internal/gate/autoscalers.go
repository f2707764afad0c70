package gate

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

func vpasUnknown(j *Judge, _ plan.Action) verdict.List {
	if j.s.VPAs.Known() {
		return nil
	}
	return unreadable(v1alpha1.ReasonVPAListUnavailable, "VerticalPodAutoscalers", j.s.VPAs.Why(), "verticalpodautoscalers")
}

func controlledByVPA(j *Judge, m Move) (verdicts verdict.List) {
	for _, vpa := range j.s.VPAs.Value {
		held := func(how string) verdict.List {
			return verdict.Block(v1alpha1.ReasonVPAConflict, fmt.Sprintf("VerticalPodAutoscaler %s also sizes the %s of container %s, with %s.", vpa.Name, m.Resource, m.Container, how)).
				On("VerticalPodAutoscaler/" + vpa.Name)
		}
		if vpa.Controls(m.Container, m.Resource) {
			verdicts = append(verdicts, held("updateMode "+cmp.Or(vpa.UpdateMode, "Recreate")).
				Fix(j.kubectl("Take it out of the VPA's controlledResources, or", "The VPA only recommends from then on, and new pods start at the template's size.",
					"patch", "vpa", vpa.Name, "--type", "merge", "-p", `{"spec":{"updatePolicy":{"updateMode":"Off"}}}`))...)
		}
		if vpa.BoostsStart(m.Container, m.Resource) {
			verdicts = append(verdicts, held("startupBoost").Advise("Remove the VPA's startupBoost, and set cpu.startupBoost in the policy.")...)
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
