package cloudwatch

import (
	"context"
	"time"

	"attune.io/attune/internal/source/bypod"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
)

// publishDelay is how long a listed metric's newest points may take to appear.
const publishDelay = 5 * time.Minute

// ReadStrain implements usage.StrainReader. Container Insights has only usage.
func (s *Source) ReadStrain(ctx context.Context, q usage.StrainQuery) ([]usage.StrainAnswer, error) {
	tail := bypod.TailQuery(q, strain.SustainedSteps+usage.Range{Step: q.Step}.Ticks(publishDelay))
	answers, err := s.Read(ctx, tail)
	if err != nil {
		return nil, err
	}
	return bypod.Strain(q, tail.Range, answers), nil
}

// StrainIntervals implements usage.StrainReader. Nothing is new until a bucket ends.
func (*Source) StrainIntervals(s usage.Sampling) (steady, worsening time.Duration) {
	return s.Step, s.Step
}
