package apply

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
)

// NodeRequests keeps the sum of the requests on each node, so that a snapshot
// need not add up its neighbours.
type NodeRequests struct {
	mu   sync.RWMutex
	sums map[string]gate.Amounts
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
	n.add(old, -1)
	n.add(current, 1)
}

func (n *NodeRequests) add(obj client.Object, sign int64) {
	pod, _ := obj.(*corev1.Pod)
	if pod == nil {
		return
	}
	if n.sums == nil {
		n.sums = map[string]gate.Amounts{}
	}
	held, sum := gather.Held(pod), n.sums[pod.Spec.NodeName]
	sum.CPU += sign * held.CPU
	sum.Memory += sign * held.Memory
	n.sums[pod.Spec.NodeName] = sum
	if sum == (gate.Amounts{}) {
		delete(n.sums, pod.Spec.NodeName)
	}
}
