package kubelet

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Node describes a simulated node.
type Node struct {
	Name string
	// CPU and Memory are allocatable quantities, such as "2" and "4Gi".
	CPU, Memory string
	// Others are further allocatable quantities, such as GPUs, or pods in place of 10,000.
	Others corev1.ResourceList
	Labels map[string]string
	Taints []corev1.Taint
}

// AddNode creates a Ready Linux node. Delete or edit it as any other object.
func (k *Kubelet) AddNode(ctx context.Context, node Node) error {
	allocatable := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("10000")}
	for name, text := range map[corev1.ResourceName]string{corev1.ResourceCPU: node.CPU, corev1.ResourceMemory: node.Memory} {
		quantity, err := resource.ParseQuantity(text)
		if err != nil {
			return fmt.Errorf("%s %q of node %s: %w", name, text, node.Name, err)
		}
		allocatable[name] = quantity
	}
	maps.Copy(allocatable, node.Others)
	labels := map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	maps.Copy(labels, node.Labels)
	_, err := k.api.Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: labels},
		Spec:       corev1.NodeSpec{Taints: node.Taints},
		Status: corev1.NodeStatus{
			Capacity: allocatable, Allocatable: allocatable,
			NodeInfo: corev1.NodeSystemInfo{
				OperatingSystem: "linux", Architecture: "amd64", KubeletVersion: k.options.Version,
				KernelVersion: "6.1.0", OSImage: "Simulated", ContainerRuntimeVersion: "containerd://1.6.20",
			},
			Conditions: []corev1.NodeCondition{
				k.nodeCondition(corev1.NodeMemoryPressure, false), k.nodeCondition(corev1.NodeDiskPressure, false),
				k.nodeCondition(corev1.NodePIDPressure, false), k.nodeCondition(corev1.NodeReady, true),
			},
		},
	}, metav1.CreateOptions{})
	return err
}

// SetNodeCondition sets a condition such as corev1.NodeMemoryPressure. It adds
// no taint and evicts nothing.
func (k *Kubelet) SetNodeCondition(ctx context.Context, node string, kind corev1.NodeConditionType, holds bool) error {
	condition, err := json.Marshal(k.nodeCondition(kind, holds))
	if err != nil {
		return err
	}
	_, err = k.api.Nodes().PatchStatus(ctx, node, fmt.Appendf(nil, `{"status":{"conditions":[%s]}}`, condition))
	return err
}

// SetNodeVersion changes the version that a node reports. Its kubelet behaves as before.
func (k *Kubelet) SetNodeVersion(ctx context.Context, node, version string) error {
	_, err := k.api.Nodes().PatchStatus(ctx, node, fmt.Appendf(nil, `{"status":{"nodeInfo":{"kubeletVersion":%q}}}`, version))
	return err
}

func (k *Kubelet) nodeCondition(kind corev1.NodeConditionType, holds bool) corev1.NodeCondition {
	status := corev1.ConditionFalse
	if holds {
		status = corev1.ConditionTrue
	}
	return corev1.NodeCondition{Type: kind, Status: status, LastHeartbeatTime: k.now(), LastTransitionTime: k.now()}
}
