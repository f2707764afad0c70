package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Records are those of one workload, as they are stored.
type Records struct {
	// Main is nil if it is gone.
	Main *v1alpha1.AttuneWorkload
	// Pools holds those of Main's partitions that have a record.
	Pools []*v1alpha1.AttuneWorkload
}

// Partitions returns those that the main record lists. r may be nil.
func (r *Records) Partitions() []v1alpha1.Partition {
	if r == nil || r.Main == nil || r.Main.DeletionTimestamp != nil {
		return nil
	}
	return r.Main.Status.State.Partitions
}

// Pool returns a partition's record, or nil.
func (r *Records) Pool(partition v1alpha1.Partition) *v1alpha1.AttuneWorkload {
	if i := slices.IndexFunc(r.Pools, func(pool *v1alpha1.AttuneWorkload) bool { return pool.Spec.Partition == partition }); i >= 0 {
		return r.Pools[i]
	}
	return nil
}

// StartedPool is Pool, if that record has taken over its pods.
func (r *Records) StartedPool(partition v1alpha1.Partition) *v1alpha1.AttuneWorkload {
	if pool := r.Pool(partition); pool != nil && pool.Started() {
		return pool
	}
	return nil
}

// Placement holds the partition of each node, by name.
type Placement map[string]v1alpha1.Partition

// Place sorts nodes into partitions, as workload.PartitionOf does.
func Place(nodes []*corev1.Node, nodeLabel string) Placement {
	placement := make(Placement, len(nodes))
	for _, node := range nodes {
		placement[node.Name] = workload.PartitionOf(node, nodeLabel)
	}
	return placement
}

// Of returns a pod's partition, which is zero while its node is not known.
func (p Placement) Of(spec *corev1.PodSpec) v1alpha1.Partition { return p[workload.NodeOf(spec)] }

// Placement is nil unless the workload is divided.
func (s *Snapshot) Placement() Placement {
	if partitions := s.Records.Partitions(); len(partitions) > 0 {
		return Place(s.AllNodes.Value, partitions[0].NodeLabel)
	}
	return nil
}

// OwnPods returns the pods that the record answers for, and the workload's others. Each pod
// has one record: its pool's, once that has started, and otherwise the main one.
func (s *Snapshot) OwnPods() (own, others []*workload.Pod) {
	placement, ofPool := s.Placement(), s.Record != nil && s.Record.OfPool()
	if placement == nil && !ofPool {
		return s.Pods.Value, nil
	}
	listed := ofPool && slices.Contains(s.Records.Partitions(), s.Record.Spec.Partition)
	for _, pod := range s.Pods.Value {
		if partition := placement.Of(&pod.Spec); listed && partition == s.Record.Spec.Partition || !ofPool && s.Records.StartedPool(partition) == nil {
			own = append(own, pod)
		} else {
			others = append(others, pod)
		}
	}
	return own, others
}
