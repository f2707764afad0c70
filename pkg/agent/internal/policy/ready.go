package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func notReady(reason, format string, args ...any) *metav1.Condition {
	return condition(v1alpha1.ConditionReady, false, reason, format, args...)
}

// ready names the first thing that stands between the policy and a
// recommendation, in the order in which they would be fixed.
func (f facts) ready(counts v1alpha1.WorkloadCounts) *metav1.Condition {
	if blocked := f.setupProblem(); blocked != nil {
		return blocked
	}
	if len(f.missing) > 0 {
		return notReady(v1alpha1.ReadyPermissionMissing, "%s", describeMissing(f.missing))
	}
	if failing := f.matching(inState(v1alpha1.MeasurementUnavailable)); len(failing) > 0 {
		return notReady(v1alpha1.ReadyMetricsUnavailable, "%s", describeMeasurement(failing))
	}
	if unclear := f.matching(inState(v1alpha1.MeasurementAmbiguous)); len(unclear) > 0 {
		return notReady(v1alpha1.ReadyAmbiguousMetrics, "%s", describeMeasurement(unclear))
	}
	served, what := int(counts.WithRecommendations), "with recommendations"
	if f.settings.Update.Type == v1alpha1.UpdateObserve {
		served, what = f.workloads(hasEnoughData), "with enough data"
	}
	if served == 0 {
		return notReady(v1alpha1.ReadyInsufficientData, "%s", f.describeCollecting(counts))
	}
	if capped := f.matching(isCapped); len(capped) > 0 {
		return condition(v1alpha1.ConditionReady, true, v1alpha1.ReadySeriesCapped,
			"%s has more series than the cap, so it gets no decrease%s; use podAggregation Max, or raise --max-prometheus-series",
			capped[0].Spec.Name, andMore(len(capped)))
	}
	message := fmt.Sprintf("Watching %s, %d %s", text.Plural(counts.Discovered, "workload"), served, what)
	if lost := len(f.selection.lost); lost > 0 {
		message += fmt.Sprintf("; other policies size %d more", lost)
	}
	return condition(v1alpha1.ConditionReady, true, v1alpha1.ReadyMonitoring, "%s", message)
}

// setupProblem is nil once the policy has valid settings and workloads to size.
func (f facts) setupProblem() *metav1.Condition {
	s, ref := f.selection, f.policy.Spec.TargetRef
	switch {
	case f.policy.Spec.Paused:
		return notReady(v1alpha1.ReadyPaused, "spec.paused is true; pods keep their sizes until it is removed")
	case meta.IsNoMatchError(s.err) && ref.WorkloadKind().Known():
		gvk := workload.KindOf(ref.Kind).GVK
		return notReady(v1alpha1.ReadyWorkloadCRDMissing, "%s %s CRD is not installed", gvk.GroupVersion(), gvk.Kind)
	case s.err != nil:
		return notReady(v1alpha1.ReadyWorkloadDiscoveryFailed, "%v", s.err)
	case f.invalid != nil:
		return notReady(v1alpha1.ReadyInvalidConfig, "%v", f.invalid)
	case f.recordsErr != nil:
		message := f.recordsErr.Error()
		if failed, ok := errors.AsType[*recordError](f.recordsErr); ok {
			message = failed.stable()
		}
		return notReady(v1alpha1.ReadyWorkloadDiscoveryFailed, "%s; check the agent's permissions and its log", message)
	case len(s.won) > 0:
		return nil
	case len(s.lost) > 0:
		return notReady(v1alpha1.ReadyPolicyConflict, "%s; raise spec.weight, or narrow one targetRef", s.describeLosses())
	case len(s.skipped) > 0:
		return notReady(v1alpha1.ReadyNoWorkloadsFound, "Every selected %s has the annotation %s: %s",
			kindIn(ref), v1alpha1.AnnotationSkip, text.List(s.skipped, 3))
	}
	return notReady(v1alpha1.ReadyNoWorkloadsFound, "%s", f.describeNoMatch())
}

func (f facts) describeNoMatch() string {
	ref := f.policy.Spec.TargetRef
	if ref.Name != "" {
		advice := cmp.Or(f.selection.hint, "check targetRef.name and targetRef.kind")
		return fmt.Sprintf("No %s is named %s in namespace %s; %s", kindIn(ref), ref.Name, f.policy.Namespace, advice)
	}
	if ref.Selector == nil {
		return fmt.Sprintf("Namespace %s has no workloads", f.policy.Namespace)
	}
	selector, selects := f.settings.Lookup("targetRef.selector")
	if !selects {
		return "targetRef.selector is empty and matches nothing; add matchLabels or matchExpressions"
	}
	if kind := ref.WorkloadKind(); !kind.Known() && kind != v1alpha1.AnyKind {
		return fmt.Sprintf("No %s in namespace %s matches %s; the selector reads the labels that all its pods share", kindIn(ref), f.policy.Namespace, selector.Text)
	}
	return fmt.Sprintf("No %s in namespace %s matches %s; the selector reads the workload's own labels, not its pods'",
		kindIn(ref), f.policy.Namespace, selector.Text)
}

// kindIn words a target's kind. Only pods show that an object of an unknown one exists.
func kindIn(ref v1alpha1.TargetRef) string {
	switch kind := ref.WorkloadKind(); {
	case kind.Known():
		return string(kind)
	case ref.Kind == v1alpha1.AnyKind:
		return "workload"
	default:
		return string(kind) + " with pods"
	}
}

func hasEnoughData(r *record) bool {
	progress := r.Status.Progress
	return isFresh(r) && progress.Required > 0 && progress.Collected >= progress.Required
}

func isCapped(r *record) bool { return r.Status.Receipt != nil && r.Status.Receipt.Evidence.Capped }

func describeMeasurement(records []*record) string {
	return fmt.Sprintf("%s: %s%s", records[0].Spec.Name, records[0].Status.Measurement.Message, andMore(len(records)))
}

func (f facts) describeCollecting(counts v1alpha1.WorkloadCounts) string {
	explained := f.matching(func(r *record) bool { return r.Status.Measurement.Message != "" })
	progress := fmt.Sprintf("Collecting data: %d/%d samples", counts.DataPointsCollected, counts.DataPointsRequired)
	switch {
	case len(explained) > 0 && counts.DataPointsCollected >= counts.DataPointsRequired:
		return describeMeasurement(explained)
	case len(explained) > 0:
		return progress + "; " + describeMeasurement(explained)
	case slices.ContainsFunc(f.records, func(r *record) bool { return isFresh(r) && len(r.Status.Containers) == 0 }):
		return progress + "; check that excludedContainers and excludeKnownSidecars leave a container to size"
	}
	return progress
}
