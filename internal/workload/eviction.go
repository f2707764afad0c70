package workload

import (
	"strings"
	"time"
)

// EvictedForMemory reports whether the kubelet ended the pod because its node ran
// short of memory. It picks first the pods that use more than they request.
func (p *Pod) EvictedForMemory() bool {
	// Only the text names the resource.
	return p.Status.Reason == "Evicted" && strings.Contains(p.Status.Message, "low on resource: memory")
}

// EndedAt returns the latest time that a finished pod's status shows.
func (p *Pod) EndedAt() time.Time {
	latest := p.CreationTimestamp.Time
	for _, c := range p.Status.Conditions {
		if c.LastTransitionTime.After(latest) {
			latest = c.LastTransitionTime.Time
		}
	}
	return latest
}
