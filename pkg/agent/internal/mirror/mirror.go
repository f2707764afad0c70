// Package mirror keeps a watched copy of the objects that the agent decides on.
//
// It differs from controller-runtime's cache in two ways. A kind that cannot be
// read, for want of a permission or a CRD, gives an error at once and recovers
// by itself. And the agent's own writes show before their watch events arrive.
package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Kind is a kind of object to mirror.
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
	// Passing, if set, hears of the objects that Options.Holds leaves out.
	Passing PassListener
}

// Options configure a Mirror.
type Options struct {
	Scheme *runtime.Scheme
	Kinds  []Kind
	// Namespaces limits the namespaced kinds. Empty means all.
	Namespaces []string
	// Holds, if set, picks the namespaces whose objects are kept.
	Holds func(namespace string) bool
	// Live reads what is not mirrored.
	Live client.Reader
	// Retry is the pause between attempts to read an unreadable kind.
	Retry time.Duration
}

// Mirror is a client.Reader that never waits for a mirrored kind. Its objects
// are stripped of unused fields, so change them by patch and not by update.
type Mirror struct {
	scheme *runtime.Scheme
	live   client.Reader
	// namespaces is empty for all.
	namespaces []string
	// holds is nil for all.
	holds func(namespace string) bool
	// stores holds each kind's stores by namespace, or one under "" for all.
	stores map[schema.GroupVersionKind]map[string]*store

	mu        sync.Mutex
	observers []func(schema.GroupKind)
}

// New returns a Mirror that fills once it is started.
func New(config *rest.Config, options Options) (*Mirror, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	api, err := client.NewWithWatch(config, client.Options{Scheme: options.Scheme, Mapper: mapper})
	if err != nil {
		return nil, fmt.Errorf("create the watch client: %w", err)
	}
	m := &Mirror{
		scheme: options.Scheme, live: options.Live, namespaces: options.Namespaces, holds: options.Holds,
		stores: map[schema.GroupVersionKind]map[string]*store{},
	}
	for _, kind := range options.Kinds {
		gvk, err := apiutil.GVKForObject(kind.Object, options.Scheme)
		if err != nil {
			return nil, fmt.Errorf("mirror %s: %w", kind.Resource, err)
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
		m.stores[gvk] = map[string]*store{}
		for _, namespace := range namespaces {
			m.stores[gvk][namespace] = newStore(kind, feed{
				api: api, gvk: gvk, namespace: namespace, retry: options.Retry, holds: options.Holds,
				changed: func() { m.announce(gvk.GroupKind()) },
			})
		}
	}
	return m, nil
}

// Start watches until the context ends.
func (m *Mirror) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for _, stores := range m.stores {
		for _, s := range stores {
			running.Go(func() { s.run(ctx) })
		}
	}
	running.Wait()
	return nil
}

// NeedLeaderElection is false, so that a standby is ready to take over.
func (*Mirror) NeedLeaderElection() bool { return false }

// Settled reports whether every kind has been read or refused.
func (m *Mirror) Settled() bool {
	for _, stores := range m.stores {
		for _, s := range stores {
			if !s.settled() {
				return false
			}
		}
	}
	return true
}

// Dependencies says whether each optional kind is installed and readable.
func (m *Mirror) Dependencies() map[schema.GroupKind]bool {
	available := map[schema.GroupKind]bool{}
	for gvk, stores := range m.stores {
		optional, readable := false, true
		for _, s := range stores {
			optional = s.kind.Optional
			readable = readable && s.err() == nil
		}
		if optional {
			available[gvk.GroupKind()] = readable
		}
	}
	return available
}

// Watches reports whether a namespace is served, by this shard or another.
func (m *Mirror) Watches(namespace string) bool {
	return len(m.namespaces) == 0 || slices.Contains(m.namespaces, namespace)
}

// Holds reports whether a namespace's objects are in memory.
func (m *Mirror) Holds(namespace string) bool {
	return m.Watches(namespace) && (m.holds == nil || m.holds(namespace))
}

// Remember takes in the API server's answer to a write, so that no later read
// is older than it. The object is copied.
func (m *Mirror) Remember(obj client.Object) {
	gvk, err := apiutil.GVKForObject(obj, m.scheme)
	if err != nil {
		return
	}
	if s := m.storeOf(gvk, obj.GetNamespace()); s != nil {
		s.remember(obj)
	}
}

// storeOf returns nil if the namespace's objects of that kind are not held.
func (m *Mirror) storeOf(gvk schema.GroupVersionKind, namespace string) *store {
	s := cmp.Or(m.stores[gvk][""], m.stores[gvk][namespace])
	if s == nil || namespace != "" && !s.keeps(namespace) {
		return nil
	}
	return s
}

func (m *Mirror) announce(kind schema.GroupKind) {
	m.mu.Lock()
	observers := m.observers
	m.mu.Unlock()
	for _, observe := range observers {
		observe(kind)
	}
}
