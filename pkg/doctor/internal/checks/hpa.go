package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// scaler is an HPA with the record of the workload that it scales, if any.
type scaler struct {
	*hpa.Autoscaler

	record *v1alpha1.AttuneWorkload
}

func (s scaler) object() check.Object {
	object := check.Object{Kind: "HorizontalPodAutoscaler", Namespace: s.Namespace, Name: s.Name}
	if s.record != nil {
		object.Policy = s.record.Spec.Policy
	}
	return object
}

func scalers(ctx context.Context, v *view.View) ([]scaler, error) {
	list, err := view.List(ctx, v, &autoscalingv2.HorizontalPodAutoscalerList{})
	if err != nil {
		return nil, err
	}
	// Not the view's Records: an HPA of a workload that was not asked about would seem to have none.
	records, err := view.List(ctx, v, &v1alpha1.AttuneWorkloadList{})
	if err != nil {
		return nil, err
	}
	byKey := make(map[client.ObjectKey]*v1alpha1.AttuneWorkload, len(records.Items))
	// An HPA may target a workload's owner.
	tunedBy := map[client.ObjectKey]*v1alpha1.AttuneWorkload{}
	for i := range records.Items {
		if record := &records.Items[i]; record.DeletionTimestamp == nil {
			byKey[client.ObjectKeyFromObject(record)] = record
			for _, target := range record.Status.State.HPATargets {
				tunedBy[client.ObjectKey{Namespace: record.Namespace, Name: target.HPA}] = record
			}
		}
	}
	found := make([]scaler, len(list.Items))
	for i := range list.Items {
		h := &list.Items[i]
		name := workload.RecordName(v1alpha1.WorkloadKind(h.Spec.ScaleTargetRef.Kind), h.Spec.ScaleTargetRef.Name)
		found[i] = scaler{h, cmp.Or(tunedBy[client.ObjectKeyFromObject(h)], byKey[client.ObjectKey{Namespace: h.Namespace, Name: name}])}
	}
	return slices.DeleteFunc(found, func(s scaler) bool { return !v.Holds(s.record) }), nil
}

// hpaOwner is templateOwner for the HPAs that the agent tunes.
var hpaOwner = check.Each(scalers, "no tuned HPA belongs to Argo CD, Flux or Helm", func(s scaler, outcome *check.Outcome) {
	if tool := deployedBy(&s.ObjectMeta); tool != "" && s.record != nil && len(hpa.Targets(s.Autoscaler)) > 0 && hpa.TreatmentOf(s.Autoscaler, hpa.WasTuned(s.Autoscaler)) == hpa.Tuned {
		outcome.Add(check.Finding{
			Object: s.object(),
			Cause:  fmt.Sprintf("%s manages the HPA whose targets the agent tunes; when it puts the old target back, the request is held", tool),
			Fix:    "have " + tool + " leave spec.metrics alone, or scale on an averageValue, which needs no tuning",
		})
	}
})

// hpaLeftover finds targets that no agent will put back, as after a record was
// deleted with the agent down.
var hpaLeftover = check.Each(scalers, "no HPA has a tuned target and no policy", func(s scaler, outcome *check.Outcome) {
	// The pods may have any size, so no percentage is safe.
	restored := hpa.Absolute(s.Autoscaler)
	if s.record != nil || restored == nil || hpa.TreatmentOf(s.Autoscaler, false) == hpa.Ignored {
		return
	}
	patch, _ := client.MergeFrom(s.Autoscaler).Data(restored) // API types always encode
	outcome.Add(check.Finding{
		Object: s.object(),
		Cause:  "the HPA has a tuned target, but no policy sizes its workload; new pods will scale at the wrong usage",
		Fix:    "scale at the original usage, whatever the pods' size", Commands: on("patch", s.object(), "--type", "merge", "-p", string(patch)),
		Effect: "the HPA gets an averageValue for its target, and may scale the workload to it at once",
	})
})
