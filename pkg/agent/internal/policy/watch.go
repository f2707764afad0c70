package policy

import (
	"cmp"
	"errors"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/api/v1alpha1"
)

// A pass waits this long after a change, so that a burst of changes gives one
// status write. The wait grows with the policy, as the cost of a pass does.
const (
	debounceBase      = 300 * time.Millisecond
	debouncePerRecord = time.Millisecond
)

// waker turns changes of objects into passes.
type waker struct {
	*loop
	queue cache.Queue
}

// watch subscribes to policies first: the other listeners read the index. Each
// policy gets a pass, so the workloads that are there already need wake none.
func (l *loop) watch(queue cache.Queue) error {
	w := waker{l, queue}
	errs := []error{
		l.Cache.Subscribe(&v1alpha1.AttunePolicy{}, w.policyChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneWorkload{}, w.recordChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneDefaults{}, w.defaultsChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneNamespaceDefaults{}, w.defaultsChanged),
		l.Cache.Follow(&corev1.Pod{}, w.memberChanged),
		l.Cache.Follow(&batchv1.Job{}, w.memberChanged),
		l.Cache.Follow(&appsv1.ReplicaSet{}, w.memberChanged),
	}
	for _, kind := range workload.Kinds {
		errs = append(errs, l.Cache.Follow(kind.New(), func(old, current client.Object) {
			w.workloadChanged(kind.Name, old, current)
		}))
	}
	return errors.Join(append(errs, l.cover.watch())...)
}

func (l *loop) wakeAll(queue cache.Queue) {
	l.cover.wakeAll()
	waker{l, queue}.reselect(l.index.where(func(*v1alpha1.AttunePolicy) bool { return true }))
}

func (w waker) enqueue(key types.NamespacedName) {
	wait := debounceBase + debouncePerRecord*time.Duration(w.lastPasses.Of(key).records.Load())
	w.queue.AddAfter(reconcile.Request{NamespacedName: key}, wait)
}

func (w waker) all(policies []*v1alpha1.AttunePolicy) {
	for _, policy := range policies {
		w.enqueue(keyOf(policy))
	}
}

// reselect is all, for a change in what the policies may select or win.
func (w waker) reselect(policies []*v1alpha1.AttunePolicy) {
	for _, policy := range policies {
		w.selections.Forget(keyOf(policy))
	}
	w.all(policies)
}

func (w waker) policyChanged(old, current client.Object) {
	policies := cache.Versions[*v1alpha1.AttunePolicy](old, current)
	key := keyOf(policies[0])
	stored, _ := current.(*v1alpha1.AttunePolicy)
	if w.index.set(key, stored); stored == nil {
		w.lastPasses.Forget(key)
	}
	if !cache.Edited(old, current) {
		w.enqueue(key)
		return
	}
	w.selections.Forget(key)
	w.queue.Add(reconcile.Request{NamespacedName: key})
	for _, policy := range policies {
		w.reselect(w.index.overlapping(slotOf(policy)))
	}
}

func (w waker) recordChanged(old, current client.Object) {
	for _, record := range cache.Versions[*v1alpha1.AttuneWorkload](old, current) {
		// This also finds the records of a policy that is gone.
		edited := cache.Edited(old, current)
		if (edited || !record.Orphaned()) && !coveredByCluster(record) {
			w.enqueue(types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy})
		}
		if !edited {
			continue
		}
		w.all(w.index.overlapping(slot{record.Namespace, record.Spec.Kind, record.Spec.Name}))
		if record.Spec.Kind == v1alpha1.KindCronJob || !record.Spec.Kind.Known() {
			w.reselect(w.index.overlapping(slot{namespace: record.Namespace, kind: v1alpha1.KindJob}))
			w.reselect(w.index.overlapping(slot{namespace: record.Namespace, kind: v1alpha1.KindReplicaSet}))
			w.enqueue(types.NamespacedName{Namespace: record.Namespace, Name: noPolicy})
		}
	}
}

func (w waker) defaultsChanged(old, current client.Object) {
	if !cache.Edited(old, current) {
		return
	}
	namespace := cmp.Or(current, old).GetNamespace()
	w.all(w.index.where(func(p *v1alpha1.AttunePolicy) bool { return namespace == "" || p.Namespace == namespace }))
}

func (w waker) workloadChanged(kind v1alpha1.WorkloadKind, old, current client.Object) {
	if old != nil && current != nil && selectedAlike(old, current) {
		return
	}
	for _, object := range cache.Versions[client.Object](old, current) {
		if read, _ := workload.From(object); read != nil {
			w.reselect(w.index.selecting(read))
		} else {
			w.reselect(w.index.overlapping(slot{object.GetNamespace(), kind, object.GetName()}))
		}
		w.cover.workloadChanged(kind, object)
	}
	// An orphaned record's workload may have been adopted by another.
	if current != nil {
		if record := w.record(current.GetNamespace(), kind, current.GetName()); record != nil && record.Orphaned() {
			w.enqueue(types.NamespacedName{Namespace: record.Namespace, Name: noPolicy})
		}
	}
}

// memberChanged follows the workloads that are known only by their pods, Jobs or ReplicaSets.
func (w waker) memberChanged(old, current client.Object) {
	finished := func(object client.Object) bool {
		pod, is := object.(*corev1.Pod)
		return is && (&workload.Pod{Pod: pod}).Finished()
	}
	for _, object := range cache.Versions[client.Object](old, current) {
		if joined, joins := workload.Joins(object); joins && (old == nil || current == nil || !selectedAlike(old, current) || finished(old) != finished(current)) {
			w.reselect(w.index.matchingSlot(anyKindIn(object.GetNamespace()), func(*entry) bool { return true }))
			w.cover.queue.Add(slot{object.GetNamespace(), joined.GroupKind(), joined.Name})
		}
	}
}

func selectedAlike(a, b client.Object) bool {
	if a.GetGeneration() != b.GetGeneration() && workloadLabel(a) != workloadLabel(b) {
		return false
	}
	ownerA, _ := workload.Controller(a)
	ownerB, _ := workload.Controller(b)
	return ownerA == ownerB && maps.Equal(a.GetLabels(), b.GetLabels()) &&
		a.GetAnnotations()[v1alpha1.AnnotationSkip] == b.GetAnnotations()[v1alpha1.AnnotationSkip]
}

// workloadLabel returns the value that an object's template gives its pods.
func workloadLabel(object client.Object) string {
	if _, isPod := object.(*corev1.Pod); !isPod {
		if w, _ := workload.From(object); w != nil {
			return w.Template.Labels[v1alpha1.LabelWorkload]
		}
	}
	return ""
}
