package gather

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RecentNodes spares each snapshot a pass over all the nodes: they share one list.
type RecentNodes struct {
	fresh atomic.Bool
	mu    sync.Mutex
	nodes []*corev1.Node
}

// Observe is a listener of a cache's nodes.
func (n *RecentNodes) Observe(old, current client.Object) {
	was, _ := old.(*corev1.Node)
	is, _ := current.(*corev1.Node)
	if PlacementChanged(was, is) {
		n.fresh.Store(false)
	}
}

// PlacementChanged reports whether a node came or went, or may now take other pods.
func PlacementChanged(was, is *corev1.Node) bool {
	return was == nil || is == nil || !maps.Equal(was.Labels, is.Labels) || was.Status.NodeInfo.KubeletVersion != is.Status.NodeInfo.KubeletVersion ||
		!equality.Semantic.DeepEqual(was.Spec.Taints, is.Spec.Taints) || !equality.Semantic.DeepEqual(was.Status.Allocatable, is.Status.Allocatable)
}

// AllNodes returns the nodes that have reported their size, with only what placement depends on,
// and their kubelets' versions.
func (g *Gatherer) AllNodes(ctx context.Context) ([]*corev1.Node, error) {
	n := g.RecentNodes
	if n == nil {
		return g.readAllNodes(ctx)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	var err error
	// Set first, so that a change during the read clears it again.
	if !n.fresh.Swap(true) {
		if n.nodes, err = g.readAllNodes(ctx); err != nil {
			n.fresh.Store(false)
		}
	}
	return n.nodes, err
}

func (g *Gatherer) readAllNodes(ctx context.Context) (nodes []*corev1.Node, err error) {
	var list corev1.NodeList
	err = g.list(ctx, "Nodes", &list)
	for i := range list.Items {
		if node := &list.Items[i]; len(node.Status.Allocatable) > 0 {
			nodes = append(nodes, &corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels, CreationTimestamp: node.CreationTimestamp},
				Spec:       corev1.NodeSpec{Taints: node.Spec.Taints},
				Status: corev1.NodeStatus{
					Allocatable: node.Status.Allocatable, NodeInfo: corev1.NodeSystemInfo{KubeletVersion: node.Status.NodeInfo.KubeletVersion},
				},
			})
		}
	}
	return nodes, err
}
