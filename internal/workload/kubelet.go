package workload

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/trial"
)

// Answer is where the kubelet stands on the size in a pod's spec.
type Answer int

// The kubelet's answers.
const (
	// Applied means that the containers have the size in the spec.
	Applied Answer = iota
	// InProgress means that the kubelet has not seen or not finished the resize.
	InProgress
	// Errored means that it accepted the resize, failed, and keeps trying.
	Errored
	// Deferred means that the node has no room yet.
	Deferred
	// Infeasible means that the kubelet has given up.
	Infeasible
)

// Answer returns the kubelet's answer, with its message.
func (p *Pod) Answer() (Answer, string) {
	if c := p.currentCondition(corev1.PodResizePending); c != nil {
		if c.Reason == corev1.PodReasonInfeasible {
			return Infeasible, c.Message
		}
		return Deferred, c.Message
	}
	if c := p.currentCondition(corev1.PodResizeInProgress); c != nil {
		if c.Reason == corev1.PodReasonError {
			return Errored, c.Message
		}
		return InProgress, ""
	}
	if maps.Equal(p.SpecResources, p.StatusResources) {
		if seen := p.Status.ObservedGeneration; (seen == 0 || seen < p.Generation) && p.condition(corev1.PodResizePending) != nil {
			return InProgress, ""
		}
		return Applied, ""
	}
	// Kubernetes 1.32 has a field in place of the conditions.
	switch p.Status.Resize {
	case corev1.PodResizeStatusDeferred:
		return Deferred, ""
	case corev1.PodResizeStatusInfeasible:
		return Infeasible, ""
	default:
		return InProgress, ""
	}
}

// Stalled reports whether the kubelet has put the resize off, or refused it.
func (p *Pod) Stalled() bool {
	answer, _ := p.Answer()
	return answer == Deferred || answer == Infeasible
}

// RevertPutOff reports whether the pod's node has no room for its revert.
func (p *Pod) RevertPutOff() bool {
	return p.Trial != nil && p.Trial.Phase == trial.Reverting && p.Stalled()
}

// currentCondition ignores a condition that answers an earlier spec.
func (p *Pod) currentCondition(kind corev1.PodConditionType) *corev1.PodCondition {
	c := p.condition(kind)
	switch {
	case c == nil:
	case c.ObservedGeneration != 0 && c.ObservedGeneration < p.Generation:
	case c.ObservedGeneration == 0 && kind == corev1.PodResizePending && p.hasMovedOn(c):
	default:
		return c
	}
	return nil
}

// maxClockSkew is how far a node's clock may be behind the API server's. One that is further
// behind makes a refusal count only once the resize is stuck.
const maxClockSkew = 10 * time.Second

// hasMovedOn stands in for observedGeneration, which a kubelet before 1.34 does not give: a
// pending resize is not this one if nothing is left to do, or if it was judged before this was sent.
func (p *Pod) hasMovedOn(pending *corev1.PodCondition) bool {
	if maps.Equal(p.SpecResources, p.StatusResources) && p.condition(corev1.PodResizeInProgress) == nil {
		return true
	}
	return !pending.LastProbeTime.IsZero() && slices.ContainsFunc(p.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "resize" && entry.Time != nil && entry.Time.Sub(pending.LastProbeTime.Time) > maxClockSkew
	})
}

// OOMKill is the end of one run of a container.
type OOMKill struct {
	// Run is the restart count during that run. Unlike a time, it can be
	// compared with what the agent noted, whatever the node's clock says.
	Run int32
	At  time.Time
}

// LastOOMKill returns a container's latest OOM kill that the status still shows.
// A kill shows in the state first, and moves to the last state afterwards.
func (p *Pod) LastOOMKill(container string) (OOMKill, bool) {
	status := p.ContainerStatus(container)
	if status == nil {
		return OOMKill{}, false
	}
	exit, run := status.State.Terminated, status.RestartCount
	if !isOOMKill(exit) {
		exit = status.LastTerminationState.Terminated
		if status.State.Waiting == nil {
			run--
		}
	}
	if !isOOMKill(exit) {
		return OOMKill{}, false
	}
	return OOMKill{Run: run, At: exit.FinishedAt.Time}, true
}

func isOOMKill(exit *corev1.ContainerStateTerminated) bool {
	return exit != nil && exit.Reason == "OOMKilled"
}

// StartedAt returns when a running container started, or the zero time.
func (p *Pod) StartedAt(container string) time.Time {
	if !p.Running(container) {
		return time.Time{}
	}
	return p.ContainerStatus(container).State.Running.StartedAt.Time
}

// Running reports whether a container runs now.
func (p *Pod) Running(container string) bool {
	status := p.ContainerStatus(container)
	return status != nil && status.State.Running != nil
}

// Restarts returns a container's restart count.
func (p *Pod) Restarts(container string) int32 {
	if status := p.ContainerStatus(container); status != nil {
		return status.RestartCount
	}
	return 0
}
