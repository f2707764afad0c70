package creation

import (
	"maps"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// schedulingTimeout outlasts the scheduler's back-off, and the end of the pod that is being replaced.
const schedulingTimeout = time.Minute

// ShrinkUnscheduled lets a pod start that finds no node with the requests that it was given. The
// gates know neither its volumes nor its affinity.
func ShrinkUnscheduled(s *goal.Scope) (out plan.Result) {
	for pod := range s.Pods.Live() {
		if pod.Taken || !workload.Unschedulable(pod.Pod.Pod) {
			continue
		}
		dest := s.Exact(pod)
		to := shape.KeepClass(shape.Fit(sparse.Overlay(withoutRaises(s, pod), withoutStartRoom(s, pod)), dest).Sizes, dest)
		switch due := pod.CreationTimestamp.Add(schedulingTimeout); {
		case maps.Equal(to, pod.Base):
		case due.After(s.Now):
			out.WakeAt(due)
		case pod.In(trial.Applying) && pod.Unsent():
			s.Send(pod, plan.Revert, to)
		default:
			s.Begin(pod, s.Change.NextID(), v1alpha1.CauseUnscheduled, plan.Revert, to)
			out.Alarm(verdict.ReasonRequestsWithdrawn, "", "pod %s found no node with the requests that it was given: %s", pod.Name, sparse.Describe(pod.Base, to))
		}
	}
	return out
}

// withoutRaises returns a pod's size less what admission put on top of its owner's. A request
// cannot be removed, so an added one falls to one unit. An OOM floor stays, and InPlaceOrRecreate waits for a larger node.
func withoutRaises(s *goal.Scope, pod *plan.Pod) v1alpha1.Sizes {
	least, sized := maps.Clone(pod.Base), trial.ReadInitialSize(pod.Annotations)
	if sized == nil {
		return least
	}
	for name, r := range sparse.Values(pod.Base) {
		has, owners := pod.Base[name], plan.AtLeast(sized.From[name], s.State.Original[name], r)
		switch {
		case sized.To[name].Request(r) <= sized.From[name].Request(r):
		case sized.From[name].Request(r) == 0:
			sparse.Set(least, name, r, size.Unit(r), has.Limit(r))
		case s.Recreates() || s.Valid && !s.Resizes() || r == size.Memory && s.ExactFloors().Of(name).Request > 0:
		case has.Request(r) > owners.Request(r):
			sparse.Set(least, name, r, owners.Request(r), min(owners.Limit(r), has.Limit(r)))
		}
	}
	return least
}

// withoutStartRoom returns the accepted CPU of the containers that kept their template's for a heavy start.
func withoutStartRoom(s *goal.Scope, pod *plan.Pod) v1alpha1.Sizes {
	least := v1alpha1.Sizes{}
	for _, start := range recommend.HeavyStarts(s.Receipt) {
		has, accepted := pod.Base[start.Container], s.Accepted().Sizes[start.Container].CPURequest
		move := gate.MoveOf(start.Container, size.CPU, has, has.With(size.CPU, int64(accepted), has.Limit(size.CPU)))
		if accepted > 0 && accepted < has.CPURequest && s.Judge.Workload(plan.Admit).Allows() && s.Judge.Value(plan.Admit, move).Without(verdict.ReasonStillStarting).Allows() {
			sparse.Set(least, start.Container, size.CPU, move.To, has.Limit(size.CPU))
		}
	}
	if len(least) > 0 && !s.Judge.Pod(gate.Propose(plan.Repair, pod, sparse.Overlay(pod.Base, least))).Allows() {
		return nil
	}
	return least
}
