package timeline

import (
	"slices"
	"time"

	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// WorkloadSizesAt returns, by name, the size of each of a workload's records at a time. The main record and
// the pools that came later get the largest that a pool had or, before any pool, the workload's one size.
// If a history does not reach that far, there are no sizes, and since is how far it does.
func WorkloadSizesAt(records []*v1alpha1.AttuneWorkload, at time.Time) (byRecord map[string]v1alpha1.Sizes, since time.Time) {
	main := records[max(0, slices.IndexFunc(records, func(r *v1alpha1.AttuneWorkload) bool { return !r.OfPool() }))]
	byRecord = map[string]v1alpha1.Sizes{}
	var shared v1alpha1.Sizes
	for _, pool := range records {
		began := pool.Status.State.PodsSince
		if !slices.Contains(main.Status.State.Partitions, pool.Spec.Partition) || !pool.Started() || began != nil && began.After(at) {
			continue
		}
		sizes, known := SizesAt(&pool.Status, at)
		if !known {
			return nil, KnownSince(&pool.Status)
		}
		byRecord[pool.Name], shared = sizes, sparse.Largest(shared, sizes)
	}
	if len(byRecord) == 0 {
		var known bool
		if shared, known = SizesAt(&main.Status, at); !known {
			return nil, KnownSince(&main.Status)
		}
	}
	for _, record := range records {
		if _, own := byRecord[record.Name]; !own {
			byRecord[record.Name] = shared
		}
	}
	return byRecord, time.Time{}
}
