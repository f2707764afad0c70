package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attuneworkloads,verbs=create;patch

// turnPoll is how soon a record looks again whether another of its workload has finished its pass.
const turnPoll = 20 * time.Millisecond

// mainKey names the main record of a record's workload.
func mainKey(record *v1alpha1.AttuneWorkload) Key {
	return Key{Namespace: record.Namespace, Name: workload.RecordName(record.Spec.Kind, record.Spec.Name)}
}

// takeTurn lets one record of a workload pass at a time. Each then sees all that the others have
// written, so pods change hands at one moment, and only one is disrupted at once.
func (l *Loop) takeTurn(key Key) (end func(), taken bool) {
	if record, _ := l.record(key); record != nil {
		key = mainKey(record)
	}
	_, busy := l.passing.LoadOrStore(key, nil)
	return func() { l.passing.Delete(key) }, !busy
}

// wakePools queues the records of a workload's pools, whether or not its main record still lists them.
func (l *Loop) wakePools(main Key, rank priority) {
	var pools v1alpha1.AttuneWorkloadList
	if l.Cache.Stores(main.Namespace) {
		_ = l.Cache.List(context.Background(), &pools, client.InNamespace(main.Namespace), client.MatchingFields{byMain: main.Name}, client.UnsafeDisableDeepCopy) // as in Reconcile
	}
	for i := range pools.Items {
		l.wake(client.ObjectKeyFromObject(&pools.Items[i]), rank)
	}
}

// wakeRelatives queues the records that read one which has changed.
func (l *Loop) wakeRelatives(old, current *v1alpha1.AttuneWorkload) {
	switch {
	case old != nil && old.OfPool():
		l.wake(mainKey(old), ordinary)
		if old.Status.State.Eviction != nil {
			// The other pools may be waiting for its end.
			l.wakePools(mainKey(old), ordinary)
		}
	case old != nil && (current == nil || current.Spec != old.Spec || old.Divided() || current.Divided()):
		l.wakePools(mainKey(old), ordinary)
	}
}

// wakeRelabelled queues the workloads on a node that may now be in another pool.
func (l *Loop) wakeRelabelled(old, current *corev1.Node) {
	if current == nil || old != nil && maps.Equal(old.Labels, current.Labels) && len(old.Status.Allocatable) == len(current.Status.Allocatable) {
		return
	}
	l.mu.Lock()
	keys := l.onNode[current.Name].UnsortedList()
	l.mu.Unlock()
	for _, key := range keys {
		l.wake(key, bulk)
	}
}

// newPools lists the records that a main record's status calls for, and that do not exist.
func newPools(p *pass) (writes []objectWrite) {
	s := p.snapshot
	for _, partition := range p.plan.Status.State.Partitions {
		pool := workload.NewPoolRecord(s.Record, partition)
		if s.Orphaned || p.Cache.Record(client.ObjectKeyFromObject(pool)) != nil {
			continue
		}
		writes = append(writes, objectWrite{
			object: "AttuneWorkload/" + pool.Name, failure: "Failed to create a pool's record",
			send: func(ctx context.Context) error {
				err := p.Client.Create(ctx, pool)
				if err == nil {
					p.Cache.Remember(pool)
				}
				return client.IgnoreAlreadyExists(err)
			},
			count: func(err error) {
				if err != nil {
					p.failed(telemetry.ErrorWriteRecords, err)
				}
			},
		})
	}
	return writes
}

func createPools(ctx context.Context, p *pass) error {
	var errs []error
	for _, write := range newPools(p) {
		errs = append(errs, p.writeObject(ctx, write))
	}
	return errors.Join(errs...)
}

// followMain gives a pool's record the policy of its main record, which is the one that the
// policy loop assigns. It returns the record as the pass should see it.
func (l *Loop) followMain(ctx context.Context, record *v1alpha1.AttuneWorkload) (*v1alpha1.AttuneWorkload, error) {
	if !record.OfPool() || record.DeletionTimestamp != nil {
		return record, nil
	}
	main := l.Cache.Record(mainKey(record))
	if main == nil || workload.NewPoolRecord(main, record.Spec.Partition).Spec == record.Spec {
		return record, nil
	}
	after := record.DeepCopy()
	after.Spec = workload.NewPoolRecord(main, record.Spec.Partition).Spec
	if err := l.Client.Patch(ctx, after, client.MergeFromWithOptions(record, client.MergeFromWithOptimisticLock{})); err != nil {
		return after, fmt.Errorf("give the pool's record its workload's policy: %w", err)
	}
	l.Cache.Remember(after)
	return after, nil
}
