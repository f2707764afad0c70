package workload

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Pod is a pod with what Attune has read from it. The embedded pod may belong
// to a cache, and must not be changed.
type Pod struct {
	*corev1.Pod

	// Outdated says why the pod is not of the revision that may be resized.
	Outdated string
	// SpecResources is the size in the spec, and StatusResources the size in the status.
	SpecResources, StatusResources v1alpha1.Sizes
	// Trial is the pod's latest change, if it had one.
	Trial *trial.Trial
	// Boost is the pod's latest startup boost, if it had one.
	Boost *trial.Boost
	// Surge is set while the pod's replacement is started beside it.
	Surge *trial.Surge
	// TrialUnparseable is set when the pod is tracked but its Trial cannot be read.
	TrialUnparseable bool
}

// NewPod reads a pod.
func NewPod(pod *corev1.Pod) *Pod {
	p := &Pod{Pod: pod, SpecResources: SpecSizes(&pod.Spec), StatusResources: v1alpha1.Sizes{}}
	for name, asked := range p.SpecResources {
		p.StatusResources[name] = asked
		if status := p.ContainerStatus(name); status != nil && status.Resources != nil {
			p.StatusResources[name] = v1alpha1.SizeOf(*status.Resources)
		}
	}
	p.Trial = trial.Read(pod.Annotations)
	p.Boost = trial.ReadBoost(pod.Annotations)
	p.Surge = trial.ReadSurge(pod)
	p.TrialUnparseable = p.Trial == nil && pod.Labels[v1alpha1.LabelTracked] == "true"
	return p
}

// watchedBefore outlasts the steps that the watch reads.
const watchedBefore = time.Hour

// WatchedSizes returns what to screen a pod's newest metrics against. They may be from
// before its last resize, so for a while a raised CPU request counts as it was.
func (p *Pod) WatchedSizes(now time.Time) v1alpha1.Sizes {
	if p.Trial == nil || now.Sub(p.Trial.At) > watchedBefore {
		return p.StatusResources
	}
	sizes := maps.Clone(p.StatusResources)
	for name, before := range p.Trial.Before() {
		if has := sizes[name]; before.CPURequest < has.CPURequest {
			has.CPURequest = before.CPURequest
			sizes[name] = has
		}
	}
	return sizes
}

// ContainerStatus returns the status of a container or sidecar, or nil.
func (p *Pod) ContainerStatus(name string) *corev1.ContainerStatus {
	for _, list := range [][]corev1.ContainerStatus{p.Status.ContainerStatuses, p.Status.InitContainerStatuses} {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return nil
}

// Finished reports whether the pod has run to its end.
func (p *Pod) Finished() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

// Live reports whether the pod is neither finished nor being deleted.
func (p *Pod) Live() bool { return !p.Finished() && p.DeletionTimestamp == nil }

// Ready reports the pod's Ready condition.
func (p *Pod) Ready() bool { return p.condition(corev1.PodReady) != nil }

// Unschedulable is the scheduler's own word. A pod that it has not tried yet may well fit.
func Unschedulable(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}

// ReadySince returns when the pod became ready, or zero if it is not.
func (p *Pod) ReadySince() time.Time {
	if ready := p.condition(corev1.PodReady); ready != nil {
		return ready.LastTransitionTime.Time
	}
	return time.Time{}
}

// condition returns a condition if it is true.
func (p *Pod) condition(kind corev1.PodConditionType) *corev1.PodCondition {
	for i, c := range p.Status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return &p.Status.Conditions[i]
		}
	}
	return nil
}

// FieldManager is the name under which the agent writes.
const FieldManager = "attune"

// ResizedBy names another writer that holds a value from a resize, if any.
func (p *Pod) ResizedBy() string {
	for _, entry := range slices.Backward(p.ManagedFields) {
		if entry.Subresource == "resize" && entry.Manager != FieldManager {
			return entry.Manager
		}
	}
	return ""
}

// ResizedByOtherAt returns when another writer last resized the pod, or zero.
func (p *Pod) ResizedByOtherAt() (last time.Time) {
	for _, entry := range p.ManagedFields {
		if entry.Subresource == "resize" && entry.Manager != FieldManager && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// LastWriter names the field manager, other than the agent, that wrote an object last.
func LastWriter(entries []metav1.ManagedFieldsEntry) string {
	var manager string
	var latest time.Time
	for _, entry := range entries {
		if entry.Subresource == "" && entry.Manager != FieldManager && entry.Time != nil && !entry.Time.Time.Before(latest) {
			manager, latest = entry.Manager, entry.Time.Time
		}
	}
	return manager
}
