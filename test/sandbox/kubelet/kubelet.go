// Package kubelet simulates a scheduler and the kubelets of every Node of a
// real API server. No container runs: it writes the pod statuses that a
// Kubernetes 1.34 kubelet writes, in the same order, and lets tests cause failures.
// An older API server drops the fields that it lacks.
package kubelet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	corev1listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// Annotations that set a pod's behaviour from its creation. Put them in a template.
const (
	// AnnotationRunFor, a duration, makes the pod's containers exit with 0 after that long.
	// Without it a Job's pod runs until Finish or Kill.
	AnnotationRunFor = "sandbox.attune.io/run-for"
	// AnnotationNotReady, when "true", starts the containers not ready.
	AnnotationNotReady = "sandbox.attune.io/not-ready"
)

const (
	defaultStepDelay = 50 * time.Millisecond
	requestTimeout   = time.Minute
)

// Options configures the simulation.
type Options struct {
	// Version is what each kubelet reports, such as "v1.34.3". A sandbox gives its own.
	Version string
	// StepDelay is the time between the states of a resize or a restart. The default is 50 ms.
	StepDelay time.Duration
	// Now dates statuses. The default is time.Now.
	Now func() time.Time
	// NoScheduler leaves the binding of pods to a real scheduler.
	NoScheduler bool
}

// Kubelet is the running simulation. Its methods are safe from parallel tests.
type Kubelet struct {
	api     corev1client.CoreV1Interface
	options Options
	pods    corev1listers.PodLister
	nodes   corev1listers.NodeLister
	queue   workqueue.TypedRateLimitingInterface[cache.ObjectName]
	stop    func()
	ports   ports

	mu     sync.Mutex
	states map[cache.ObjectName]*podState
	// wantRoom holds the pods to look at again when requests fall or a node changes.
	wantRoom  map[cache.ObjectName]bool
	addresses int
}

// Start runs the simulation until Stop. It adds no Node; see AddNode.
func Start(ctx context.Context, config *rest.Config, options Options) (*Kubelet, error) {
	api, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	if options.StepDelay == 0 {
		options.StepDelay = defaultStepDelay
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	pods := cache.NewSharedIndexInformer(listWatch(api, "pods"), &corev1.Pod{}, 0, cache.Indexers{})
	nodes := cache.NewSharedIndexInformer(listWatch(api, "nodes"), &corev1.Node{}, 0, cache.Indexers{})
	k := &Kubelet{
		api: api, options: options,
		pods:   corev1listers.NewPodLister(pods.GetIndexer()),
		nodes:  corev1listers.NewNodeLister(nodes.GetIndexer()),
		queue:  workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](defaultStepDelay, time.Second)),
		states: map[cache.ObjectName]*podState{}, wantRoom: map[cache.ObjectName]bool{},
	}
	_, podErr := pods.AddEventHandler(onAnyChange(k.queue.Add))
	_, nodeErr := nodes.AddEventHandler(onAnyChange(func(cache.ObjectName) {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.roomChanged()
	}))
	if err := errors.Join(podErr, nodeErr); err != nil {
		return nil, err
	}

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var group sync.WaitGroup
	k.stop = func() { cancel(); k.queue.ShutDown(); group.Wait() }
	group.Go(func() { pods.RunWithContext(running) })
	group.Go(func() { nodes.RunWithContext(running) })
	if !cache.WaitForCacheSync(ctx.Done(), pods.HasSynced, nodes.HasSynced) {
		k.stop()
		return nil, fmt.Errorf("list pods and nodes: %w", ctx.Err())
	}
	group.Go(func() { k.work(running) })
	return k, nil
}

// Stop ends the simulation and leaves every pod as it is.
func (k *Kubelet) Stop() {
	k.stop()
	k.ports.close()
}

func listWatch(api corev1client.CoreV1Interface, resource string) *cache.ListWatch {
	return cache.NewListWatchFromClient(api.RESTClient(), resource, metav1.NamespaceAll, fields.Everything())
}

func onAnyChange(changed func(cache.ObjectName)) cache.ResourceEventHandler {
	handle := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			changed(name)
		}
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: handle, DeleteFunc: handle, UpdateFunc: func(_, object any) { handle(object) }}
}

func (k *Kubelet) work(ctx context.Context) {
	for {
		name, shutDown := k.queue.Get()
		if shutDown {
			return
		}
		if err := k.sync(ctx, name); err != nil && !apierrors.IsNotFound(err) {
			k.queue.AddRateLimited(name)
		} else {
			k.queue.Forget(name)
		}
		k.queue.Done(name)
	}
}

// sync moves one pod on by at most one visible state.
func (k *Kubelet) sync(ctx context.Context, name cache.ObjectName) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	delete(k.wantRoom, name)
	pod, err := k.pods.Pods(name.Namespace).Get(name.Name)
	if err != nil {
		delete(k.states, name)
		k.roomChanged()
		return err
	}
	p := k.stateOf(pod)
	if p.paused {
		return nil
	}
	if pod.Spec.NodeName == "" {
		return k.schedule(ctx, p)
	}
	node, err := k.nodes.Get(pod.Spec.NodeName)
	if err != nil && pod.DeletionTimestamp == nil {
		k.wantRoom[name] = true
		return err
	}
	// A state whose write failed must be seen before the next one replaces it.
	if err := k.publish(ctx, p); err != nil {
		return err
	}
	if wait := time.Until(p.nextStep); wait > 0 {
		k.queue.AddAfter(name, wait)
		return nil
	}
	k.step(p, node)
	if err := k.publish(ctx, p); err != nil || p.pod.DeletionTimestamp == nil {
		return err
	}
	immediately := metav1.NewDeleteOptions(0)
	immediately.Preconditions = metav1.NewUIDPreconditions(string(pod.UID))
	return k.api.Pods(pod.Namespace).Delete(ctx, pod.Name, *immediately)
}

// stateOf returns the pod's state, holding the newest spec seen so far.
func (k *Kubelet) stateOf(pod *corev1.Pod) *podState {
	name := cache.MetaObjectToName(pod)
	p := k.states[name]
	if p == nil || p.pod.UID != pod.UID {
		p = &podState{pod: pod}
		k.states[name] = p
		k.roomChanged()
	}
	if pod.Generation >= p.pod.Generation {
		p.pod = pod
	}
	return p
}

func (k *Kubelet) roomChanged() {
	for name := range k.wantRoom {
		k.queue.Add(name)
	}
}

func (k *Kubelet) now() metav1.Time { return metav1.NewTime(k.options.Now()).Rfc3339Copy() }

// stepSoon lets the present state stand for one step delay.
func (k *Kubelet) stepSoon(p *podState) {
	p.nextStep = time.Now().Add(k.options.StepDelay)
	k.queue.AddAfter(p.name(), k.options.StepDelay)
}
