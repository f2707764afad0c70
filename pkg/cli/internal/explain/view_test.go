package explain

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
)

func TestALongQueryIsBrokenOnlyOutsideItsStrings(t *testing.T) {
	got := strings.Join(queryLines(`max by (c) (rate(m{a="x, \" y (z)",b="1"}[5m]))`, 12), "\n")
	if want := "max by (c) (\nrate(m{\na=\"x, \\\" y (z)\",\nb=\"1\"}[5m]))"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestExplainSetsAnAdaptiveSizeBesideItsNeighbours(t *testing.T) {
	config := settings.BuiltIn()
	config.CPU.Estimator = v1alpha1.EstimatorAdaptive
	week := usage.Window(testNow, 7*24*time.Hour, 5*time.Minute)
	cpu := usage.Series{SeriesID: usage.SeriesID{Container: "app"}, First: week.First}
	for i := range int64(week.Len()) {
		cpu.Values = append(cpu.Values, 300+i*i%101)
	}
	_, evidence := usage.Assess(usage.Samples{Range: week, Series: []usage.Series{cpu}}, usage.Request{CPURisks: config.AdaptiveRisks(size.CPU)})
	receipt := recommend.Draft(recommend.Input{
		Evidence: evidence,
		Settings: config, Containers: []recommend.Container{{Name: "app", Baseline: v1alpha1.Size{CPURequest: 1000}}},
	})
	var out strings.Builder
	p := ui.NewPrinter(&out, ui.Terminal{})
	printSteps(p, size.CPU, receipt.Derivation("app", size.CPU), nil)
	printChoice(p, size.CPU, recommend.ChoiceIn(&receipt, "app", size.CPU))
	golden.Match(t, "testdata/adaptive.golden", out.String())
}

func TestAChartMarksOnlyTheSizesThatReachedAPod(t *testing.T) {
	t.Parallel()
	series := &explain.Series{Container: "app", Resource: size.CPU, Start: *ago(3 * time.Hour), StepSeconds: 3600, Values: make([]int64, 3)}
	ruledOut := v1alpha1.HistoryEntry{
		At: *ago(time.Minute), From: v1alpha1.Sizes{"app": {CPURequest: 2000}}, To: v1alpha1.Sizes{"app": {CPURequest: 3000}}, Result: v1alpha1.ResultFailed,
	}
	tried := ruledOut
	tried.ID, tried.At, tried.Pods, tried.Reason = 1, *ago(90 * time.Minute), 1, "infeasible"
	if _, marks := requestOverTime(series, 2000, []v1alpha1.HistoryEntry{tried, ruledOut}); !slices.Equal(marks, []int{1}) {
		t.Errorf("the marks are at %v, want only at 1", marks)
	}
}

func TestLiveCharts(t *testing.T) {
	t.Parallel()
	w := &explain.Workload{}
	w.Containers = []explain.ContainerRecommendation{{
		ContainerSizes: v1alpha1.ContainerSizes{Name: "app", Current: sized(2000, 1024), Target: new(sized(480, 650))},
		Confidence:     map[size.Resource]int64{size.CPU: int64(size.One)},
	}}
	series := explain.Series{Container: "app", Resource: size.CPU, Start: metav1.NewTime(testNow.Add(-72 * time.Hour)), StepSeconds: 300, Percentile: 95}
	for at := series.Start.Time; at.Before(testNow); at = at.Add(5 * time.Minute) {
		used := int64(800)
		if at.Hour() == 14 {
			used = 1600
		}
		series.Hours[at.Hour()] = used
		series.Values = append(series.Values, used)
	}
	copy(series.Values[100:], slices.Repeat([]int64{-1}, 60))
	from, to := v1alpha1.Sizes{"app": sized(4000, 1024)}, v1alpha1.Sizes{"app": sized(2000, 1024)}
	changes := []v1alpha1.HistoryEntry{
		{ID: 1, At: *ago(50 * time.Hour), From: from, To: to, Pods: 2, Result: v1alpha1.ResultReverted},
		{ID: 2, At: *ago(20 * time.Hour), From: from, To: to, Pods: 3, Result: v1alpha1.ResultSuccess},
	}
	w.Live = &explain.Live{
		Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementFresh}, Series: []explain.Series{series}, Changes: changes,
		Compared: true, Differences: []string{"app cpu: the percentiles differ"},
		Containers: []v1alpha1.ContainerSizes{{Name: "app", Target: new(sized(1920, 650))}},
	}
	v := &view{Report: &explain.Report{}, now: testNow}
	var out strings.Builder
	for _, terminal := range []ui.Terminal{{Width: 80}, {Width: 80, ASCII: true}} {
		p := ui.NewPrinter(&out, terminal)
		v.printLive(p, w)
		v.printCharts(p.Indented(2), w, "app", size.CPU)
	}
	golden.Match(t, "testdata/charts.golden", out.String())
}

var testNow = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) *metav1.Time { return new(metav1.NewTime(testNow.Add(-d))) }

func sized(cpu, memoryMi int64) v1alpha1.Size {
	return v1alpha1.Size{CPURequest: v1alpha1.Millicores(cpu), MemoryRequest: v1alpha1.Bytes(memoryMi * size.Mi)}
}
