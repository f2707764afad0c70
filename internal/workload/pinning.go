package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// criticalPriority is the least that only the two system classes have.
const criticalPriority = 2_000_000_000

// Critical reports whether a pod has system priority. A template has only the name of its class.
func Critical(spec *corev1.PodSpec) bool {
	return spec.PriorityClassName == "system-node-critical" || spec.PriorityClassName == "system-cluster-critical" ||
		spec.Priority != nil && *spec.Priority >= criticalPriority
}

// UsesHugePages reports whether a container asks for huge pages, as those that are tuned to their node do.
func UsesHugePages(spec *corev1.PodSpec) bool {
	asks := func(c corev1.Container) bool {
		// Huge pages always have a limit.
		for name, amount := range c.Resources.Limits {
			if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) && !amount.IsZero() {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(spec.Containers, asks) || slices.ContainsFunc(spec.InitContainers, asks)
}

// MayBePinned reports whether a static CPU manager would give a container of this pod cores of its own.
func MayBePinned(spec *corev1.PodSpec, sizes v1alpha1.Sizes) bool {
	for _, has := range sizes {
		if has.CPURequest > 0 && has.Request(size.CPU)%size.Core == 0 {
			return QoS(spec, sizes) == corev1.PodQOSGuaranteed
		}
	}
	return false
}

// NamesStaticPolicy reports whether a kubelet refused a resize for its static CPU or memory
// manager. Only the text says so.
func NamesStaticPolicy(refusal string) bool {
	refusal = strings.ToLower(refusal)
	return strings.Contains(refusal, "static") && strings.Contains(refusal, "manager")
}
