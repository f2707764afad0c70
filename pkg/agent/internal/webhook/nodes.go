package webhook

import (
	"context"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/snapshot"
)

// NodeSizes spares each admission a pass over all the nodes.
type NodeSizes struct {
	fresh atomic.Bool
	mu    sync.Mutex
	sizes []snapshot.Amounts
}

// Observe is a listener of the cache's nodes.
func (n *NodeSizes) Observe(old, current client.Object) {
	was, _ := old.(*corev1.Node)
	is, _ := current.(*corev1.Node)
	if was == nil || is == nil || !equality.Semantic.DeepEqual(was.Status.Allocatable, is.Status.Allocatable) {
		n.fresh.Store(false)
	}
}

func (n *NodeSizes) read(ctx context.Context, from *gather.Gatherer) snapshot.Fact[[]snapshot.Amounts] {
	n.mu.Lock()
	defer n.mu.Unlock()
	// Set first, so that a change during the read clears it again.
	if !n.fresh.Swap(true) {
		var err error
		if n.sizes, err = from.NodeSizes(ctx); err != nil {
			n.fresh.Store(false)
			return snapshot.Unknown[[]snapshot.Amounts](err.Error())
		}
	}
	return snapshot.Known(n.sizes)
}
