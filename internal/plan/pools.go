package plan

import (
	"maps"
	"slices"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Pool is one partition of a divided workload, as its main record sees it.
type Pool struct {
	v1alpha1.Partition

	// Status is nil until its record has started.
	Status *v1alpha1.AttuneWorkloadStatus
	// Pods holds the live ones.
	Pods Pods
}

func poolsOf(s *snapshot.Snapshot, pods Pods) (pools []Pool) {
	placement, byPartition := s.Placement(), map[v1alpha1.Partition]Pods{}
	for pod := range pods.Live() {
		partition := placement.Of(&pod.Spec)
		byPartition[partition] = append(byPartition[partition], pod)
	}
	for _, partition := range s.Records.Partitions() {
		pool := Pool{Partition: partition, Pods: byPartition[partition]}
		if record := s.Records.StartedPool(partition); record != nil {
			pool.Status = &record.Status
		}
		pools = append(pools, pool)
	}
	return pools
}

// OfPool reports whether the record is that of one pool.
func (d *Draft) OfPool() bool { return d.Ref.Partition != v1alpha1.Partition{} }

// Divided reports whether this is a main record whose pools have records of their own, or are about to.
func (d *Draft) Divided() bool {
	return len(d.Pools) > 0 || d.Records != nil && len(d.State.Partitions) > 0
}

// AllPods returns the pods of all the workload's records.
func (d *Draft) AllPods() Pods {
	if len(d.Others) == 0 {
		return d.Pods
	}
	return slices.Concat(d.Pods, d.Others)
}

// LastWrite returns the agent's last write to the template, which only the main record makes.
func (d *Draft) LastWrite() *v1alpha1.TemplateWrite {
	if d.OfPool() && d.Records != nil && d.Records.Main != nil {
		return d.Records.Main.Status.State.TemplateWrite
	}
	return d.State.TemplateWrite
}

// PoolsInStep reports whether each pool has taken in the template and the undo that the main record
// has. Until then, their sizes may be those that a person has just replaced.
func (d *Draft) PoolsInStep() bool {
	return len(d.Pools) > 0 && !slices.ContainsFunc(d.Pools, func(pool Pool) bool {
		if pool.Status == nil {
			return len(pool.Pods) > 0
		}
		return !maps.Equal(pool.Status.State.Template, d.State.Template) || pool.Status.State.Undo != d.State.Undo
	})
}
