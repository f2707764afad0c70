package cache

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Listener is told of a change. Old is nil for a new object, and current for a
// deleted one. It must be quick, and must not change either or call Remember.
type Listener func(old, current client.Object)

// store holds one kind in one namespace, or in all.
type store struct {
	listWatcher

	kind    Kind
	items   toolscache.Indexer
	readErr atomic.Pointer[error]

	// These belong to the goroutine of run.
	logger           logr.Logger
	listed, watching bool
	// otherShardKeys holds the keys that Kind.OtherShards has been told of.
	otherShardKeys sets.Set[string]

	// writing orders changes and their announcements. Reads do not take it.
	writing   sync.Mutex
	listeners []Listener
	// ahead holds the keys whose object is newer than the watch.
	ahead sets.Set[string]
	// arriving is the item being stored, with its object, which each index needs.
	arriving struct {
		item any
		obj  client.Object
	}
}

func newStore(kind Kind, from listWatcher) *store {
	s := &store{listWatcher: from, kind: kind, ahead: sets.New[string](), otherShardKeys: sets.New[string]()}
	indexers := toolscache.Indexers{toolscache.NamespaceIndex: func(item any) ([]string, error) {
		namespace, _, _ := strings.Cut(itemKey(item), "/")
		return []string{namespace}, nil
	}}
	for field, valuesOf := range kind.Indexes {
		indexers[field] = func(item any) ([]string, error) {
			obj := s.arriving.obj
			if item != s.arriving.item {
				obj = object(item)
			}
			var keys []string
			for _, value := range valuesOf(obj) {
				keys = append(keys, keyOf(obj.GetNamespace(), value))
			}
			return keys, nil
		}
	}
	s.items = toolscache.NewIndexer(func(item any) (string, error) { return itemKey(item), nil }, indexers)
	s.readErr.Store(new(ErrNotSynced))
	return s
}

// Add is for the reflector.
func (s *store) Add(item any) error { return s.Update(item) }

// Update is for the reflector.
func (s *store) Update(item any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.observe(s.prepare(object(item)))
	return nil
}

// Delete is for the reflector.
func (s *store) Delete(item any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	key := objectKey(object(item))
	s.remove(key)
	s.forgetOtherShard(key)
	return nil
}

// Replace is for the reflector. The items were prepared as they arrived.
func (s *store) Replace(items []any, _ string) error {
	s.replace(items)
	s.listed = true
	s.readableOnceWatched()
	return nil
}

// Resync is for the reflector.
func (*store) Resync() error { return nil }

// Transformer lets the reflector strip a streamed list as it arrives.
func (s *store) Transformer() toolscache.TransformFunc {
	return func(item any) (any, error) { return s.prepare(object(item)), nil }
}

// beginRead trusts a read of the latest state over every earlier write of ours.
// If it gives an older version, etcd was restored.
func (s *store) beginRead(options metav1.ListOptions) {
	if options.ResourceVersion == "" && options.Continue == "" {
		s.writing.Lock()
		defer s.writing.Unlock()
		clear(s.ahead)
	}
}

func (s *store) replace(items []any) {
	s.writing.Lock()
	defer s.writing.Unlock()
	gone := s.otherShardKeys.Clone().Insert(s.items.ListKeys()...)
	for _, item := range items {
		gone.Delete(itemKey(item))
		s.observe(item)
	}
	for key := range gone {
		s.remove(key)
		s.forgetOtherShard(key)
	}
	// Versions go back when etcd is restored, and must not be waited for.
	clear(s.ahead)
}

// observe stores what the API server sent, unless a newer write of ours is stored.
func (s *store) observe(item any) {
	key := itemKey(item)
	stored, found, _ := s.items.GetByKey(key)
	if found && itemVersion(stored) == itemVersion(item) {
		s.ahead.Delete(key)
		return
	}
	old, obj := object(stored), object(item)
	if !s.keeps(obj.GetNamespace()) || s.ahead.Has(key) && old.GetUID() == obj.GetUID() && older(obj, old) {
		return
	}
	s.ahead.Delete(key)
	s.put(old, obj, item)
}

// remember ignores an object that is not stored, which may have been deleted.
func (s *store) remember(obj client.Object) {
	s.writing.Lock()
	defer s.writing.Unlock()
	key := objectKey(obj)
	if old := s.get(key); old != nil && old.GetUID() == obj.GetUID() && older(old, obj) {
		s.ahead.Insert(key)
		item := s.prepare(object(obj.DeepCopyObject()))
		s.put(old, object(item), item)
	}
}

// put stores an item, and announces the object that it stands for.
func (s *store) put(old, obj client.Object, item any) {
	s.arriving.item, s.arriving.obj = item, obj
	_ = s.items.Update(item) // only the key function could fail, and it cannot
	if old != nil && old.GetUID() != obj.GetUID() {
		s.notify(old, nil)
		old = nil
	}
	s.notify(old, obj)
}

func (s *store) remove(key string) {
	if old := s.get(key); old != nil {
		_ = s.items.Delete(old) // as in put
		s.ahead.Delete(key)
		s.notify(old, nil)
	}
}

func (s *store) notify(old, current client.Object) {
	for _, listen := range s.listeners {
		listen(old, current)
	}
}

// subscribe tells the listener of each later change and, with replay, of every stored object.
func (s *store) subscribe(listen Listener, replay bool) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.listeners = append(s.listeners, listen)
	if replay {
		for _, item := range s.items.List() {
			listen(nil, object(item))
		}
	}
}

func (s *store) get(key string) client.Object {
	item, _, _ := s.items.GetByKey(key)
	return object(item)
}

func older(a, b client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order < 0
}

func objectKey(obj client.Object) string { return keyOf(obj.GetNamespace(), obj.GetName()) }

func keyOf(namespace, name string) string { return namespace + "/" + name }
