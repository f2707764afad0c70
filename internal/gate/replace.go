package gate

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates concern a replacement that starts beside its pod.

// surgeRetry is the wait after a replacement that did not become ready.
const surgeRetry = 30 * time.Minute

// cannotSurge holds a second pod where the owner has not accepted one, or no ReplicaSet would make it.
func cannotSurge(j *Judge, w *write) verdict.List {
	const hash = appsv1.DefaultDeploymentUniqueLabelKey
	if j.workload == nil {
		return nil
	}
	owner, _ := workload.Controller(w.Pod)
	selector := j.workload.Selector
	selectsHash := selector != nil && (selector.MatchLabels[hash] != "" ||
		slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return e.Key == hash }))
	switch {
	case j.workload.Kind != v1alpha1.KindDeployment || owner.Kind != string(v1alpha1.KindReplicaSet) || w.Pod.Labels[hash] == "" || selectsHash:
		return verdict.Block(verdict.ReasonCannotSurge, "no replacement can start beside the pod, since no ReplicaSet of a Deployment selects it by "+hash+" alone")
	case j.workload.Strategy.Surge == 0:
		return verdict.Block(verdict.ReasonCannotSurge, "no replacement starts beside the pod, since the Deployment's strategy allows no extra pod").
			On(j.workload.String()).Advise("use the RollingUpdate strategy with a maxSurge above 0, if two of its pods may run at once")
	default:
		return asksToStay(w.Pod, "")
	}
}

// surgeMustWait holds a surge until the ReplicaSet would delete this pod and no other, and after one that failed.
func surgeMustWait(j *Judge, w *write) verdict.List {
	whole := j.d.Whole()
	if j.workload == nil {
		return nil
	}
	if whole.Pods().Count((*plan.Pod).Live) != j.workload.Replicas || slices.ContainsFunc(whole.Evictions(), func(e *v1alpha1.Eviction) bool { return !e.ReplacementUnchanged }) {
		return verdict.Wait(v1alpha1.ReasonOneAtATime, "the pod's replacement waits until no other pod is coming or going")
	}
	if w.Pod.Ready() && whole.Pods().Any(func(pod *plan.Pod) bool { return !pod.Ready() }) {
		return verdict.Wait(v1alpha1.ReasonPodNotReady, "the pod's replacement waits until the other pods are ready")
	}
	if last := j.d.State.Replacement; last != nil && last.FailedAt != nil && last.FailedAt.Add(surgeRetry).After(j.d.Now) {
		return verdict.Wait(verdict.ReasonReplacementFailed, "the last replacement did not take over from its pod, so the next one waits").
			Until(last.FailedAt.Add(surgeRetry)).Advise("add a node with room for the pod")
	}
	return nil
}

// surging holds any other replacement while one runs beside its pod.
func surging(j *Judge, _ *write) verdict.List {
	if !j.d.Whole().Pods().Any(func(pod *plan.Pod) bool { return pod.Surge != nil }) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonOneAtATime, "a harmed pod is being replaced, and that ends first")
}
