package kubelet

import (
	"context"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

// Exit is how a container ends.
type Exit struct {
	Code   int32
	Reason string
}

// The usual ends of a container.
var (
	OOMKilled = Exit{Code: 137, Reason: "OOMKilled"}
	Crashed   = Exit{Code: 1, Reason: "Error"}
	Completed = Exit{Reason: "Completed"}
)

const startPoll, startTimeout = 10 * time.Millisecond, time.Minute

// Pod controls one pod. Each method waits for it to start, has written its status
// when it returns, and fails the test if it cannot.
type Pod struct {
	t    testing.TB
	k    *Kubelet
	name cache.ObjectName
}

// Pod returns the controls of a pod.
func (k *Kubelet) Pod(t testing.TB, pod *corev1.Pod) Pod {
	return Pod{t, k, cache.MetaObjectToName(pod)}
}

// Kill ends a container. The end shows in state.terminated; then, if the restart
// policy says so, the container runs again with the end in lastState.
func (c Pod) Kill(name string, exit Exit) {
	c.t.Helper()
	c.changeContainer(name, func(p *podState, target *container) { c.kill(p, target, exit, false) })
}

// BackOff ends a container and leaves it in CrashLoopBackOff until Restart. A
// resize in that time shows in the status, but its memory limit is not enforced.
func (c Pod) BackOff(name string, exit Exit) {
	c.t.Helper()
	c.changeContainer(name, func(p *podState, target *container) { c.kill(p, target, exit, true) })
}

// kill first restarts a container that is down, so that every call is one more end.
func (c Pod) kill(p *podState, target *container, exit Exit, backOff bool) {
	c.t.Helper()
	if target.restartDue || target.backOff {
		target.restart(c.k.now())
	}
	if !target.running() {
		c.t.Fatalf("container %s of pod %s has ended for good", target.name, c.name)
	}
	c.k.kill(p, target, exit)
	target.backOff = backOff && target.restartDue
	if target.backOff {
		c.publish(p)
		c.k.restartEnded(p)
	}
}

// Restart ends a container's back-off.
func (c Pod) Restart(name string) {
	c.t.Helper()
	c.changeContainer(name, func(_ *podState, target *container) {
		if !target.backOff {
			c.t.Fatalf("container %s of pod %s is not in back-off", name, c.name)
		}
		target.restart(c.k.now())
	})
}

// Finish makes the app containers exit with 0, which completes a Job's pod.
func (c Pod) Finish() {
	c.t.Helper()
	c.change(c.k.finish)
}

// SetReady sets the outcome of every container's readiness probe.
func (c Pod) SetReady(ready bool) {
	c.t.Helper()
	c.change(func(p *podState) {
		for _, one := range p.containers {
			one.notReady = !ready
		}
	})
}

// SetMemoryUsage sets a container's usage in bytes, page cache included. A
// limit lowered to it or under stays in progress, with reason Error, until the
// usage falls. Usage never kills a container; use Kill.
func (c Pod) SetMemoryUsage(name string, bytes int64) {
	c.t.Helper()
	c.changeContainer(name, func(_ *podState, target *container) { target.memoryUsage = bytes })
}

// EnforcedMemoryLimit is the limit that the container really runs under, in
// bytes, or 0 for none. After a resize during back-off it is not the status's.
func (c Pod) EnforcedMemoryLimit(name string) (bytes int64) {
	c.t.Helper()
	c.changeContainer(name, func(_ *podState, target *container) { bytes = target.enforcedMemoryLimit })
	return bytes
}

// SetPaused makes the kubelet ignore the pod: a resize goes unobserved, a
// killed container stays terminated, and a deleted pod stays Terminating.
func (c Pod) SetPaused(paused bool) {
	c.t.Helper()
	c.change(func(p *podState) { p.paused = paused })
}

// HoldResizes keeps admitted resizes at PodResizeInProgress.
func (c Pod) HoldResizes(held bool) {
	c.t.Helper()
	c.change(func(p *podState) { p.resizesHeld = held })
}

// RefuseResizes makes later resizes Infeasible with this message, as the static
// CPU manager does. An empty message ends that.
func (c Pod) RefuseResizes(message string) {
	c.t.Helper()
	c.change(func(p *podState) { p.refusal = message })
}

func (c Pod) changeContainer(name string, edit func(*podState, *container)) {
	c.t.Helper()
	c.change(func(p *podState) {
		c.t.Helper()
		i := slices.IndexFunc(p.containers, func(one *container) bool { return one.name == name })
		if i < 0 {
			c.t.Fatalf("pod %s has no container %q", c.name, name)
		}
		edit(p, p.containers[i])
	})
}

func (c Pod) change(edit func(*podState)) {
	c.t.Helper()
	if err := wait.PollUntilContextTimeout(c.t.Context(), startPoll, startTimeout, true, func(context.Context) (bool, error) {
		c.k.mu.Lock()
		defer c.k.mu.Unlock()
		p := c.k.states[c.name]
		return p != nil && p.started(), nil
	}); err != nil {
		c.t.Fatalf("pod %s does not start: %v", c.name, err)
	}
	c.k.mu.Lock()
	defer c.k.mu.Unlock()
	pod, err := c.k.api.Pods(c.name.Namespace).Get(c.t.Context(), c.name.Name, metav1.GetOptions{})
	if err != nil {
		c.t.Fatal(err)
	}
	p := c.k.states[c.name]
	if p == nil || p.pod.UID != pod.UID || !p.started() {
		c.t.Fatalf("pod %s has been replaced; wait until the new one is Running", c.name)
	}
	edit(p)
	c.publish(p)
	c.k.queue.Add(c.name)
}

func (c Pod) publish(p *podState) {
	c.t.Helper()
	if err := c.k.publish(c.t.Context(), p); err != nil {
		c.t.Fatalf("write the status of pod %s: %v", c.name, err)
	}
}
