package workload

import (
	"iter"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Containers yields the containers that run for a pod's whole life, which are
// the ones that can be resized: its own, then its native sidecars.
func Containers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for i := range spec.Containers {
			if !yield(&spec.Containers[i]) {
				return
			}
		}
		for i := range spec.InitContainers {
			if c := &spec.InitContainers[i]; restartsAlways(c) && !yield(c) {
				return
			}
		}
	}
}

// IsSidecar reports whether a container is a native sidecar. It goes by the list that
// holds it, since a regular container may have restartPolicy Always too.
func IsSidecar(spec *corev1.PodSpec, name string) bool {
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; c.Name == name {
			return restartsAlways(c)
		}
	}
	return false
}

func restartsAlways(c *corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// Container returns the resizable container of that name, or nil.
func Container(spec *corev1.PodSpec, name string) *corev1.Container {
	for c := range Containers(spec) {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// SpecSizes returns the size of each resizable container.
func SpecSizes(spec *corev1.PodSpec) v1alpha1.Sizes {
	sizes := v1alpha1.Sizes{}
	for c := range Containers(spec) {
		sizes[c.Name] = ContainerSize(c)
	}
	return sizes
}

// ContainerSize returns one container's size. A missing request equals the
// limit, as the API server makes it for a pod.
func ContainerSize(c *corev1.Container) v1alpha1.Size {
	s := v1alpha1.SizeOf(c.Resources)
	for _, r := range size.Resources {
		if _, set := c.Resources.Requests[r]; !set {
			s = s.With(r, s.Limit(r), s.Limit(r))
		}
	}
	return s
}

// RestartsOnResize reports whether changing a resource restarts the container.
func RestartsOnResize(c *corev1.Container, r size.Resource) bool {
	for _, policy := range c.ResizePolicy {
		if policy.ResourceName == r {
			return policy.RestartPolicy == corev1.RestartContainer
		}
	}
	return false
}
