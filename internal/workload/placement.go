package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// MayRunOn returns a test of whether a new pod's node name, selector, required node
// affinity and tolerations let it onto a node.
func MayRunOn(spec *corev1.PodSpec) func(*corev1.Node) bool { return placeable(spec, lasting) }

// MayRunOnNow is MayRunOn, and also minds the taints that will pass, such as a cordon.
func MayRunOnNow(spec *corev1.PodSpec) func(*corev1.Node) bool { return placeable(spec, repels) }

func placeable(spec *corev1.PodSpec, counts func(*corev1.Taint) bool) func(*corev1.Node) bool {
	affinity := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
	return func(node *corev1.Node) bool {
		if spec.NodeName != "" {
			return spec.NodeName == node.Name
		}
		if matches, _ := affinity.Match(node); !matches { // a term that does not parse matches no node
			return false
		}
		return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
			return counts(&taint) && !silently(scheduling.TolerationsTolerateTaint, spec.Tolerations, &taint)
		})
	}
}

// Discourages reports whether a node has a PreferNoSchedule taint that is not tolerated.
func Discourages(node *corev1.Node, tolerations []corev1.Toleration) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return !repels(&taint) && !silently(scheduling.TolerationsTolerateTaint, tolerations, &taint)
	})
}

// silently gives the scheduler's check a zero logger, which discards. Pure code imports no logger.
func silently[Logger any](tolerate func(Logger, []corev1.Toleration, *corev1.Taint, bool) bool, tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	var none Logger
	return tolerate(none, tolerations, taint, true)
}

// passingTaints start the keys that tell a node's state. A node that is cordoned,
// starting or on its way out still shows what its pool's nodes are like.
var passingTaints = []string{"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "karpenter.sh/", "ToBeDeletedByClusterAutoscaler"}

func repels(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }

func lasting(taint *corev1.Taint) bool {
	return repels(taint) &&
		!slices.ContainsFunc(passingTaints, func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) })
}
