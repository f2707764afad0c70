package datadog

import (
	"context"
	"slices"
	"time"

	"attune.io/attune/internal/source/bypod"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
)

// ReadStrain implements usage.StrainReader, with usage and throttling.
func (s *Source) ReadStrain(ctx context.Context, q usage.StrainQuery) ([]usage.StrainAnswer, error) {
	tail := bypod.TailQuery(q, strain.SustainedSteps)
	sorter, err := s.read(ctx, tail, usage.CPU)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(q.Workloads, hasCPULimit) {
		for t := tail.Range.First; t <= tail.Range.Last; t++ {
			if err := s.addThrottle(ctx, tail, sorter, t, q.Step); err != nil {
				return nil, err
			}
		}
	}
	return bypod.Strain(q, tail.Range, sorter.Finish()), nil
}

// StrainIntervals implements usage.StrainReader. Nothing is new until a bucket ends.
func (*Source) StrainIntervals(s usage.Sampling) (steady, worsening time.Duration) {
	return s.Step, s.Step
}

func hasCPULimit(w usage.Watched) bool {
	for _, sizes := range w.Sizes {
		for _, has := range sizes {
			if has.CPULimit > 0 {
				return true
			}
		}
	}
	return false
}
