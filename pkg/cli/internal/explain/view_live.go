package explain

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// printLive says how the backend's answer of now compares with the receipt.
func (v *view) printLive(p *ui.Printer, w *explain.Workload) {
	live := w.Live
	if live == nil || v.WhatIf != nil || live.Measurement.State == v1alpha1.MeasurementUnavailable {
		return
	}
	switch {
	case len(live.Differences) > 0:
		p.Item(ui.MarkWarn, ui.Warn.Of("Live:"), ui.Plain.F(" the receipt's range now gives other samples (%s). "+
			"Retention, late samples or changed settings can do that.", strings.Join(live.Differences, "; ")))
	case live.Compared:
		p.Item(ui.MarkGood, ui.Good.Of("Live:"), ui.Plain.Of(" the backend still gives the receipt's samples for its range."))
	}
	switch drift := liveTargets(w); {
	case live.Measurement.State != v1alpha1.MeasurementFresh:
		p.Item(ui.MarkWarn, ui.Warn.Of("Live:"), ui.Plain.Of(" "+text.Sentence(live.Measurement.Message)))
	case len(drift) > 0:
		p.Item(ui.MarkWarn, slices.Concat(ui.Text{ui.Warn.Of("Live:"), ui.Plain.Of(" usage up to now moves the target: ")}, render.Joined(drift))...)
	case slices.ContainsFunc(live.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Target != nil }):
		p.Item(ui.MarkGood, ui.Good.Of("Live:"), ui.Plain.Of(" usage up to now gives the same targets."))
	}
}

func liveTargets(w *explain.Workload) []ui.Text {
	stored, queried := v1alpha1.Sizes{}, v1alpha1.Sizes{}
	for _, c := range w.Containers {
		if c.Target != nil {
			stored[c.Name] = *c.Target
		}
	}
	for _, c := range w.Live.Containers {
		if c.Target != nil {
			queried[c.Name] = *c.Target
		}
	}
	return render.Moves(stored, queried)
}

func (v *view) printCharts(p *ui.Printer, w *explain.Workload, container string, r size.Resource) {
	if w.Live == nil {
		return
	}
	i := slices.IndexFunc(w.Live.Series, func(s explain.Series) bool { return s.Container == container && s.Resource == r })
	c := slices.IndexFunc(w.Containers, func(c explain.ContainerRecommendation) bool { return c.Name == container })
	if i < 0 || c < 0 {
		return
	}
	series, sizes := &w.Live.Series[i], &w.Containers[c]
	format := func(amount int64) string { return text.Rough(r, amount) }
	request, marks := requestOverTime(series, sizes.Current.Request(r), w.Live.Changes)
	over := chart.Chart{
		Values: series.Values, Height: 8, Format: format, Marks: marks,
		Labels: chart.TimeLabels(series.Start.Time, render.StepOf(series.StepSeconds), len(series.Values)),
		Traces: []chart.Trace{{Name: "request", Values: request, Style: ui.Warn}},
		Levels: []chart.Level{{Name: "limit", Value: sizes.Current.Limit(r), Style: ui.Bad}},
	}
	if _, recommended := sizes.Confidence[r]; recommended && sizes.Target != nil {
		over.Levels = slices.Insert(over.Levels, 0, chart.Level{Name: "target", Value: sizes.Target.Request(r), Style: ui.Good})
	}
	legend := "Highest usage over time (UTC)"
	if len(marks) > 0 {
		legend += "; " + chart.Mark(p) + " is a resize"
	}
	p.Gap()
	p.Wrap(ui.Dim.Of(legend))
	over.Draw(p)

	hours := chart.Chart{Values: series.Hours[:], Height: 3, Format: format}
	for hour := 0; hour < len(series.Hours); hour += 3 {
		hours.Labels = append(hours.Labels, chart.Label{Index: hour, Text: fmt.Sprintf("%02d", hour)})
	}
	p.Gap()
	p.Wrap(ui.Dim.F("p%d by hour of the day (UTC)", series.Percentile))
	hours.Draw(p)
	p.Gap()
}

// requestOverTime walks the history back from the present request.
func requestOverTime(series *explain.Series, current int64, changes []v1alpha1.HistoryEntry) (request []int64, marks []int) {
	request = slices.Repeat([]int64{current}, len(series.Values))
	for _, change := range slices.Backward(changes) {
		from, to := change.From[series.Container].Request(series.Resource), change.To[series.Container].Request(series.Resource)
		at := min(int(change.At.Sub(series.Start.Time)/render.StepOf(series.StepSeconds)), len(request)-1)
		reachedNoPod := change.Result == v1alpha1.ResultFailed && change.Pods == 0
		if to == 0 || from == to || at < 0 || reachedNoPod || change.Cause == v1alpha1.CauseStartupBoost {
			continue
		}
		marks = append(marks, at)
		// The others bring a pod or the template up to a size that the workload had.
		if change.Result == v1alpha1.ResultSuccess && change.Cause != v1alpha1.CauseCatchUp && change.Cause != v1alpha1.CauseInitialSizing {
			copy(request, slices.Repeat([]int64{from}, at))
		}
	}
	return request, marks
}
