// Package operator keeps, for a workload with no template to read, what its owner gave each
// pod and whether it replaces those that were resized. It owns State.SizedPods.
package operator

import (
	"maps"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// KeepCreatedSize writes a pod's first size on it, ahead of the resize that overwrites it.
func KeepCreatedSize(s *goal.Scope) (out plan.Result) {
	if s.Ref.Kind.Known() {
		return out
	}
	for pod := range s.Pods.Live() {
		if trial.ReadCreatedSize(pod.Annotations) != nil {
			continue
		}
		if created := pod.CreatedSizes(); pod.Action.Resize != nil || !maps.Equal(created, pod.SpecResources) {
			pod.Action.Metadata.SetCreatedSize(created)
		}
	}
	return out
}

const (
	// reaction is how long an operator may take to notice a pod that differs from its resource.
	reaction = plan.StuckTimeout
	// maxSizedPods is a sample that shows such an operator, whatever the number of replicas.
	maxSizedPods = 20
)

// NoticeReplacements counts the pods that are replaced soon after they got a size. An operator
// that compares pods with its resource does that, where others would resize them back.
func NoticeReplacements(s *goal.Scope) (out plan.Result) {
	if s.Ref.Kind.Known() {
		return out
	}
	live, replaced := s.Pods.Count((*plan.Pod).Live), 0
	var kept []v1alpha1.SizedPod
	for _, sized := range s.State.SizedPods {
		present := s.Pods.Any(func(pod *plan.Pod) bool { return string(pod.UID) == sized.UID })
		// With fewer pods than before it may be a scale-in.
		if !present && live < sized.Pods && s.Now.Sub(sized.At.Time) < 2*reaction {
			kept = append(kept, sized)
			out.WakeAt(sized.At.Add(2 * reaction))
		} else if !present && live >= sized.Pods && !evicted(s, sized) {
			replaced++
		}
	}
	for pod := range s.Pods.Live() {
		if sized, is := lately(s, pod); is && len(kept) < maxSizedPods {
			sized.Pods = live
			kept = append(kept, sized)
			out.WakeAt(sized.At.Add(reaction))
		}
	}
	s.State.SizedPods = kept
	for range replaced {
		s.Change.Conflict(v1alpha1.ConflictReplacement, false, "")
		s.Change.Conflict(v1alpha1.ConflictReplacement, true, "")
	}
	// An active conflict is never forgotten, so a stop lasts until someone resumes.
	conflict, _ := s.Change.Conflict(v1alpha1.ConflictReplacement, s.Conflict(v1alpha1.ConflictReplacement).Count >= gate.EditWarCount, "")
	out.Add(conflict)
	return out
}

// lately reports whether a pod has just got, or is about to get, a size other than its owner's.
// A pod that runs to completion is meant to go.
func lately(s *goal.Scope, pod *plan.Pod) (v1alpha1.SizedPod, bool) {
	sized := v1alpha1.SizedPod{UID: string(pod.UID), At: pod.CreationTimestamp}
	if pod.Trial != nil {
		sized.At.Time = pod.Trial.At
	}
	ours := pod.Trial != nil && !maps.Equal(pod.Trial.To, pod.CreatedSizes()) || pod.Trial == nil && trial.ReadInitialSize(pod.Annotations) != nil
	return sized, ours && s.Workload != nil && !s.Workload.Batch && s.Now.Before(sized.At.Add(reaction))
}

// evicted reports whether the agent itself had the pod replaced.
func evicted(s *goal.Scope, sized v1alpha1.SizedPod) bool {
	return s.State.Eviction != nil && s.State.Eviction.UID == sized.UID
}
