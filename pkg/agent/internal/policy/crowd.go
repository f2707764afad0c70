package policy

import (
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// A status that first measurements are about to outdate waits for them, where
// such writes would add up.
const (
	// Among many new policies, "not measured yet" would be a sixth of all writes.
	crowd         = 100
	crowdPatience = 90 * time.Second
	// A large policy's status costs the API server as much as dozens of records.
	large         = 50
	largePatience = 15 * time.Second
)

// statusWait returns how much longer a policy's status may wait.
func (l *loop) statusWait(f facts) time.Duration {
	patience, key := l.patience(f), keyOf(f.policy)
	if patience == 0 {
		return 0
	}
	m := l.roster.recall(key)
	if m.waitingSince.IsZero() {
		m.waitingSince = time.Now()
		l.roster.remember(key, m)
	}
	return patience - time.Since(m.waitingSince)
}

func (l *loop) patience(f facts) time.Duration {
	measured := func(record *v1alpha1.AttuneWorkload) bool { return record.Status.ObservedGeneration > 0 }
	unmeasured := func(record *v1alpha1.AttuneWorkload) bool { return !measured(record) }
	switch {
	case f.invalid != nil || f.recordsErr != nil || len(f.selection.won) == 0:
		return 0
	case isNew(f.policy) && l.roster.countNew() >= crowd && !slices.ContainsFunc(f.records, measured):
		return crowdPatience
	case f.policy.Status.ObservedGeneration == f.policy.Generation && len(f.records) >= large && slices.ContainsFunc(f.records, unmeasured):
		return largePatience
	}
	return 0
}

// isNew holds until a policy has a status.
func isNew(policy *v1alpha1.AttunePolicy) bool { return policy.Status.ObservedGeneration == 0 }
