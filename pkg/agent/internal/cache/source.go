package cache

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// syncTimeout is below the two minutes after which a controller gives up.
const syncTimeout = 90 * time.Second

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Subscribe tells a listener of every object of a kind, and of each change.
func (c *Cache) Subscribe(kind client.Object, listen Listener) error {
	return c.eachStore(kind, func(s *store) { s.subscribe(listen) })
}

// Follow tells a listener of each change from now on, and so unpacks nothing.
func (c *Cache) Follow(kind client.Object, listen Listener) error {
	return c.eachStore(kind, func(s *store) { s.follow(listen) })
}

func (c *Cache) eachStore(kind client.Object, do func(*store)) error {
	gvk, err := apiutil.GVKForObject(kind, c.scheme)
	if err != nil {
		return err
	}
	if c.stores[gvk] == nil {
		return fmt.Errorf("%s is not cached", gvk.Kind)
	}
	for _, s := range c.stores[gvk] {
		do(s)
	}
	return nil
}

// OnAvailability queues requests when a kind becomes readable or unreadable.
func (c *Cache) OnAvailability(requests func(context.Context, schema.GroupKind) []reconcile.Request) source.Source {
	return c.OnceSynced(func(ctx context.Context, queue Queue) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.observers = append(c.observers, func(kind schema.GroupKind) {
			for _, request := range requests(ctx, kind) {
				queue.Add(request)
			}
		})
		return nil
	})
}

// OnceSynced delays a source, and so its controller, until each kind has been
// read or refused. Otherwise every restart would report unknown facts.
func (c *Cache) OnceSynced(start source.Func) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		// After the timeout, the kinds still missing count as unknown.
		_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, syncTimeout, true,
			func(context.Context) (bool, error) { return c.HasSynced(), nil })
		return start(ctx, queue)
	})
}
