package open

import (
	"context"
	"time"

	"attune.io/attune/internal/usage"
)

// History reads the samples behind every window that ends within some time
// before now. The results are in the subjects' order.
func History(ctx context.Context, now time.Time, since time.Duration, subjects []usage.Subject, options Options) []Result {
	longer := make([]usage.Subject, len(subjects))
	for i, subject := range subjects {
		stretched := *subject.Settings
		stretched.Metrics.HistoryWindow += since
		subject.Settings = &stretched
		longer[i] = subject
	}
	return Measure(ctx, now, longer, options)
}

// Samples returns what was read.
func (r Result) Samples() usage.Samples { return r.samples }
