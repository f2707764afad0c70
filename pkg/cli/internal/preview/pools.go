package preview

import (
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/snapshot"
)

// ByPool returns a workload's decision, and then one for each node pool that its settings give it.
func (d *Decision) ByPool() []*Decision {
	main, parts := decide.Divide(d.Snapshot)
	if len(parts) == 0 && !d.Record.Divided() {
		return []*Decision{d}
	}
	var all []*Decision
	for _, s := range append([]*snapshot.Snapshot{main}, parts...) {
		s.Measured = snapshot.Stored(s.Record)
		all = append(all, &Decision{Snapshot: s, Policy: d.Policy, Plan: decide.Decide(s), Complete: d.Complete})
	}
	return all
}

// FollowPools decides again for each divided workload, from what was decided for its pools.
func FollowPools(all []*Decision) {
	for _, d := range all {
		if d.Record.OfPool() {
			d.Records.Pool(d.Record.Spec.Partition).Status = d.Plan.Status
		}
	}
	for _, d := range all {
		if !d.Record.OfPool() && len(d.Records.Partitions()) > 0 {
			d.Plan = decide.Decide(d.Snapshot)
		}
	}
}
