package kubelet

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// resize takes one step: it admits a changed spec, or else applies an admitted one.
func (k *Kubelet) resize(p *podState, node *corev1.Node) {
	deferred := p.pending != nil && p.pending.Reason == corev1.PodReasonDeferred
	if p.pod.Generation > p.observedGeneration || deferred {
		p.observedGeneration = p.pod.Generation
		if k.admit(p, node) {
			k.stepSoon(p)
			return
		}
	}
	if p.inProgress != nil && !p.resizesHeld {
		k.actuate(p)
	}
}

// admit allocates the spec's resources, all or nothing, and reports whether it did.
func (k *Kubelet) admit(p *podState, node *corev1.Node) bool {
	if !slices.ContainsFunc(p.containers, func(c *container) bool { return !same(c.allocated, c.spec(p.pod).Resources) }) {
		p.pending = nil
		return false
	}
	if reason, message := k.pendingReason(p, node); reason != "" {
		p.pending = k.resizeCondition(p.pending, corev1.PodResizePending, p.pod.Generation, reason, message)
		if reason == corev1.PodReasonDeferred {
			k.wantRoom[p.name()] = true
		}
		return false
	}
	p.pending, p.inProgress, p.requests = nil, nil, requestsOf(p.pod)
	k.roomChanged()
	for _, c := range p.containers {
		c.allocated = c.spec(p.pod).Resources
		// The status claims a size that the pod's cgroup never gets (kubernetes/kubernetes#138760).
		if c.state.Waiting != nil {
			c.actual = c.allocated
		}
		if !same(c.allocated, c.actual) {
			p.inProgress = k.resizeCondition(nil, corev1.PodResizeInProgress, p.pod.Generation, "", "")
		}
	}
	return true
}

func (k *Kubelet) pendingReason(p *podState, node *corev1.Node) (reason, message string) {
	if p.refusal != "" {
		return corev1.PodReasonInfeasible, p.refusal
	}
	wanted, capacity, used := requestsOf(p.pod), amountOf(node.Status.Allocatable), k.usedByOthers(p)[node.Name]
	const (
		tooLarge = "Node didn't have enough capacity: %s, requested: %d, capacity: %d"
		noRoom   = "Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d"
	)
	switch {
	case wanted.memory > capacity.memory:
		return corev1.PodReasonInfeasible, fmt.Sprintf(tooLarge, "memory", wanted.memory, capacity.memory)
	case wanted.cpu > capacity.cpu:
		return corev1.PodReasonInfeasible, fmt.Sprintf(tooLarge, "cpu", wanted.cpu, capacity.cpu)
	case wanted.cpu+used.cpu > capacity.cpu:
		return corev1.PodReasonDeferred, fmt.Sprintf(noRoom, "cpu", wanted.cpu, used.cpu, capacity.cpu)
	case wanted.memory+used.memory > capacity.memory:
		return corev1.PodReasonDeferred, fmt.Sprintf(noRoom, "memory", wanted.memory, used.memory, capacity.memory)
	}
	return "", ""
}

// actuate brings the containers to their allocated resources, all or nothing.
func (k *Kubelet) actuate(p *podState) {
	if problems := p.limitsBelowUsage(); len(problems) > 0 {
		message := problems[0]
		if len(problems) > 1 {
			message = "[" + strings.Join(problems, ", ") + "]"
		}
		p.inProgress = k.resizeCondition(p.inProgress, corev1.PodResizeInProgress, p.inProgress.ObservedGeneration,
			corev1.PodReasonError, "cannot decrease memory limits: "+message)
		return
	}
	for _, c := range p.containers {
		if c.running() && c.needsRestart(c.spec(p.pod).ResizePolicy) {
			c.end(Exit{Code: 137, Reason: "Error"}, k.now())
			c.restart(k.now())
		}
		if c.state.Waiting == nil && c.changes(corev1.ResourceMemory) {
			c.enforcedMemoryLimit = c.allocated.Limits.Memory().Value()
		}
		c.actual = c.allocated
	}
	p.inProgress, p.resizeCompleted = nil, true
}

func (c *container) changes(name corev1.ResourceName) bool {
	return !c.allocated.Requests[name].Equal(c.actual.Requests[name]) || !c.allocated.Limits[name].Equal(c.actual.Limits[name])
}

func (c *container) needsRestart(policies []corev1.ContainerResizePolicy) bool {
	return slices.ContainsFunc(policies, func(policy corev1.ContainerResizePolicy) bool {
		return policy.RestartPolicy == corev1.RestartContainer && c.changes(policy.ResourceName)
	})
}

// limitsBelowUsage lists the lowered memory limits that are at or under usage.
// A container that restarts for the resize gives its memory back first.
func (p *podState) limitsBelowUsage() []string {
	var problems []string
	var podLimit, podUsage int64
	podHasLimit := true
	for _, c := range p.containers {
		if !c.running() {
			continue
		}
		limit, before := c.allocated.Limits.Memory().Value(), c.actual.Limits.Memory().Value()
		podLimit, podUsage, podHasLimit = podLimit+limit, podUsage+c.memoryUsage, podHasLimit && limit > 0
		lowered := limit > 0 && (before == 0 || limit < before)
		if lowered && limit <= c.memoryUsage && !c.needsRestart(c.spec(p.pod).ResizePolicy) {
			problems = append(problems, fmt.Sprintf(
				"attempting to set container %q memory limit (%d) below current usage (%d)", c.name, limit, c.memoryUsage))
		}
	}
	if len(problems) > 0 && podHasLimit && podLimit <= podUsage {
		problems = slices.Insert(problems, 0, fmt.Sprintf(
			"attempting to set pod memory limit (%d) below current usage (%d)", podLimit, podUsage))
	}
	return problems
}

// resizeCondition keeps the times of the previous condition where nothing changed.
func (k *Kubelet) resizeCondition(
	previous *corev1.PodCondition, kind corev1.PodConditionType, generation int64, reason, message string,
) *corev1.PodCondition {
	condition := &corev1.PodCondition{
		Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: generation, Reason: reason, Message: message,
		LastProbeTime: k.now(), LastTransitionTime: k.now(),
	}
	if previous == nil {
		return condition
	}
	if previous.ObservedGeneration == generation && previous.Reason == reason && previous.Message == message {
		return previous
	}
	condition.LastTransitionTime = previous.LastTransitionTime
	return condition
}

func same(a, b corev1.ResourceRequirements) bool { return equality.Semantic.DeepEqual(a, b) }
