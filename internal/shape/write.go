package shape

import (
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Changes holds the values that take a pod spec to a size, and no others. As
// JSON it is the pod spec's part of a strategic merge patch.
type Changes struct {
	Containers     []ContainerChange `json:"containers,omitempty"`
	InitContainers []ContainerChange `json:"initContainers,omitempty"`
	// Resources is set when the pod-level resources have to grow.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// ContainerChange holds one container's changed values.
type ContainerChange struct {
	Name      string                      `json:"name"`
	Resources corev1.ResourceRequirements `json:"resources"`
}

// Empty reports whether the spec has the size already.
func (c Changes) Empty() bool {
	return len(c.Containers)+len(c.InitContainers) == 0 && c.Resources == nil
}

// ChangesTo compares a spec with a size by value. A zero in to changes nothing.
func ChangesTo(spec *corev1.PodSpec, to v1alpha1.Sizes) Changes {
	var changes Changes
	for c := range workload.Containers(spec) {
		changed, differs := changedValues(&c.Resources, to[c.Name])
		switch {
		case !differs:
		case workload.IsSidecar(spec, c.Name):
			changes.InitContainers = append(changes.InitContainers, ContainerChange{c.Name, changed})
		default:
			changes.Containers = append(changes.Containers, ContainerChange{c.Name, changed})
		}
	}
	if workload.HasPodLevelResources(spec) && !changes.Empty() {
		if changed, differs := changedValues(spec.Resources, workload.PodLevelResources(spec, to)); differs {
			changes.Resources = &changed
		}
	}
	return changes
}

func changedValues(old *corev1.ResourceRequirements, to v1alpha1.Size) (corev1.ResourceRequirements, bool) {
	var differing v1alpha1.Size
	for _, r := range size.Resources {
		request, limit := to.Request(r), to.Limit(r)
		_, written := old.Requests[r]
		sameLimit := limit == 0 || limit == size.In(old.Limits, r)
		// A request that is left out follows its limit.
		sameRequest := request == size.In(old.Requests, r) || (!written && request == limit)
		// Two equal amounts may differ by a fraction of a byte, unless both are written.
		if written && request == limit && sameRequest != sameLimit && hasFraction(old, r) {
			sameRequest, sameLimit = false, false
		}
		if sameRequest {
			request = 0
		}
		if sameLimit {
			limit = 0
		}
		differing = differing.With(r, request, limit)
	}
	return workload.Requirements(differing), differing != v1alpha1.Size{}
}

func hasFraction(requirements *corev1.ResourceRequirements, r size.Resource) bool {
	request := requirements.Requests[r]
	return request.Cmp(size.ToQuantity(r, size.In(requirements.Requests, r))) != 0
}

// ResizePatch returns the strategic merge patch for a pod's resize subresource,
// or nil if the pod has that size. It names containers, and holds only the CPU
// and memory values that change.
func ResizePatch(pod *corev1.Pod, to v1alpha1.Sizes, cluster workload.Cluster) []byte {
	changes := ChangesTo(&pod.Spec, to)
	if !cluster.ResizesSidecars() {
		changes.InitContainers = nil
	}
	if !cluster.ResizesPodLevelResources() {
		changes.Resources = nil
	}
	if changes.Empty() {
		return nil
	}
	patch, _ := json.Marshal(map[string]Changes{"spec": changes}) //nolint:errchkjson // plain data
	return patch
}

// Apply gives a spec a size, in memory. The spec must not belong to a cache.
// Containers that to does not name keep theirs; in those that it names, a zero
// removes the value, as restoring a template may need.
func Apply(spec *corev1.PodSpec, to v1alpha1.Sizes) {
	changes := ChangesTo(spec, to)
	for _, list := range [][]ContainerChange{changes.Containers, changes.InitContainers} {
		for _, change := range list {
			overlay(&workload.Container(spec, change.Name).Resources, change.Resources)
		}
	}
	if changes.Resources != nil {
		overlay(spec.Resources, *changes.Resources)
	}
	for c := range workload.Containers(spec) {
		if s, named := to[c.Name]; named {
			for _, r := range size.Resources {
				dropUnset(c.Resources.Requests, r, s.Request(r))
				dropUnset(c.Resources.Limits, r, s.Limit(r))
			}
		}
	}
}

func overlay(into *corev1.ResourceRequirements, changed corev1.ResourceRequirements) {
	into.Requests, into.Limits = overlaid(into.Requests, changed.Requests), overlaid(into.Limits, changed.Limits)
}

func overlaid(list, changed corev1.ResourceList) corev1.ResourceList {
	if list == nil {
		return changed
	}
	maps.Copy(list, changed)
	return list
}

// dropUnset keeps a written zero, which differs from no value beside a limit.
func dropUnset(list corev1.ResourceList, r size.Resource, amount int64) {
	if amount == 0 && size.In(list, r) > 0 {
		delete(list, r)
	}
}
