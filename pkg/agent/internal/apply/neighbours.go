package apply

import (
	"cmp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
)

// NodeRequests keeps the sum of the requests on each node, so that a snapshot
// need not add up its neighbours.
type NodeRequests struct {
	// Changed, if set, is told when a pod of another shard changes a node's sum.
	Changed func(node string)

	mu   sync.RWMutex
	sums map[string]gate.Amounts
	// elsewhere is all that is kept of the pods of other shards.
	elsewhere map[string]tenant
}

// tenant is what a pod holds of a node.
type tenant struct {
	node string
	held gate.Amounts
}

func tenantOf(obj client.Object) tenant {
	if pod, _ := obj.(*corev1.Pod); pod != nil {
		return tenant{pod.Spec.NodeName, gather.Held(pod)}
	}
	return tenant{}
}

// Of returns a node's sum.
func (n *NodeRequests) Of(node string) gate.Amounts {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.sums[node]
}

// Observe is a mirror.Listener for pods.
func (n *NodeRequests) Observe(old, current client.Object) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.add(tenantOf(old), -1)
	n.add(tenantOf(current), 1)
}

// ObservePassing is a mirror.PassListener for pods.
func (n *NodeRequests) ObservePassing(key string, pod client.Object) {
	current := tenantOf(pod)
	if old := n.replace(key, current); old != current && n.Changed != nil {
		n.Changed(cmp.Or(current.node, old.node))
	}
}

func (n *NodeRequests) replace(key string, current tenant) (old tenant) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.elsewhere == nil {
		n.elsewhere = map[string]tenant{}
	}
	old, n.elsewhere[key] = n.elsewhere[key], current
	if current == (tenant{}) {
		delete(n.elsewhere, key)
	}
	n.add(old, -1)
	n.add(current, 1)
	return old
}

func (n *NodeRequests) add(t tenant, sign int64) {
	if n.sums == nil {
		n.sums = map[string]gate.Amounts{}
	}
	sum := n.sums[t.node]
	sum.CPU += sign * t.held.CPU
	sum.Memory += sign * t.held.Memory
	n.sums[t.node] = sum
	if sum == (gate.Amounts{}) {
		delete(n.sums, t.node)
	}
}

// NodeChanged queues the records that wait for room on a node.
func (l *Loop) NodeChanged(node string) { l.wakeWaitingOn(node) }
