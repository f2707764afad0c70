package survey

import (
	"context"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Divide returns an item for each node pool of a workload that the settings size by pool, and
// otherwise none. The given item then stands for the template: decide for it after its pools.
func (s *Survey) Divide(ctx context.Context, item *Item) (pools []*Item) {
	facts := *item.Snapshot
	facts.Records = &snapshot.Records{Main: facts.Record}
	if stored, err := gather.Records(ctx, s.Gatherer, facts.Record); err == nil {
		for _, pool := range stored.Pools {
			// As for the workload, only what the agent remembers is taken over, and not its evidence.
			known := &v1alpha1.AttuneWorkload{Spec: pool.Spec, Status: v1alpha1.AttuneWorkloadStatus{State: pool.Status.State}}
			known.Namespace, known.Name = pool.Namespace, pool.Name
			facts.Records.Pools = append(facts.Records.Pools, known)
		}
	}
	main, parts := decide.Divide(&facts)
	item.Snapshot = main
	for _, part := range parts {
		pools = append(pools, &Item{Snapshot: part, Subject: gather.InPool(item.Subject, part)})
	}
	return pools
}

// Divided reports whether the item stands only for a template, and its pools' items have the pods.
func (one *Item) Divided() bool { return one.Records != nil && !one.Record.OfPool() }
