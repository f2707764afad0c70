package policy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// cover keeps the records of cluster policies. Its unit of work is one workload, so a
// change of one costs the same in a cluster of any size. A slot with no kind stands for
// a whole namespace.
type cover struct {
	*loop

	queue workqueue.TypedRateLimitingInterface[slot]
	// indexed is closed once the namespaces' own policies are known.
	indexed chan struct{}
}

func newCover(l *loop) *cover {
	retry := workqueue.NewTypedItemExponentialFailureRateLimiter[slot](time.Second, time.Minute)
	return &cover{loop: l, queue: workqueue.NewTypedRateLimitingQueue(retry), indexed: make(chan struct{})}
}

// Start works until the context ends.
func (c *cover) Start(ctx context.Context) error {
	context.AfterFunc(ctx, c.queue.ShutDown)
	select {
	case <-ctx.Done():
		return nil
	case <-c.indexed:
	}
	var workers sync.WaitGroup
	for range parallelWrites {
		workers.Go(func() {
			for at, closed := c.queue.Get(); !closed && ctx.Err() == nil; at, closed = c.queue.Get() {
				c.work(ctx, at)
			}
		})
	}
	workers.Wait()
	return nil
}

func (c *cover) work(ctx context.Context, at slot) {
	defer c.queue.Done(at)
	if at.kind == "" {
		c.survey(ctx, at.namespace)
		return
	}
	defer c.Begin()()
	unfinished, err := write(ctx, c.settle(ctx, at))
	if c.failed(telemetry.ErrorWriteRecords, err) != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot keep a cluster policy's record", "namespace", at.namespace, "kind", at.kind, "name", at.name)
	}
	if unfinished || err != nil {
		c.queue.AddRateLimited(at)
		return
	}
	c.queue.Forget(at)
}

// survey queues the workloads of a namespace that a cluster policy has, or selects. What
// cannot be read is surveyed again once it can.
func (c *cover) survey(ctx context.Context, namespace string) {
	var records v1alpha1.AttuneWorkloadList
	_ = c.Cache.List(ctx, &records, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	for i := range records.Items {
		if record := &records.Items[i]; coveredByCluster(record) {
			c.queue.Add(slotOfRecord(record))
		}
	}
	policies, _ := gather.ClusterPoliciesIn(ctx, c.Cache, namespace, c.Agent.Namespace)
	for i := range policies {
		targets, _ := c.Gatherer.Targets(ctx, &policies[i])
		for _, w := range targets {
			c.queue.Add(slotOfWorkload(w))
		}
	}
}

func coveredByCluster(record *v1alpha1.AttuneWorkload) bool {
	return v1alpha1.RefTo(record.Spec.Policy).Cluster
}

// settle lists the writes after which a workload's record is that of the cluster policy
// which wins it. A namespace's own policy takes a record, and hands it back, in its own pass.
func (c *cover) settle(ctx context.Context, at slot) []recordWrite {
	record := c.record(at.namespace, at.kind, at.name)
	if record != nil && !record.Orphaned() && !coveredByCluster(record) || !c.knowsOwnPolicies(ctx, at.namespace) {
		return nil
	}
	w, err := c.Gatherer.Workload(ctx, at.namespace, at.kind, at.name)
	if w == nil && !gather.Gone(err) {
		return nil
	}
	var winner *v1alpha1.AttunePolicy
	if w != nil && len(c.index.selecting(w)) == 0 {
		if winner, err = c.winner(ctx, w); err != nil {
			return nil
		}
	}
	switch {
	case record != nil && coveredByCluster(record) && w != nil && c.madeForOwnPolicy(ctx, w):
		// Two records must never claim the same pods.
		return []recordWrite{c.remove(record)}
	case winner != nil && (record == nil || !c.unsure(ctx, record)):
		return c.plan(ctx, winner, selection{won: []slot{at}}, nil)
	case record != nil && coveredByCluster(record):
		if release := c.release(ctx, record, c.unsure(ctx, record)); release != nil {
			return []recordWrite{release}
		}
	}
	return nil
}

// knowsOwnPolicies is false while a namespace's policies, which would win, cannot be read.
func (c *cover) knowsOwnPolicies(ctx context.Context, namespace string) bool {
	return gather.Gone(c.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: noPolicy}, &v1alpha1.AttunePolicy{}))
}

// unsure reports whether a record's cluster policy has a selector that does not parse.
// A typo must not hand all its workloads to another.
func (c *cover) unsure(ctx context.Context, record *v1alpha1.AttuneWorkload) bool {
	policy, _ := c.Gatherer.PolicyOf(ctx, record)
	return policy != nil && !settings.ScopeParses(policy.Spec.Scope)
}

// winner returns the cluster policy that sizes a workload which no policy of its namespace selects, or nil.
func (c *cover) winner(ctx context.Context, w *workload.Workload) (*v1alpha1.AttunePolicy, error) {
	policies, err := gather.ClusterPoliciesIn(ctx, c.Cache, w.Namespace, c.Agent.Namespace)
	if _, owned := w.Parent(); len(policies) == 0 || owned || w.Skipped() || c.madeForOwnPolicy(ctx, w) {
		return nil, err
	}
	var selecting []*v1alpha1.AttunePolicy
	for i := range policies {
		if w.SelectedByPolicy(&policies[i]) {
			selecting = append(selecting, &policies[i])
		}
	}
	return settings.Winner(selecting), nil
}

// madeForOwnPolicy reports whether a workload has a Job or a ReplicaSet that a policy of its namespace sizes.
func (c *cover) madeForOwnPolicy(ctx context.Context, w *workload.Workload) bool {
	return slices.ContainsFunc(gather.PartsOf(ctx, c.Gatherer, w), func(part *workload.Workload) bool {
		return part.CheckTarget() == nil && settings.Winner(c.index.selecting(part)) != nil
	})
}

// watch lists what wakes it, beside the changes of workloads.
func (c *cover) watch() error {
	defer close(c.indexed)
	return errors.Join(
		c.Cache.Follow(&v1alpha1.AttuneClusterPolicy{}, c.clusterPolicyChanged),
		c.Cache.Subscribe(&corev1.Namespace{}, c.namespaceChanged),
		c.Cache.Follow(&v1alpha1.AttunePolicy{}, func(old, current client.Object) {
			if cache.Edited(old, current) {
				c.wakeNamespace(cmp.Or(current, old).GetNamespace())
			}
		}),
		c.Cache.Follow(&v1alpha1.AttuneWorkload{}, func(old, current client.Object) {
			if cache.Edited(old, current) {
				c.queue.Add(slotOfRecord(cache.Versions[*v1alpha1.AttuneWorkload](old, current)[0]))
			}
		}),
	)
}

func (c *cover) clusterPolicyChanged(old, current client.Object) {
	if versions := cache.Versions[*v1alpha1.AttuneClusterPolicy](old, current); len(versions) == 2 {
		before, after := &versions[0].Spec, &versions[1].Spec
		if equality.Semantic.DeepEqual(before.ClusterScope, after.ClusterScope) && equality.Semantic.DeepEqual(before.Weight, after.Weight) &&
			current.GetDeletionTimestamp() == nil {
			return
		}
	}
	c.wakeAll()
}

func (c *cover) namespaceChanged(old, current client.Object) {
	if current != nil && (old == nil || !maps.Equal(old.GetLabels(), current.GetLabels())) {
		c.wakeNamespace(current.GetName())
	}
}

func (c *cover) workloadChanged(kind v1alpha1.WorkloadKind, object client.Object) {
	c.queue.Add(slot{object.GetNamespace(), kind, object.GetName()})
	if owner, _ := workload.Controller(object); kind == v1alpha1.KindJob && owner.WorkloadKind() != nil {
		c.queue.Add(slot{object.GetNamespace(), owner.WorkloadKind().Name, owner.Name})
	}
}

func (c *cover) wakeAll() {
	for _, namespace := range cache.All[corev1.Namespace](c.Cache) {
		c.wakeNamespace(namespace.Name)
	}
}

func (c *cover) wakeNamespace(name string) {
	if c.Cache.Stores(name) {
		c.queue.AddAfter(slot{namespace: name}, debounceBase)
	}
}
