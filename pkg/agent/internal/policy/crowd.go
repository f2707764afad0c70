package policy

import (
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Among many new policies, a status that only says "not measured yet" would be a
// sixth of all writes. So it waits for the first measurement, though not for long.
const (
	crowd         = 100
	crowdPatience = 90 * time.Second
)

// firstStatusWait returns how much longer a policy's first status may wait.
func (l *loop) firstStatusWait(f facts) time.Duration {
	measured := func(record *v1alpha1.AttuneWorkload) bool { return record.Status.ObservedGeneration > 0 }
	if !isNew(f.policy) || f.invalid != nil || f.recordsErr != nil || len(f.selection.won) == 0 ||
		slices.ContainsFunc(f.records, measured) || l.roster.countNew() < crowd {
		return 0
	}
	key := keyOf(f.policy)
	m := l.roster.recall(key)
	if m.waitingSince.IsZero() {
		m.waitingSince = time.Now()
		l.roster.remember(key, m)
	}
	return crowdPatience - time.Since(m.waitingSince)
}

// isNew holds until a policy has a status.
func isNew(policy *v1alpha1.AttunePolicy) bool { return policy.Status.ObservedGeneration == 0 }
