package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	schemaVersion = "v1"
	// maxBytes leaves room below the 1 MiB that a ConfigMap may hold.
	maxBytes = 900 << 10
	// maxDollars is far above any policy's figure, and keeps sums from overflowing.
	maxDollars = 1e9
)

// Report is the content of report.json. docs/fleet.md describes it.
type Report struct {
	SchemaVersion   string    `json:"schemaVersion"`
	Cluster         string    `json:"cluster,omitempty"`
	UpdatedAt       time.Time `json:"updatedAt"`
	WatchNamespaces []string  `json:"watchNamespaces,omitempty"`

	PolicyCount int `json:"policyCount"`
	NotReady    int `json:"notReady"`
	OutOfSync   int `json:"outOfSync"`
	Degraded    int `json:"degraded"`
	Totals
	UnparseableSavings int `json:"unparseableSavings"`

	// OmittedPolicies are in the totals, but did not fit in Policies.
	OmittedPolicies int      `json:"omittedPolicies"`
	Policies        []Policy `json:"policies"`
}

// Policy is one policy's line.
type Policy struct {
	Namespace string              `json:"namespace"`
	Name      string              `json:"name"`
	Type      v1alpha1.UpdateType `json:"type,omitempty"`
	// NotReady, OutOfSync and Degraded are the reasons of the conditions that report a problem.
	NotReady  string `json:"notReady,omitempty"`
	OutOfSync string `json:"outOfSync,omitempty"`
	Degraded  string `json:"degraded,omitempty"`
	Totals
}

// Totals are the figures that add up over policies.
type Totals struct {
	Workloads           int64 `json:"workloads"`
	WithRecommendations int64 `json:"withRecommendations"`
	Resized             int64 `json:"resized"`
	CPURequests         int64 `json:"cpuRequestMillicores"`
	CPUReduction        int64 `json:"cpuReductionMillicores"`
	MemoryRequests      int64 `json:"memoryRequestBytes"`
	MemoryReduction     int64 `json:"memoryReductionBytes"`
	Savings             Cents `json:"estimatedMonthlySavingsUSD"`
	CostIncrease        Cents `json:"estimatedMonthlyCostIncreaseUSD"`
}

func (t *Totals) add(other Totals) {
	t.Workloads += other.Workloads
	t.WithRecommendations += other.WithRecommendations
	t.Resized += other.Resized
	t.CPURequests += other.CPURequests
	t.CPUReduction += other.CPUReduction
	t.MemoryRequests += other.MemoryRequests
	t.MemoryReduction += other.MemoryReduction
	t.Savings += other.Savings
	t.CostIncrease += other.CostIncrease
}

// Cents is an amount that adds up exactly, and is written as a number of dollars.
type Cents int64

// MarshalJSON implements json.Marshaler.
func (c Cents) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%d.%02d", c/100, c%100), nil }

// parseDollars reads an amount of a policy's status, such as $12.50.
func parseDollars(amount string) (cents Cents, valid bool) {
	dollars, err := strconv.ParseFloat(cmp.Or(strings.TrimPrefix(amount, "$"), "0"), 64)
	if err != nil || !(dollars >= 0 && dollars <= maxDollars) {
		return 0, false
	}
	return Cents(math.Round(dollars * 100)), true
}

// add counts a policy, and gives it a line.
func (r *Report) add(policy *v1alpha1.AttunePolicy) {
	status := &policy.Status
	reasonIf := func(kind string, when metav1.ConditionStatus, count *int) string {
		c := meta.FindStatusCondition(status.Conditions, kind)
		if c == nil || c.Status != when {
			return ""
		}
		*count++
		return c.Reason
	}
	line := Policy{
		Namespace: policy.Namespace, Name: policy.Name, Type: status.Type,
		NotReady:  reasonIf(v1alpha1.ConditionReady, metav1.ConditionFalse, &r.NotReady),
		OutOfSync: reasonIf(v1alpha1.ConditionSynced, metav1.ConditionFalse, &r.OutOfSync),
		Degraded:  reasonIf(v1alpha1.ConditionDegraded, metav1.ConditionTrue, &r.Degraded),
		Totals: Totals{
			Workloads: int64(status.Workloads.Discovered), WithRecommendations: int64(status.Workloads.WithRecommendations),
			Resized: int64(status.Workloads.Resized),
		},
	}
	if s := status.Savings; s != nil {
		line.CPURequests, line.CPUReduction = int64(s.CPURequestTotal), int64(s.CPURequestReduction)
		line.MemoryRequests, line.MemoryReduction = int64(s.MemoryRequestTotal), int64(s.MemoryRequestReduction)
		var savingsValid, increaseValid bool
		line.Savings, savingsValid = parseDollars(s.EstimatedMonthlySavings)
		line.CostIncrease, increaseValid = parseDollars(s.EstimatedMonthlyCostIncrease)
		if !savingsValid || !increaseValid {
			r.UnparseableSavings++
		}
	}
	r.PolicyCount++
	r.Totals.add(line.Totals)
	r.Policies = append(r.Policies, line)
}

// rank puts what has gone wrong before what has not begun, and both before the rest.
func (p *Policy) rank() int {
	switch {
	case p.OutOfSync != "" || p.Degraded != "":
		return 0
	case p.NotReady != "":
		return 1
	}
	return 2
}

// encode returns the report with as many lines as fit, the most notable first.
func (r *Report) encode() []byte {
	slices.SortFunc(r.Policies, func(a, b Policy) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.Savings, a.Savings),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	with := func(lines int) []byte {
		cut := *r
		cut.Policies, cut.OmittedPolicies = append([]Policy{}, r.Policies[:lines]...), len(r.Policies)-lines
		data, _ := json.Marshal(cut) //nolint:errchkjson // plain data, with a time from the clock
		return data
	}
	// No line is shorter than this, so a longer list need not be tried.
	const shortestLine = 200
	maxLines := min(len(r.Policies), maxBytes/shortestLine)
	return with(sort.Search(maxLines, func(lines int) bool { return len(with(lines+1)) > maxBytes }))
}
