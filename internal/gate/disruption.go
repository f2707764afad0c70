package gate

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// The annotations by which a pod asks node autoscalers not to evict it.
const (
	doNotDisrupt = "karpenter.sh/do-not-disrupt"
	safeToEvict  = "cluster-autoscaler.kubernetes.io/safe-to-evict"
)

// disruptive reports whether the write takes a pod out of service.
func (w *write) disruptive() bool {
	return w.Action.Is(plan.Evicts) || (w.Action.Is(plan.InPlace) && w.Pod.Ready() && workload.RestartedBy(w.spec, w.From, w.To) != "")
}

func boostRestarts(_ *Judge, w *write) verdict.List {
	name := workload.RestartedBy(w.spec, w.From, w.To)
	if name == "" {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonRestartRequired,
		fmt.Sprintf("container %s restarts when its CPU changes, so a boost and its end would each restart it", name)).
		Advise("set its resizePolicy for cpu to NotRequired in the pod template")
}

// mustStayUp holds an eviction or a restart that the pod's owner would notice as an outage.
func mustStayUp(j *Judge, w *write) verdict.List {
	if w.Action.Is(plan.Evicts) {
		return append(stayUp(j, w.Pod, ""), onlyOneReady(j, w)...)
	}
	if name := workload.RestartedBy(w.spec, w.From, w.To); name != "" && w.disruptive() {
		return append(stayUp(j, w.Pod, name), onlyOneReady(j, w)...)
	}
	return nil
}

// stayUp objects to the restart of a container, or to an eviction if none is named.
func stayUp(j *Judge, pod *plan.Pod, container string) verdict.List {
	verdicts := asksToStay(pod, container)
	if j.running <= 1 {
		cause, _, otherwise := disruptionWords(container)
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonLastReplica, cause+"the pod is the last running replica").
			Advise(otherwise+"scale the workload until two pods are running")...)
	}
	return verdicts
}

func disruptionWords(container string) (cause, verb, otherwise string) {
	if container == "" {
		return "", "evict", ""
	}
	return fmt.Sprintf("the resize would restart container %s, and ", container), "disrupt",
		"set its resizePolicy to NotRequired if it takes the change while it runs, or "
}

// asksToStay is the part of stayUp that goes by the pod's annotations.
func asksToStay(pod *plan.Pod, container string) (verdicts verdict.List) {
	cause, verb, otherwise := disruptionWords(container)
	value := func(key string) string { return strings.ToLower(strings.TrimSpace(pod.Annotations[key])) }
	refuse := func(key string) {
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonDoNotDisrupt, fmt.Sprintf("%sthe pod's annotation %s asks not to %s it", cause, key, verb)).
			Advise(otherwise+"remove the annotation, or replace the pod yourself")...)
	}
	// Karpenter also takes a duration here.
	if v := value(doNotDisrupt); v != "" && v != "false" {
		refuse(doNotDisrupt)
	}
	if value(safeToEvict) == "false" {
		refuse(safeToEvict)
	}
	return verdicts
}

// onlyOneReady leaves a pod that we took out of service ourselves to disruptionMustWait.
func onlyOneReady(j *Judge, w *write) verdict.List {
	if j.running <= 1 || j.disrupted.Len() > 0 || !w.Pod.Ready() || j.d.Whole().Pods().Any(func(pod *plan.Pod) bool { return pod.Name != w.Pod.Name && pod.Ready() }) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonPodNotReady, "the change interrupts the pod, and no other pod is ready")
}

// restartsNoPodMayTake holds the one resource whose resize restarts, so that the other can
// move. A Job's next run and an early template write need no restart.
func restartsNoPodMayTake(j *Judge, m Move) (verdicts verdict.List) {
	if !j.sizing() || j.workload.Batch || j.settings.Update.TemplatePersistence == v1alpha1.PersistOnRecommendation {
		return nil
	}
	for pod := range j.d.Pods.Live() {
		c := workload.Container(&pod.Spec, m.Container)
		if c == nil || !workload.RestartsOnResize(c, m.Resource) {
			return nil
		}
		if verdicts = stayUp(j, pod, m.Container); verdicts == nil {
			return nil
		}
	}
	return verdicts
}

// selectingPDBs returns the budgets that cover a pod which the write takes out of service.
// The eviction API asks none about a pod that is still Pending, and a surge takes no pod out before another is in.
func selectingPDBs(j *Judge, w *write) (pdbs []*policyv1.PodDisruptionBudget) {
	if w.Pod.Status.Phase == corev1.PodPending || w.Action == plan.Surge {
		return nil
	}
	for i := range j.s.PDBs.Value {
		pdb := &j.s.PDBs.Value[i]
		if selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector); err == nil && w.disruptive() && selector.Matches(labels.Set(w.Pod.Labels)) {
			pdbs = append(pdbs, pdb)
		}
	}
	return pdbs
}

// letsUnreadyGo reports whether the eviction API takes the pod with no disruption left.
func letsUnreadyGo(pdb *policyv1.PodDisruptionBudget, pod *plan.Pod) bool {
	always := ptr.Deref(pdb.Spec.UnhealthyPodEvictionPolicy, policyv1.IfHealthyBudget) == policyv1.AlwaysAllow
	return !pod.Ready() && (always || pdb.Status.DesiredHealthy > 0 && pdb.Status.CurrentHealthy >= pdb.Status.DesiredHealthy)
}

func neverAllows(pdb *policyv1.PodDisruptionBudget) bool {
	status := &pdb.Status
	return status.ObservedGeneration >= pdb.Generation && status.DisruptionsAllowed <= 0 && status.ExpectedPods <= status.DesiredHealthy
}

func disruptionForbidden(j *Judge, w *write) (verdicts verdict.List) {
	if !j.s.PDBs.Known() && w.disruptive() {
		return unreadable(v1alpha1.ReasonPDBListUnavailable, "PodDisruptionBudgets", j.s.PDBs.Why(), "poddisruptionbudgets")
	}
	var names []string
	for _, pdb := range selectingPDBs(j, w) {
		if names = append(names, pdb.Name); neverAllows(pdb) && !letsUnreadyGo(pdb, w.Pod) {
			verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonDisruptionBudget,
				fmt.Sprintf("PodDisruptionBudget %s never allows a disruption: it needs %d healthy pods of %d", pdb.Name, pdb.Status.DesiredHealthy, pdb.Status.ExpectedPods)).
				On("PodDisruptionBudget/"+pdb.Name).Fix(j.kubectl("add a replica, or edit it", "", "edit", "pdb", pdb.Name))...)
		}
	}
	if w.Action.Is(plan.Evicts) && len(names) > 1 {
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonDisruptionBudget, "Kubernetes evicts no pod that several PodDisruptionBudgets select: "+strings.Join(names, ", ")).
			On("PodDisruptionBudget/"+names[1]).Advise("narrow their selectors")...)
	}
	return verdicts
}

func disruptionMustWait(j *Judge, w *write) (verdicts verdict.List) {
	if w.disruptive() && j.disrupted.Len() > 0 && !j.disrupted.Has(w.Pod.Name) || w.Action.Is(plan.Evicts) && evictingElsewhere(j, w) {
		verdicts = verdict.Wait(v1alpha1.ReasonOneAtATime, "the change interrupts the pod, and another pod is not back yet")
	}
	for _, pdb := range selectingPDBs(j, w) {
		if letsUnreadyGo(pdb, w.Pod) {
			continue
		}
		message := fmt.Sprintf("allows no disruption now: %d pods are healthy, and it needs %d", pdb.Status.CurrentHealthy, pdb.Status.DesiredHealthy)
		if pdb.Status.ObservedGeneration < pdb.Generation {
			message = "has not been counted since its last edit"
		} else if pdb.Status.DisruptionsAllowed > 0 || neverAllows(pdb) {
			continue
		}
		verdicts = append(verdicts, verdict.Wait(v1alpha1.ReasonDisruptionBudget, "PodDisruptionBudget "+pdb.Name+" "+message).On("PodDisruptionBudget/"+pdb.Name)...)
	}
	return verdicts
}
