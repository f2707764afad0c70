package list

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/chart"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

const (
	longTime   = "2 Jan 2006 15:04"
	notTheBill = "This is the price of requests, against the original sizes. A bill falls only when the freed room lets nodes go."
)

// realizedView writes the report of `savings --since`.
type realizedView struct {
	realizedCommand

	report *explain.Savings
	parts  []selection.Part
	days   []time.Time
	// asked is the time of --since, which may be before all that is kept.
	asked time.Time
}

func (v *realizedView) write() error {
	s := v.scope.Session
	switch v.output.Format {
	case cmdline.FormatCSV:
		return cmdline.WriteCSV(s.Out, v.sheet())
	case cmdline.FormatMarkdown:
		return v.page().WriteMarkdown(s.Out)
	case cmdline.FormatHTML:
		return v.page().WriteHTML(s.Out)
	default:
		return v.output.Print(s, v.report, v.print)
	}
}

func (v *realizedView) print(p *ui.Printer) {
	total := v.report.Total.Realized
	if len(total.Days) == 0 {
		v.scope.SayNone("pod has had a size from the agent since "+v.since(), v.parts, "Only policies that resize fill the ledger, and %s shows what they would free.", ui.Attune("savings"))
		p = v.scope.Session.Stderr()
	} else {
		p.Table(new(v.table()))
		v.printCharts(p)
		p.Gap()
		p.Wrap(ui.Bold.F("Since %s: ", v.since()), ui.Plain.Of(summary.FreedAndAdded(total.RealizedAmounts)+"."))
		p.Wrap(ui.Dim.Of(notTheBill))
	}
	for _, note := range v.notes() {
		p.Item(ui.MarkWarn, ui.Plain.Of(note))
	}
}

func (v *realizedView) since() string { return v.report.Period.Since.UTC().Format(longTime) + " UTC" }

func (v *realizedView) table() ui.Table {
	table := ui.Table{Columns: append(v.by.Columns(v.scope.ManyClusters(), v.scope.AllNamespaces),
		ui.Column{Title: "CORE-HOURS", Right: true}, ui.Column{Title: "GIB-HOURS", Right: true},
		ui.Column{Title: "FREED", Right: true, Optional: true}, ui.Column{Title: "ADDED", Right: true, Optional: true},
		ui.Column{Title: "REALIZED", Right: true}, ui.Column{Title: "LEFT/MO", Right: true, Optional: true},
	)}
	for _, g := range v.report.Groups {
		r := g.Realized
		net := netMoney(r)
		if r.Estimated {
			net = net.Style.Of("~" + net.Text)
		}
		table.AddText(append(grouping.Cells(g.Group),
			ui.Text{ui.Plain.Of(summary.Hours(r.CPUCoreHours))}, ui.Text{ui.Plain.Of(summary.Hours(r.MemoryGiBHours))},
			ui.Text{ui.Plain.Of(text.Dollars(r.Freed.Micros))}, ui.Text{ui.Plain.Of(text.Dollars(r.Added.Micros))},
			ui.Text{net}, ui.Text{ui.Dim.Of(text.Dollars(summary.Net(g.WorkloadSavings)))},
		)...)
	}
	return table
}

// chart shows dollars or, where prices are zero, core-hours. It also returns which.
func (v *realizedView) chart() (c page.DayChart, unit string) {
	total, value := v.report.Total.Realized, func(a explain.RealizedAmount) int64 { return a.Micros }
	if unit, c.Format = "Dollars", text.Dollars; total.Freed.Micros == 0 && total.Added.Micros == 0 {
		const parts = 1000
		unit, c.Format = "Core-hours", func(n int64) string { return summary.Hours(float64(n) / parts) }
		value = func(a explain.RealizedAmount) int64 { return int64(a.CPUCoreHours * parts) }
	}
	c.Title = unit + " freed, and below the axis added, by day in UTC"
	rest := total.Days
	for _, date := range v.days {
		day := page.Day{Date: date}
		if len(rest) > 0 && rest[0].Date == date.Format(time.DateOnly) {
			day.Gain, day.Loss, day.Estimated, rest = value(rest[0].Freed), value(rest[0].Added), rest[0].Estimated, rest[1:]
		}
		c.Days = append(c.Days, day)
	}
	return c, unit
}

// printCharts draws what was freed and, in less room, what was added.
func (v *realizedView) printCharts(p *ui.Printer) {
	days, unit := v.chart()
	draw := func(side string, height int, value func(page.Day) int64) {
		c, legend := chart.Chart{Format: days.Format, Height: height}, ""
		for i, day := range days.Days {
			c.Values = append(c.Values, cmp.Or(value(day), chart.Gap))
			c.Labels = append(c.Labels, chart.Label{Index: i, Text: day.Date.Format("2 Jan") + " "})
			if day.Estimated {
				c.Marks, legend = append(c.Marks, i), "  "+chart.Mark(p)+" estimated"
			}
		}
		if slices.Max(c.Values) > 0 {
			p.Gap()
			p.Line(ui.Bold.F("%s %s, by day in UTC", unit, side), ui.Dim.Of(legend))
			c.Draw(p)
		}
	}
	draw("freed", 6, func(day page.Day) int64 { return day.Gain })
	draw("added", 2, func(day page.Day) int64 { return day.Loss })
}

// notes says what the figures leave out, or only estimate.
func (v *realizedView) notes() (notes []string) {
	period := v.report.Period
	var down time.Duration
	var past []string
	for _, gap := range period.Gaps {
		where := ""
		if gap.Context != "" {
			where = " in " + gap.Context
		}
		if gap.To.Equal(&period.Until) {
			notes = append(notes, fmt.Sprintf("Some of the ledger%s has not been written since %s UTC. The next day is estimated from the last rates, and later ones are not counted.",
				where, gap.From.UTC().Format(longTime)))
			continue
		}
		down += gap.To.Sub(gap.From.Time)
		past = append(past, fmt.Sprintf("%s from %s%s", text.Duration(gap.To.Sub(gap.From.Time)), gap.From.UTC().Format("2 Jan 15:04"), where))
	}
	if slices.Reverse(past); len(past) > 0 {
		notes = append(notes, fmt.Sprintf("The agent was down for up to %s, so the figures marked ~ are estimated for that time: %s.", text.Duration(down), text.List(past, 3)))
	}
	if period.EvenedBefore != nil {
		notes = append(notes, "Before "+period.EvenedBefore.UTC().Format("2 Jan 2006")+", some days show the mean of their week or month.")
	}
	if period.Since.Sub(v.asked) >= time.Second {
		notes = append(notes, "The ledger keeps 13 months, so the report begins on "+period.Since.UTC().Format("2 Jan 2006")+".")
	}
	return notes
}

// sheet has a row for each group and day, which a spreadsheet can sum either way.
func (v *realizedView) sheet() [][]string {
	rows := [][]string{strings.Fields(`date context namespace name cpu_core_hours memory_gib_hours dollars freed_cpu_core_hours freed_memory_gib_hours
		freed_dollars added_cpu_core_hours added_memory_gib_hours added_dollars estimated`)}
	number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	for _, g := range v.report.Groups {
		for _, day := range g.Realized.Days {
			row := []string{day.Date, g.Context, g.Namespace, g.Name}
			for _, a := range []explain.RealizedAmount{day.RealizedAmount, day.Freed, day.Added} {
				// Whole cents would not add up over many small rows.
				row = append(row, number(a.CPUCoreHours), number(a.MemoryGiBHours), number(float64(a.Micros)/1e6))
			}
			rows = append(rows, append(row, strconv.FormatBool(day.Estimated)))
		}
	}
	slices.SortStableFunc(rows[1:], func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return rows
}

func (v *realizedView) page() *page.Page {
	total := v.report.Total.Realized
	amounts := func(a explain.RealizedAmount) string {
		return fmt.Sprintf("%s core-hours and %s GiB-hours", summary.Hours(a.CPUCoreHours), summary.Hours(a.MemoryGiBHours))
	}
	p := &page.Page{
		Title:    "Attune realized savings",
		Subtitle: fmt.Sprintf("From %s to %s UTC, %s", v.report.Period.Since.UTC().Format(longTime), v.report.Period.Until.UTC().Format(longTime), v.scope.Where(v.parts)),
	}
	p.Add(page.Figures{
		{Label: "Realized", Value: netMoney(total), Note: amounts(total.RealizedAmount)},
		{Label: "Freed", Value: ui.Plain.Of(text.Dollars(total.Freed.Micros)), Note: amounts(total.Freed)},
		{Label: "Added", Value: ui.Plain.Of(text.Dollars(total.Added.Micros)), Note: amounts(total.Added)},
		{Label: "Left to save", Value: ui.Plain.Of(text.Dollars(summary.Net(v.report.Total.WorkloadSavings))), Note: "a month, with today's settings"},
	}, page.Paragraph{ui.Dim.Of(notTheBill)})
	for _, note := range v.notes() {
		p.Add(page.Paragraph{ui.Warn.Of(note)})
	}
	days, _ := v.chart()
	p.Add(days, page.Heading("By "+v.by.Noun()), page.Table{Table: v.table()})
	for _, failure := range v.report.Errors {
		p.Add(page.Paragraph{ui.Warn.F("Cluster %s could not be read, and is left out.", failure.Context)})
	}
	return p
}

func netMoney(r *explain.Realized) ui.Span {
	return render.Money(v1alpha1.WorkloadSavings{MonthlySavingsMicros: r.Freed.Micros, MonthlyIncreaseMicros: r.Added.Micros})
}
