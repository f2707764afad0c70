// Package surge replaces a harmed pod that may not be evicted. It takes the pod out of its ReplicaSet,
// which starts another beside it. Then it hands the pod back, and the ReplicaSet deletes one of the two,
// an unready one first. It owns State.Replacement.
package surge

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Start releases one harmed pod whose eviction a gate holds.
func Start(s *goal.Scope) (out plan.Result) {
	if !s.Resizes() || s.Undo().Recreates() || s.Workload.Kind != v1alpha1.KindDeployment {
		return out
	}
	eviction := plan.EvictHarmed
	if s.Recreates() {
		eviction = plan.Evict
	}
	for pod := range s.Pods.Live() {
		if !harmed(pod) || pod.Taken || pod.Surge != nil || s.Judge.Pod(goal.Replacing(s, eviction, pod, pod.Trial.To)).Allows() {
			continue
		}
		if p := goal.Replacing(s, plan.Surge, pod, pod.Trial.To); s.Report(p, &out).Allows() {
			s.Judge.Commit(p)
			release(s, pod)
			out.Note(pod, underWay())
			break
		}
	}
	return out
}

// harmed reports whether only a new pod can end a pod's harm.
func harmed(pod *plan.Pod) bool { return pod.NeedsReplacing() && pod.Trial.Harm != "" }

func underWay() verdict.List {
	return verdict.Wait(verdict.ReasonReplacing, "The pod cannot get its size back in place, so a replacement starts beside it. The pod stays until that is ready.")
}

func release(s *goal.Scope, pod *plan.Pod) {
	// An intent whose write to the pod failed stays as it is, so that the record does not change with each attempt.
	if last := s.State.Replacement; last == nil || last.UID != string(pod.UID) || last.FailedAt != nil {
		from, to := sparse.Changed(pod.Trial.Before(), pod.Trial.To)
		s.State.Replacement = &v1alpha1.Replacement{
			Pod: pod.Name, UID: string(pod.UID), At: s.Time(), Harm: pod.Trial.Harm, From: from, To: to,
		}
		if last != nil && last.UID == string(pod.UID) {
			s.State.Replacement.EarlierTries = last.EarlierTries + 1
		}
	}
	set, _ := workload.Controller(pod)
	surge := trial.Surge{
		Pod: pod.UID, Deployment: s.Workload.Name, DeploymentUID: s.Workload.UID, ReplicaSet: set.Name, ReplicaSetUID: set.UID,
		Hash: pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey], Replicas: s.Workload.Replicas, At: s.Now,
	}
	if cost, has := pod.Annotations[corev1.PodDeletionCost]; has {
		surge.Cost = &cost
	}
	pod.Taken = true
	pod.Action.Metadata.SetSurge(pod, surge)
}
