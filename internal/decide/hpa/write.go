package hpa

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Write gives the HPAs their targets. It runs after every step that resizes, so that a
// target can rise before a request falls. No gate holds it, since a target that is out
// of step scales at the wrong usage.
func Write(s *goal.Scope) (out plan.Result) {
	urgent := !s.Pods.Any(func(pod *plan.Pod) bool {
		return pod.Prepared != nil || pod.Action.Resize != nil && !pod.Action.Urgent()
	})
	for _, h := range byName(s.Snapshot.HPAs.Value) {
		tuned := h.DeepCopy()
		for i := range s.Tuned {
			if t := &s.Tuned[i]; t.HPA == h.Name && !t.Disputed {
				percent := t.PercentFor(s.Ahead(t))
				hpa.Tune(tuned, hpa.Target{HPAMetric: t.HPAMetric, Percent: percent}, t.Base)
				s.State.HPATargets[indexOf(s.State.HPATargets, t.HPAMetric)].Wanted = percent
			}
		}
		if !equality.Semantic.DeepEqual(h, tuned) {
			out.HPAWrites = append(out.HPAWrites, plan.HPAWrite{From: h, To: tuned, Urgent: urgent && hpa.WasTuned(h)})
		}
	}
	return out
}

// Settle gives a target's move one row and one event once the pods are at rest,
// though it has followed them pod by pod.
func Settle(s *goal.Scope) (out plan.Result) {
	if len(s.Tuned) == 0 || s.Pods.Any((*plan.Pod).Boosted) {
		return out
	}
	resting := change.PhaseOf(s.State) == change.Idle && !s.Pods.Any(func(pod *plan.Pod) bool { return pod.Lacking || pod.Trial.Active() })
	for i := range s.Tuned {
		t := &s.Tuned[i]
		if t.Percent != t.Wanted || t.Percent == t.Settled || !resting && !t.Share.Uniform {
			continue
		}
		out.Log(plan.Done{
			ID: s.Change.NextID(), At: s.Time(), EndedAt: new(s.Time()),
			Cause: v1alpha1.CauseRequestMoved, Method: v1alpha1.MethodHPATarget, Result: v1alpha1.ResultSuccess,
			HPA: &v1alpha1.HPAMove{HPAMetric: t.HPAMetric, From: t.Settled, To: t.Percent},
		})
		out.Announce(v1alpha1.ReasonHPATargetUpdated, "%s: %d%% to %d%%, for a request of %s", t, t.Settled, t.Percent, size.Format(t.Resource, t.Request))
		stored := &s.State.HPATargets[indexOf(s.State.HPATargets, t.HPAMetric)]
		stored.Previous, stored.Settled = t.Settled, t.Percent
	}
	return out
}

// NoteHolds reports the autoscalers that keep a running pod from part of its wanted size.
func NoteHolds(s *goal.Scope) (out plan.Result) {
	g := s.Wanted()
	if len(s.Snapshot.HPAs.Value)+len(s.Snapshot.VPAs.Value) == 0 || g.Sizes == nil || !s.Sizing() || !s.Resizes() && g.Action != plan.Undo {
		return out
	}
	for pod := range s.Pods.Live() {
		_, held := s.FitAndHold(g, s.Destination(pod))
		out.Note(nil, held)
	}
	return out
}

func indexOf(targets []v1alpha1.HPATarget, metric v1alpha1.HPAMetric) int {
	return slices.IndexFunc(targets, func(t v1alpha1.HPATarget) bool { return t.HPAMetric == metric })
}
