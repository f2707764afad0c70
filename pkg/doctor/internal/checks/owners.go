package checks

import (
	"context"
	"slices"
	"time"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// lostHistory is how much usage must be missing to be worth a warning.
const lostHistory = time.Hour

// pastPods finds the inferred workloads that the agent has known for longer than their usage
// goes back, because that starts with the pods that exist.
func pastPods(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome := check.Fine("no workload of an unknown kind has lost its past pods' usage")
	records, err := view.ActiveRecords(ctx, v)
	for _, r := range records {
		if r.Spec.Kind.Known() || r.Status.Receipt == nil || r.Status.State.WatchedSince == nil {
			continue
		}
		byNamespace, err := v.Inferred(ctx)
		if err != nil {
			return outcome, err
		}
		all := byNamespace[r.Namespace]
		i := slices.IndexFunc(all, func(w *workload.Workload) bool { return w.Kind == r.Spec.Kind && w.Name == r.Spec.Name })
		if i < 0 || !startsWithMembers(&r.Status, all[i].CreationTimestamp.Time) {
			continue
		}
		finding := check.Finding{
			Severity: check.Warn, Object: workloadObject(r.AttuneWorkload),
			Cause: "the usage of its earlier pods is not found, since their names do not say whose they were",
			Fix:   "have Prometheus scrape kube-state-metrics, or put the workload's name in its pods' names",
		}
		if r.Spec.Kind == v1alpha1.KindLabelled {
			finding.Fix = "run kube-state-metrics with --metric-labels-allowlist=pods=[" + v1alpha1.LabelWorkload + "], or put the label's value in the pods' names"
		}
		outcome.Add(finding)
	}
	return outcome, err
}

func startsWithMembers(status *v1alpha1.AttuneWorkloadStatus, oldest time.Time) bool {
	evidence, before, earlier := &status.Receipt.Evidence, oldest.Add(-lostHistory), oldest.Add(-2*lostHistory)
	return len(evidence.Containers) > 0 && status.State.WatchedSince.Time.Before(earlier) && evidence.Query.Start.Time.Before(earlier) &&
		!slices.ContainsFunc(evidence.Containers, func(c v1alpha1.ContainerEvidence) bool {
			return c.Memory == nil || c.Memory.Oldest.Time.Before(before)
		})
}
