package nodes

import (
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// pool is one node pool of a divided workload, with the size that its pods have.
type pool struct {
	*packing.Workload

	present v1alpha1.Sizes
}

func largestOf(pods []*workload.Pod) (sizes v1alpha1.Sizes) {
	for _, pod := range pods {
		if pod.Live() {
			sizes = sparse.Largest(sizes, pod.SpecResources)
		}
	}
	return sizes
}

// moveAtSafeSize has a moved pod ask for the most that any pool has, since its replacement is sized before it has a node.
func moveAtSafeSize(pools []pool) {
	largest := func(of func(pool) v1alpha1.Sizes) (sizes v1alpha1.Sizes) {
		var keys v1alpha1.Sizes
		for _, p := range pools {
			keys, sizes = sparse.Largest(keys, of(p)), sparse.Largest(sizes, sparse.Overlay(p.present, of(p)))
		}
		return sparse.Pick(sizes, keys)
	}
	moved := &packing.Workload{
		Suggested:   largest(func(p pool) v1alpha1.Sizes { return p.Suggested }),
		Targets:     largest(func(p pool) v1alpha1.Sizes { return p.Targets }),
		Replacement: largest(func(p pool) v1alpha1.Sizes { return sparse.Largest(p.present, p.Replacement) }),
	}
	for _, p := range pools {
		p.Moved = moved
	}
}
