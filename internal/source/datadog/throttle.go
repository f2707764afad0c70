package datadog

import (
	"context"
	"math"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
)

// throttleStep is about the kubelet check's interval, so that a bucket reaches
// little before the window.
const throttleStep = 20 * time.Second

// Throttled implements usage.ThrottleChecker.
func (s *Source) Throttled(ctx context.Context, namespace, pod string, window time.Duration, at time.Time) (map[string]size.Ratio, error) {
	shares, err := s.throttleShares(ctx, s.filter(usage.Workload{Namespace: namespace, Pods: usage.PodPattern{Prefix: pod}}), at.Add(-window), at)
	if err != nil {
		return nil, err
	}
	ratios := map[string]size.Ratio{}
	for c, share := range shares {
		if c.namespace == namespace && c.pod == pod {
			ratios[c.name] = max(ratios[c.name], size.Ratio(usage.Throttle.Amount(share)))
		}
	}
	return ratios, nil
}

// throttleShares covers the containers that report both metrics. An idle one has
// no periods, and so a share of 0.
func (s *Source) throttleShares(ctx context.Context, filter string, from, until time.Time) (map[container]float64, error) {
	all, err := s.sums(ctx, periods, filter, from, until)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	shares, err := s.sums(ctx, throttledPeriods, filter, from, until)
	for c, throttled := range shares {
		switch total, known := all[c]; {
		case !known:
			delete(shares, c)
		case total > 0:
			shares[c] = throttled / total
		default:
			shares[c] = 0
		}
	}
	return shares, err
}

func (s *Source) sums(ctx context.Context, m metric, filter string, from, until time.Time) (map[container]float64, error) {
	found, err := s.query(ctx, usage.Throttle.String(), m.query(filter, throttleStep), from, until)
	sums := map[container]float64{}
	for _, one := range found {
		c := s.containerOf(&one)
		for _, bucket := range one.buckets(m.unit) {
			if c.name != "" && !math.IsNaN(bucket.Value) && bucket.At >= float64(from.Unix()) {
				sums[c] += bucket.Value
			}
		}
	}
	return sums, err
}
