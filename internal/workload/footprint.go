package workload

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Footprint returns a whole pod's requests and limits as the scheduler and a
// quota count them, with init containers, sidecars, overhead and spec.resources.
// Containers named in sizes count at that size; sizes may be nil.
func Footprint(spec *corev1.PodSpec, sizes v1alpha1.Sizes) v1alpha1.Size {
	total := ContainerTotal(spec, sizes)
	podLevel := PodLevelResources(spec, sizes)
	for _, r := range size.Resources {
		request, limit, overhead := total.Request(r), total.Limit(r), size.In(spec.Overhead, r)
		if podLevel.Request(r) > 0 {
			request = podLevel.Request(r)
		}
		if podLevel.Limit(r) > 0 {
			limit = podLevel.Limit(r)
		}
		if limit > 0 {
			limit += overhead
		}
		total = total.With(r, request+overhead, limit)
	}
	return total
}

// ContainerTotal is Footprint without overhead and spec.resources.
func ContainerTotal(spec *corev1.PodSpec, sizes v1alpha1.Sizes) v1alpha1.Size {
	// The usual pod is a plain sum, and gates ask for it several times a pod.
	if len(spec.InitContainers) == 0 {
		var total v1alpha1.Size
		for i := range spec.Containers {
			s := sizeIn(sizes, &spec.Containers[i])
			for _, r := range size.Resources {
				total = total.With(r, min(total.Request(r)+s.Request(r), size.Max), min(total.Limit(r)+s.Limit(r), size.Max))
			}
		}
		return total
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers:     sized(spec.Containers, sizes),
		InitContainers: sized(spec.InitContainers, sizes),
	}}
	return v1alpha1.SizeOf(corev1.ResourceRequirements{
		Requests: resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}),
		Limits:   resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{}),
	})
}

// Reserved returns the requests that a pod holds on its node. During a resize
// that is the larger of its old and new size.
func Reserved(pod *corev1.Pod) v1alpha1.Size {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true})
	return v1alpha1.SizeOf(corev1.ResourceRequirements{Requests: requests})
}

// HasPodLevelResources reports whether spec.resources bounds the pod as a whole.
func HasPodLevelResources(spec *corev1.PodSpec) bool {
	return spec.Resources != nil && len(spec.Resources.Requests)+len(spec.Resources.Limits) > 0
}

// PodLevelResources returns spec.resources, raised as far as the containers need at
// these sizes. It never gains a value that it lacks, and is never lowered.
func PodLevelResources(spec *corev1.PodSpec, sizes v1alpha1.Sizes) v1alpha1.Size {
	if !HasPodLevelResources(spec) {
		return v1alpha1.Size{}
	}
	podLevel, total := v1alpha1.SizeOf(*spec.Resources), ContainerTotal(spec, sizes)
	for _, r := range size.Resources {
		request, limit := podLevel.Request(r), podLevel.Limit(r)
		guaranteed := request == limit
		if limit > 0 {
			limit = max(limit, total.Request(r))
			for _, s := range sizes {
				limit = max(limit, s.Limit(r))
			}
		}
		if request > 0 {
			request = max(request, total.Request(r))
		}
		if guaranteed {
			request = limit
		}
		podLevel = podLevel.With(r, request, limit)
	}
	return podLevel
}

// QoS returns the class that a pod has with its containers at these sizes.
func QoS(spec *corev1.PodSpec, sizes v1alpha1.Sizes) corev1.PodQOSClass {
	var parts []v1alpha1.Size
	if HasPodLevelResources(spec) {
		parts = append(parts, PodLevelResources(spec, sizes))
	} else {
		parts = AllSizes(spec, sizes)
	}
	empty, guaranteed := true, true
	for _, s := range parts {
		empty = empty && s == v1alpha1.Size{}
		for _, r := range size.Resources {
			guaranteed = guaranteed && s.Limit(r) > 0 && s.Request(r) == s.Limit(r)
		}
	}
	switch {
	case empty:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}

// AllSizes returns the size of every container, then of every init container.
// Those named in sizes have that size.
func AllSizes(spec *corev1.PodSpec, sizes v1alpha1.Sizes) []v1alpha1.Size {
	all := make([]v1alpha1.Size, 0, len(spec.Containers)+len(spec.InitContainers))
	for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range list {
			all = append(all, sizeIn(sizes, &list[i]))
		}
	}
	return all
}

func sizeIn(sizes v1alpha1.Sizes, c *corev1.Container) v1alpha1.Size {
	if s, named := sizes[c.Name]; named {
		return s
	}
	return ContainerSize(c)
}

// sized copies what the helpers of Kubernetes read from containers.
func sized(containers []corev1.Container, sizes v1alpha1.Sizes) []corev1.Container {
	result := make([]corev1.Container, len(containers))
	for i := range containers {
		result[i].RestartPolicy = containers[i].RestartPolicy
		result[i].Resources = Requirements(sizeIn(sizes, &containers[i]))
	}
	return result
}

// Requirements formats a size for Kubernetes, without the values that are not set.
func Requirements(s v1alpha1.Size) corev1.ResourceRequirements {
	list := func(amount func(size.Resource) int64) corev1.ResourceList {
		var result corev1.ResourceList
		for _, r := range size.Resources {
			if amount(r) > 0 {
				if result == nil {
					result = corev1.ResourceList{}
				}
				result[r] = size.ToQuantity(r, amount(r))
			}
		}
		return result
	}
	return corev1.ResourceRequirements{Requests: list(s.Request), Limits: list(s.Limit)}
}
