package surge

import (
	"slices"
	"time"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
)

// choiceTimeout is how long a ReplicaSet gets to delete its extra pod.
const choiceTimeout = time.Minute

// Finish sees each released pod back into its ReplicaSet. It goes by what is stored on the pod, and no gate holds it.
func Finish(s *goal.Scope) plan.Result {
	out := finish(s, s.Snapshot.Orphaned || s.Valid && !(s.Resizes() && s.Settings.Update.EvictAfterHarm))
	out.Add(report(s))
	return out
}

// Release hands the pods of a record that is going back at once, and keeps the record until that is done.
func Release(s *goal.Scope) plan.Result {
	out := finish(s, true)
	out.Pending = slices.ContainsFunc(s.Pods, unfinished)
	return out
}

func unfinished(pod *plan.Pod) bool { return pod.Surge != nil && pod.DeletionTimestamp == nil }

func finish(s *goal.Scope, unwanted bool) (out plan.Result) {
	for _, pod := range s.Pods {
		switch {
		case !unfinished(pod):
		case pod.Surge.ReturnedAt.IsZero():
			out.Add(awaitReplacement(s, pod, unwanted))
		default:
			out.Add(awaitReplicaSet(s, pod))
		}
	}
	return out
}

// awaitReplacement hands a pod back once its replacement can take over, or there is no more reason to wait.
func awaitReplacement(s *goal.Scope, pod *plan.Pod, unwanted bool) (out plan.Result) {
	if w := s.Workload; w != nil && pod.Live() && harmed(pod) {
		out.Note(pod, underWay())
		deadline := pod.Surge.At.Add(min(max(plan.StuckTimeout, w.ProgressDeadline)+w.MinReady, trial.LongestSurge))
		overtaken := w.DeletionTimestamp != nil || w.Rollout != "" || w.Replicas < pod.Surge.Replicas || w.CannotCreate != ""
		at, ready := takesOverAt(s, pod)
		if ready && !at.After(s.Now) {
			pod.Action.Metadata.DeleteFirst()
		} else if !unwanted && !overtaken && deadline.After(s.Now) {
			out.WakeAt(at)
			out.WakeAt(deadline)
			return out
		}
	}
	returned := *pod.Surge
	returned.ReturnedAt = s.Now
	pod.Action.Metadata.SetSurge(pod, returned)
	return out
}

// takesOverAt returns when a pod's replacement counts as available. It is false unless that is ready at the
// whole size, and the ReplicaSet would delete the pod rather than another.
func takesOverAt(s *goal.Scope, pod *plan.Pod) (at time.Time, ready bool) {
	others := slices.DeleteFunc(plan.Pods(slices.Collect(s.Whole().Pods().Live())), func(other *plan.Pod) bool { return other.Surge != nil })
	if len(others) == 0 || len(others) < int(s.Workload.Replicas) {
		return time.Time{}, false
	}
	_, needed := sparse.Changed(pod.Trial.Before(), pod.Trial.To)
	newest := others.Newest()
	for _, other := range others {
		// Creation times have whole seconds, so several pods can be the newest.
		isNew := other.CreationTimestamp.Equal(&newest.CreationTimestamp)
		if !other.Ready() && (isNew || pod.Ready()) || isNew && !sparse.Covers(other.Size(), needed) {
			return time.Time{}, false
		}
		if available := other.ReadySince().Add(s.Workload.MinReady); isNew && s.Workload.MinReady > 0 && available.After(at) {
			at = available
		}
	}
	return at, true
}

// awaitReplicaSet follows a pod that was handed back, until the ReplicaSet has chosen which pod stays.
func awaitReplicaSet(s *goal.Scope, pod *plan.Pod) (out plan.Result) {
	surplus := s.Workload != nil && s.Whole().Pods().Count((*plan.Pod).Live) > s.Workload.Replicas
	if deadline := pod.Surge.ReturnedAt.Add(choiceTimeout); surplus && deadline.After(s.Now) {
		out.WakeAt(deadline)
	} else {
		pod.Action.Metadata.EndSurge(pod, pod.Surge)
	}
	return out
}
