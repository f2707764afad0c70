package gate

import (
	"fmt"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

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
	return w.Action == Evict || (w.Action.inPlace() && w.Pod.Ready() && workload.RestartedBy(w.spec, w.From, w.To) != "")
}

func boostRestarts(_ *Judge, w *write) []v1alpha1.Verdict {
	name := workload.RestartedBy(w.spec, w.From, w.To)
	if name == "" {
		return nil
	}
	return block(v1alpha1.ReasonRestartRequired, "",
		fmt.Sprintf("container %s restarts when its CPU changes, so a boost and its end would each restart it", name),
		"set its resizePolicy for cpu to NotRequired in the pod template")
}

func evictionForbidden(j *Judge, w *write) []v1alpha1.Verdict {
	var verdicts []v1alpha1.Verdict
	value := func(key string) string { return strings.ToLower(strings.TrimSpace(w.Pod.Annotations[key])) }
	refuse := func(key string) {
		verdicts = append(verdicts, block(v1alpha1.ReasonDoNotDisrupt, "",
			fmt.Sprintf("the pod's annotation %s asks not to evict it", key), "remove the annotation, or replace the pod yourself")...)
	}
	// Karpenter also takes a duration here.
	if v := value(doNotDisrupt); v != "" && v != "false" {
		refuse(doNotDisrupt)
	}
	if value(safeToEvict) == "false" {
		refuse(safeToEvict)
	}
	if j.running <= 1 {
		verdicts = append(verdicts, block(v1alpha1.ReasonLastReplica, "", "the pod is the last running replica",
			"scale the workload until two pods are running")...)
	}
	return verdicts
}

func disrupts(j *Judge, w *write) []v1alpha1.Verdict {
	if !w.disruptive() {
		return nil
	}
	var verdicts []v1alpha1.Verdict
	if j.disrupted.Len() > 0 && !j.disrupted.Has(w.Pod.Name) {
		verdicts = wait(v1alpha1.ReasonOneAtATime, "", "the change interrupts the pod, and another pod is not back yet", "")
	}
	if !j.s.PDBs.Known() {
		return append(verdicts, unreadable(v1alpha1.ReasonPDBListUnavailable, "PodDisruptionBudgets", j.s.PDBs.Unknown, "poddisruptionbudgets")...)
	}
	var names []string
	for i := range j.s.PDBs.Value {
		pdb := &j.s.PDBs.Value[i]
		if selector, err := metav1.LabelSelectorAsSelector(pdb.Spec.Selector); err == nil && selector.Matches(labels.Set(w.Pod.Labels)) {
			names = append(names, pdb.Name)
			verdicts = append(verdicts, j.checkPDB(pdb)...)
		}
	}
	if w.Action == Evict && len(names) > 1 {
		verdicts = append(verdicts, block(v1alpha1.ReasonDisruptionBudget, "PodDisruptionBudget/"+names[1],
			"Kubernetes evicts no pod that several PodDisruptionBudgets select: "+strings.Join(names, ", "), "narrow their selectors")...)
	}
	return verdicts
}

func (j *Judge) checkPDB(pdb *policyv1.PodDisruptionBudget) []v1alpha1.Verdict {
	object, status := "PodDisruptionBudget/"+pdb.Name, &pdb.Status
	switch {
	case status.ObservedGeneration < pdb.Generation:
		return wait(v1alpha1.ReasonDisruptionBudget, object, fmt.Sprintf("PodDisruptionBudget %s has not been counted since its last edit", pdb.Name), "")
	case status.DisruptionsAllowed > 0:
		return nil
	case status.ExpectedPods > status.DesiredHealthy:
		return wait(v1alpha1.ReasonDisruptionBudget, object,
			fmt.Sprintf("PodDisruptionBudget %s allows no disruption now: %d pods are healthy, and it needs %d", pdb.Name, status.CurrentHealthy, status.DesiredHealthy), "")
	default:
		return block(v1alpha1.ReasonDisruptionBudget, object,
			fmt.Sprintf("PodDisruptionBudget %s never allows a disruption: it needs %d healthy pods of %d", pdb.Name, status.DesiredHealthy, status.ExpectedPods),
			"add a replica, or "+j.kubectl("edit pdb %s", pdb.Name))
	}
}
