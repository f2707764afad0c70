package policy

import (
	"context"
	"errors"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	index      *policyIndex
	selections *selections
	queue      cache.Queue
}

// watch subscribes to policies first: the other listeners read the index. Each
// policy gets a pass, so the workloads that are there already need wake none.
func (l *loop) watch(queue cache.Queue) error {
	w := waker{index: l.index, selections: &l.selections, queue: queue}
	errs := []error{
		l.Cache.Subscribe(&v1alpha1.AttunePolicy{}, w.policyChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneWorkload{}, w.recordChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneDefaults{}, w.defaultsChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneNamespaceDefaults{}, w.defaultsChanged),
	}
	for _, kind := range workload.Kinds {
		errs = append(errs, l.Cache.Follow(kind.New(), func(old, current client.Object) {
			w.workloadChanged(kind.Name, old, current)
		}))
	}
	return errors.Join(errs...)
}

func (l *loop) everyPolicy(context.Context, schema.GroupKind) []reconcile.Request {
	var requests []reconcile.Request
	for _, policy := range l.index.where(func(*v1alpha1.AttunePolicy) bool { return true }) {
		l.selections.invalidate(keyOf(policy))
		requests = append(requests, reconcile.Request{NamespacedName: keyOf(policy)})
	}
	return requests
}

func (w waker) enqueue(key types.NamespacedName) {
	wait := debounceBase + debouncePerRecord*time.Duration(w.index.memoryOf(key).records)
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
		w.selections.invalidate(keyOf(policy))
	}
	w.all(policies)
}

// versions returns the old and the current object, where they exist.
func versions[T client.Object](old, current client.Object) []T {
	var found []T
	for _, object := range []client.Object{old, current} {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// sameSpec holds for an edit of status, labels or annotations. Starting a
// deletion raises the generation.
func sameSpec(old, current client.Object) bool {
	return old != nil && current != nil && old.GetGeneration() == current.GetGeneration()
}

func (w waker) policyChanged(old, current client.Object) {
	policies := versions[*v1alpha1.AttunePolicy](old, current)
	key := keyOf(policies[0])
	stored, _ := current.(*v1alpha1.AttunePolicy)
	w.index.set(key, stored)
	if sameSpec(old, current) {
		w.enqueue(key)
		return
	}
	w.selections.invalidate(key)
	w.queue.Add(reconcile.Request{NamespacedName: key})
	for _, policy := range policies {
		w.reselect(w.index.overlapping(slotOf(policy)))
	}
}

func (w waker) recordChanged(old, current client.Object) {
	for _, record := range versions[*v1alpha1.AttuneWorkload](old, current) {
		// This also finds the records of a policy that is gone.
		w.enqueue(types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy})
		if sameSpec(old, current) {
			continue
		}
		w.all(w.index.overlapping(slot{record.Namespace, record.Spec.Kind, record.Spec.Name}))
		if record.Spec.Kind == v1alpha1.KindCronJob {
			w.reselect(w.index.overlapping(slot{namespace: record.Namespace, kind: v1alpha1.KindJob}))
		}
	}
}

func (w waker) defaultsChanged(old, current client.Object) {
	if sameSpec(old, current) {
		return
	}
	namespace := versions[client.Object](old, current)[0].GetNamespace()
	w.all(w.index.where(func(p *v1alpha1.AttunePolicy) bool { return namespace == "" || p.Namespace == namespace }))
}

func (w waker) workloadChanged(kind v1alpha1.WorkloadKind, old, current client.Object) {
	if old != nil && current != nil && selectedAlike(old, current) {
		return
	}
	for _, object := range versions[client.Object](old, current) {
		w.reselect(w.index.selecting(slot{object.GetNamespace(), kind, object.GetName()}, object.GetLabels()))
	}
}

func selectedAlike(a, b metav1.Object) bool {
	ownerA, _ := workload.Controller(a)
	ownerB, _ := workload.Controller(b)
	return ownerA == ownerB && maps.Equal(a.GetLabels(), b.GetLabels()) &&
		a.GetAnnotations()[v1alpha1.AnnotationSkip] == b.GetAnnotations()[v1alpha1.AnnotationSkip]
}
