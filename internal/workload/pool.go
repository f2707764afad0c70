package workload

import corev1 "k8s.io/api/core/v1"

// poolLabels name a node's pool. Karpenter's comes first, since its nodes can carry a provider's too.
var poolLabels = []string{
	"karpenter.sh/nodepool",
	"eks.amazonaws.com/nodegroup",
	"alpha.eksctl.io/nodegroup-name",
	"cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool",
	"kops.k8s.io/instancegroup",
	"doks.digitalocean.com/node-pool",
	corev1.LabelInstanceTypeStable,
}

// NodePool returns the name of a node's pool, and the label that gives it. Where no provider
// names one, nodes of one instance type are a pool. Both are empty for a node with neither.
func NodePool(node *corev1.Node) (name, label string) {
	for _, label := range poolLabels {
		if name := node.Labels[label]; name != "" {
			return name, label
		}
	}
	return "", ""
}
