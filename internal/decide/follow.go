package decide

import (
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// stuckAfter is how long a kubelet may fail to apply a size that it accepted.
	stuckAfter = 10 * time.Minute
	// stuckRetry is how long such a size then rests.
	stuckRetry = 6 * time.Hour
)

// followTrials moves each trial on by what the pod's spec and status show.
// Recovery after a crash is this same path.
func (p *pass) followTrials() {
	for pod := range p.livePods() {
		switch {
		case pod.Garbled:
			p.forgetGarbled(pod)
		case pod.in(workload.PhaseInfeasible) && pod.trial.Harm != "" && pod.trial.Refusal != nil:
			p.strand(pod, "The node cannot give the earlier size back: "+sentence(pod.trial.Refusal.Message),
				"kubectl delete pod -n "+pod.Namespace+" "+pod.Name)
		case !pod.trial.Active():
		case pod.sent():
			p.followSent(pod)
		case pod.unsent() && !pod.in(workload.PhaseObserving):
			p.followUnsent(pod)
		default:
			pod.edit().Phase = workload.PhaseOverridden
		}
	}
}

// forgetGarbled reports tracking that cannot be read, then removes it. Nothing
// can be reverted without it, and the pod should not be stuck for good.
func (p *pass) forgetGarbled(pod *pod) {
	pod.taken = true
	at, err := time.Parse(time.RFC3339, pod.Annotations[v1alpha1.AnnotationResizedAt])
	if err == nil && p.reached(at.Add(p.observationPeriod())) {
		pod.action.Marks.SetTrial(nil, "")
		return
	}
	p.note(pod, block(v1alpha1.ReasonTrackingUnreadable,
		"The pod is labelled as tracked, but its "+v1alpha1.AnnotationTrial+" annotation cannot be read.",
		"kubectl label pod -n "+pod.Namespace+" "+pod.Name+" "+v1alpha1.LabelTracked+"-"))
}

func (p *pass) followUnsent(pod *pod) {
	failure, failed := p.Failures[pod.Name]
	switch {
	case !pod.in(workload.PhaseApplying):
		p.send(pod, gate.Revert, pod.trial.To)
	case failed && (failure.Kind == gate.NodeTooSmall || failure.Kind == gate.NodeUnsupported):
		p.withdraw(pod, p.refusal(pod, failure.Message, failure.Kind == gate.NodeTooSmall))
	case pod.trial.Nudges > 0:
		p.send(pod, gate.Bump, pod.trial.To)
	}
	// Any other size is sent again by the step that chose it, if the gates still agree.
}

func (p *pass) followSent(pod *pod) {
	if pod.in(workload.PhaseObserving) {
		// A pod that was sized at its creation is observed from its start.
		if pod.trial.Since.IsZero() && pod.Status.Phase != corev1.PodPending {
			pod.edit().Since = p.Now
		}
		return
	}
	answer, message := pod.Answer()
	switch {
	case answer == workload.Applied:
		p.followApplied(pod)
	case pod.in(workload.PhaseApplying):
		p.followWaiting(pod, answer, message)
	case answer == workload.Infeasible && pod.in(workload.PhaseReverting):
		p.withdraw(pod, p.refusal(pod, message, true))
	case answer != workload.InProgress || p.reached(pod.trial.At.Add(stuckAfter)):
		// The text of an error quotes the usage, which is new each time.
		message, _, _ = strings.Cut(message, ": ")
		p.strand(pod, "The kubelet has not applied the earlier size: "+sentence(message),
			"Check node "+pod.Spec.NodeName+" and make room there, or delete the pod.")
	}
}

func (p *pass) followApplied(pod *pod) {
	if !p.confirmed(pod) {
		return
	}
	t := pod.edit()
	switch t.Phase {
	case workload.PhaseApplying:
		t.Phase, t.Since, t.Overdue = workload.PhaseObserving, p.Now, false
	case workload.PhaseReverting:
		t.Phase = workload.PhaseReverted
	default:
		t.Phase = withdrawn(t)
	}
}

func withdrawn(t *workload.Trial) workload.Phase {
	if t.Refusal != nil {
		return workload.PhaseInfeasible
	}
	return workload.PhaseAbandoned
}

func (p *pass) followWaiting(pod *pod, answer workload.Answer, message string) {
	if !pod.trial.Overdue && p.reached(pod.trial.At.Add(p.observationPeriod())) {
		pod.edit().Overdue = true
	}
	switch {
	case answer == workload.Infeasible:
		// Only the text tells a node that is too small from one that will not resize.
		p.withdraw(pod, p.refusal(pod, message, message == "" || strings.Contains(message, "enough capacity")))
		return
	case answer == workload.Deferred:
		verdict := wait(v1alpha1.ReasonResizeDeferred, "Node "+pod.Spec.NodeName+" has no room yet; its kubelet keeps trying.", time.Time{})
		verdict.Fix = "Make room on the node, or lower maxAllowed."
		p.note(pod, verdict)
	case p.reached(pod.trial.At.Add(stuckAfter)) && (answer == workload.Errored || !pod.progressing(p.Now)):
		refusal := p.refusal(pod, message, false)
		refusal.Until = p.Now.Add(stuckRetry)
		p.withdraw(pod, refusal)
		return
	case answer == workload.Errored:
		p.note(pod, wait(v1alpha1.ReasonResizeStuck,
			"The kubelet cannot apply the size yet, as when a memory limit is below the usage with page cache. It is withdrawn if that lasts.",
			pod.trial.At.Add(stuckAfter)))
	default:
		p.wakeAt(p.Now.Add(stuckAfter))
		return
	}
	// The old size still holds, so what happens to the containers now is not the change's doing.
	if restarts, _ := expectations(pod.Pod, pod.trial.Before(), pod.trial.To); !maps.Equal(restarts, pod.trial.Restarts) {
		pod.edit().Restarts = restarts
	}
}

// progressing reports whether the kubelet began to apply the size lately, as it
// does when a long-deferred resize gets its room.
func (pod *pod) progressing(now time.Time) bool {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodResizeInProgress && now.Sub(c.LastTransitionTime.Time) < stuckAfter {
			return true
		}
	}
	return false
}

// bounded cuts another component's message to what an annotation should hold.
func bounded(message string) string {
	const most = 300
	if len(message) > most {
		return strings.ToValidUTF8(message[:most], "") + "..."
	}
	return message
}

func sentence(message string) string {
	if message == "" {
		return "No reason was given."
	}
	return strings.TrimSuffix(bounded(message), ".") + "."
}
