package safety

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// stuckRetry is how long a size rests that a kubelet accepted and failed to apply.
const stuckRetry = 6 * time.Hour

// Follow moves each trial on by what the pod's spec and status show. Recovery after
// a crash is this same path.
func Follow(in Input) plan.Result {
	s := step{Input: in}
	for pod := range s.Pods.Live() {
		switch {
		case pod.TrialUnparseable:
			s.forgetUnparseable(pod)
		case pod.In(trial.Infeasible) && pod.Trial.Harm != "" && pod.Trial.Refusal != nil:
			s.markRevertFailed(pod, "The node cannot give the earlier size back: "+plan.Sentence(pod.Trial.Refusal.Message), plan.DeletePod("", pod))
		case !pod.Trial.Active():
		case pod.Sent():
			s.followSent(pod)
		case pod.Unsent() && !pod.In(trial.Observing):
			s.followUnsent(pod)
		default:
			pod.Advance(trial.ResizedByOther)
		}
	}
	return s.Result
}

// forgetUnparseable reports tracking that cannot be read, then removes it. Nothing
// can be reverted without it, and the pod should not be stuck for good.
func (s *step) forgetUnparseable(pod *plan.Pod) {
	pod.Taken = true
	at, err := time.Parse(time.RFC3339, pod.Annotations[v1alpha1.AnnotationResizedAt])
	if err == nil && !s.await(at.Add(s.Period)) {
		pod.Action.Metadata.SetTrial(nil, "")
		return
	}
	s.Note(pod, verdict.Block(v1alpha1.ReasonTrackingUnreadable, "The pod is labelled as tracked, but its "+v1alpha1.AnnotationTrial+" annotation cannot be read.").
		Fix(verdict.Run("", "The pod's last change can no longer be reverted.", verdict.Kubectl("label", "pod", "-n", pod.Namespace, pod.Name, v1alpha1.LabelTracked+"-"))))
}

// followUnsent sends a revert or a nudge again. Any other size is sent again by the
// step that chose it, if the gates still agree.
func (s *step) followUnsent(pod *plan.Pod) {
	switch failure := s.Failures[pod.Name]; {
	case !pod.In(trial.Applying):
		s.Send(pod, plan.Revert, pod.Trial.To)
	case failure.Kind == snapshot.NodeTooSmall || failure.Kind == snapshot.NodeUnsupported:
		s.Withdraw(pod, s.refusal(pod, failure.Message, failure.Kind == snapshot.NodeTooSmall))
	case pod.Trial.Nudges > 0:
		s.Send(pod, plan.Bump, pod.Trial.To)
	}
}

func (s *step) followSent(pod *plan.Pod) {
	switch answer, message := pod.Answer(); {
	case pod.In(trial.Observing):
		// A pod that was sized at its creation is observed from its start.
		if pod.Trial.Since.IsZero() && pod.Status.Phase != corev1.PodPending {
			pod.Edit().Since = s.Now
		}
	case answer == workload.Applied:
		s.followApplied(pod)
	case pod.In(trial.Applying):
		s.followWaiting(pod, answer, message)
	case answer == workload.Infeasible && pod.In(trial.Reverting):
		s.Withdraw(pod, s.refusal(pod, message, true))
	case answer != workload.InProgress || !s.await(pod.Trial.At.Add(plan.StuckTimeout)):
		// The text of an error quotes the usage, which is new each time.
		message, _, _ = strings.Cut(message, ": ")
		s.markRevertFailed(pod, "The kubelet has not applied the earlier size: "+plan.Sentence(message),
			verdict.Fix{Text: "Check node " + pod.Spec.NodeName + " and make room there, or delete the pod."})
	}
}

func (s *step) followApplied(pod *plan.Pod) {
	switch {
	case !s.confirm(pod):
	case pod.In(trial.Applying):
		pod.Advance(trial.SizeApplied)
		pod.Trial.Since, pod.Trial.Overdue = s.Now, false
	case pod.In(trial.Reverting):
		pod.Advance(trial.RevertApplied)
	default:
		pod.FinishWithdrawal()
	}
}

func (s *step) followWaiting(pod *plan.Pod, answer workload.Answer, message string) {
	if !pod.Trial.Overdue && !s.await(pod.Trial.At.Add(s.Period)) {
		pod.Edit().Overdue = true
	}
	switch stuckAt := pod.Trial.At.Add(plan.StuckTimeout); {
	case answer == workload.Infeasible:
		// Only the text tells a node that is too small from one that will not resize.
		s.Withdraw(pod, s.refusal(pod, message, message == "" || strings.Contains(message, "enough capacity")))
		return
	case answer == workload.Deferred:
		s.Note(pod, verdict.Wait(v1alpha1.ReasonResizeDeferred, "Node "+pod.Spec.NodeName+" has no room yet; its kubelet keeps trying.").
			Advise("Make room on the node, or lower maxAllowed."))
	case !s.await(stuckAt) && (answer == workload.Errored || !progressing(pod, s.Now)):
		refusal := s.refusal(pod, message, false)
		refusal.Until = s.Now.Add(stuckRetry)
		s.Withdraw(pod, refusal)
		return
	case answer == workload.Errored:
		s.Note(pod, verdict.Wait(v1alpha1.ReasonResizeStuck,
			"The kubelet cannot apply the size yet, as when a memory limit is below the usage with page cache. It is withdrawn if that lasts.").Until(stuckAt))
	default:
		s.WakeAt(s.Now.Add(plan.StuckTimeout))
		return
	}
	// The old size still holds, so the change is not to blame for restarts until now.
	if restarts, _ := pod.Expectations(pod.Trial.Before(), pod.Trial.To); !maps.Equal(restarts, pod.Trial.Restarts) {
		pod.Edit().Restarts = restarts
	}
}

// progressing reports whether the kubelet began to apply the size lately, as it
// does when a long-deferred resize gets its room.
func progressing(pod *plan.Pod, now time.Time) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodResizeInProgress && now.Sub(c.LastTransitionTime.Time) < plan.StuckTimeout
	})
}

func (s *step) refusal(pod *plan.Pod, message string, capacity bool) *trial.Refusal {
	return &trial.Refusal{Sizes: pod.Trial.To, Allocatable: s.Allocatable(pod), Capacity: capacity, Message: text.Shorten(message, plan.MaxMessage)}
}
