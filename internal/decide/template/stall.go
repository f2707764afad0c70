package template

import (
	"slices"
	"time"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// stallTimeout outlasts the gap between a pod's end and its replacement, and a quota's recount.
const stallTimeout = time.Minute

// FollowRollout reports a workload that cannot make pods, and takes back a write of ours that
// may be the cause. The dry run before the write cannot see every rule: it is not made by the controller.
func FollowRollout(s *goal.Scope) (out plan.Result) {
	if s.Workload == nil {
		return out
	}
	if write := s.State.TemplateWrite; write != nil && write.Done && !write.Restore {
		out = followStall(s, write)
	}
	if s.Acts() {
		out.Note(nil, s.Judge.Workload(plan.FollowRollout))
	}
	return out
}

func followStall(s *goal.Scope, write *v1alpha1.TemplateWrite) (out plan.Result) {
	why := ""
	if !write.Proven && !write.Undone && !s.Undoing(write.Change) {
		why = whyStalled(s, write)
	}
	if why == "" {
		write.StalledSince, write.Stall = nil, ""
		return out
	}
	if write.StalledSince == nil {
		write.StalledSince, write.Stall = new(s.Time()), why
	}
	if end := write.StalledSince.Add(stallTimeout); end.After(s.Now) {
		out.WakeAt(end)
		return out
	}
	if takeBack(s, write); s.State.TemplateWrite != nil {
		s.State.TemplateWrite.StalledSince, s.State.TemplateWrite.Stall = write.StalledSince, write.Stall
	}
	if open := s.State.Open; open != nil && open.ID == write.Change && open.Applied == 0 {
		out.Add(s.Change.CutShort("pods_refused"))
	}
	return out
}

// whyStalled is empty unless pods are missing and the write may be to blame.
func whyStalled(s *goal.Scope, write *v1alpha1.TemplateWrite) string {
	w := s.Workload
	created := slices.ContainsFunc(s.Pods, func(pod *plan.Pod) bool {
		resized := pod.Trial != nil && pod.Trial.Cause != v1alpha1.CauseTemplate && pod.Trial.Cause != v1alpha1.CauseInitialSizing
		return pod.Outdated == "" && (!resized && sparse.ContainsAll(pod.Base, write.To) || s.Divided() && madeFrom(pod, write))
	})
	existing := int(s.Pods.Count(func(pod *plan.Pod) bool { return !pod.Finished() }))
	switch {
	// Smaller pods that could be created once do not fill a quota that larger ones would fit.
	case w.CannotCreate != "" && (!created || raises(write)):
		return text.Shorten(text.Clean(w.CannotCreate), plan.MaxMessage)
	case created:
		return ""
	case w.ActiveJobs > 0 && existing == 0:
		return "its Job got no pod"
	// These kinds report no refusal. A StatefulSet also leaves pods out while an earlier one is not ready.
	case (w.Kind == v1alpha1.KindStatefulSet || w.Kind == v1alpha1.KindDaemonSet) && existing < int(w.Replicas) &&
		!s.Pods.Any(func(pod *plan.Pod) bool { return !pod.Ready() }):
		return "a pod that was stopped got no replacement"
	default:
		return ""
	}
}

func raises(write *v1alpha1.TemplateWrite) bool {
	for name, to := range write.To {
		for _, r := range size.Resources {
			if from := write.From[name]; to.Request(r) > from.Request(r) || to.Limit(r) > from.Limit(r) {
				return true
			}
		}
	}
	return false
}
