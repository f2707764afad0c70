package mirror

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

// settleTimeout is below the two minutes after which a controller gives up.
const settleTimeout = 90 * time.Second

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Subscribe tells a listener of every object of a kind, and of each change.
func (m *Mirror) Subscribe(kind client.Object, listen Listener) error {
	return m.eachStore(kind, func(s *store) { s.subscribe(listen) })
}

// Follow tells a listener of each change from now on, and so unpacks nothing.
func (m *Mirror) Follow(kind client.Object, listen Listener) error {
	return m.eachStore(kind, func(s *store) { s.follow(listen) })
}

func (m *Mirror) eachStore(kind client.Object, do func(*store)) error {
	gvk, err := apiutil.GVKForObject(kind, m.scheme)
	if err != nil {
		return err
	}
	if m.stores[gvk] == nil {
		return fmt.Errorf("%s is not mirrored", gvk.Kind)
	}
	for _, s := range m.stores[gvk] {
		do(s)
	}
	return nil
}

// OnAvailability queues requests when a kind becomes readable or unreadable.
func (m *Mirror) OnAvailability(requests func(context.Context, schema.GroupKind) []reconcile.Request) source.Source {
	return m.OnceSettled(func(ctx context.Context, queue Queue) error {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.observers = append(m.observers, func(kind schema.GroupKind) {
			for _, request := range requests(ctx, kind) {
				queue.Add(request)
			}
		})
		return nil
	})
}

// OnceSettled holds a source, and so its controller, until each kind has been
// read or refused. Otherwise every restart would report unknown facts.
func (m *Mirror) OnceSettled(start source.Func) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		// After the timeout, the kinds still missing count as unknown.
		_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, settleTimeout, true,
			func(context.Context) (bool, error) { return m.Settled(), nil })
		return start(ctx, queue)
	})
}
