package proposal

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// ByPool puts, in place of each divided workload, its pools that have pods. It is for a list of
// sizes or a total. A file, a pull request and a ConfigMap take the workload itself.
func ByPool(subjects []Subject) []Subject {
	all := make([]Subject, 0, len(subjects))
	for _, s := range subjects {
		if s.Record.OfPool() || len(s.Records.Partitions()) == 0 {
			all = append(all, s)
			continue
		}
		for _, record := range s.Records.Pools {
			if facts := *s.Snapshot; !record.Idle() {
				facts.Record = record
				all = append(all, Subject{Snapshot: &facts})
			}
		}
	}
	return all
}

// FollowsAPool reports whether ByPool lists another of a pool's workload before it.
func (s Subject) FollowsAPool() bool {
	if !s.Record.OfPool() || s.Records == nil {
		return false
	}
	first := slices.IndexFunc(s.Records.Pools, func(pool *v1alpha1.AttuneWorkload) bool { return !pool.Idle() })
	return first >= 0 && s.Records.Pools[first].Name != s.Record.Name
}
