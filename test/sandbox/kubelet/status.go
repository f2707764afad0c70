package kubelet

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// publish patches what changed since the last write, so that other writers'
// conditions survive and a concurrent resize is no conflict.
func (k *Kubelet) publish(ctx context.Context, p *podState) error {
	if !p.started() {
		return nil
	}
	status := p.status(k.now())
	if equality.Semantic.DeepEqual(status, p.published) {
		return nil
	}
	if err := k.patchStatus(ctx, p.pod, p.published, status); err != nil {
		return err
	}
	p.published = status
	if p.resizeCompleted {
		p.resizeCompleted = false
		k.announceResize(ctx, p.pod)
	}
	return nil
}

func (k *Kubelet) patchStatus(ctx context.Context, pod *corev1.Pod, from, to corev1.PodStatus) error {
	before, err := json.Marshal(corev1.Pod{Status: from})
	if err != nil {
		return err
	}
	// The UID keeps the patch off a replacement pod of the same name.
	after, err := json.Marshal(corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: pod.UID}, Status: to})
	if err != nil {
		return err
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, corev1.Pod{})
	if err != nil {
		return err
	}
	_, err = k.api.Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// announceResize is best effort, as a kubelet's events are.
func (k *Kubelet) announceResize(ctx context.Context, pod *corev1.Pod) {
	_, _ = k.api.Events(pod.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: "resize-"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeNormal, Reason: "ResizeCompleted", Message: "Pod resize completed",
		Source:         corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		FirstTimestamp: k.now(), LastTimestamp: k.now(), Count: 1,
	}, metav1.CreateOptions{})
}

func (p *podState) status(now metav1.Time) corev1.PodStatus {
	status := corev1.PodStatus{
		ObservedGeneration: p.observedGeneration,
		Phase:              p.phase(),
		QOSClass:           p.pod.Status.QOSClass,
		StartTime:          &p.startTime,
		PodIP:              p.ip,
		PodIPs:             []corev1.PodIP{{IP: p.ip}},
	}
	ready := true
	for _, c := range p.containers {
		one := c.status(p.pod)
		ready = ready && one.Ready
		if c.role == roleApp {
			status.ContainerStatuses = append(status.ContainerStatuses, one)
		} else {
			status.InitContainerStatuses = append(status.InitContainerStatuses, one)
		}
	}
	status.Conditions = []corev1.PodCondition{
		p.condition(corev1.PodReadyToStartContainers, !p.finished(), now),
		p.condition(corev1.PodInitialized, true, now),
		p.condition(corev1.PodReady, ready, now),
		p.condition(corev1.ContainersReady, ready, now),
		p.condition(corev1.PodScheduled, true, now),
	}
	for _, resize := range []*corev1.PodCondition{p.pending, p.inProgress} {
		if resize != nil {
			status.Conditions = append(status.Conditions, *resize)
		}
	}
	return status
}

func (p *podState) phase() corev1.PodPhase {
	if !p.finished() {
		return corev1.PodRunning
	}
	if slices.ContainsFunc(p.containers, func(c *container) bool { return c.role == roleApp && c.state.Terminated.ExitCode != 0 }) {
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func (p *podState) condition(kind corev1.PodConditionType, holds bool, now metav1.Time) corev1.PodCondition {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: p.observedGeneration, LastTransitionTime: now}
	if !holds {
		condition.Status, condition.Reason = corev1.ConditionFalse, "ContainersNotReady"
		if p.finished() {
			condition.Reason = "PodCompleted"
		}
	}
	for _, previous := range p.published.Conditions {
		if previous.Type == kind && previous.Status == condition.Status {
			condition.LastTransitionTime = previous.LastTransitionTime
		}
	}
	return condition
}

func (c *container) status(pod *corev1.Pod) corev1.ContainerStatus {
	id := func(run int32) string { return fmt.Sprintf("containerd://%s-%s-%d", pod.UID, c.name, run) }
	status := corev1.ContainerStatus{
		Name: c.name, Image: c.spec(pod).Image, ContainerID: id(c.restarts),
		State: *c.state.DeepCopy(), LastTerminationState: *c.lastState.DeepCopy(), RestartCount: c.restarts,
		Started: new(c.running()), Ready: c.role == roleInit || c.running() && !c.notReady,
		AllocatedResources: c.allocated.Requests, Resources: c.actual.DeepCopy(),
	}
	if ended := status.State.Terminated; ended != nil {
		ended.ContainerID = id(c.restarts)
	}
	if last := status.LastTerminationState.Terminated; last != nil {
		last.ContainerID = id(c.restarts - 1)
		if c.state.Waiting != nil {
			last.ContainerID = id(c.restarts)
		}
	}
	return status
}
