package recommend

import (
	"slices"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// A request stays at half of the original until usage covers sixDays, or the agent
	// has watched for the firstWeek. A week's busiest day may be the one not yet seen.
	sixDays   = 6 * 24 * time.Hour
	firstWeek = 7 * 24 * time.Hour
	// MinimumRuns of a Job stand for minimumHistory, and firstWeekRuns for sixDays.
	MinimumRuns, firstWeekRuns = 3, 6
)

// CoverageOf returns the time that some usage stands for. Evidence from before
// coverage was measured has only its span.
func CoverageOf(u *v1alpha1.Usage) v1alpha1.Coverage {
	if u.Coverage != nil {
		return *u.Coverage
	}
	return v1alpha1.Coverage{Seconds: u.Newest.Unix() - u.Oldest.Unix()}
}

// covers reports whether the usage stands for a time or, for Jobs, for some runs.
// A size that the backend itself gives is taken as it is.
func (c *chain) covers(seconds, runs int64) bool {
	source := c.source()
	coverage := CoverageOf(source)
	return c.MinimumHistorySeconds <= 0 || source.Given > 0 || coverage.WholeWindow || coverage.Seconds >= seconds ||
		coverage.Runs != nil && *coverage.Runs >= runs
}

// firstWeekFloor is the least request that a short history justifies, or 0.
func (c *chain) firstWeekFloor() int64 {
	if c.watched || c.covers(int64(sixDays/time.Second), firstWeekRuns) {
		return 0
	}
	return size.RoundUp(c.resource, size.MulDivUp(c.original, 1, 2))
}

// OfRuns reports whether a receipt is for pods that run to completion. It may be nil.
func OfRuns(receipt *v1alpha1.Receipt) bool {
	return receipt != nil && slices.ContainsFunc(receipt.Evidence.Containers, func(c v1alpha1.ContainerEvidence) bool {
		return c.Memory != nil && CoverageOf(c.Memory).Runs != nil
	})
}
