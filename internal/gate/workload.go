package gate

import (
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

func workloadUnusable(j *Judge, a plan.Action) verdict.List {
	switch w := j.workload; {
	case j.s.RefUnread:
		return verdict.Block(v1alpha1.ReasonWorkloadRefUnread, j.s.Workload.Why()).
			Fix(j.doctor("correct spec.workloadRef, or let the agent read what it names"))
	case !j.s.Workload.Known():
		return verdict.Block(v1alpha1.ReasonWorkloadUnavailable, j.s.Workload.Why()).Fix(j.doctor(""))
	case w == nil:
		return verdict.Block(v1alpha1.ReasonWorkloadUnavailable, "the workload is gone")
	case w.DeletionTimestamp != nil:
		return verdict.Block(v1alpha1.ReasonWorkloadUnavailable, "the workload is being deleted").On(w.String())
	case a.Is(plan.Undoes):
		// Opting out must not close the way back.
		return nil
	case w.Skipped() && w.Inferred():
		return verdict.Block(v1alpha1.ReasonWorkloadSkipped, "one of its pods or their controllers has "+v1alpha1.AnnotationSkip+"=true").On(w.String()).
			Advise("remove that annotation in " + w.Source())
	case w.Skipped():
		return verdict.Block(v1alpha1.ReasonWorkloadSkipped, "the workload has "+v1alpha1.AnnotationSkip+"=true").On(w.String()).
			Fix(j.kubectl("", "The workload is sized again.", "annotate", j.target(), v1alpha1.AnnotationSkip+"-"))
	default:
		return nil
	}
}

func podsUnknown(j *Judge, _ plan.Action) verdict.List {
	if j.s.Pods.Known() {
		return nil
	}
	return unreadable(v1alpha1.ReasonPodListUnavailable, "the workload's pods", j.s.Pods.Why(), "pods")
}

func revisionUnknown(j *Judge, _ plan.Action) verdict.List {
	if w := j.workload; w != nil && w.RevisionUnknown != "" {
		return verdict.Block(v1alpha1.ReasonDaemonSetRevisionUnavailable, "its current revision is unknown: "+w.RevisionUnknown).On(w.String()).
			Fix(verdict.Run("check that the agent may list controllerrevisions", "", verdict.Kubectl("attune", "doctor")))
	}
	return nil
}

func rollingOut(j *Judge, a plan.Action) verdict.List {
	if j.workload == nil || a == plan.PersistUndo && (undoesWrite(j.d) || j.workload.PastDeadline) {
		return nil
	}
	why := j.workload.Rollout
	// A template write would start a second rollout on top of a partial one.
	if why == "" && a == plan.Persist && j.d.Pods.Any(func(pod *plan.Pod) bool { return pod.Outdated != "" }) {
		why = "some pods are still of an older revision"
	}
	if why == "" {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonRolloutInProgress, "a rollout is in progress: "+why).On(j.workload.String()).Fix(j.rolloutStatus())
}

// undoesWrite reports whether an undo replaces an unproven template write. The
// rollout is then that of the size being undone, and may never end.
func undoesWrite(d *plan.Draft) bool {
	_, tried := d.Unproven()
	write := d.State.TemplateWrite
	return tried != nil || write != nil && !write.Done && d.Undoing(write.Change)
}

func templateForbidden(j *Judge, _ plan.Action) verdict.List {
	if j.workload == nil || !j.s.TemplateForbidden {
		return nil
	}
	return verdict.Block(verdict.ReasonTemplateForbidden, "the agent may not write pod templates").On(j.workload.String()).
		Fix(verdict.Run("have the chart upgraded with rbac.writeTemplates=true; doctor prints the command", "", verdict.Kubectl("attune", "doctor", "-n", j.d.Namespace)))
}

func templateLocked(j *Judge, _ plan.Action) verdict.List {
	if j.workload == nil {
		return nil
	}
	reason, message := j.workload.TemplateLock()
	if reason == "" {
		return nil
	}
	return verdict.Block(reason, message).On(j.workload.String()).
		Fix(verdict.Run("edit the size at its source", "", verdict.Kubectl("attune", "diff", "-n", j.d.Namespace, j.target())))
}
