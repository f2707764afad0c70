package preview

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"attune.io/attune/internal/gather"
	"attune.io/attune/pkg/cli/internal/session"
)

// inventory lists each kind once, and answers from memory with gather's Indexes,
// as the agent's cache does. What it returns is shared, and must not be changed.
type inventory struct {
	client.Reader

	// namespace is empty for all.
	namespace string
	kinds     sync.Map
	// singles serves the one namespace.
	singles readCache
}

// ListOnce returns a gatherer for many workloads of a namespace, or of all for "". Its
// requests do not grow with their number, beyond paging.
func (e *Engine) ListOnce(namespace string) *gather.Gatherer {
	reader := &inventory{Reader: e.Cluster.Reader, namespace: namespace, singles: readCache{reader: e.Cluster.Reader}}
	return &gather.Gatherer{Reader: reader, Indexed: true, RecentNodes: &gather.RecentNodes{}, Cluster: e.Gatherer.Cluster, StandIn: e.Gatherer.StandIn}
}

// kindIndex holds the objects of one kind.
type kindIndex struct {
	once  sync.Once
	items map[indexKey][]client.Object
	err   error
}

// indexKey is a namespace, or all for "", and optionally a value of an index.
type indexKey struct{ namespace, index, value string }

const (
	pageSize = 500
	byName   = "metadata.name"
)

// Get answers from the list of the kind. One namespace is not worth a list of all.
func (v *inventory) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	kind, err := apiutil.GVKForObject(into, session.Scheme())
	if err != nil {
		return err
	}
	list := newList(into, kind)
	if v.namespace != "" && kind.Kind == "Namespace" {
		return v.singles.Get(ctx, key, into, options...)
	}
	if err := v.List(ctx, list, client.InNamespace(key.Namespace), client.MatchingFields{byName: key.Name}); err != nil {
		return err
	}
	items, err := meta.ExtractList(list)
	if err != nil || len(items) == 0 {
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		return cmp.Or[error](err, apierrors.NewNotFound(resource.GroupResource(), key.Name))
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(items[0]).Elem())
	return nil
}

func newList(item client.Object, kind schema.GroupVersionKind) client.ObjectList {
	kind.Kind += "List"
	typed, _ := session.Scheme().New(kind)
	if _, untyped := item.(*unstructured.Unstructured); !untyped {
		list, _ := typed.(client.ObjectList)
		return list
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	return list
}

func (v *inventory) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	asked := new(client.ListOptions).ApplyOptions(options)
	key, scope := indexKey{namespace: asked.Namespace}, v.namespace
	if asked.Namespace == "" {
		scope = ""
	}
	if asked.FieldSelector != nil {
		term := asked.FieldSelector.Requirements()[0]
		key.index, key.value = term.Field, term.Value
	}
	stored, _ := v.kinds.LoadOrStore(fmt.Sprintf("%T %s %s", into, into.GetObjectKind().GroupVersionKind(), scope), &kindIndex{})
	s, _ := stored.(*kindIndex)
	s.once.Do(func() { s.err = s.fill(ctx, v.Reader, into, scope) })
	if s.err != nil {
		return s.err
	}
	var items []runtime.Object
	for _, object := range s.items[key] {
		if asked.LabelSelector == nil || asked.LabelSelector.Matches(labels.Set(object.GetLabels())) {
			items = append(items, object)
		}
	}
	return meta.SetList(into, items)
}

func (s *kindIndex) fill(ctx context.Context, reader client.Reader, empty client.ObjectList, namespace string) error {
	s.items = map[indexKey][]client.Object{}
	for next := ""; ; {
		list, _ := empty.DeepCopyObject().(client.ObjectList)
		if err := reader.List(ctx, list, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
			return err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			if object, ok := item.(client.Object); ok {
				s.add(object)
			}
			return nil
		})
		if next = list.GetContinue(); err != nil || next == "" {
			return err
		}
	}
}

func (s *kindIndex) add(object client.Object) {
	// Half of a pod's bytes, and nothing that a size depends on.
	object.SetManagedFields(nil)
	keys := []indexKey{{}, {object.GetNamespace(), byName, object.GetName()}}
	if namespace := object.GetNamespace(); namespace != "" {
		keys = append(keys, indexKey{namespace: namespace})
		for index, values := range gather.Indexes(object) {
			for _, value := range values(object) {
				keys = append(keys, indexKey{namespace, index, value})
			}
		}
	}
	for _, key := range keys {
		s.items[key] = append(s.items[key], object)
	}
}
