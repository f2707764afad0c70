package midsize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
)

func (c *Cluster) installKinds(ctx context.Context) error {
	var group errgroup.Group
	for _, kind := range []schema.GroupVersionKind{strimziPodSet, postgresCluster, notebook, prometheus, alertmanager, scaledObject} {
		group.Go(func() error { return c.Apply(ctx, "", sandbox.CRD(kind.GroupVersion().String(), kind.Kind)) })
	}
	return group.Wait()
}

// Add creates workloads and their namespaces, waits for their pods, and gives those a week of usage.
func (c *Cluster) Add(ctx context.Context, workloads ...Workload) error {
	namespaces := sets.New[string]()
	for _, w := range workloads {
		if !namespaces.Has(w.Namespace) {
			namespaces.Insert(w.Namespace)
			if err := c.addNamespace(ctx, w.Namespace); err != nil {
				return err
			}
		}
		if err := c.create(ctx, w); err != nil {
			return fmt.Errorf("create %s: %w", w.key(), err)
		}
	}
	c.mu.Lock()
	c.workloads = append(c.workloads, workloads...)
	c.mu.Unlock()
	return c.giveUsage(ctx, workloads)
}

func (c *Cluster) giveUsage(ctx context.Context, workloads []Workload) error {
	pods, err := c.await(ctx, workloads, nil)
	if err != nil {
		return err
	}
	now := c.Now()
	if err := c.scraper.track(ctx, workloads, pods, now, c.firstRun); err != nil {
		return err
	}
	return c.scraper.scrape(ctx, pods, now, now)
}

func (c *Cluster) addNamespace(ctx context.Context, name string) error {
	if err := c.CreateNamespace(ctx, name); err != nil || Teams()[name] == "" {
		return err
	}
	return c.Apply(ctx, "", fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {%s: %s}}", name, TeamLabel, Teams()[name]))
}

func (c *Cluster) create(ctx context.Context, w Workload) error {
	owners, err := c.createOwner(ctx, w, w.Owner)
	if err != nil {
		return err
	}
	if w.Kind == Pods {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.operated = append(c.operated, w.ownedPods(owners)...)
		return nil
	}
	if err := c.Client.Create(ctx, w.controller(owners, c.firstRun)); err != nil || w.HPA == 0 {
		return err
	}
	var scaler []metav1.OwnerReference
	if w.KEDA {
		if scaler, err = c.createOwner(ctx, w, scaledObject); err != nil {
			return err
		}
	}
	return c.Client.Create(ctx, w.autoscaler(scaler))
}

// createOwner makes a custom resource that is named after the workload, unless kind is empty.
func (c *Cluster) createOwner(ctx context.Context, w Workload, kind schema.GroupVersionKind) ([]metav1.OwnerReference, error) {
	if kind.Empty() {
		return nil, nil
	}
	owner := &unstructured.Unstructured{}
	owner.SetGroupVersionKind(kind)
	owner.SetNamespace(w.Namespace)
	owner.SetName(w.Name)
	owner.SetLabels(w.labels())
	if kind == scaledObject {
		owner.Object["spec"] = map[string]any{
			"scaleTargetRef": map[string]any{"name": w.Name},
			"triggers":       []any{map[string]any{"type": "cpu", "metricType": "Utilization", "metadata": map[string]any{"value": fmt.Sprint(w.HPA)}}},
		}
	}
	if err := c.Client.Create(ctx, owner); err != nil {
		return nil, err
	}
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)}, nil
}

// operate makes each pod that an operator would miss. One that is refused is tried again.
func (c *Cluster) operate(ctx context.Context) {
	c.mu.Lock()
	wanted := slices.Clone(c.operated)
	c.mu.Unlock()
	for _, pod := range wanted {
		if _, err := c.pods.Pods(pod.Namespace).Get(pod.Name); err != nil {
			_ = c.Client.Create(ctx, pod.DeepCopy())
		}
	}
}

// Pods returns the running pods of every namespace, the agent's among them.
func (c *Cluster) Pods(ctx context.Context) (running []*corev1.Pod, err error) {
	var list corev1.PodList
	err = c.Client.List(ctx, &list)
	for i := range list.Items {
		if pod := &list.Items[i]; pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			running = append(running, pod)
		}
	}
	return running, err
}

// Requested sums the requests of whole pods, as the scheduler does.
func Requested(pods ...*corev1.Pod) (millicores, bytes int64) {
	for _, pod := range pods {
		requests := resource.PodRequests(pod, resource.PodResourcesOptions{UseStatusResources: true})
		millicores, bytes = millicores+requests.Cpu().MilliValue(), bytes+requests.Memory().Value()
	}
	return millicores, bytes
}

// AwaitPods waits until every workload has all its pods, running.
func (c *Cluster) AwaitPods(ctx context.Context) error {
	_, err := c.await(ctx, c.added(), nil)
	return err
}

func (c *Cluster) added() []Workload {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.workloads)
}

// await returns the workloads' pods once all run, and none of them is among the old.
func (c *Cluster) await(ctx context.Context, workloads []Workload, old sets.Set[types.UID]) (pods []*corev1.Pod, err error) {
	var nodes corev1.NodeList
	if err := c.Client.List(ctx, &nodes); err != nil {
		return nil, err
	}
	err = sandbox.Poll(ctx, func() error {
		byWorkload := map[client.ObjectKey][]*corev1.Pod{}
		for _, pod := range c.seenPods() {
			byWorkload[workloadOf(pod)] = append(byWorkload[workloadOf(pod)], pod)
		}
		pods = nil
		var errs []error
		for _, w := range workloads {
			if w.Kind != CronJob {
				pods, errs = append(pods, byWorkload[w.key()]...), append(errs, w.check(byWorkload[w.key()], len(nodes.Items), old))
			}
		}
		return errors.Join(errs...)
	})
	return pods, err
}

func (w Workload) check(pods []*corev1.Pod, nodes int, old sets.Set[types.UID]) error {
	for _, pod := range pods {
		if old.Has(pod.UID) || pod.DeletionTimestamp != nil {
			return fmt.Errorf("pod %s/%s is not yet replaced", pod.Namespace, pod.Name)
		}
		if pod.Status.Phase != corev1.PodRunning {
			return fmt.Errorf("pod %s/%s is %s: %v", pod.Namespace, pod.Name, pod.Status.Phase, pod.Status.Conditions)
		}
	}
	want := int(w.replicas())
	if w.Kind == DaemonSet {
		want = nodes
	}
	if len(pods) != want {
		return fmt.Errorf("%s has %d pods, not %d", w.key(), len(pods), want)
	}
	return nil
}

// RollOut replaces every workload's pods, as kubectl rollout restart does, and waits for the new ones.
func (c *Cluster) RollOut(ctx context.Context) error {
	workloads, old := c.added(), sets.New[types.UID]()
	pods, err := c.await(ctx, workloads, nil)
	if err != nil {
		return err
	}
	for _, pod := range pods {
		old.Insert(pod.UID)
	}
	restart := client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`, c.Now().Format(time.RFC3339Nano)))
	for _, w := range workloads {
		switch w.kind() {
		case CronJob:
		case Pods:
			err = c.Client.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(w.Namespace), client.MatchingLabels(w.selector().MatchLabels))
		default:
			err = c.Client.Patch(ctx, w.controller(nil, c.firstRun), restart, client.FieldOwner("kubectl-rollout"))
		}
		if err != nil {
			return fmt.Errorf("restart %s: %w", w.key(), err)
		}
	}
	_, err = c.await(ctx, workloads, old)
	return err
}

// RemoveNodes deletes nodes and their pods, as a node autoscaler does. AwaitPods then
// tells whether the scheduler finds room for all.
func (c *Cluster) RemoveNodes(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := c.Client.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
	}
	// No pod garbage collector runs.
	return sandbox.Poll(ctx, func() error {
		var left error
		for _, pod := range c.seenPods() {
			if slices.Contains(names, pod.Spec.NodeName) {
				left = errors.Join(fmt.Errorf("pod %s is on a removed node", pod.Name),
					c.Client.Delete(ctx, pod.DeepCopy(), client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}))
			}
		}
		return left
	})
}
