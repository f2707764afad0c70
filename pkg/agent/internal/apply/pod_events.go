package apply

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/api/v1alpha1"
)

// resizeEvent tells a pod what was sent to it, and why. The pod is as it stood after its
// trial was written. Nothing is to be told if no size moved.
func resizeEvent(status *v1alpha1.AttuneWorkloadStatus, pod *corev1.Pod, action *plan.PodAction) (e events.Event, moved bool) {
	moves := sparse.Describe(action.Pod.SpecResources, action.Resize)
	if moves == "" {
		return e, false
	}
	e = events.Event{Reason: v1alpha1.ReasonResized, Instance: fmt.Sprintf("metadata.generation[%d]", pod.Generation)}
	switch t := trial.Read(pod.Annotations); {
	case action.Action == plan.Boost:
		e.Reason, e.Message = v1alpha1.ReasonStartupBoosted, moves+". Why: "+timeline.Why(&v1alpha1.HistoryEntry{Cause: v1alpha1.CauseStartupBoost})
	case t == nil || !t.Active() && action.Pod.Boost != nil && !action.Pod.Boost.Ended:
		e.Message = moves + ". Why: its startup boost is over"
	default:
		if e.Warning = t.Harm != ""; e.Warning {
			e.Reason = v1alpha1.ReasonReverted
		}
		if e.Message = moves + ". Why: " + timeline.WhyResized(status, t); t.Change > 0 {
			e.Message = fmt.Sprintf("change %d: %s", t.Change, e.Message)
		}
	}
	return e, true
}
