package policy

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// covered is a record of a cluster policy, in one of several states.
func covered(policy string, n, state int) *record {
	r := recommending(fmt.Sprint("web", n))
	r.Namespace, r.Name, r.Spec.Policy = fmt.Sprint("team-", n%1000), r.Spec.Name, "acp/"+policy
	switch r.Status.Progress.Collected = int64(state); state % 4 {
	case 1:
		r.Status.Measurement = v1alpha1.Measurement{State: v1alpha1.MeasurementUnavailable, Message: "no answer"}
	case 2:
		r.Status.Pods.Observing, r.Status.Pods.Deferred = 1, 1
	}
	return r
}

func statusFrom(tally *Tally, name string) v1alpha1.AttuneClusterPolicyStatus {
	f := clusterFacts{tallied: tally.of(name)}
	f.now, f.policy, f.settings = noon, new(v1alpha1.AttuneClusterPolicy).In(""), settings.BuiltIn()
	return f.status()
}

func TestRunningTotalsAreThoseOfAPassOverAllRecords(t *testing.T) {
	random, tally, stored := rand.New(rand.NewPCG(1, 2)), &Tally{}, map[int]*record{}
	for range 3000 {
		n := random.IntN(60)
		r := covered([]string{"all", "other"}[random.IntN(2)], n, random.IntN(9))
		switch key := r.Namespace + "/" + r.Name; random.IntN(6) {
		case 0:
			delete(stored, n)
			tally.ObserveOtherShard(key, nil)
			continue
		case 1:
			// A tenant's policy of the same name takes it.
			r.Spec.Policy = "all"
		}
		stored[n] = r
		tally.Observe(nil, r)
	}
	fresh, pass := &Tally{}, facts{settings: settings.BuiltIn()}
	for _, r := range stored {
		if fresh.Observe(nil, r); r.Spec.Policy == "acp/all" {
			pass.records = append(pass.records, r)
		}
	}
	got := statusFrom(tally, "all")
	if diff := cmp.Diff(pass.counts(), got.Workloads) + cmp.Diff(pass.savings(), got.Savings); diff != "" || len(pass.records) < 10 {
		t.Errorf("of %d records (-one pass +running):\n%s", len(pass.records), diff)
	}
	if !reflect.DeepEqual(tally.totals, fresh.totals) {
		t.Error("what records once added is still counted")
	}
}

func TestAClusterPolicysStatusDoesNotGrowWithTheCluster(t *testing.T) {
	bytes := func(workloads int) int {
		tally := &Tally{}
		for n := range workloads {
			tally.Observe(nil, covered("all", n, n%4))
		}
		status := statusFrom(tally, "all")
		if int(status.Workloads.Discovered) != workloads || len(status.WorkloadErrors) != maxErrors || status.Conditions[0].Reason != v1alpha1.ReadyMonitoring {
			t.Errorf("%d workloads give %+v", workloads, status)
		}
		encoded, _ := json.Marshal(status)
		return len(encoded)
	}
	if small, large := bytes(100), bytes(10_000); large > small+100 {
		t.Errorf("the status grows from %d to %d bytes", small, large)
	}
}

func TestAWorkloadIsDegradedOnceWhileAnyOfItsPoolsIs(t *testing.T) {
	tally := &Tally{}
	observe := func(pool string, reverts int) int64 {
		r := covered("all", 0, 0)
		r.Name, r.Spec.Partition.Pool = r.Name+pool, pool
		for range reverts {
			r.Status.State.Outcomes = append(r.Status.State.Outcomes, v1alpha1.Outcome{Result: v1alpha1.ResultReverted})
		}
		tally.Observe(nil, r)
		return tally.of("all").sums[countDegraded]
	}
	if got := fmt.Sprint(observe("", 0), observe("a", 5), observe("b", 5), observe("a", 0)); got != "0 1 1 1" {
		t.Errorf("the counts are %s", got)
	}
	if !meta.IsStatusConditionTrue(statusFrom(tally, "all").Conditions, v1alpha1.ConditionDegraded) {
		t.Error("the policy is not degraded")
	}
	if got := observe("b", 0); got != 0 {
		t.Errorf("%d workloads are still degraded", got)
	}
}

func BenchmarkOneChangeUnderAClusterPolicy(b *testing.B) {
	for _, workloads := range []int{100, 10_000} {
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			tally := &Tally{}
			for n := range workloads {
				tally.Observe(nil, covered("all", n, 0))
			}
			versions := []*record{covered("all", 0, 2), covered("all", 0, 0)}
			for i := 0; b.Loop(); i++ {
				tally.Observe(nil, versions[i%2])
			}
		})
	}
}
