package gate

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// target spells the workload for kubectl.
func (j *Judge) target() string {
	return workload.KindOf(j.workload.Kind).Singular() + "/" + j.workload.Name
}

func workloadUnusable(j *Judge, _ Action) []v1alpha1.Verdict {
	switch w := j.workload; {
	case j.s.RefUnread:
		return block(v1alpha1.ReasonWorkloadRefUnread, "", j.s.Workload.Unknown,
			"correct spec.workloadRef, or let the agent read what it names: kubectl attune doctor -n "+j.namespace())
	case !j.s.Workload.Known():
		return block(v1alpha1.ReasonWorkloadUnavailable, "", j.s.Workload.Unknown, "kubectl attune doctor -n "+j.namespace())
	case w == nil:
		return block(v1alpha1.ReasonWorkloadUnavailable, "", "the workload is gone", "")
	case w.DeletionTimestamp != nil:
		return block(v1alpha1.ReasonWorkloadUnavailable, w.String(), "the workload is being deleted", "")
	case w.Skipped():
		return block(v1alpha1.ReasonWorkloadSkipped, w.String(), "the workload has "+v1alpha1.AnnotationSkip+"=true",
			j.kubectl("annotate %s %s-", j.target(), v1alpha1.AnnotationSkip))
	default:
		return nil
	}
}

func podsUnknown(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.s.Pods.Known() {
		return nil
	}
	return unreadable(v1alpha1.ReasonPodListUnavailable, "the workload's pods", j.s.Pods.Unknown, "pods")
}

func rollingOut(j *Judge, a Action) []v1alpha1.Verdict {
	w := j.workload
	if w == nil {
		return nil
	}
	var verdicts []v1alpha1.Verdict
	if w.RevisionUnknown != "" {
		verdicts = block(v1alpha1.ReasonDaemonSetRevisionUnavailable, w.String(), "its current revision is unknown: "+w.RevisionUnknown,
			"check that the agent may list controllerrevisions: kubectl attune doctor")
	}
	why := w.Rollout
	// A template write would start a second rollout on top of a partial one.
	if why == "" && a == Persist && slices.ContainsFunc(j.s.Pods.Value, func(p *workload.Pod) bool { return p.Live() && p.Outdated != "" }) {
		why = "some pods are still of an older revision"
	}
	if why != "" {
		verdicts = append(verdicts, wait(v1alpha1.ReasonRolloutInProgress, w.String(), "a rollout is in progress: "+why, j.rolloutStatus())...)
	}
	return verdicts
}

func (j *Judge) rolloutStatus() string {
	if j.workload.Kind == v1alpha1.KindRollout {
		return j.kubectl("describe %s", j.target())
	}
	return j.kubectl("rollout status %s", j.target())
}

func templateLocked(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.workload == nil {
		return nil
	}
	reason, message := j.workload.TemplateLock()
	if reason == "" {
		return nil
	}
	return block(reason, j.workload.String(), message,
		fmt.Sprintf("edit the size at its source: kubectl attune diff -n %s %s", j.namespace(), j.target()))
}
