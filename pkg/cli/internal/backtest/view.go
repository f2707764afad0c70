package backtest

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// More containers than these get a table, and no charts.
const maxChartedInText, maxChartedInPage = 3, 50

// view draws a backtest, for a terminal or as a page.
type view struct{ *explain.Backtest }

// measure is one figure of a score.
type measure struct {
	title, heading string
	format         func(explain.BacktestScore) string
}

var measures = []measure{
	{"CPU reserved / used", "CPU", func(s explain.BacktestScore) string { return timesUsed(s.CPUReservedOverUsed) }},
	{"Memory reserved / used", "MEMORY", func(s explain.BacktestScore) string { return timesUsed(s.MemoryReservedOverUsed) }},
	{"Cost of the requests", "COST", func(s explain.BacktestScore) string { return text.Dollars(s.CostMicros) }},
	{"Time above the CPU request", "ABOVE", func(s explain.BacktestScore) string { return render.FinePercent(s.CPUAbovePercent) }},
	{"CPU unmet", "UNMET", func(s explain.BacktestScore) string { return render.FinePercent(s.CPUUnmetPercent) }},
	{"Days above the memory request", "DAYS ABOVE", func(s explain.BacktestScore) string { return daysOf(s.DaysAboveMemoryRequest, s) }},
	{"Days above the memory limit", "ABOVE LIMIT", func(s explain.BacktestScore) string { return daysOf(s.DaysAboveMemoryLimit, s) }},
	{"Resizes", "RESIZES", func(s explain.BacktestScore) string { return text.Count(s.Resizes) }},
}

func timesUsed(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", ratio)
}

func daysOf(days int64, s explain.BacktestScore) string {
	return text.Count(days) + " of " + text.Count(s.Days)
}

// runLabel is short, for a column or a line of a chart.
func (v view) runLabel(i int) string {
	if i == 0 {
		return v.Runs[0].Name
	}
	return fmt.Sprintf("run %d", i+1)
}

func (v view) period() string {
	const layout = "2 Jan 2006 15:04"
	return fmt.Sprintf("%s, from %s to %s UTC", text.Duration(v.To.Sub(v.From.Time)), v.From.UTC().Format(layout), v.To.UTC().Format(layout))
}

func (v view) verdict() ui.Text {
	score, before := v.Runs[0].Score, v.Unchanged.Score.CostMicros
	cost := ui.Plain.Of("the same")
	if saved := before - score.CostMicros; saved > 0 {
		cost = ui.Good.F("%s less", text.Dollars(saved))
	} else if saved < 0 {
		cost = ui.Warn.F("%s more", text.Dollars(-saved))
	}
	return ui.Text{ui.Plain.F("In Auto, it would have made %s and cost ", text.Plural(score.Resizes, "resize")), cost, ui.Plain.Of(".")}
}

func (v view) scoreTable() ui.Table {
	table := ui.Table{InProse: true, Columns: []ui.Column{{}, {Title: "UNCHANGED", Right: true}}}
	for i := range v.Runs {
		table.Columns = append(table.Columns, ui.Column{Title: strings.ToUpper(v.runLabel(i)), Right: true})
	}
	for _, m := range measures {
		row := []ui.Span{ui.Plain.Of(m.title), ui.Dim.Of(m.format(v.Unchanged.Score))}
		for _, run := range v.Runs {
			row = append(row, ui.Plain.Of(m.format(run.Score)))
		}
		table.Add(row...)
	}
	return table
}

func (v view) legend() []ui.Text {
	var lines []ui.Text
	for i := 1; i < len(v.Runs); i++ {
		lines = append(lines, ui.Text{ui.Dim.Of(ui.Capital(v.runLabel(i)) + " adds "), ui.Plain.Of(v.Runs[i].Name)})
	}
	return lines
}

func (v view) containerTable() ui.Table {
	table := ui.Table{Columns: []ui.Column{{Title: "CONTAINER"}, {Title: "RUN", Omit: len(v.Runs) == 1}}}
	for _, m := range measures {
		table.Columns = append(table.Columns, ui.Column{Title: m.heading, Right: true, Optional: true})
	}
	for c := range v.Runs[0].Containers {
		for i, run := range v.Runs {
			row := []ui.Span{ui.Plain.Of(containerTitle(&run.Containers[c])), ui.Dim.Of(v.runLabel(i))}
			for _, m := range measures {
				row = append(row, ui.Plain.Of(m.format(run.Containers[c].Score)))
			}
			table.Add(row...)
		}
	}
	return table
}

func containerTitle(c *explain.BacktestContainer) string {
	return strings.TrimSpace(c.Workload + " " + c.Container)
}

var runStyles = []ui.Style{ui.Warn, ui.Good, ui.Accent, ui.Bold}

// traces returns the request of each run that is on the first run's grid.
func (v view) traces(container, curve int) []chart.Trace {
	var traces []chart.Trace
	for i, run := range v.Runs {
		if requests := run.Containers[container].Curves[curve].Requests; i == 0 || len(requests) == len(traces[0].Values) {
			traces = append(traces, chart.Trace{Name: v.runLabel(i), Values: requests, Style: runStyles[i%len(runStyles)]})
		}
	}
	return traces
}

func (v view) levels(container, curve int) []chart.Level {
	kept := v.Unchanged.Containers[container].Curves[curve]
	return []chart.Level{
		{Name: "unchanged", Value: slices.Max(append([]int64{0}, kept.Requests...)), Style: ui.Dim},
		{Name: "limit", Value: v.Runs[0].Containers[container].Curves[curve].Limit, Style: ui.Bad},
	}
}

func (v view) remarks() []ui.Text {
	var remarks []ui.Text
	for i, run := range v.Runs {
		for _, block := range run.Blocks {
			where := strings.TrimSpace(block.Object + " " + v.runLabel(i))
			remarks = append(remarks, ui.Prose(fmt.Sprintf("Held back (%s): %s", where, text.Sentence(block.Message))))
		}
	}
	for _, note := range v.Notes {
		remarks = append(remarks, ui.Prose(text.Sentence(note)))
	}
	return remarks
}

func (v view) render(p *ui.Printer) {
	body := p.Heading("Backtest of "+v.Source, ui.Dim.Of(" · "+v.period()))
	body.Wrap(v.verdict()...)
	body.Gap()
	body.Table(new(v.scoreTable()))
	body.Gap()
	for _, line := range v.legend() {
		body.Wrap(line...)
	}
	for _, remark := range v.remarks() {
		body.Item(ui.MarkWarn, remark...)
	}
	containers := v.Runs[0].Containers
	if len(containers) > 1 {
		p.Heading("Containers").Table(new(v.containerTable()))
	}
	if len(containers) <= maxChartedInText {
		for c := range containers {
			v.drawContainer(p, c)
		}
	}
	body = p.Heading("What a replay cannot see")
	for _, spot := range v.BlindSpots {
		body.Item(ui.MarkSkip, ui.Plain.Of(spot))
	}
}

// drawContainer gives each run a chart of its own: a terminal's lines would hide each other.
func (v view) drawContainer(p *ui.Printer, c int) {
	container := &v.Runs[0].Containers[c]
	for i, curve := range container.Curves {
		body := p.Heading(containerTitle(container)+" "+string(curve.Resource), ui.Dim.Of(" · highest usage and request over time (UTC)"))
		for _, trace := range v.traces(c, i) {
			drawn := chart.Chart{
				Values: curve.Usage, Traces: []chart.Trace{trace}, Levels: v.levels(c, i), Height: 7,
				Format: func(amount int64) string { return text.Rough(curve.Resource, amount) },
				Labels: chart.TimeLabels(curve.Start.Time, render.StepOf(curve.StepSeconds), len(curve.Usage)),
			}
			drawn.Draw(body)
			body.Gap()
		}
	}
}

func (v view) page() *page.Page {
	p := &page.Page{Title: "Backtest of " + v.Source, Subtitle: v.period()}
	p.Add(page.Paragraph(v.verdict()), page.Table{Table: v.scoreTable()})
	if lines := slices.Concat(v.legend(), v.remarks()); len(lines) > 0 {
		p.Add(page.List(lines))
	}
	containers := v.Runs[0].Containers
	if len(containers) > 1 {
		p.Add(page.Heading("Containers"), page.Table{Table: v.containerTable()})
	}
	for c := range containers[:min(len(containers), maxChartedInPage)] {
		card := page.Card{Title: containerTitle(&containers[c])}
		for i, curve := range containers[c].Curves {
			card.Blocks = append(card.Blocks, page.TimeChart{
				Title: string(curve.Resource), Resource: curve.Resource, Start: curve.Start.Time, Step: render.StepOf(curve.StepSeconds),
				Usage: curve.Usage, Traces: v.traces(c, i), Levels: v.levels(c, i), Wide: true,
			})
		}
		p.Add(card)
	}
	var spots page.List
	for _, spot := range v.BlindSpots {
		spots = append(spots, ui.Prose(spot))
	}
	p.Add(page.Heading("What a replay cannot see"), spots)
	return p
}
