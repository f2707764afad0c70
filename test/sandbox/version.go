package sandbox

import "attune.io/attune/test/sandbox/programs"

// Feature is something that Kubernetes 1 has from a minor version on,
// which is the constant's value.
type Feature int

// What the oldest version of the sandbox lacks.
const (
	// LowerMemoryLimits is a memory limit lowered or added with no restart.
	LowerMemoryLimits Feature = 34
	// PodLevelResources is spec.resources, which is dropped without it.
	PodLevelResources Feature = 34
	// ObservedGeneration is the field of a pod's status and conditions, which is dropped without it.
	ObservedGeneration Feature = 34
	// ContainerRestartRules is the feature gate that lets a regular container have a restartPolicy.
	ContainerRestartRules Feature = 34
)

// Supports reports whether this run's Kubernetes has the feature. Where it does
// not, a test asserts what happens instead.
func Supports(feature Feature) bool { return Minor() >= int(feature) }

// Minor is the minor version of this run's Kubernetes.
func Minor() int { return release().Minor }

// Version is the release of this run's Kubernetes, such as "v1.34.3".
func Version() string { return "v" + release().String() }

func release() programs.KubernetesRelease {
	chosen, _ := programs.Kubernetes() // No sandbox starts after an error.
	return chosen
}
