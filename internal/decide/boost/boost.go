// Package boost gives a starting container more CPU for a while. Its state is on the pod.
package boost

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// schedulingTimeout is how long a boosted pod may wait for a node, as for one that
// an autoscaler adds.
const schedulingTimeout = 5 * time.Minute

// End takes boosts back on time. The time is on the pod, so a restart of the agent
// or a broken policy does not keep one running.
func End(s *goal.Scope) (out plan.Result) {
	for pod := range s.Pods.Live() {
		if pod.Boost == nil || pod.Boost.Ended || pod.Taken {
			continue
		}
		boost := *pod.Boost
		switch until := deadline(s, pod, boost.To); {
		case !pod.Boosted():
		case pod.Stalled() && boost.Until.After(s.Now):
			// The node has no room, and the start will not wait for it.
			boost.Until = s.Now
			pod.Action.Metadata.SetBoost(&boost)
		case !pod.Stalled() && until.After(boost.Until):
			// A container has started, or started again, since the boost began.
			boost.Until = until
			pod.Action.Metadata.SetBoost(&boost)
		}
		starting, running := pod.Status.Phase == corev1.PodPending, false
		if pod.Spec.NodeName == "" && starting {
			// The boost itself may be what keeps the pod from a node.
			starting = boost.At.Add(schedulingTimeout).After(s.Now)
			out.WakeAt(boost.At.Add(schedulingTimeout))
		} else if pod.Spec.NodeName != "" && (!s.Valid || s.Settings.StartupBoost != nil) {
			running = boost.Until.After(s.Now)
			out.WakeAt(boost.Until)
		}
		switch {
		case pod.Boosted() && (running || starting):
		case pod.Boosted():
			s.Resize(pod, plan.Revert, s.Unboosted(pod))
		case running && sparse.ContainsAll(pod.SpecResources, boost.From):
			// It was written and not sent; Start sends it again.
		default:
			boost.Ended = true
			pod.Action.Metadata.SetBoost(&boost)
		}
	}
	return out
}

// deadline returns when the last of some containers will have had its time.
func deadline(s *goal.Scope, pod *plan.Pod, containers v1alpha1.Sizes) (last time.Time) {
	if !s.Valid || s.Settings.StartupBoost == nil {
		return last
	}
	for name := range containers {
		if until := pod.StartedAt(name).Add(s.Settings.StartupBoost.Duration); pod.Running(name) && until.After(last) {
			last = until.UTC()
		}
	}
	return last
}

// Start raises the CPU of containers that have just started.
func Start(s *goal.Scope) (out plan.Result) {
	if s.Settings.StartupBoost == nil || !s.Resizes() {
		return out
	}
	duration := s.Settings.StartupBoost.Duration
	for pod := range s.Pods.Live() {
		if pod.Taken || pod.Boosted() || pod.Trial.Active() && !pod.In(trial.Observing) {
			continue
		}
		starting := s.Managed(pod.Base)
		maps.DeleteFunc(starting, func(name string, has v1alpha1.Size) bool {
			return has.CPURequest == 0 || s.Settings.For(name).CPU.Uncontrolled || !s.Now.Before(pod.StartedAt(name).Add(duration))
		})
		until, old := deadline(s, pod, starting), pod.Boost
		if len(starting) > 0 && (old == nil || !old.Ended || until.After(old.Until) && until.Add(-duration).After(old.At)) {
			out.Add(start(s, pod, s.Boosted(starting, s.Destination(pod)), until))
		}
	}
	return out
}

func start(s *goal.Scope, pod *plan.Pod, fitted shape.Fitted, until time.Time) (out plan.Result) {
	from, to := sparse.Changed(pod.Base, fitted.Sizes)
	if len(to) == 0 {
		out.Note(pod, goal.NoRoomForBoost())
		return out
	}
	p := gate.Propose(plan.Boost, pod, fitted.Sizes)
	if !s.Report(p, &out).Allows() {
		return out
	}
	s.Commit(p, fitted)
	if old := pod.Boost; old == nil || old.Ended || !maps.Equal(old.To, to) {
		pod.Action.Metadata.SetBoost(&trial.Boost{From: from, To: to, At: s.Now, Until: until})
	}
	out.WakeAt(until)
	s.Resize(pod, plan.Boost, fitted.Sizes)
	return out
}
