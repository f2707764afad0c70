package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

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

// PartitionOf returns the partition of the pods on a node. With no label, it goes by NodePool.
func PartitionOf(node *corev1.Node, nodeLabel string) v1alpha1.Partition {
	pool := node.Labels[nodeLabel]
	if nodeLabel == "" {
		pool, _ = NodePool(node)
	}
	return v1alpha1.Partition{NodeLabel: nodeLabel, Pool: cmp.Or(pool, v1alpha1.NoPool)}
}

// NodeOf returns the node that a pod runs on, or the only one that it may run on: a
// DaemonSet's new pod names it in its affinity. It is empty if the scheduler has a choice.
func NodeOf(spec *corev1.PodSpec) string {
	if spec.NodeName != "" || spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return spec.NodeName
	}
	required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) != 1 {
		return ""
	}
	for _, field := range required.NodeSelectorTerms[0].MatchFields {
		if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
			return field.Values[0]
		}
	}
	return ""
}

// NameOfRecord names the record with some spec: the workload's main one, or that of a pool.
func NameOfRecord(spec v1alpha1.AttuneWorkloadSpec) string {
	main, p := RecordName(spec.Kind, spec.Name), spec.Partition
	if p == (v1alpha1.Partition{}) {
		return main
	}
	return HashedName(main+"-"+p.Pool, main+" "+p.NodeLabel+"="+p.Pool)
}

// MainName names the main record of a record's workload.
func MainName(record *v1alpha1.AttuneWorkload) string {
	if record.OfPool() {
		return RecordName(record.Spec.Kind, record.Spec.Name)
	}
	return record.Name
}

// NewPoolRecord returns the empty record of a pool, under the main record's policy.
func NewPoolRecord(main *v1alpha1.AttuneWorkload, partition v1alpha1.Partition) *v1alpha1.AttuneWorkload {
	record := &v1alpha1.AttuneWorkload{Spec: main.Spec}
	record.Spec.Partition = partition
	record.Namespace, record.Name = main.Namespace, NameOfRecord(record.Spec)
	return record
}
