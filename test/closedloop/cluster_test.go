package closedloop

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	namespace, workloadName, app = "shop", "web", "app"
	maxReplicas                  = 5
	// evictedPodsStay is how long it takes for someone to delete an evicted pod.
	evictedPodsStay = hour
)

var nodeSize = resources{cpuRequest: 16_000, memoryRequest: 64 << 30}

// cluster holds one Deployment's objects, and plays their controllers and kubelets. An
// object is replaced and never changed, as in a cache. Nodes have room for any request.
type cluster struct {
	*history

	now        time.Time
	step       int
	deployment *appsv1.Deployment
	hpa        *autoscalingv2.HorizontalPodAutoscaler
	nodes      [nodeCount]*corev1.Node
	// pods run, and evicted ones have failed.
	pods, evicted []*pod
	metrics       *metrics
	// admit is the webhook, or nil.
	admit func(*corev1.Pod)
	// changed is set when an object that the agent watches has changed.
	changed bool

	created, revision int
	// wanted is the HPA's last proposal, which holds back a scale-in for one step.
	wanted int
}

// pod is a pod with what only its node knows.
type pod struct {
	*corev1.Pod

	node, revision int
	// has is the cgroup's size, and original that of the template which made the pod.
	has, original resources
	// skew is its part of the load, against an even one.
	skew float64
	// started is the container's first step, and ended the pod's last.
	started, ended int
	// met is the last step's conditions.
	met conditions
	// successor replaced it after an eviction.
	successor *pod
	series    podSeries
	suffering suffering
}

func newCluster(h *history) *cluster {
	c := &cluster{history: h, now: epoch, metrics: newMetrics(len(h.moments))}
	c.deployment = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: workloadName, UID: workloadName}}
	c.deployment.Spec.Replicas = new(int32(h.replicas))
	c.deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: app, Resources: h.original.requirements()}}
	for i := range c.nodes {
		c.setNode(i, false)
	}
	if s := h.scaler; s != nil {
		c.hpa = &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: workloadName}}
		c.hpa.Spec = autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: workloadName},
			MinReplicas:    new(int32(h.replicas)), MaxReplicas: maxReplicas,
			Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
				Name: s.resource, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(s.target)},
			}}},
		}
		if s.tuned {
			c.hpa.Annotations = map[string]string{"attune.io/auto-tune": "true"}
		}
	}
	return c
}

func (c *cluster) moment() *moment { return &c.moments[c.step] }

func (c *cluster) template() resources { return resourcesOf(&c.deployment.Spec.Template.Spec) }

func (c *cluster) setNode(i int, short bool) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("node-%d", i)}}
	node.Status.Allocatable = nodeSize.requirements().Requests
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	if short {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionTrue})
	}
	c.nodes[i] = node
}

// control does the controllers' work at the start of a step.
func (c *cluster) control() {
	m := c.moment()
	for i, node := range c.nodes {
		if short := m.short>>i&1 == 1; short != (len(node.Status.Conditions) > 1) {
			c.setNode(i, short)
		}
	}
	if len(c.evicted) > 0 && c.step > c.evicted[0].ended+evictedPodsStay {
		c.evicted, c.changed = c.evicted[1:], true
	}
	if m.release {
		c.release(m.edit)
	}
	c.autoscale()
	for len(c.pods) < int(*c.deployment.Spec.Replicas) {
		c.pods = append(c.pods, c.createPod())
	}
	c.pods = c.pods[:*c.deployment.Spec.Replicas]
	c.rollOut()
}

func (c *cluster) editDeployment() *appsv1.Deployment {
	c.deployment, c.changed = c.deployment.DeepCopy(), true
	return c.deployment
}

func (c *cluster) release(edit float64) {
	c.revision++
	container := &c.editDeployment().Spec.Template.Spec.Containers[0]
	if container.Image = fmt.Sprintf("web:%d", c.revision); edit > 0 {
		was := c.template()
		scaled := func(amount, unit int64) int64 { return int64(float64(amount/unit)*edit) * unit }
		container.Resources = resources{
			scaled(was.cpuRequest, 1), scaled(was.cpuLimit, 1), scaled(was.memoryRequest, mi), scaled(was.memoryLimit, mi),
		}.requirements()
	}
}

func (c *cluster) rollOut() {
	var updated int32
	replaced := false
	for i, p := range c.pods {
		if p.revision < c.revision && !(replaced && c.slowRollouts) {
			c.pods[i], replaced = c.createPod(), true
		}
		if c.pods[i].revision == c.revision {
			updated++
		}
	}
	if status := c.deployment.Status; status.UpdatedReplicas != updated || int(status.Replicas) != len(c.pods) {
		c.editDeployment().Status = appsv1.DeploymentStatus{Replicas: int32(len(c.pods)), UpdatedReplicas: updated}
	}
}

func (c *cluster) hpaTarget() float64 {
	return float64(*c.hpa.Spec.Metrics[0].Resource.Target.AverageUtilization) / 100
}

// autoscale leaves out starting pods, and readings within a tenth of the target, as an HPA does.
func (c *cluster) autoscale() {
	if c.hpa == nil {
		return
	}
	var used, requested float64
	for _, p := range c.pods {
		if c.step-p.started < 2 {
			return
		}
		if requested += p.has.request(c.scaler.resource); c.scaler.resource == corev1.ResourceCPU {
			used += p.met.served(p.has)
		} else {
			used += p.met.memory
		}
	}
	if requested == 0 {
		return
	}
	proposed := len(c.pods)
	if ratio := used / requested / c.hpaTarget(); math.Abs(ratio-1) > 0.1 {
		proposed = min(maxReplicas, max(c.replicas, int(math.Ceil(ratio*float64(len(c.pods))))))
	}
	if replicas := max(proposed, min(c.wanted, len(c.pods))); replicas != len(c.pods) {
		c.editDeployment().Spec.Replicas = new(int32(replicas))
	}
	c.wanted = proposed
}

func (c *cluster) createPod() *pod {
	c.created++
	name, at := fmt.Sprintf("web-%05d", c.created), metav1.NewTime(c.now)
	p := &pod{
		Pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), CreationTimestamp: at, Generation: 1},
			Spec:       *c.deployment.Spec.Template.Spec.DeepCopy(),
		},
		node: c.created % nodeCount, revision: c.revision, original: c.template(), skew: 0.97 + 0.015*float64(c.created%5),
	}
	if c.moment().short>>p.node&1 == 1 {
		p.node = (p.node + 1) % nodeCount
	}
	if c.admit != nil {
		c.admit(p.Pod)
	}
	p.Spec.NodeName, p.has = c.nodes[p.node].Name, resourcesOf(&p.Spec)
	p.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, ObservedGeneration: 1, StartTime: &at,
		ContainerStatuses: []corev1.ContainerStatus{{Name: app, Resources: new(p.has.requirements())}},
	}
	c.start(p)
	return p
}

func (c *cluster) edit(p *pod) *corev1.Pod {
	p.Pod, c.changed = p.DeepCopy(), true
	return p.Pod
}

// setCondition removes a resize's condition when it is over, and sets any other to False.
func (c *cluster) setCondition(p *pod, condition corev1.PodCondition, on bool) {
	p.Status.Conditions = slices.DeleteFunc(p.Status.Conditions, func(old corev1.PodCondition) bool { return old.Type == condition.Type })
	if condition.Status, condition.LastTransitionTime = corev1.ConditionFalse, metav1.NewTime(c.now); on {
		condition.Status = corev1.ConditionTrue
	}
	if on || condition.Type != corev1.PodResizeInProgress {
		p.Status.Conditions = append(p.Status.Conditions, condition)
	}
}

func (c *cluster) start(p *pod) {
	status := &c.edit(p).Status.ContainerStatuses[0]
	if status.State.Terminated != nil {
		status.RestartCount, status.LastTerminationState = status.RestartCount+1, status.State
	}
	status.Ready, status.State = true, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.now)}}
	c.setCondition(p, corev1.PodCondition{Type: corev1.PodReady}, true)
	if p.started, p.met, p.series = c.step, (conditions{}), (podSeries{}); c.now.After(timeOf(c.step)) {
		p.started++
	}
}

func (c *cluster) stop(p *pod, reason string) {
	status := &c.edit(p).Status.ContainerStatuses[0]
	status.Ready, status.State = false, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		Reason: reason, ExitCode: 137, StartedAt: status.State.Running.StartedAt, FinishedAt: metav1.NewTime(c.now),
	}}
	c.setCondition(p, corev1.PodCondition{Type: corev1.PodReady}, false)
}

func (p *pod) running() bool { return p.Status.ContainerStatuses[0].State.Running != nil }

// evict makes the replacement before the agent can hear of the eviction.
func (c *cluster) evict(i int) {
	p := c.pods[i]
	c.stop(p, "Error")
	p.Status.Phase, p.Status.Reason, p.Status.Message = corev1.PodFailed, "Evicted", "The node was low on resource: memory."
	p.ended, p.successor = c.step, c.createPod()
	c.pods[i], c.evicted = p.successor, append(c.evicted, p)
}

// applyResizes is the kubelet, which takes no memory limit that is below the usage.
func (c *cluster) applyResizes() {
	for _, p := range c.pods {
		stuck := len(p.Status.Conditions) > 0 && p.Status.Conditions[len(p.Status.Conditions)-1].Type == corev1.PodResizeInProgress
		if p.Status.ObservedGeneration == p.Generation && !stuck {
			continue
		}
		asked := resourcesOf(&p.Spec)
		refused := p.running() && asked.memoryLimit < p.has.memoryLimit && p.met.kills(asked)
		if refused && p.Status.ObservedGeneration == p.Generation {
			continue
		}
		c.edit(p).Status.ObservedGeneration = p.Generation
		c.setCondition(p, corev1.PodCondition{
			Type: corev1.PodResizeInProgress, Reason: corev1.PodReasonError, Message: "cannot decrease memory limits", ObservedGeneration: p.Generation,
		}, refused)
		if !refused {
			p.has, p.Status.ContainerStatuses[0].Resources = asked, new(asked.requirements())
		}
	}
}

// meet sets each pod's conditions in this step. More replicas share the CPU load.
func (c *cluster) meet() {
	m := c.moment()
	for _, p := range c.pods {
		p.met = conditions{cpu: m.cpu * p.skew * float64(c.replicas) / float64(len(c.pods)), memory: m.memory * p.skew, short: m.short>>p.node&1 == 1}
		if m.busy>>p.node&1 == 1 {
			p.met.busyShare = c.busyShare
		}
		if p.started == c.step {
			p.met.cpu, p.met.memory = max(p.met.cpu, c.startCPU), max(p.met.memory, c.startMemory)
		}
	}
}
