// Package cache watches the objects that the agent decides on, and serves reads of them.
//
// It differs from controller-runtime's cache in two ways. A kind that cannot be
// read, for want of a permission or a CRD, gives an error at once and recovers
// by itself. And the agent's own writes show before their watch events arrive.
package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Kind is a kind of object to cache.
type Kind struct {
	// Object is an empty one. An Unstructured must carry its kind.
	Object client.Object
	// Resource is the plural in the kind's URL.
	Resource      string
	ClusterScoped bool
	// Optional is set for a kind that a CRD provides.
	Optional bool
	// Indexes give the values by which client.MatchingFields finds an object.
	Indexes map[string]client.IndexerFunc
	// OtherShards, if set, is told of the objects that Options.Stores leaves out.
	OtherShards OtherShardListener
}

// Options configure a Cache.
type Options struct {
	Scheme *runtime.Scheme
	Kinds  []Kind
	// Namespaces limits the namespaced kinds. Empty means all.
	Namespaces []string
	// Stores, if set, picks the namespaces whose objects are kept.
	Stores func(namespace string) bool
	// Live reads what is not cached.
	Live client.Reader
	// Retry is the pause between attempts to read an unreadable kind.
	Retry time.Duration
}

// Cache is a client.Reader that never waits for a cached kind. Its objects
// are stripped of unused fields, so change them by patch and not by update.
type Cache struct {
	scheme *runtime.Scheme
	live   client.Reader
	// namespaces is empty for all.
	namespaces []string
	// storesNamespace is nil for all.
	storesNamespace func(namespace string) bool
	// stores holds each kind's stores by namespace, or one under "" for all.
	stores map[schema.GroupVersionKind]map[string]*store
	all    []*store

	mu        sync.Mutex
	observers []func()
}

// New returns a Cache that fills once it is started.
func New(config *rest.Config, options Options) (*Cache, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	api, err := client.NewWithWatch(config, client.Options{Scheme: options.Scheme, Mapper: mapper})
	if err != nil {
		return nil, fmt.Errorf("create the watch client: %w", err)
	}
	c := &Cache{
		scheme: options.Scheme, live: options.Live, namespaces: options.Namespaces, storesNamespace: options.Stores,
		stores: map[schema.GroupVersionKind]map[string]*store{},
	}
	for _, kind := range options.Kinds {
		gvk, err := apiutil.GVKForObject(kind.Object, options.Scheme)
		if err != nil {
			return nil, fmt.Errorf("cache %s: %w", kind.Resource, err)
		}
		scope, namespaces := meta.RESTScopeNamespace, options.Namespaces
		if kind.ClusterScoped {
			scope, namespaces = meta.RESTScopeRoot, nil
		}
		if len(namespaces) == 0 {
			namespaces = []string{""}
		}
		resource := gvk.GroupVersion().WithResource(kind.Resource)
		mapper.AddSpecific(gvk, resource, resource, scope)
		c.stores[gvk] = map[string]*store{}
		for _, namespace := range namespaces {
			s := newStore(kind, listWatcher{
				api: api, gvk: gvk, namespace: namespace, retry: options.Retry, storesNamespace: options.Stores, changed: c.notifyAvailability,
			})
			c.stores[gvk][namespace], c.all = s, append(c.all, s)
		}
	}
	return c, nil
}

// Start watches until the context ends.
func (c *Cache) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for _, s := range c.all {
		running.Go(func() { s.run(ctx) })
	}
	running.Wait()
	return nil
}

// NeedLeaderElection is false, so that a standby is ready to take over.
func (*Cache) NeedLeaderElection() bool { return false }

// HasSynced reports whether every kind has been read, or the API server has refused it.
func (c *Cache) HasSynced() bool {
	return !slices.ContainsFunc(c.all, func(s *store) bool { return errors.Is(s.err(), ErrNotSynced) })
}

// Availability says whether a kind is readable in every namespace, and whether
// it is forbidden in any.
type Availability struct{ Readable, Forbidden bool }

// Dependencies returns the availability of each kind that is optional or forbidden.
func (c *Cache) Dependencies() map[schema.GroupKind]Availability {
	found := map[schema.GroupKind]Availability{}
	for _, s := range c.all {
		if err := s.err(); s.kind.Optional || apierrors.IsForbidden(err) {
			last, seen := found[s.gvk.GroupKind()]
			found[s.gvk.GroupKind()] = Availability{err == nil && (last.Readable || !seen), last.Forbidden || apierrors.IsForbidden(err)}
		}
	}
	return found
}

// Watches reports whether a namespace is served, by this shard or another.
func (c *Cache) Watches(namespace string) bool {
	return len(c.namespaces) == 0 || slices.Contains(c.namespaces, namespace)
}

// Stores reports whether a namespace's objects are in memory.
func (c *Cache) Stores(namespace string) bool {
	return c.Watches(namespace) && (c.storesNamespace == nil || c.storesNamespace(namespace))
}

// Remember takes in the API server's answer to a write, so that no later read
// is older than it. The object is copied.
func (c *Cache) Remember(obj client.Object) {
	gvk, err := apiutil.GVKForObject(obj, c.scheme)
	if err != nil {
		return
	}
	if s := c.storeOf(gvk, obj.GetNamespace()); s != nil {
		s.remember(obj)
	}
}

// storeOf returns nil if the namespace's objects of that kind are not stored.
func (c *Cache) storeOf(gvk schema.GroupVersionKind, namespace string) *store {
	s := cmp.Or(c.stores[gvk][""], c.stores[gvk][namespace])
	if s == nil || namespace != "" && !s.keeps(namespace) {
		return nil
	}
	return s
}

func (c *Cache) notifyAvailability() {
	c.mu.Lock()
	observers := c.observers
	c.mu.Unlock()
	for _, observe := range observers {
		observe()
	}
}
