package creation

import (
	"maps"
	"time"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// schedulingTimeout outlasts the scheduler's back-off, and the end of the pod that is being replaced.
const schedulingTimeout = time.Minute

// ShrinkUnscheduled lets a pod start that finds no node with the requests that it was given. The
// gates know neither its volumes nor its affinity. A request cannot be removed, so it falls to one unit.
func ShrinkUnscheduled(s *goal.Scope) (out plan.Result) {
	for pod := range s.Pods.Live() {
		if pod.Spec.NodeName != "" || len(pod.Spec.SchedulingGates) > 0 || pod.Taken {
			continue
		}
		to := leastAdded(s, pod)
		switch due := pod.CreationTimestamp.Add(schedulingTimeout); {
		case maps.Equal(to, pod.Base):
		case due.After(s.Now):
			out.WakeAt(due)
		case pod.In(trial.Applying) && pod.Unsent():
			s.Send(pod, plan.Revert, to)
		default:
			s.Begin(pod, s.Change.NextID(), v1alpha1.CauseUnscheduled, plan.Revert, to)
			out.Alarm(verdict.ReasonRequestsWithdrawn, "", "pod %s found no node with its added requests: %s", pod.Name, sparse.Describe(pod.Base, to))
		}
	}
	return out
}

func leastAdded(s *goal.Scope, pod *plan.Pod) v1alpha1.Sizes {
	sized := trial.ReadInitialSize(pod.Annotations)
	if sized == nil {
		return pod.Base
	}
	least := v1alpha1.Sizes{}
	for name, r := range sparse.Values(pod.Base) {
		if sized.From[name].Request(r) == 0 && sized.To[name].Request(r) > 0 {
			sparse.Set(least, name, r, size.Unit(r), 0)
		}
	}
	return shape.Fit(least, s.Exact(pod)).Sizes
}
