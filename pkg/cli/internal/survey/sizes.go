package survey

import (
	"context"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/pkg/api/v1alpha1"
)

// PrepareAll prepares every workload in scope, each after its node pools.
func (s *Survey) PrepareAll(ctx context.Context) ([]*Item, error) {
	workloads, err := s.Workloads(ctx)
	if err != nil {
		return nil, err
	}
	var all []*Item
	for _, w := range workloads {
		if err := s.Gatherer.Complete(ctx, w); err != nil {
			s.Skip(err.Error())
			continue
		}
		item, err := s.Prepare(ctx, w)
		if err != nil {
			return nil, err
		}
		all = append(append(all, s.Divide(ctx, item)...), item)
	}
	return all, nil
}

// Size is Measure, and gives each item's record the status that the agent would.
func (s *Survey) Size(ctx context.Context, items []*Item, progress func(done, total int)) (failed int, err error) {
	done := 0
	progress(done, len(items))
	return s.Measure(ctx, items, func(i int, _ open.Result) {
		items[i].Record.Status = decide.Decide(items[i].Snapshot).Status
		done++
		progress(done, len(items))
	})
}

// Targets returns the requests that usage calls for, but those that are Understated.
func (one *Item) Targets() v1alpha1.Sizes {
	status, to := &one.Record.Status, v1alpha1.Sizes{}
	for _, c := range status.Containers {
		for _, r := range size.Resources {
			if d := status.Receipt.Derivation(c.Name, r); d != nil && c.Target != nil && !Understated(c, r, d) {
				to[c.Name] = to[c.Name].With(r, c.Target.Request(r), 0)
			}
		}
	}
	return to
}

// Waste prices the targets.
func (one *Item) Waste() v1alpha1.WorkloadSavings {
	return savings.Waste(one.Workload.Value, one.Subject.Pods, one.Targets(), savings.RatesOf(one.Settings.Value.Prices, one.Record.Status.Receipt))
}

// Understated reports whether a target is lower only under a hold, where the samples fall short of the need.
func Understated(c v1alpha1.ContainerSizes, r size.Resource, d *v1alpha1.Derivation) bool {
	return len(d.Holds) > 0 && d.Target < c.Current.Request(r)
}
