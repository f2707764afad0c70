package cloudwatch

import (
	"maps"
	"sync"
	"time"

	"attune.io/attune/internal/usage"
)

// missingFor is how long a metric that is not published is taken to stay so. A
// failed read is tried again each minute, and would be billed in full each time.
const missingFor = 15 * time.Minute

// missingMetrics remembers the workloads whose usage cannot be derived.
type missingMetrics struct {
	mu    sync.Mutex
	found map[usage.Workload]missingMetric
}

type missingMetric struct {
	name  string
	until time.Time
}

func (m *missingMetrics) note(w usage.Workload, metric string, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.found == nil {
		m.found = map[usage.Workload]missingMetric{}
	}
	maps.DeleteFunc(m.found, func(_ usage.Workload, old missingMetric) bool { return !now.Before(old.until) })
	m.found[w] = missingMetric{metric, now.Add(missingFor)}
}

// failure is nil for a workload that is worth asking for.
func (m *missingMetrics) failure(w usage.Workload, now time.Time) *usage.Error {
	m.mu.Lock()
	defer m.mu.Unlock()
	metric := m.found[w]
	if !now.Before(metric.until) {
		return nil
	}
	return &usage.Error{
		Cause: usage.CauseConfig, Problem: "Container Insights publishes some metrics of these pods, but not the " + metric.name + " that usage is derived from",
		Fix: "update the CloudWatch agent, and keep that metric in its declarations",
	}
}
