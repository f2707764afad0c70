package render

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// PolicyState shows the reason of the Ready condition.
func PolicyState(policy *explain.PolicyStatus) ui.Span {
	switch {
	case policy.Unread:
		return ui.Dim.Of("-")
	case policy.Reason == "":
		return ui.Warn.Of("NotSeen")
	case policy.Ready:
		return ui.Good.Of(policy.Reason)
	case policy.Reason == v1alpha1.ReadyPaused || policy.Reason == v1alpha1.ReadyInsufficientData:
		return ui.Warn.Of(policy.Reason)
	}
	return ui.Bad.Of(policy.Reason)
}

// ByUrgency orders the activities by how much attention they need.
var ByUrgency = []v1alpha1.Activity{
	v1alpha1.ActivityReverting, v1alpha1.ActivityBlocked, v1alpha1.ActivityResizing, v1alpha1.ActivityObserving,
	v1alpha1.ActivityWaiting, v1alpha1.ActivityOrphaned, "", v1alpha1.ActivityCollecting, v1alpha1.ActivityRecommending, v1alpha1.ActivitySettled,
}

// CompareUrgency orders activities as ByUrgency does.
func CompareUrgency(a, b v1alpha1.Activity) int {
	return cmp.Compare(slices.Index(ByUrgency, a), slices.Index(ByUrgency, b))
}

// StatusDetails gives ends of waits as times of day, which do not change under --watch.
func StatusDetails(w *explain.WorkloadStatus, now time.Time) []ui.Text {
	var details []ui.Text
	for _, count := range []struct {
		pods int32
		are  string
	}{
		{w.Pods.Applying, "resizing"}, {w.Pods.Observing + w.Pods.Evaluating, "on trial"},
		{w.Pods.Deferred, "deferred"}, {w.Pods.Infeasible, "infeasible"}, {w.Pods.Boosted, "boosted"},
	} {
		if count.pods > 0 {
			details = append(details, ui.Text{ui.Plain.F("%d %s", count.pods, count.are)})
		}
	}
	seen := map[v1alpha1.Reason]bool{v1alpha1.ReasonModeDoesNotResize: true}
	for _, verdict := range w.Verdicts {
		if seen[verdict.Reason] {
			continue
		}
		seen[verdict.Reason] = true
		detail := ui.Text{effectStyle(verdict.Effect).Of(string(verdict.Reason))}
		switch {
		case verdict.Reason == v1alpha1.ReasonInsufficientData && w.Progress.Required > 0:
			detail = ui.Text{ui.Plain.Of(Progress(w.Progress))}
		case verdict.Reason == v1alpha1.ReasonOrphaned && verdict.Until == nil:
			detail = ui.Text{ui.Plain.Of("no policy; watched until its pods are back")}
		case verdict.Reason == v1alpha1.ReasonOrphaned:
			detail = ui.Text{ui.Plain.Of("no policy; kept until " + text.Clock(verdict.Until.Time, now))}
		case verdict.Reason == v1alpha1.ReasonObserving && verdict.Until != nil:
			detail = ui.Text{ui.Plain.Of("judged at " + text.Clock(verdict.Until.Time, now))}
		case verdict.Until != nil:
			detail = append(detail, ui.Plain.Of(" until "+text.Clock(verdict.Until.Time, now)))
		}
		details = append(details, detail)
	}
	return details
}

func effectStyle(effect v1alpha1.Effect) ui.Style {
	switch effect {
	case v1alpha1.EffectBlock:
		return ui.Bad
	case v1alpha1.EffectWarn:
		return ui.Warn
	default:
		return ui.Plain
	}
}

// First cuts a long list, unless the report is wide, and words what it left out.
func First[T any](all []T, wide bool) (shown []T, more ui.Text) {
	const limit = 20
	if wide || len(all) <= limit {
		return all, nil
	}
	return all[:limit], ui.Text{ui.Dim.F("and %d more; -o wide lists them", len(all)-limit)}
}
