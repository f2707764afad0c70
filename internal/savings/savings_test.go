package savings_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

func TestSavings(t *testing.T) {
	t.Parallel()
	type result = v1alpha1.WorkloadSavings
	const gi = 1 << 30
	for _, c := range []struct {
		name  string
		pods  []string
		batch bool
		to    string
		want  result
	}{
		// A core costs $22.63 a month, and a GiB $2.92.
		{"replicas add up", []string{"2 1Gi", "1 1Gi"}, false, "500m 2Gi",
			result{CPUTotal: 3000, CPUReduction: 2000, MemoryTotal: 2 * gi, MemoryIncrease: 2 * gi, MonthlySavingsMicros: 45_260_000, MonthlyIncreaseMicros: 5_840_000}},
		{"what is not wanted stays", []string{"2 1Gi, side: 1"}, false, "1",
			result{CPUTotal: 3000, CPUReduction: 1000, MemoryTotal: gi, MonthlySavingsMicros: 22_630_000}},
		{"an init container outweighs the app", []string{"1, init-db: 2"}, false, "100m",
			result{CPUTotal: 2000, Note: "init container init-db requests 2 cpu, which stays reserved for the pod's whole life"}},
		{"a pod-level request stays", []string{"pod: 2, app: 1"}, false, "100m",
			result{CPUTotal: 2000, Note: "the pod-level cpu request of 2 stays reserved"}},
		{"the template stands in for missing pods", nil, false, "1",
			result{CPUTotal: 12000, CPUReduction: 9000, MonthlySavingsMicros: 203_670_000}},
		{"runs are not priced by the month", []string{"2"}, true, "1",
			result{CPUTotal: 2000, CPUReduction: 1000, Note: "requests are held only during a run, so no monthly figure is given"}},
	} {
		w := &workload.Workload{Replicas: 3, Batch: c.batch, Template: corev1.PodTemplateSpec{Spec: *podspec.Spec("4")}}
		pods := []*workload.Pod{workload.NewPod(&corev1.Pod{Spec: *podspec.Spec("64"), Status: corev1.PodStatus{Phase: corev1.PodSucceeded}})}
		for _, spec := range c.pods {
			pods = append(pods, workload.NewPod(&corev1.Pod{Spec: *podspec.Spec(spec)}))
		}
		got := savings.Of(w, pods, func(p *workload.Pod) v1alpha1.Sizes { return p.StatusResources }, podspec.Sizes(c.to), savings.Rates{Prices: settings.BuiltIn().Prices})
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestMoneyIsForThePodsThatRan(t *testing.T) {
	t.Parallel()
	// Each pod frees one of its two cores.
	const core = 22_630_000
	for _, c := range []struct {
		name        string
		today       int32
		mean        v1alpha1.MilliPods
		saved, cost int64
	}{
		{"a spike", 15, 2000, 2 * core, 4 * core},
		{"a trough", 2, 7500, 7.5 * core, 15 * core},
		{"scaled to zero for the night", 0, 500, core / 2, core},
		{"a rollout's overlap", 3, 3020, 3 * core, 0},
		{"a backend that counts no pods", 3, 0, 3 * core, 0},
		{"never ran", 0, 0, 0, 0},
	} {
		w := &workload.Workload{Replicas: c.today, Template: corev1.PodTemplateSpec{Spec: *podspec.Spec("2")}}
		var pods []*workload.Pod
		for range c.today {
			pods = append(pods, workload.NewPod(&corev1.Pod{Spec: w.Template.Spec}))
		}
		rates := savings.Rates{Prices: settings.BuiltIn().Prices, MeanPods: c.mean}
		got := savings.Waste(w, pods, podspec.Sizes("1"), rates)
		if got.MonthlySavingsMicros != c.saved || got.MeanCostMicros != c.cost || (got.Note != "") != (c.cost > 0) || got.CPUReduction != v1alpha1.Millicores(1000*c.today) {
			t.Errorf("%s: got %+v, want a saving of %d and a cost of %d", c.name, got, c.saved, c.cost)
		}
		if proposed := savings.OfTemplate(w, "", podspec.Sizes("1"), rates); proposed != got {
			t.Errorf("%s: the template gives %+v, and the pods %+v", c.name, proposed, got)
		}
	}
}

func TestAJobCountsInATotalOnlyWhileItRuns(t *testing.T) {
	t.Parallel()
	w := &workload.Workload{Replicas: 1, Batch: true, Template: corev1.PodTemplateSpec{Spec: *podspec.Spec("4")}}
	for want, pods := range map[v1alpha1.Millicores][]*workload.Pod{0: nil, 4000: {workload.NewPod(&corev1.Pod{Spec: w.Template.Spec})}} {
		var total v1alpha1.WorkloadSavings
		one := savings.Waste(w, pods, podspec.Sizes("1"), savings.Rates{})
		if savings.Sum(&total, one); total.CPUTotal != want || one.CPUTotal != 4000 {
			t.Errorf("with %d pods a run has %s, and the total %s", len(pods), one.CPUTotal, total.CPUTotal)
		}
	}
}

func TestATotalTakesOnlyFreshData(t *testing.T) {
	one := v1alpha1.WorkloadSavings{
		CPUTotal: 1, CPUReduction: 2, CPUIncrease: 3, MemoryTotal: 4, MemoryReduction: 5, MemoryIncrease: 6, MonthlySavingsMicros: 7, MonthlyIncreaseMicros: 8,
	}
	var total v1alpha1.WorkloadSavings
	for _, state := range []v1alpha1.MeasurementState{v1alpha1.MeasurementFresh, v1alpha1.MeasurementStale, v1alpha1.MeasurementUnavailable, ""} {
		savings.Add(&total, &v1alpha1.AttuneWorkloadStatus{Measurement: v1alpha1.Measurement{State: state}, Savings: one})
	}
	if total != one {
		t.Errorf("got %+v, want %+v", total, one)
	}
}
