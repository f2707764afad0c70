package workload

import "strings"

// EvictedForMemory reports whether the kubelet ended the pod because its node ran
// short of memory. It picks first the pods that use more than they request.
func (p *Pod) EvictedForMemory() bool {
	// Only the text names the resource.
	return p.Status.Reason == "Evicted" && strings.Contains(p.Status.Message, "low on resource: memory")
}
