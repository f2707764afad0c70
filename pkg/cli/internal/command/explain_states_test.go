package command

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func TestExplainInEachState(t *testing.T) {
	t.Parallel()
	s := steeredShop(t)
	s.policy("rough", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "rough", policy: "rough", sizes: v1alpha1.Sizes{"app": sized(480, 1229)}}, v1alpha1.State{
		LastChangeAt: ago(time.Hour), ConsecutiveReverts: 1,
	})
	s.record("rough").State.OOMBumps = []v1alpha1.OOMFloor{{
		Container: "app", Count: 1, Origin: v1alpha1.Bytes(size.Gi), Request: v1alpha1.Bytes(1229 * size.Mi),
		KilledAt: *ago(time.Hour), HoldUntil: *ago(-23 * time.Hour),
	}}
	s.record("checkout").Measurement = v1alpha1.Measurement{
		State: v1alpha1.MeasurementUnavailable, Message: "Prometheus refused the connection; check that it runs",
	}
	find[*v1alpha1.AttunePolicy](s, "web").Spec.CPU.Overhead = "-5"

	var all strings.Builder
	for _, name := range []string{"cart", "stock", "rough", "checkout", "search"} {
		verdict, _, _ := strings.Cut(goldenCase{args: "explain deploy/" + name, objects: s.objects}.run(t).stdout, "\nSettings\n")
		all.WriteString(verdict + strings.Repeat("=", 80) + "\n")
	}
	matchGolden(t, "testdata/explain/states.golden", all.String())
}

func TestLiveCharts(t *testing.T) {
	t.Parallel()
	s := busyShop(t)
	report, _ := explained(t, goldenCase{args: "explain checkout", objects: s.objects})
	w := &report.Workloads[0]
	series := explain.Series{Container: "app", Resource: size.CPU, Start: metav1.NewTime(testNow.Add(-72 * time.Hour)), StepSeconds: 300, Percentile: 95}
	for at := series.Start.Time; at.Before(testNow); at = at.Add(5 * time.Minute) {
		series.Hours[at.Hour()] = 4 * busyAtTwo(at)
		series.Values = append(series.Values, 4*busyAtTwo(at))
	}
	copy(series.Values[100:], slices.Repeat([]int64{-1}, 60))
	changes := s.record("checkout").History
	changes[1].At = *ago(20 * time.Hour)
	w.Live = &explain.Live{
		Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementFresh}, Series: []explain.Series{series}, Changes: changes,
		Compared: true, Differences: []string{"app cpu: the percentiles differ"},
		Containers: []v1alpha1.ContainerSizes{{Name: "app", Target: new(sized(1920, 650))}},
	}
	view := &explainView{Report: &report, now: testNow}
	var out strings.Builder
	for _, terminal := range []ui.Terminal{{Width: 80}, {Width: 80, ASCII: true}} {
		p := ui.NewPrinter(&out, terminal)
		view.printLive(p, w)
		view.printCharts(p.Indented(2), w, "app", size.CPU)
	}
	matchGolden(t, "testdata/explain/charts.golden", out.String())
}
