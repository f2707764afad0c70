package cache

import (
	"context"
	"fmt"
	"time"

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
	return c.subscribe(kind, listen, true)
}

// Follow tells a listener of each change from now on, and so unpacks nothing.
func (c *Cache) Follow(kind client.Object, listen Listener) error {
	return c.subscribe(kind, listen, false)
}

func (c *Cache) subscribe(kind client.Object, listen Listener, replay bool) error {
	gvk, err := apiutil.GVKForObject(kind, c.scheme)
	if err != nil {
		return err
	}
	if c.stores[gvk] == nil {
		return fmt.Errorf("%s is not cached", gvk.Kind)
	}
	for _, s := range c.stores[gvk] {
		s.subscribe(listen, replay)
	}
	return nil
}

// Source feeds a controller. It calls start once the cache has synced, or every
// restart would report unknown facts. From then on it calls wakeAll whenever a
// kind becomes readable or unreadable.
func (c *Cache) Source(start func(Queue) error, wakeAll func(Queue)) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		// After the timeout, the kinds still missing count as unknown.
		_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, syncTimeout, true,
			func(context.Context) (bool, error) { return c.HasSynced(), nil })
		c.mu.Lock()
		c.observers = append(c.observers, func() { wakeAll(queue) })
		c.mu.Unlock()
		return start(queue)
	})
}

// Object is a pointer to an object, or the interface itself.
type Object interface {
	comparable
	client.Object
}

// Edited is false only for a change of status or metadata. Starting a deletion
// raises the generation, so it counts as an edit.
func Edited[T Object](old, current T) bool {
	var none T
	return old == none || current == none || old.GetGeneration() != current.GetGeneration()
}

// Versions returns the old and the current object, where they exist.
func Versions[T Object](old, current client.Object) (found []T) {
	var none T
	for _, object := range []client.Object{old, current} {
		if typed, _ := object.(T); typed != none {
			found = append(found, typed)
		}
	}
	return found
}
