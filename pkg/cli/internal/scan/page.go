package scan

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// maxCharted bounds each ranking's pictures, so that a large cluster's report can be mailed.
const maxCharted = 12

// charted returns the workloads that lead either ranking, in the table's order.
func (v *view) charted() []explain.ScannedWorkload {
	risky := v.atRisk()
	charted := slices.Clone(v.Workloads[:min(len(v.Workloads), maxCharted)])
	for _, w := range risky[:min(len(risky), maxCharted)] {
		if !slices.ContainsFunc(charted, func(c explain.ScannedWorkload) bool { return c.Subject == w.Subject }) {
			charted = append(charted, w)
		}
	}
	return slices.DeleteFunc(charted, func(w explain.ScannedWorkload) bool { return w.Receipt == nil })
}

// page takes the charted workloads with their series.
func (v *view) page(context string, charted []explain.ScannedWorkload, series [][]explain.Series) *page.Page {
	title := "Attune scan"
	if context != "" {
		title += " of " + context
	}
	p := &page.Page{Title: title, Subtitle: fmt.Sprintf("%s and %s %s, %s", text.Plural(v.Total.Workloads, "workload"),
		text.Plural(v.Total.Pods, "pod"), v.where, v.At.UTC().Format("2 Jan 2006 15:04 UTC"))}
	p.Add(v.figures())
	for _, line := range v.reach() {
		p.Add(page.Paragraph(line))
	}
	linked := func(table ui.Table, rows []explain.Subject) page.Table {
		links := make([]string, len(rows))
		for i, row := range rows {
			if slices.ContainsFunc(charted, func(w explain.ScannedWorkload) bool { return w.Subject == row }) {
				links[i] = anchorOf(row)
			}
		}
		return page.Table{Table: table, Links: links, LinkColumn: 1}
	}
	if v.AtRisk > 0 {
		p.Add(page.Heading("Risk"), linked(v.riskTable(true)))
	}
	p.Add(page.Heading("Waste"))
	if bars := v.bars(); len(bars.Bars) > 0 {
		p.Add(bars)
	}
	p.Add(linked(v.sizeTable(true, true)))
	if len(v.Workloads) < len(v.all) {
		p.Add(page.Paragraph{ui.Dim.F("These are the first %s of %s.", text.Count(len(v.Workloads)), text.Plural(len(v.all), "workload"))})
	}
	if caveats := v.caveats(v.all, true); len(caveats) > 0 {
		p.Add(page.Heading("Notes"), page.List(caveats))
	}
	if len(charted) > 0 {
		p.Add(page.Heading("Usage"))
	}
	for i := range charted {
		p.Add(v.card(&charted[i], series[i]))
	}
	p.Add(page.Heading("Method"), v.method())
	return p
}

func anchorOf(s explain.Subject) string {
	return strings.ToLower(s.Namespace + "_" + string(s.Kind) + "_" + s.Name)
}

func (v *view) figures() page.Figures {
	requests := func(label string, r size.Resource, total, change int64) page.Figure {
		move := render.TotalMove(r, total, change)
		return page.Figure{Label: label, Value: move[len(move)-1], Note: text.Rough(r, total) + " requested today"}
	}
	w, risk := v.Waste, ui.Good.Of("0")
	if v.AtRisk > 0 {
		risk = ui.Bad.Of(text.Count(v.AtRisk))
	}
	return page.Figures{
		{Label: "Saving a month", Value: render.Money(w), Note: fmt.Sprintf("%s freed, %s added",
			text.Dollars(w.MonthlySavingsMicros), text.Dollars(w.MonthlyIncreaseMicros))},
		requests("CPU at the targets", size.CPU, int64(w.CPUTotal), int64(w.CPUIncrease-w.CPUReduction)),
		requests("Memory at the targets", size.Memory, int64(w.MemoryTotal), int64(w.MemoryIncrease-w.MemoryReduction)),
		{Label: "At risk", Value: risk, Note: "of " + text.Plural(len(v.all), "workload")},
	}
}

func (v *view) bars() page.BarChart {
	bars := page.BarChart{Title: "The largest waste, a month"}
	for _, w := range slices.SortedStableFunc(slices.Values(v.Workloads), byWaste) {
		if net := summary.Net(w.Waste); net > 0 && len(bars.Bars) < maxCharted {
			bars.Bars = append(bars.Bars, page.Bar{Label: render.PlacedName(w.Subject, v.namespaces), Value: net, Text: ui.Accent.Of(text.Dollars(net))})
		}
	}
	return bars
}

func (v *view) card(w *explain.ScannedWorkload, all []explain.Series) page.Card {
	card := page.Card{ID: anchorOf(w.Subject), Title: render.PlacedName(w.Subject, v.namespaces)}
	for _, risk := range w.Risks {
		card.Blocks = append(card.Blocks, page.Paragraph{ui.Plain.Of(risk.Container + ": "), riskCell(risk)})
	}
	for _, c := range w.Containers {
		for _, series := range all {
			if r := series.Resource; series.Container == c.Name {
				card.Blocks = append(card.Blocks, page.TimeChart{
					Title: fmt.Sprintf("%s: %s", c.Name, r), Resource: r,
					Start: series.Start.Time, Step: render.StepOf(series.StepSeconds), Usage: series.Values,
					Levels: []chart.Level{
						{Name: "request", Value: c.Current.Request(r), Style: ui.Warn},
						{Name: "target", Value: targetOf(&c, r), Style: ui.Good},
						{Name: "limit", Value: c.Current.Limit(r), Style: ui.Bad},
					},
				})
			}
		}
	}
	return card
}

func (v *view) method() page.List {
	var method page.List
	for _, source := range v.Sources {
		method = append(method, ui.Prose(describeSource(source)+" Times are in UTC."))
	}
	method = append(method,
		ui.Prose("CPU and MEMORY are each pod's requests today. P95 is of the busiest hour of the day. "+
			"TARGET is the request that usage calls for, with its margins. CONF grows with the length of the history; while it is low, the margins are larger."),
		ui.Prose("Waste is the monthly cost of the requests above their targets, over all pods. A negative one needs more than it has. "+
			"The money is saved only once the freed room lets nodes go."))
	if len(v.Skipped) > 0 {
		method = append(method, ui.Prose("Skipped: "+text.List(v.Skipped, len(v.Skipped))+"."))
	}
	return method
}
