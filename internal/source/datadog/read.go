package datadog

import (
	"cmp"
	"context"
	"time"

	"attune.io/attune/internal/source/bypod"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxPoints stays under the 1,500 at which Datadog widens the step.
	maxPoints = 1440
	// maxFilterBytes keeps the escaped URL under the usual limit of 8 KiB.
	maxFilterBytes = 4000
)

// Read implements usage.Source.
func (s *Source) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	sorter, err := s.read(ctx, q, usage.CPU, usage.Memory, usage.Scrapes)
	if err != nil {
		return nil, err
	}
	return sorter.Finish(), nil
}

// ReadRecent implements usage.RecentReader.
func (s *Source) ReadRecent(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	q.Aggregation, q.Range = v1alpha1.AggregationNone, q.Range.From(q.Range.Last)
	sorter, err := s.read(ctx, q, q.PodUsage()...)
	if err != nil {
		return nil, err
	}
	if err := s.addThrottle(ctx, q, sorter, q.Range.Last, 2*q.Step); err != nil {
		return nil, err
	}
	return sorter.Finish(), nil
}

// addThrottle adds, at one tick, the share of periods throttled in the window before it.
func (s *Source) addThrottle(ctx context.Context, q usage.Query, sorter *bypod.Sorter, at usage.Tick, window time.Duration) error {
	end := q.Range.Time(at)
	return s.inPieces(q, sorter, usage.Throttle, q.Range.From(at).Through(at), func(chosen []int, filter string, _ usage.Range) error {
		shares, err := s.throttleShares(ctx, filter, end.Add(-window), end)
		for c, share := range shares {
			last := usage.Point{At: float64(end.Add(-q.Step).Unix()), Value: share}
			sorter.Add(sorter.Owners(chosen, c.namespace, c.pod), c.id(usage.Throttle), []usage.Point{last})
		}
		return err
	})
}

func (s *Source) read(ctx context.Context, q usage.Query, signals ...usage.Signal) (*bypod.Sorter, error) {
	sorter, err := bypod.New(q)
	if err != nil {
		return nil, err
	}
	for _, signal := range signals {
		m := metrics[signal]
		err := s.inPieces(q, sorter, signal, sorter.Range(signal), func(chosen []int, filter string, ticks usage.Range) error {
			found, err := s.query(ctx, signal.String(), m.query(filter, q.Step), ticks.Time(ticks.First-1), ticks.Time(ticks.Last))
			for _, one := range found {
				c := s.containerOf(&one)
				owners := sorter.Owners(chosen, c.namespace, c.pod)
				if c.name == "" || len(owners) == 0 {
					continue
				}
				if one.widened(q.Step) {
					sorter.Warn(owners, "Datadog answered at a longer step than was asked for")
				}
				sorter.Add(owners, c.id(signal), one.buckets(m.unit))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sorter, nil
}

// inPieces covers the workloads that want a signal with requests that Datadog takes.
func (s *Source) inPieces(
	q usage.Query, sorter *bypod.Sorter, signal usage.Signal, ticks usage.Range, ask func(chosen []int, filter string, ticks usage.Range) error,
) error {
	return wire.Ask(func(chosen []int, ticks usage.Range) error {
		workloads := make([]usage.Workload, len(chosen))
		for n, i := range chosen {
			workloads[n] = q.Workloads[i]
		}
		filter := s.filter(workloads...)
		if len(filter) > maxFilterBytes {
			return wire.TooLarge(backend, nil)
		}
		return ask(chosen, filter, ticks)
	}).InPieces(q.Wanting(signal, sorter.Answers), ticks, maxPoints, sorter.Answers)
}

// container is whose samples a series holds.
type container struct{ cluster, namespace, pod, name string }

// containerOf takes both spellings of a chosen cluster for one.
func (s *Source) containerOf(one *series) container {
	return container{cmp.Or(s.config.Cluster, one.tag(clusterTag)), one.tag(namespaceTag), one.tag(podTag), one.tag(containerTag)}
}

func (c container) id(signal usage.Signal) usage.SeriesID {
	id := usage.SeriesID{Container: c.name, Signal: signal, Pod: c.pod}
	if c.cluster != "" {
		id.Cluster = usage.Cluster{Label: clusterTag, Value: c.cluster}
	}
	return id
}
