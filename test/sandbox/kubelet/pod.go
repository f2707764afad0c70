package kubelet

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// podState is what a kubelet knows about a pod beyond its spec.
type podState struct {
	pod *corev1.Pod
	// node and requests are the room that the pod takes.
	node     string
	requests amount

	containers         []*container
	ip                 string
	startTime          metav1.Time
	finishAt           time.Time
	observedGeneration int64
	// pending and inProgress are the two resize conditions, or nil.
	pending, inProgress *corev1.PodCondition
	resizeCompleted     bool
	// published is the status as last written.
	published corev1.PodStatus
	nextStep  time.Time

	paused, resizesHeld bool
	refusal             string
}

func (p *podState) name() cache.ObjectName { return cache.MetaObjectToName(p.pod) }

func (p *podState) started() bool { return p.containers != nil }

type role int

const (
	roleApp role = iota
	roleSidecar
	roleInit
)

type container struct {
	name string
	role role
	// allocated is what the kubelet has admitted, and actual what the status shows.
	allocated, actual corev1.ResourceRequirements
	// enforcedMemoryLimit is what a kill would happen at; 0 is no limit.
	enforcedMemoryLimit int64
	memoryUsage         int64
	state, lastState    corev1.ContainerState
	restarts            int32
	notReady            bool
	// restartDue is set between a container's end and its next start or back-off.
	restartDue, backOff bool
}

// spec finds the container in the pod, whose containers never change.
func (c *container) spec(pod *corev1.Pod) *corev1.Container {
	list := pod.Spec.InitContainers
	if c.role == roleApp {
		list = pod.Spec.Containers
	}
	return &list[slices.IndexFunc(list, func(s corev1.Container) bool { return s.Name == c.name })]
}

func (c *container) running() bool { return c.state.Running != nil }

func (c *container) run(now metav1.Time) {
	c.state = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
}

func (c *container) end(exit Exit, now metav1.Time) {
	if c.running() {
		c.state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: exit.Code, Reason: exit.Reason, StartedAt: c.state.Running.StartedAt, FinishedAt: now,
		}}
	}
}

// restart follows an end or a back-off.
func (c *container) restart(now metav1.Time) {
	if c.state.Terminated != nil {
		c.lastState = c.state
	}
	c.restarts++
	c.restartDue, c.backOff = false, false
	c.run(now)
}

func (k *Kubelet) step(p *podState, node *corev1.Node) {
	switch {
	case p.pod.DeletionTimestamp != nil:
		p.endAll(Exit{Code: 143, Reason: "Error"}, k.now())
	case !p.started():
		k.startPod(p)
	case p.finished():
	case !p.finishAt.IsZero() && !time.Now().Before(p.finishAt):
		p.finishAt = time.Time{}
		k.finish(p)
	case slices.ContainsFunc(p.containers, func(c *container) bool { return c.restartDue }):
		k.restartEnded(p)
	default:
		k.resize(p, node)
	}
	if p.started() && p.finished() && p.requests != (amount{}) {
		p.requests = amount{}
		k.roomChanged()
	}
	// The queue keeps only a pod's earliest wake-up, so ask again each time.
	if !p.finishAt.IsZero() && !p.finished() {
		k.queue.AddAfter(p.name(), time.Until(p.finishAt))
	}
}

// startPod runs the init containers to their end and starts the rest, in one step.
func (k *Kubelet) startPod(p *podState) {
	if phase := p.pod.Status.Phase; phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		return
	}
	now := k.now()
	add := func(spec corev1.Container, r role) {
		c := &container{
			name: spec.Name, role: r, allocated: spec.Resources, actual: spec.Resources,
			enforcedMemoryLimit: spec.Resources.Limits.Memory().Value(),
			notReady:            p.pod.Annotations[AnnotationNotReady] == "true",
		}
		c.run(now)
		if r == roleInit {
			c.end(Completed, now)
		}
		p.containers = append(p.containers, c)
	}
	for _, spec := range p.pod.Spec.InitContainers {
		if spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			add(spec, roleSidecar)
		} else {
			add(spec, roleInit)
		}
	}
	for _, spec := range p.pod.Spec.Containers {
		add(spec, roleApp)
	}
	k.addresses++
	p.ip = fmt.Sprintf("10.244.%d.%d", k.addresses/250%250, k.addresses%250+1)
	p.node, p.requests = p.pod.Spec.NodeName, requestsOf(p.pod)
	p.startTime, p.observedGeneration, p.published = now, p.pod.Generation, p.pod.Status
	if runFor, err := time.ParseDuration(p.pod.Annotations[AnnotationRunFor]); err == nil {
		p.finishAt = time.Now().Add(runFor)
	}
}

// kill ends a container and arranges what its restart policy says comes next.
func (k *Kubelet) kill(p *podState, c *container, exit Exit) {
	c.end(exit, k.now())
	policy := p.pod.Spec.RestartPolicy
	c.restartDue = c.role == roleSidecar || policy == corev1.RestartPolicyAlways ||
		policy == corev1.RestartPolicyOnFailure && exit.Code != 0
	if p.finished() {
		p.endAll(Completed, k.now())
	}
	k.stepSoon(p)
}

func (k *Kubelet) finish(p *podState) {
	for _, c := range p.containers {
		if c.role == roleApp && c.running() {
			k.kill(p, c, Completed)
		}
	}
}

func (k *Kubelet) restartEnded(p *podState) {
	for _, c := range p.containers {
		switch {
		case c.restartDue && c.backOff:
			c.restartDue, c.lastState = false, c.state
			c.state = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{
				Reason:  "CrashLoopBackOff",
				Message: fmt.Sprintf("back-off 40s restarting failed container=%s pod=%s_%s(%s)", c.name, p.pod.Name, p.pod.Namespace, p.pod.UID),
			}}
		case c.restartDue:
			c.restart(k.now())
		}
	}
	k.stepSoon(p)
}

func (p *podState) endAll(exit Exit, now metav1.Time) {
	for _, c := range p.containers {
		if c.state.Waiting != nil {
			c.state = c.lastState
		}
		c.end(exit, now)
		c.restartDue = false
	}
	p.pending, p.inProgress = nil, nil
}

// finished reports whether every app container has ended for good.
func (p *podState) finished() bool {
	return !slices.ContainsFunc(p.containers, func(c *container) bool {
		return c.role == roleApp && (c.state.Terminated == nil || c.restartDue)
	})
}
