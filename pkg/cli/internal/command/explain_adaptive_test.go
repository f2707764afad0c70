package command

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
)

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
	matchGolden(t, "testdata/explain/adaptive.golden", out.String())
}
