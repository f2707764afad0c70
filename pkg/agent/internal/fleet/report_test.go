package fleet

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// decoded is the report as another tool would read it.
type decoded struct {
	PolicyCount, OutOfSync, Workloads, OmittedPolicies, UnparseableSavings int
	EstimatedMonthlySavingsUSD                                             json.Number
	Policies                                                               []struct{ Name, OutOfSync string }
}

func policy(name, savings string, conditions ...metav1.Condition) *v1alpha1.AttunePolicy {
	return &v1alpha1.AttunePolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
		Status: v1alpha1.AttunePolicyStatus{
			Conditions: conditions, Workloads: v1alpha1.WorkloadCounts{Discovered: 2},
			Savings: &v1alpha1.PolicySavings{EstimatedMonthlySavings: savings},
		},
	}
}

func reportOf(policies ...*v1alpha1.AttunePolicy) *Report {
	report := &Report{}
	for _, p := range policies {
		report.add(p)
	}
	return report
}

func decode(t *testing.T, data []byte) (got decoded) {
	t.Helper()
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	return got
}

var drifted = metav1.Condition{Type: v1alpha1.ConditionSynced, Status: metav1.ConditionFalse, Reason: "Drifted"}

func TestAnyNumberOfPoliciesFitsWithWholeTotalsAndTheTroubledFirst(t *testing.T) {
	for _, c := range []struct {
		count, nameLength int
		whole             bool
	}{{1, 10, true}, {3000, 10, true}, {3000, 253, false}, {100_000, 10, false}} {
		report := &Report{}
		for i := range c.count - 1 {
			report.add(policy(fmt.Sprintf("%0*d", c.nameLength, i), "$0.10"))
		}
		report.add(policy("troubled", "$0.10", drifted))
		data := report.encode()
		got := decode(t, data)
		t.Logf("%d policies: %d bytes, %d listed", c.count, len(data), len(got.Policies))
		if len(data) > corev1.MaxSecretSize || (got.OmittedPolicies == 0) != c.whole || !c.whole && len(data) < maxBytes-1000 {
			t.Errorf("%+v: %d bytes with %d omitted", c, len(data), got.OmittedPolicies)
		}
		if got.PolicyCount != c.count || got.Workloads != 2*c.count || len(got.Policies)+got.OmittedPolicies != c.count ||
			got.EstimatedMonthlySavingsUSD.String() != fmt.Sprintf("%d.%d0", c.count/10, c.count%10) {
			t.Errorf("%+v: %d policies and %d workloads save %s", c, got.PolicyCount, got.Workloads, got.EstimatedMonthlySavingsUSD)
		}
		if got.OutOfSync != 1 || got.Policies[0].OutOfSync != "Drifted" {
			t.Errorf("%+v: the first line is %+v", c, got.Policies[0])
		}
	}
}

func TestNoPoliciesGiveAnEmptyList(t *testing.T) {
	if data := string(reportOf().encode()); !strings.Contains(data, `"policies":[]`) {
		t.Errorf("got %s", data)
	}
}

func TestAmountsThatAreNotDollarsAreCountedAndLeftOut(t *testing.T) {
	report := reportOf()
	for _, amount := range []string{"$12.50", "$0.07", "", "NaN", "$Inf", "lots", "-$1.00", "$1e300"} {
		report.add(policy("web", amount))
	}
	if got := decode(t, report.encode()); got.EstimatedMonthlySavingsUSD != "12.57" || got.UnparseableSavings != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAChangeOfContentIsAChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var policies []*v1alpha1.AttunePolicy
	for i := range 50 {
		policies = append(policies, policy(fmt.Sprint("p", i), fmt.Sprintf("$%d.00", random.IntN(5))))
	}
	first := reportOf(policies...)
	first.UpdatedAt = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	stored := first.encode()
	for range 20 {
		random.Shuffle(len(policies), func(i, j int) { policies[i], policies[j] = policies[j], policies[i] })
		if !reportOf(policies...).matches(stored) {
			t.Fatal("another order counts as a change")
		}
		changed := slices.Clone(policies)
		changed[0] = policy(changed[0].Name, changed[0].Status.Savings.EstimatedMonthlySavings, drifted)
		if reportOf(changed...).matches(stored) {
			t.Fatal("a new condition is no change")
		}
	}
	if first.matches(nil) || first.matches([]byte("{}")) {
		t.Error("a missing or emptied report is no change")
	}
}
