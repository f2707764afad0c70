package gate

import (
	"fmt"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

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
	return w.Action == plan.Evict || (w.Action.Is(plan.InPlace) && w.Pod.Ready() && workload.RestartedBy(w.spec, w.From, w.To) != "")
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

func evictionForbidden(j *Judge, w *write) verdict.List {
	var verdicts verdict.List
	value := func(key string) string { return strings.ToLower(strings.TrimSpace(w.Pod.Annotations[key])) }
	refuse := func(key string) {
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonDoNotDisrupt,
			fmt.Sprintf("the pod's annotation %s asks not to evict it", key)).Advise("remove the annotation, or replace the pod yourself")...)
	}
	// Karpenter also takes a duration here.
	if v := value(doNotDisrupt); v != "" && v != "false" {
		refuse(doNotDisrupt)
	}
	if value(safeToEvict) == "false" {
		refuse(safeToEvict)
	}
	if j.running <= 1 {
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonLastReplica, "the pod is the last running replica").
			Advise("scale the workload until two pods are running")...)
	}
	return verdicts
}

// selectingPDBs returns the budgets that cover a pod which the write takes out of service.
func selectingPDBs(j *Judge, w *write) (pdbs []*policyv1.PodDisruptionBudget) {
	for i := range j.s.PDBs.Value {
		pdb := &j.s.PDBs.Value[i]
		if selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector); err == nil && w.disruptive() && selector.Matches(labels.Set(w.Pod.Labels)) {
			pdbs = append(pdbs, pdb)
		}
	}
	return pdbs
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
		if names = append(names, pdb.Name); neverAllows(pdb) {
			verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonDisruptionBudget,
				fmt.Sprintf("PodDisruptionBudget %s never allows a disruption: it needs %d healthy pods of %d", pdb.Name, pdb.Status.DesiredHealthy, pdb.Status.ExpectedPods)).
				On("PodDisruptionBudget/"+pdb.Name).Fix(j.kubectl("add a replica, or edit it", "", "edit", "pdb", pdb.Name))...)
		}
	}
	if w.Action == plan.Evict && len(names) > 1 {
		verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonDisruptionBudget, "Kubernetes evicts no pod that several PodDisruptionBudgets select: "+strings.Join(names, ", ")).
			On("PodDisruptionBudget/"+names[1]).Advise("narrow their selectors")...)
	}
	return verdicts
}

func disruptionMustWait(j *Judge, w *write) (verdicts verdict.List) {
	if w.disruptive() && j.disrupted.Len() > 0 && !j.disrupted.Has(w.Pod.Name) {
		verdicts = verdict.Wait(v1alpha1.ReasonOneAtATime, "the change interrupts the pod, and another pod is not back yet")
	}
	for _, pdb := range selectingPDBs(j, w) {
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
