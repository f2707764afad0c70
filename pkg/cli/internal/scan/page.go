package scan

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/spend"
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
func (v *view) page(context string, money *spend.Spend, charted []explain.ScannedWorkload, series [][]explain.Series) *page.Page {
	title := "Attune scan"
	if context != "" {
		title += " of " + context
	}
	p := &page.Page{Title: title, Subtitle: fmt.Sprintf("%s and %s %s, %s", text.Plural(v.Total.Workloads, "workload"),
		text.Plural(v.Total.Pods, "pod"), v.where, v.At.UTC().Format("2 Jan 2006 15:04 UTC"))}
	risk := page.Figure{Label: "At risk", Value: ui.Good.Of("0"), Note: "of " + text.Plural(len(v.all), "workload") + " have too little"}
	if v.AtRisk > 0 {
		risk.Value = ui.Bad.Of(text.Count(v.AtRisk))
	}
	money.Possible, money.Ready, money.Held = v.Waste, v.Total.WorkloadSavings, v.Held
	p.Add(money.Blocks(risk)...)
	if v.Groups != nil {
		p.Add(page.Heading("By "+v.by.Noun()), page.Table{Table: v.groupTable()})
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
	p.Add(page.Heading("Waste"), page.Paragraph(slices.Concat(ui.Text{ui.Plain.Of("At the targets: ")}, render.RequestTotals(v.Waste), ui.Text{ui.Plain.Of(".")})))
	if bars := v.bars(); len(bars.Bars) > 0 {
		p.Add(bars)
	}
	p.Add(linked(v.sizeTable(true, true)))
	if len(v.Workloads) < len(v.all) {
		p.Add(page.Paragraph{ui.Dim.F("These are the first %s of %s.", text.Count(len(v.Workloads)), text.Plural(len(v.all), "workload"))})
	}
	if caveats := slices.DeleteFunc(slices.Concat(v.reach(), []ui.Text{v.bill()}, v.caveats(v.all, true)), func(line ui.Text) bool { return line == nil }); len(caveats) > 0 {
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
	return strings.ToLower(strings.TrimSuffix(s.Namespace+"_"+string(s.Kind)+"_"+s.Name+"_"+strings.Trim(s.Pool, "()"), "_"))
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
		ui.Prose("Waste is the monthly cost of the requests above their targets, for the pods that ran on average. A negative one needs more than it has."))
	if len(v.Skipped) > 0 {
		method = append(method, ui.Prose("Skipped: "+text.List(v.Skipped, len(v.Skipped))+"."))
	}
	return method
}
