package template

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// TrackNewPods observes the pods that start at a size that we put in the template.
// A start can need more than a running pod did.
func TrackNewPods(s *goal.Scope) (out plan.Result) {
	before, tried := s.Unproven()
	if tried == nil {
		return out
	}
	last := s.Whole().LastWrite()
	change := last.Change
	if s.OfPool() {
		// Harm at the template's size counts against the pool's own, which is no larger.
		change = cmp.Or(s.Accepted().Change, change)
	}
	// An undo is not observed or reverted.
	undoing := s.Undoing(change) && !last.Restore
	for _, pod := range s.Pods {
		if !undoing && pod.Trial == nil && started(pod) && !pod.TrialUnparseable && sparse.ContainsAll(pod.Base, tried) {
			pod.Trial = &trial.Trial{
				Change: change, Cause: v1alpha1.CauseTemplate, From: sparse.Overlay(pod.Base, before), To: pod.Base, At: s.Now, Since: s.Now,
			}
			pod.Advance(trial.CreatedAtSize)
		}
	}
	if write := s.State.TemplateWrite; write != nil {
		write.Proven = undoing || !write.Restore && s.Workload != nil && s.Workload.Rollout == "" && newPodsPassed(s, write)
	}
	return out
}

// started reports whether a container has run. A native sidecar that keeps dying
// leaves its pod Pending.
func started(pod *plan.Pod) bool {
	ran := pod.Status.Phase != corev1.PodPending
	for name := range pod.Base {
		_, killed := pod.LastOOMKill(name)
		ran = ran || killed || pod.Restarts(name) > 0
	}
	return ran && pod.DeletionTimestamp == nil
}

// newPodsPassed reports whether a pod from the template has passed, as have all that
// started before it did so. Under steady churn there is always a later one.
func newPodsPassed(s *goal.Scope, write *v1alpha1.TemplateWrite) bool {
	if s.Divided() {
		return passedInPools(s, write)
	}
	pods := slices.DeleteFunc(slices.Clone(s.Pods), func(pod *plan.Pod) bool { return !pod.FromTemplate(write.Change) })
	return slices.ContainsFunc(pods, func(first *plan.Pod) bool {
		return first.In(trial.Passed) && !slices.ContainsFunc(pods, func(pod *plan.Pod) bool {
			return pod.Trial.Active() && pod.DeletionTimestamp == nil && pod.Trial.At.Before(first.Trial.Since.Add(s.Settings.Update.SafetyObservationPeriod))
		})
	})
}

// NoteUnscheduled reports pods that we made larger and that still find no node: their size is
// the template's, or they wait for a larger node.
func NoteUnscheduled(s *goal.Scope) (out plan.Result) {
	before, tried := s.Unproven()
	for pod := range s.Pods.Live() {
		if !workload.Unschedulable(pod.Pod.Pod) {
			continue
		}
		from := pod.Base
		if pod.In(trial.Observing) {
			from = pod.Trial.From
		} else if sparse.ContainsAll(pod.Base, tried) {
			from = sparse.Overlay(pod.Base, before)
		}
		switch stuckAt := pod.CreationTimestamp.Add(plan.StuckTimeout); {
		case gate.Increase(from, pod.Base) == snapshot.Amounts{}:
		case stuckAt.After(s.Now):
			out.WakeAt(stuckAt)
		default:
			out.Note(pod, verdict.Warn(v1alpha1.ReasonHarmNotReverted, "The pod was created with a request that the agent raised, and has found no node.").
				Fix(verdict.Run("Make room for it, or set maxAllowed and the pod template's request to what fits", "", verdict.Kubectl("describe", "pod", "-n", pod.Namespace, pod.Name))))
		}
	}
	return out
}
