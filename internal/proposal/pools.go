package proposal

import (
	"slices"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ByPool puts, in place of each divided workload, its pools that have pods, and then any pods whose pool has
// no record. It is for a list of sizes or a total. A file, a pull request and a ConfigMap take the workload itself.
func ByPool(subjects []Subject) []Subject {
	all := make([]Subject, 0, len(subjects))
	for _, s := range subjects {
		if s.Record.OfPool() || len(s.Records.Partitions()) == 0 {
			all = append(all, s)
			continue
		}
		pools := s.pools()
		if all = append(all, pools...); s.AllNodes.Known() {
			if rest := s.unpooled(); rest != nil {
				all = append(all, Subject{Snapshot: rest, before: pools})
			}
		}
	}
	return all
}

func (s Subject) pools() (pools []Subject) {
	for _, record := range s.Records.Pools {
		if facts := *s.Snapshot; !record.Idle() {
			facts.Record = record
			pools = append(pools, Subject{Snapshot: &facts})
		}
	}
	return pools
}

// unpooled returns a main record's snapshot as that of a workload with only the pods that it still has on nodes, or nil.
func (s Subject) unpooled() *snapshot.Snapshot {
	own, _ := s.OwnPods()
	placement := s.Placement()
	own = slices.DeleteFunc(own, func(pod *workload.Pod) bool { return !pod.Live() || placement.Of(&pod.Spec) == v1alpha1.Partition{} })
	if len(own) == 0 {
		return nil
	}
	facts, record := *s.Snapshot, *s.Record
	facts.Record, facts.Records, facts.Pods = &record, nil, snapshot.Known(own)
	record.Status.Pods = v1alpha1.PodCounts{}
	for range own {
		record.Status.Pods.Total++
	}
	if receipt := record.Status.Receipt; receipt != nil {
		// Its mean counts the pools' pods too.
		record.Status.Receipt = new(*receipt)
		record.Status.Receipt.Evidence.MeanPods = 0
	}
	return &facts
}

// RowsBefore returns the rows that ByPool lists before this one for the same workload. A total counts
// a workload at the first of its rows that has what is counted.
func (s Subject) RowsBefore() []Subject {
	if !s.Record.OfPool() || s.Records == nil {
		return s.before
	}
	pools := s.pools()
	return pools[:max(0, slices.IndexFunc(pools, func(pool Subject) bool { return pool.Record.Name == s.Record.Name }))]
}
