package cloudwatch

import (
	"time"

	"attune.io/attune/internal/usage"
)

const (
	// missingFor is how long a metric that is not published is taken to stay so. A
	// failed read is tried again each minute, and would be billed in full each time.
	missingFor = 15 * time.Minute
	// maxMissing is more workloads than one agent serves.
	maxMissing = 100_000
)

// missingMetric is why a workload's usage cannot be derived.
type missingMetric struct {
	name  string
	until time.Time
}

// knownMissing is nil for a workload that is worth asking for.
func (s *Source) knownMissing(w usage.Workload, now time.Time) *usage.Error {
	held, _ := s.missing.Get(w)
	metric, _ := held.(missingMetric)
	if !now.Before(metric.until) {
		return nil
	}
	return &usage.Error{
		Cause: usage.CauseConfig, Problem: "Container Insights publishes some metrics of these pods, but not the " + metric.name + " that usage is derived from",
		Fix: "update the CloudWatch agent, and keep that metric in its declarations",
	}
}
