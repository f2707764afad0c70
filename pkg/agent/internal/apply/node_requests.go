package apply

import (
	"cmp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/snapshot"
)

// NodeRequests keeps the sum of the requests on each node, so that a snapshot
// need not add up its neighbours.
type NodeRequests struct {
	// Changed, if set, is told when a pod of another shard changes a node's sum.
	Changed func(node string)

	mu   sync.RWMutex
	sums map[string]snapshot.Amounts
	// otherShards is all that is kept of the pods of other shards.
	otherShards map[string]podRequests
}

// podRequests is what a pod requests on its node.
type podRequests struct {
	node     string
	requests snapshot.Amounts
}

func requestsOf(obj client.Object) podRequests {
	if pod, _ := obj.(*corev1.Pod); pod != nil {
		return podRequests{pod.Spec.NodeName, gather.Held(pod)}
	}
	return podRequests{}
}

// Of returns a node's sum.
func (n *NodeRequests) Of(node string) snapshot.Amounts {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.sums[node]
}

// Observe is a cache.Listener for pods.
func (n *NodeRequests) Observe(old, current client.Object) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.add(requestsOf(old), -1)
	n.add(requestsOf(current), 1)
}

// ObserveOtherShard is a cache.OtherShardListener for pods.
func (n *NodeRequests) ObserveOtherShard(key string, pod client.Object) {
	current := requestsOf(pod)
	if old := n.replace(key, current); old != current && n.Changed != nil {
		n.Changed(cmp.Or(current.node, old.node))
	}
}

func (n *NodeRequests) replace(key string, current podRequests) (old podRequests) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.otherShards == nil {
		n.otherShards = map[string]podRequests{}
	}
	old, n.otherShards[key] = n.otherShards[key], current
	if current == (podRequests{}) {
		delete(n.otherShards, key)
	}
	n.add(old, -1)
	n.add(current, 1)
	return old
}

func (n *NodeRequests) add(t podRequests, sign int64) {
	if n.sums == nil {
		n.sums = map[string]snapshot.Amounts{}
	}
	sum := n.sums[t.node]
	sum.CPU += sign * t.requests.CPU
	sum.Memory += sign * t.requests.Memory
	n.sums[t.node] = sum
	if sum == (snapshot.Amounts{}) {
		delete(n.sums, t.node)
	}
}
