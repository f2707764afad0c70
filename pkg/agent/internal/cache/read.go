package cache

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"attune.io/attune/pkg/api/v1alpha1"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Get implements client.Reader. With client.UnsafeDisableDeepCopy the result
// may share memory with the cache.
func (c *Cache) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	gvk, err := apiutil.GVKForObject(into, c.scheme)
	if err != nil {
		return err
	}
	s := c.storeOf(gvk, key.Namespace)
	if s == nil || reflect.TypeOf(into) != reflect.TypeOf(s.kind.Object) {
		return c.live.Get(ctx, key, into, opts...)
	}
	if err := s.err(); err != nil {
		return err
	}
	if s.kind.ClusterScoped {
		key.Namespace = ""
	}
	stored, found, _ := s.items.GetByKey(keyOf(key.Namespace, key.Name))
	if !found {
		return apierrors.NewNotFound(schema.GroupResource{Group: gvk.Group, Resource: s.kind.Resource}, key.Name)
	}
	options := (&client.GetOptions{}).ApplyOptions(opts)
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(copyUnlessShared(stored, options.UnsafeDisableDeepCopy)).Elem())
	return nil
}

// List implements client.Reader, in the API server's order. A field selector
// must be one equality on one of the kind's indexes, within a namespace. A list
// of all namespaces has those that are stored and readable, and fails if none is.
func (c *Cache) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	gvk, err := apiutil.GVKForObject(into, c.scheme)
	if err != nil {
		return err
	}
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	options := (&client.ListOptions{}).ApplyOptions(opts)
	var stores []*store
	if s := c.storeOf(gvk, options.Namespace); s != nil {
		stores = []*store{s}
	} else if options.Namespace == "" {
		stores = slices.Collect(maps.Values(c.stores[gvk]))
	}
	if len(stores) == 0 {
		return c.live.List(ctx, into, options)
	}
	var found []client.Object
	unreadable := 0
	for _, s := range stores {
		items, err := s.find(options)
		if err != nil {
			if unreadable++; unreadable == len(stores) {
				return err
			}
		}
		for _, item := range items {
			if options.LabelSelector == nil || options.LabelSelector.Matches(itemLabels(item)) {
				found = append(found, copyUnlessShared(item, options.UnsafeDisableDeepCopy))
			}
		}
	}
	slices.SortFunc(found, func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	items := make([]runtime.Object, len(found))
	for i, obj := range found {
		items[i] = obj
	}
	return meta.SetList(into, items)
}

func (s *store) find(options *client.ListOptions) ([]any, error) {
	if err := s.err(); err != nil {
		return nil, err
	}
	switch {
	case options.FieldSelector != nil && !options.FieldSelector.Empty():
		terms := options.FieldSelector.Requirements()
		if len(terms) != 1 || terms[0].Operator == selection.NotEquals || (options.Namespace == "") != s.kind.ClusterScoped {
			return nil, fmt.Errorf("list %s by %q: only one equality within a namespace is indexed", s.kind.Resource, options.FieldSelector)
		}
		return s.items.ByIndex(terms[0].Field, keyOf(options.Namespace, terms[0].Value))
	case options.Namespace != "" && !s.kind.ClusterScoped:
		return s.items.ByIndex(toolscache.NamespaceIndex, options.Namespace)
	default:
		return s.items.List(), nil
	}
}

func copyUnlessShared(item any, shared *bool) client.Object {
	obj := object(item)
	if _, fresh := item.(*packed); fresh || shared != nil && *shared {
		return obj
	}
	return object(obj.DeepCopyObject())
}

// All returns every stored object of a kind, in no order, without the copies that a
// list needs. They share memory with the cache. What is unreadable is left out.
func All[T any, P interface {
	*T
	client.Object
}](c *Cache) []P {
	var all []P
	gvk, _ := apiutil.GVKForObject(P(new(T)), c.scheme) // an unknown kind has no stores
	for _, s := range c.stores[gvk] {
		items, _ := s.find(&client.ListOptions{})
		for _, item := range items {
			if obj, is := object(item).(P); is {
				all = append(all, obj)
			}
		}
	}
	return all
}

// Record returns a record that shares memory with the cache, or nil if it is
// missing or cannot be read.
func (c *Cache) Record(key client.ObjectKey) *v1alpha1.AttuneWorkload {
	record := &v1alpha1.AttuneWorkload{}
	if c.Get(context.Background(), key, record, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	return record
}
