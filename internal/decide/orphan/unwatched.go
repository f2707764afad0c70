package orphan

import (
	"maps"
	"slices"
	"sync"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// blindTimeout outlasts a restart of the metrics backend.
const blindTimeout = time.Hour

// GiveBack ends the cuts that can no longer be watched. A policy's credentials go with it, and
// nobody is likely to mend the source of a record that has none.
func GiveBack(s *goal.Scope) (out plan.Result) {
	o := s.State.Orphan
	lowered := slices.DeleteFunc(slices.Collect(s.Pods.Live()), func(pod *plan.Pod) bool { return !s.Answerable(pod) || !s.AnyBelow(pod.StatusResources) })
	if blind, told := isBlind(s, lowered); told {
		o.BlindSince = since(s, o.BlindSince, blind)
	}
	if o.BlindSince == nil || s.State.Undo != "" {
		return out
	}
	due := o.BlindSince.Add(blindTimeout)
	out.Note(nil, verdict.Warn(verdict.ReasonUnwatched, "The workload has no policy, and the watch has no metrics for it. An hour after that began, its pods go back to their original size.").
		Advise("To keep their size, give the workload a policy, or name its metrics source in the defaults."))
	if due.After(s.Now) {
		out.WakeAt(due)
		return out
	}
	id := sync.OnceValue(s.Change.NextID)
	for _, pod := range lowered {
		switch to := original(s, pod); {
		case pod.Taken:
		case pod.In(trial.Applying) && pod.Trial.Cause == v1alpha1.CauseUnwatched:
			s.Send(pod, plan.Revert, pod.Trial.To)
		case pod.Trial.Active() || maps.Equal(to, pod.Base) || s.Refusal(pod, to) != nil || workload.RestartedBy(&pod.Spec, pod.Base, to) != "":
		default:
			p := gate.Propose(plan.Repair, pod, to)
			verdicts := s.Judge.Pod(p)
			if out.Note(pod, verdicts); verdicts.Allows() {
				s.Judge.Commit(p)
				s.Begin(pod, id(), v1alpha1.CauseUnwatched, plan.Revert, to)
			}
		}
	}
	return out
}

// isBlind cannot tell before the watch's first read, or from containers that have only just started.
func isBlind(s *goal.Scope, lowered []*plan.Pod) (blind, told bool) {
	if readings := s.Snapshot.Strain; len(lowered) == 0 || readings.Failed() {
		return len(lowered) > 0, true
	}
	for _, pod := range lowered {
		for name, reading := range s.Snapshot.Strain.Value[pod.Name] {
			unseen, known := strain.Unseen(reading, pod.StatusResources[name], pod.StartedAt(name))
			if known && !slices.Contains(unseen, v1alpha1.SignalUsage) {
				return false, true
			}
			told = told || known
		}
	}
	return told, told
}

// original raises each of a pod's values that is below its original.
func original(s *goal.Scope, pod *plan.Pod) v1alpha1.Sizes {
	want, dest := maps.Clone(pod.Base), s.Exact(pod)
	for name, r := range sparse.Values(pod.Base) {
		want[name] = plan.AtLeast(want[name], s.State.Original[name], r)
	}
	return shape.KeepClass(shape.Fit(want, dest).Sizes, dest)
}
