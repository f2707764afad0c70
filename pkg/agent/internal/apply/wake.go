package apply

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/api/v1alpha1"
)

// priority orders the queue, highest first.
type priority int

const (
	// bulk is for what wakes many records at once, such as a cold start.
	bulk priority = iota - 1
	ordinary
	harmed
)

const (
	byTrait = "trait"
	// byMain finds the records of a workload's pools, by the name of its main record.
	byMain = "main"
	// traitWaiting marks the records that more room or budget could help.
	traitWaiting = "waiting"
)

// RecordIndexes returns the indexes that the loop needs on records.
func RecordIndexes() map[string]client.IndexerFunc {
	return map[string]client.IndexerFunc{
		gather.ByPolicy: func(obj client.Object) []string {
			record, _ := obj.(*v1alpha1.AttuneWorkload)
			return []string{record.Spec.Policy}
		},
		byMain: func(obj client.Object) []string {
			if record, _ := obj.(*v1alpha1.AttuneWorkload); record.OfPool() {
				return []string{mainKey(record).Name}
			}
			return nil
		},
		byTrait: func(obj client.Object) []string {
			record, _ := obj.(*v1alpha1.AttuneWorkload)
			if waiting(record) {
				return []string{string(record.Spec.Kind), traitWaiting}
			}
			return []string{string(record.Spec.Kind)}
		},
	}
}

func waiting(record *v1alpha1.AttuneWorkload) bool {
	status := &record.Status
	return len(status.Verdicts) > 0 || status.Pods.Pending > 0
}

// waitsForNodes keeps a node that comes or goes from waking every record.
func waitsForNodes(status *v1alpha1.AttuneWorkloadStatus) bool {
	return slices.ContainsFunc(status.Verdicts, func(v v1alpha1.VerdictSummary) bool {
		return v.Reason == v1alpha1.ReasonNodeAllocatable || v.Reason == v1alpha1.ReasonNodeUnavailable
	})
}

// inProgress reports whether some pod's size is not proven yet.
func inProgress(status *v1alpha1.AttuneWorkloadStatus) bool {
	pods := status.Pods
	return status.State.Open != nil || status.State.Revert != nil || pods.Applying+pods.Observing+pods.Evaluating+pods.Boosted > 0
}

// priorityOf puts first the records with a change in progress, since their pods may need a revert.
func priorityOf(record *v1alpha1.AttuneWorkload) priority {
	if record != nil && inProgress(&record.Status) {
		return ordinary
	}
	return bulk
}

// Measured queues a record that has a new measurement or a metric check's result.
func (l *Loop) Measured(key Key) {
	l.wake(key, priorityOf(l.Cache.Record(key)))
}

// Braked queues a record whose place or stop has changed.
func (l *Loop) Braked(key Key, urgent bool) {
	if urgent {
		l.wake(key, ordinary)
	} else {
		l.wake(key, bulk)
	}
}

// WakeAll queues every record.
func (l *Loop) WakeAll() { l.wakeListed() }

// start runs when this agent begins to lead.
func (l *Loop) start(queue cache.Queue) error {
	ordered, ok := queue.(priorityqueue.PriorityQueue[reconcile.Request])
	if !ok {
		return errors.New("the apply loop needs a priority queue")
	}
	l.budgets.begin(l.Clock.Now())
	// Changes until then wake nothing, since every record is queued next.
	if err := l.subscribe(); err != nil {
		return err
	}
	l.queue.Store(&ordered)
	l.WakeAll()
	return nil
}

func (l *Loop) wake(key Key, rank priority) {
	if queue := l.queue.Load(); queue != nil {
		(*queue).AddWithOpts(priorityqueue.AddOpts{Priority: new(int(rank))}, reconcile.Request{NamespacedName: key})
	}
}

func (l *Loop) wakeListed(opts ...client.ListOption) {
	var records v1alpha1.AttuneWorkloadList
	_ = l.Cache.List(context.Background(), &records, append(opts, client.UnsafeDisableDeepCopy)...) // as in Reconcile
	for i := range records.Items {
		l.wake(client.ObjectKeyFromObject(&records.Items[i]), priorityOf(&records.Items[i]))
	}
}

func (l *Loop) wakeWorkload(namespace, kind, name string, rank priority) {
	key := Key{Namespace: namespace, Name: workload.RecordName(v1alpha1.WorkloadKind(kind), name)}
	if record, _ := l.record(key); record != nil {
		if l.wake(key, rank); record.Divided() {
			l.wakePools(key, rank)
		}
	}
}

func (l *Loop) wakeOwners(obj client.Object, rank priority) {
	owners := l.Gatherer.Owners(context.Background(), obj)
	if joined, joins := workload.Joins(obj); joins {
		owners = append(owners, joined)
	}
	for _, owner := range owners {
		l.wakeWorkload(obj.GetNamespace(), string(owner.GroupKind()), owner.Name, rank)
	}
}

// WakeWaitingOn queues the records that wait for room on a node.
func (l *Loop) WakeWaitingOn(node string) {
	l.mu.Lock()
	keys := l.onNode[node].UnsortedList()
	l.mu.Unlock()
	for _, key := range keys {
		if record := l.Cache.Record(key); record != nil && waiting(record) {
			l.wake(key, bulk)
		}
	}
}
