package policy

import (
	"fmt"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAFirstStatusWaitsOnlyAmongManyPoliciesThatHaveNone(t *testing.T) {
	l := &loop{index: newPolicyIndex()}
	set := func(n int, observed int64) *v1alpha1.AttunePolicy {
		policy := &v1alpha1.AttunePolicy{}
		policy.Name, policy.Status.ObservedGeneration = fmt.Sprint("p", n), observed
		l.index.set(keyOf(policy), policy)
		return policy
	}
	first := facts{policy: set(0, 0), selection: selection{won: []slot{{name: "web"}}}}
	want := func(waits bool, when string) {
		t.Helper()
		if wait := l.statusWait(first); (wait > 0) != waits || wait > newPolicyTimeout {
			t.Errorf("%s, it waits %s", when, wait)
		}
	}
	want(false, "alone")
	for n := range manyNewPolicies {
		set(n, 0)
	}
	want(true, "among many new policies")
	set(1, 1)
	want(false, "once another has a status")
	l.index.set(keyOf(set(1, 0)), nil)
	want(false, "once another is deleted")
	set(1, 0)
	m := l.lastPasses.Of(keyOf(first.policy))
	m.waitingSince = m.waitingSince.Add(-newPolicyTimeout)
	want(false, "after its timeout")
}

func TestALargePolicysStatusWaitsForFirstMeasurementsButNotAfterAnEdit(t *testing.T) {
	for _, c := range []struct {
		records, measured int
		generation        int64
		want              time.Duration
	}{
		{manyRecords, manyRecords - 1, 1, largePolicyTimeout}, {manyRecords, manyRecords, 1, 0}, {manyRecords - 1, 0, 1, 0}, {manyRecords, 0, 2, 0},
	} {
		f := facts{policy: &v1alpha1.AttunePolicy{}, selection: selection{won: []slot{{name: "web"}}}}
		f.policy.Generation, f.policy.Status.ObservedGeneration = c.generation, 1
		for n := range c.records {
			f.records = append(f.records, &v1alpha1.AttuneWorkload{})
			if n < c.measured {
				f.records[n].Status.ObservedGeneration = 1
			}
		}
		if got := (&loop{index: newPolicyIndex()}).statusTimeout(f); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
