package gather

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Held returns what a pod takes from its node, which is nothing once it ends.
func Held(pod *corev1.Pod) snapshot.Amounts {
	if pod.Spec.NodeName == "" || (&workload.Pod{Pod: pod}).Finished() {
		return snapshot.Amounts{}
	}
	reserved := workload.Reserved(pod)
	return snapshot.Amounts{CPU: reserved.Request(size.CPU), Memory: reserved.Request(size.Memory)}
}

// Nodes reads the nodes of the pods that have not finished.
func (g *Gatherer) Nodes(ctx context.Context, pods []*workload.Pod) map[string]snapshot.Fact[snapshot.Node] {
	unique := sets.New[string]()
	for _, pod := range pods {
		if pod.Spec.NodeName != "" && !pod.Finished() {
			unique.Insert(pod.Spec.NodeName)
		}
	}
	names := unique.UnsortedList()
	nodes, errs := make([]snapshot.Node, len(names)), make([]error, len(names))
	reads := make([]func(), 0, 2*len(names))
	for i, name := range names {
		nodes[i].Node = &corev1.Node{}
		reads = append(reads,
			func() { errs[i] = g.get(ctx, "Node", client.ObjectKey{Name: name}, nodes[i].Node) },
			func() { nodes[i].Requested = snapshot.Read(g.requested(ctx, name)) })
	}
	g.together(reads...)
	facts := make(map[string]snapshot.Fact[snapshot.Node], len(names))
	for i, name := range names {
		facts[name] = snapshot.Read(nodes[i], errs[i])
	}
	return facts
}

// NodeSizes returns the distinct allocatables of the cluster's nodes.
func (g *Gatherer) NodeSizes(ctx context.Context) ([]snapshot.Amounts, error) {
	var list corev1.NodeList
	err := g.list(ctx, "Nodes", &list)
	return gate.NodeSizes(list.Items), err
}

// LargestNode returns, as requests, the most CPU and memory that any node has. It is
// zero if the nodes cannot be read, and samples are then held to a far wider bound.
func (g *Gatherer) LargestNode(ctx context.Context) (largest v1alpha1.Size) {
	sizes, _ := g.NodeSizes(ctx)
	for _, node := range sizes {
		largest.CPURequest = max(largest.CPURequest, v1alpha1.Millicores(node.CPU))
		largest.MemoryRequest = max(largest.MemoryRequest, v1alpha1.Bytes(node.Memory))
	}
	return largest
}

// Requested returns what the pods on each node request. It has no node whose pods cannot be read.
func (g *Gatherer) Requested(ctx context.Context, nodes []*corev1.Node) map[string]snapshot.Amounts {
	sums := make(map[string]snapshot.Amounts, len(nodes))
	if g.NodeRequests != nil {
		for _, node := range nodes {
			sums[node.Name] = g.NodeRequests(node.Name)
		}
	} else if pods, err := g.listPods(ctx); err == nil {
		for _, node := range nodes {
			sums[node.Name] = snapshot.Amounts{}
		}
		for _, pod := range pods {
			sums[pod.Spec.NodeName] = sums[pod.Spec.NodeName].Plus(Held(pod))
		}
	}
	return sums
}

func (g *Gatherer) requested(ctx context.Context, node string) (snapshot.Amounts, error) {
	if g.NodeRequests != nil {
		return g.NodeRequests(node), nil
	}
	pods, err := g.listPods(ctx, client.MatchingFields{"spec.nodeName": node})
	var sum snapshot.Amounts
	for _, pod := range pods {
		held := Held(pod)
		sum.CPU += held.CPU
		sum.Memory += held.Memory
	}
	return sum, err
}
