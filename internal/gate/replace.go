package gate

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates concern a replacement that starts beside its pod.

// hashLabel is the one that a surge takes off its pod.
const hashLabel = appsv1.DefaultDeploymentUniqueLabelKey

// surgeRetry is the wait after a replacement that did not become ready. It doubles with each.
const surgeRetry = 30 * time.Minute

// cannotSurge holds a second pod where the owner has not accepted one, or no ReplicaSet would make it.
func cannotSurge(j *Judge, w *write) verdict.List {
	if j.workload == nil {
		return nil
	}
	owner, _ := workload.Controller(w.Pod)
	selector := j.workload.Selector
	selectsHash := selector != nil && (selector.MatchLabels[hashLabel] != "" ||
		slices.ContainsFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return e.Key == hashLabel }))
	switch {
	case j.workload.Kind != v1alpha1.KindDeployment || owner.Kind != string(v1alpha1.KindReplicaSet) || w.Pod.Labels[hashLabel] == "" || selectsHash:
		return verdict.Block(verdict.ReasonCannotSurge, "no replacement can start beside the pod, since no ReplicaSet of a Deployment selects it by "+hashLabel+" alone")
	case j.workload.Strategy.Surge == 0:
		return verdict.Block(verdict.ReasonCannotSurge, "no replacement starts beside the pod, since the Deployment's strategy allows no extra pod").
			On(j.workload.String()).Advise("use the RollingUpdate strategy with a maxSurge above 0, if two of its pods may run at once")
	default:
		return asksToStay(w.Pod, "")
	}
}

// leavesAService holds a surge that would take the pod out of a Service, as one that kubectl expose has made of a pod.
func leavesAService(j *Judge, w *write) verdict.List {
	if !j.s.Services.Known() {
		return verdict.Wait(verdict.ReasonCannotSurge, "no replacement starts beside the pod until its Services can be read: "+j.s.Services.Why())
	}
	for i := range j.s.Services.Value {
		if service := &j.s.Services.Value[i]; service.Spec.Selector[hashLabel] != "" && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(w.Pod.Labels)) {
			return verdict.Block(verdict.ReasonCannotSurge, "no replacement starts beside the pod, since that would take it out of Service "+service.Name).
				On("Service/" + service.Name).Advise("take " + hashLabel + " out of the Service's selector, which a rollout breaks too")
		}
	}
	return nil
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
	if last := j.d.State.Replacement; last != nil && last.FailedAt != nil {
		if next := last.FailedAt.Add(surgeRetry * time.Duration(settings.Backoff(last.EarlierTries))); next.After(j.d.Now) {
			return verdict.Wait(verdict.ReasonReplacementFailed, "the last replacement did not take over from its pod, so the next one waits").
				Until(next).Advise("add a node with room for the pod or, if it has a volume that only one node may mount, make room on its own")
		}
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
