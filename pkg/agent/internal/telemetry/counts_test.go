package telemetry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

var web = &v1alpha1.AttuneWorkload{Spec: v1alpha1.AttuneWorkloadSpec{Policy: "front", Kind: v1alpha1.KindDeployment, Name: "web"}}

// counted lists the series that count gives, without the labels that name the workload.
func counted(t *testing.T, count func(*Metrics)) string {
	t.Helper()
	m := New()
	count(m)
	families, err := m.Registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, family := range families {
		for _, series := range family.GetMetric() {
			words = append(words, family.GetName())
			for _, label := range series.GetLabel() {
				if !slices.Contains(workloadLabels, label.GetName()) {
					words = append(words, label.GetName()+"="+label.GetValue())
				}
			}
			words = append(words, fmt.Sprint(series.GetCounter().GetValue()))
		}
	}
	return strings.Join(words, " ")
}

func TestEachReasonCountsUnderItsOwnLabel(t *testing.T) {
	for reason, want := range map[v1alpha1.Reason]string{
		v1alpha1.ReasonNodeAllocatable:    "attune_capacity_skip_total reason=allocatable 1",
		v1alpha1.ReasonNodeUnavailable:    "attune_capacity_skip_total reason=unavailable 1",
		v1alpha1.ReasonOOMBumpCapped:      "attune_oom_bump_total result=capped 1",
		v1alpha1.ReasonOOMBumpClamped:     "attune_oom_bump_total result=clamped 1",
		v1alpha1.ReasonOOMBumpCannotHelp:  "attune_oom_bump_total result=skipped 1",
		v1alpha1.ReasonBudgetExhausted:    "attune_budget_exhausted_total 1",
		v1alpha1.ReasonLastReplica:        "attune_eviction_total result=last_replica 1",
		v1alpha1.ReasonVPAListUnavailable: "attune_reconcile_errors_total error_type=list_vpas 1",
		v1alpha1.ReasonCooldownActive:     "",
	} {
		if got := counted(t, func(m *Metrics) { m.CountReason(web, reason, "") }); got != want {
			t.Errorf("%s gives %q, want %q", reason, got, want)
		}
	}
}

func TestAPDBsRefusalIsToldFromAFailedEviction(t *testing.T) {
	got := counted(t, func(m *Metrics) {
		m.Evicted(web, apierrors.NewTooManyRequests("the budget allows none", 10))
		m.Evicted(web, errors.New("forbidden"))
	})
	if want := "attune_eviction_total result=denied 1 attune_eviction_total result=failed 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAResizeCountsWhatCameOfItsMemoryLimit(t *testing.T) {
	const decrease, resized = "attune_memory_limit_decrease_total result=", " 1 attune_resize_total resource=memory result=success 1"
	refused := errors.New("forbidden")
	for _, c := range []struct {
		action plan.Action
		limit  v1alpha1.Bytes
		held   v1alpha1.Reason
		err    error
		want   string
	}{
		{plan.Resize, 800, "", nil, decrease + "applied" + resized},
		{plan.Resize, 900, v1alpha1.ReasonMemoryLimitUsageFloor, nil, decrease + "clamped_usage" + resized},
		{plan.Resize, 1000, v1alpha1.ReasonMemoryLimitUsageFloor, nil, decrease + "skipped_unsafe" + resized},
		{plan.Resize, 1000, v1alpha1.ReasonMemoryLimitPlatform, nil, decrease + "clamped_platform" + resized},
		{plan.Resize, 800, "", refused, "attune_resize_total resource=memory result=failed 1"},
		{plan.Revert, 800, "", nil, ""},
		{plan.Revert, 800, "", refused, "attune_revert_failures_total 1"},
	} {
		action := &plan.PodAction{
			Action: c.action, Adjustments: []v1alpha1.Adjustment{{Reason: c.held}},
			Pod:    &workload.Pod{SpecResources: v1alpha1.Sizes{"app": {MemoryRequest: 500, MemoryLimit: 1000}}},
			Resize: v1alpha1.Sizes{"app": {MemoryRequest: 400, MemoryLimit: c.limit}},
		}
		if got := counted(t, func(m *Metrics) { m.Resized(web, action, c.err) }); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
