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

// Whole returns the draft's workload.
func (d *Draft) Whole() Whole { return Whole{d} }

// CoveredPods returns the pods that the record speaks for: a pool's own, and for a main record all.
func (d *Draft) CoveredPods() Pods {
	if d.OfPool() {
		return d.Pods
	}
	return d.Whole().Pods()
}

// PoolsInStep reports whether each pool has taken in the template and the undo that the main record
// has. Until then, their sizes may be those that a person has just replaced.
func (d *Draft) PoolsInStep() bool {
	return len(d.Pools) > 0 && !d.PoolsLag() && !slices.ContainsFunc(d.Pools, func(pool Pool) bool { return pool.Status == nil && len(pool.Pods) > 0 })
}

// PoolsLag is the reverse of PoolsInStep, for the pools that have a record.
func (d *Draft) PoolsLag() bool {
	return slices.ContainsFunc(d.Pools, func(pool Pool) bool {
		return pool.Status != nil && (!maps.Equal(pool.Status.State.Template, d.State.Template) || pool.Status.State.Undo != d.State.Undo)
	})
}
