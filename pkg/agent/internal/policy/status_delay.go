package policy

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Where status writes would add up, a status waits for the first measurements,
// which would change it anyway.
const (
	// Among many new policies, "not measured yet" would be a sixth of all writes.
	manyNewPolicies  = 100
	newPolicyTimeout = 90 * time.Second
	// A large policy's status costs the API server as much as dozens of records.
	manyRecords        = 50
	largePolicyTimeout = 15 * time.Second
)

// statusWait returns how much longer a policy's status may wait.
func (l *loop) statusWait(f facts) time.Duration {
	timeout, last := l.statusTimeout(f), l.lastPasses.Of(keyOf(f.policy))
	if timeout == 0 {
		return 0
	}
	last.waitingSince = cmp.Or(last.waitingSince, time.Now())
	return timeout - time.Since(last.waitingSince)
}

func (l *loop) statusTimeout(f facts) time.Duration {
	measured := func(record *v1alpha1.AttuneWorkload) bool { return record.Status.ObservedGeneration > 0 }
	unmeasured := func(record *v1alpha1.AttuneWorkload) bool { return !measured(record) }
	switch {
	case f.invalid != nil || f.recordsErr != nil || len(f.selection.won) == 0:
		return 0
	case isNew(f.policy) && l.index.countNew() >= manyNewPolicies && !slices.ContainsFunc(f.records, measured):
		return newPolicyTimeout
	case f.policy.Status.ObservedGeneration == f.policy.Generation && len(f.records) >= manyRecords && slices.ContainsFunc(f.records, unmeasured):
		return largePolicyTimeout
	}
	return 0
}

// isNew holds until a policy has a status.
func isNew(policy *v1alpha1.AttunePolicy) bool { return policy.Status.ObservedGeneration == 0 }
