package scan

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
)

// inventory lists each kind once, and answers from memory with gather's Indexes,
// as the agent's cache does. What it returns is shared, and must not be changed.
type inventory struct {
	client.Reader

	// namespace is empty for all.
	namespace string
	kinds     sync.Map
}

// kindIndex holds the objects of one kind.
type kindIndex struct {
	once  sync.Once
	items map[indexKey][]client.Object
	err   error
}

// indexKey is a namespace, or all for "", and optionally a value of an index.
type indexKey struct{ namespace, index, value string }

const pageSize = 500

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
	keys := []indexKey{{}}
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
