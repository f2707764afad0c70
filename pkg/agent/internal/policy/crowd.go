package policy

import (
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// When an agent starts among many new policies, a status that only says "not
// measured yet" would be a sixth of all its writes. So it waits for the first
// measurement, for less long than doctor waits for a status.
const (
	crowd         = 100
	crowdPatience = 90 * time.Second
)

// firstStatusWait returns how much longer a policy's first status may wait.
func (l *loop) firstStatusWait(f facts) time.Duration {
	measured := func(record *v1alpha1.AttuneWorkload) bool { return record.Status.ObservedGeneration > 0 }
	if f.policy.Status.ObservedGeneration > 0 || f.invalid != nil || f.recordsErr != nil || len(f.selection.won) == 0 ||
		slices.ContainsFunc(f.records, measured) || l.roster.size() < crowd {
		return 0
	}
	return crowdPatience - time.Since(l.began)
}
