package gate

import (
	"slices"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Irreversible objects to a boost at a pod's creation that no resize could end.
func (j *Judge) Irreversible(pod *workload.Pod, from, to v1alpha1.Sizes) []v1alpha1.Verdict {
	w := j.describe(Proposal{Action: Boost, Pod: pod, From: from, To: to})
	return slices.Concat(platformUnsupported(j, w), qosChanges(j, w), envelopeBinds(j, w), boostRestarts(j, w))
}

// missingReplicas counts the pod that is being created, too.
func (j *Judge) missingReplicas() int64 {
	if j.workload == nil {
		return 1
	}
	missing := int64(j.workload.Replicas)
	for _, pod := range j.s.Pods.Value {
		if pod.Live() {
			missing--
		}
	}
	return max(missing, 1)
}
