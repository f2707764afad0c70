package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// printSizes sets what the pods have beside what they should have.
func (v *view) printSizes(p *ui.Printer, w *explain.Workload) {
	comparing := w.Today != nil
	table := ui.Table{InProse: true, Columns: []ui.Column{
		{Title: "CONTAINER", Name: true}, {}, {Title: "TEMPLATE", Right: true, Omit: comparing}, {Title: "CURRENT", Right: true},
		{Title: "NEXT", Right: true}, {Title: "TARGET", Right: true}, {Title: "CONF", Right: true, Optional: true},
	}}
	for i := range w.Containers {
		c, name := &w.Containers[i], ui.Plain.Of(w.Containers[i].Name)
		for _, r := range size.Resources {
			for _, field := range edit.Fields {
				label, isLimit := string(r), field == edit.Limit
				if isLimit {
					label += " limit"
				}
				if isLimit && c.Current.Limit(r) == 0 {
					continue
				}
				next, target := sizeResults(c, containerIn(w.Today, c.Name), r, field.Of)
				confidence := ui.Span{}
				if sure, known := c.Confidence[r]; known && !isLimit {
					confidence = ui.Plain.Of(text.Percent(size.Ratio(sure)))
				}
				table.AddText(ui.Text{name}, ui.Text{ui.Dim.Of(label)}, ui.Text{ui.Plain.Of(render.Amount(r, field.Of(c.Template, r)))},
					ui.Text{ui.Plain.Of(render.Amount(r, field.Of(c.Current, r)))}, next, target, ui.Text{confidence})
				name = ui.Span{}
			}
		}
	}
	if len(table.Rows) == 0 {
		return
	}
	body := p.Indented(2)
	body.Table(&table)
	body.Gap()
	printSaving(body, w)
}

func containerIn(today *explain.Today, name string) *explain.ContainerRecommendation {
	if today == nil {
		return nil
	}
	if i := slices.IndexFunc(today.Containers, func(c explain.ContainerRecommendation) bool { return c.Name == name }); i >= 0 {
		return &today.Containers[i]
	}
	return &explain.ContainerRecommendation{}
}

// sizeResults gives the next and target cells. In a preview, today's value leads
// those that differ.
func sizeResults(c, today *explain.ContainerRecommendation, r size.Resource, of func(v1alpha1.Size, size.Resource) int64) (next, target ui.Text) {
	cell := func(pick func(*explain.ContainerRecommendation) *v1alpha1.Size) ui.Text {
		value := func(from *explain.ContainerRecommendation) ui.Span {
			if _, recommended := from.Confidence[r]; !recommended || pick(from) == nil {
				return render.Absent
			}
			return render.Moved(r, of(c.Current, r), of(*pick(from), r))
		}
		if today != nil && value(today).Text != value(c).Text {
			return ui.Text{ui.Dim.Of(value(today).Text + " → "), value(c)}
		}
		return ui.Text{value(c)}
	}
	return cell(func(c *explain.ContainerRecommendation) *v1alpha1.Size { return c.Next }),
		cell(func(c *explain.ContainerRecommendation) *v1alpha1.Size { return c.Target })
}

func printSaving(p *ui.Printer, w *explain.Workload) {
	s := w.Savings
	if s.CPUReduction+s.CPUIncrease != 0 || s.MemoryReduction+s.MemoryIncrease != 0 || w.Today != nil {
		line := slices.Concat(ui.Text{ui.Plain.F("Over %s: ", text.Plural(w.Pods, "pod"))}, render.RequestTotals(s), ui.Text{ui.Plain.Of(". ")}, render.Monthly(s))
		if w.Today != nil {
			line = append(line, ui.Dim.F(" Today's saving is %s.", text.Dollars(summary.Net(w.Today.Savings))))
		}
		p.Wrap(line...)
	}
	if s.Note != "" {
		p.Item(ui.MarkWarn, ui.Plain.Of(ui.Capital(text.Sentence(s.Note))))
	}
}

func (v *view) printData(p *ui.Printer, w *explain.Workload) {
	if w.Receipt == nil {
		return
	}
	evidence, body := &w.Receipt.Evidence, p.Heading("Data")
	query := evidence.Query
	body.Field("Source", labelWidth, ui.Plain.Of(strings.TrimSpace(query.Backend+" "+query.Address)))
	if found := w.Measurement.Discovery; found.Address != "" {
		body.Field("Found", labelWidth, ui.Plain.Of(found.Reason))
	}
	if query.StepSeconds > 0 && query.Backend != string(settings.BackendVPA) {
		step := render.StepOf(query.StepSeconds)
		body.Field("Window", labelWidth, ui.Plain.F("%s of %s, every %s, up to %s (%s)",
			text.Duration(spanOf(evidence)+step), text.Duration(query.End.Sub(query.Start.Time)+step), text.Duration(step),
			text.Clock(query.End.Time, v.now), text.Relative(query.End.Time, v.now)))
	}
	told := w.Outlook != nil && slices.ContainsFunc(w.Outlook.Verdicts, func(verdict v1alpha1.VerdictSummary) bool {
		return verdict.Message == w.Measurement.Message
	})
	if state := w.Measurement.State; state != "" && state != v1alpha1.MeasurementFresh {
		body.Item(ui.MarkWarn, ui.Plain.Of("This is the last usable data, and it is no longer current."))
	}
	if w.Measurement.Message != "" && !told {
		body.Item(ui.MarkWarn, ui.Plain.Of(ui.Capital(text.Sentence(w.Measurement.Message))))
	}
	for _, warning := range evidence.Warnings {
		body.Item(ui.MarkWarn, ui.Plain.Of("The backend warns: "+warning))
	}
}

// spanOf measures the longest history from the samples themselves.
func spanOf(evidence *v1alpha1.Evidence) (longest time.Duration) {
	for _, c := range evidence.Containers {
		for _, usage := range []*v1alpha1.Usage{c.CPU, c.Memory} {
			if usage != nil {
				longest = max(longest, usage.Newest.Sub(usage.Oldest.Time))
			}
		}
	}
	return longest
}

// printContainers shows each resource's way from usage to a request.
func (v *view) printContainers(p *ui.Printer, w *explain.Workload) {
	var names []string
	for _, c := range w.Containers {
		names = append(names, c.Name)
	}
	if w.Receipt != nil {
		for _, c := range w.Receipt.Containers {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		for _, r := range size.Resources {
			noted := slices.ContainsFunc(w.Notes, func(note explain.Note) bool { return note.Container == name && note.Resource == r })
			if w.Receipt != nil || noted {
				v.printResource(p, w, name, r)
			}
		}
	}
}

func (v *view) printResource(p *ui.Printer, w *explain.Workload, container string, r size.Resource) {
	var usage *v1alpha1.Usage
	if w.Receipt != nil {
		usage = recommend.UsageOf(&w.Receipt.Evidence, container, r)
	}
	body := p.Heading(container+" "+string(r), ui.Dim.Of(" · "+usageLine(r, usage)))
	v.printCharts(body, w, container, r)
	if derivation := w.Receipt.Derivation(container, r); derivation != nil {
		var today *v1alpha1.Derivation
		if w.Today != nil {
			today = w.Today.Receipt.Derivation(container, r)
		}
		printSteps(body, r, derivation, today)
		printChoice(body, r, recommend.ChoiceIn(w.Receipt, container, r))
	}
	printNotes(body, w.Notes, container, string(r))
}

func usageLine(r size.Resource, usage *v1alpha1.Usage) string {
	switch {
	case usage == nil:
		return "no samples"
	case usage.Given > 0:
		return "the backend gives " + text.Size(r, usage.Given)
	}
	whole := func(amount int64) string { return text.Size(r, size.RoundUp(r, amount)) }
	return fmt.Sprintf("p50 %s, p95 %s, p99 %s, peak %s in %s",
		whole(usage.Window.P50), whole(usage.Window.P95), whole(usage.Window.P99), whole(usage.Peak), text.Plural(usage.Points, "point"))
}

// printSteps names the two results in the chain: the target, and the next size.
func printSteps(p *ui.Printer, r size.Resource, d, today *v1alpha1.Derivation) {
	table := ui.Table{InProse: true, Columns: []ui.Column{{}, {Right: true}, {}, {Right: true}, {}, {Omit: today == nil}, {Wrap: true}}}
	for i, step := range d.Steps {
		before, arrow, after := ui.Plain.Of(text.Size(r, step.Before)), ui.Dim.Of("→"), ui.Plain.Of(text.Size(r, step.After))
		if i == 0 {
			before, arrow = ui.Span{}, ui.Span{}
		}
		result := map[v1alpha1.StepName]string{v1alpha1.StepBounds: "target", v1alpha1.StepChangeFilter: "next"}[step.Name]
		if result != "" {
			after.Style = ui.Bold
		}
		was := ui.Span{}
		for _, old := range cmp.Or(today, &v1alpha1.Derivation{}).Steps {
			if old.Name == step.Name && old.After != step.After {
				was = ui.Accent.Of("today " + text.Size(r, old.After))
			}
		}
		table.Add(ui.Plain.Of(string(step.Name)), before, arrow, after, ui.Bold.Of(result), was, ui.Dim.Of(step.Note))
	}
	table.Columns[5].Omit = !slices.ContainsFunc(table.Rows, func(row []ui.Text) bool { return row[5][0].Text != "" })
	p.Table(&table)
}

func (v *view) printQueries(p *ui.Printer, w *explain.Workload) {
	if w.Receipt == nil || w.Receipt.Evidence.Query.CPU+w.Receipt.Evidence.Query.Memory == "" {
		return
	}
	query := w.Receipt.Evidence.Query
	body := p.Heading("Queries", ui.Dim.F(" · from %s to %s, step %ds",
		query.Start.UTC().Format(time.RFC3339), query.End.UTC().Format(time.RFC3339), query.StepSeconds))
	cut := false
	for _, one := range [][2]string{{"cpu", query.CPU}, {"memory", query.Memory}} {
		label := one[0]
		for _, line := range queryLines(one[1], body.Room()-labelWidth-1) {
			// Only a single string can be too long.
			tooLong := p.Width > 0 && len(strings.TrimSpace(line)) > p.Width-labelWidth-3
			body.Field(label, labelWidth, ui.Span{Text: strings.TrimSpace(line), Unbroken: !tooLong})
			label, cut = "", cut || tooLong
		}
	}
	if cut {
		body.Wrap(ui.Dim.Of("A string is broken to fit. To copy a query, pipe this report."))
	}
}

// queryLines breaks a query only outside its strings, so that it can still be pasted.
func queryLines(query string, width int) (lines []string) {
	for _, piece := range ui.CutAfter(query, " ,({") {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(piece) <= width {
			lines[last] += piece
		} else if piece = strings.TrimLeft(piece, " "); piece != "" {
			lines = append(lines, piece)
		}
	}
	return lines
}

// printChoice shows why Adaptive's size beat a smaller and a larger one.
func printChoice(p *ui.Printer, r size.Resource, choice *recommend.Choice) {
	if choice == nil {
		return
	}
	points := func(cost size.Ratio) float64 { return float64(cost) / float64(size.Percent) }
	table := ui.Table{InProse: true, Columns: []ui.Column{
		{}, {Title: "SIZE", Right: true}, {Title: "CHANCE SHORT", Right: true},
		{Title: "PRICE", Right: true}, {Title: "RISK", Right: true}, {Title: "SUM", Right: true},
	}}
	for _, o := range choice.Options {
		style := ui.Plain
		if o.Role == recommend.RoleChosen {
			style = ui.Bold
		}
		table.Add(style.Of(string(o.Role)), style.Of(text.Size(r, o.Request)), style.Of(render.FinePercent(points(o.Chance))),
			style.F("%+.1f", points(o.Price)), style.F("%.1f", points(o.Risk)), style.F("%.1f", points(o.Price+o.Risk)))
	}
	p.Gap()
	p.Table(&table)
	legend := "The least sum wins. Price and risk are in points, of which one is worth about 1% of the size."
	if choice.Needed > 0 {
		legend += fmt.Sprintf(" This resize gains %.1f, and must gain over %.1f.", points(choice.Gain), points(choice.Needed))
	}
	p.Wrap(ui.Dim.Of(legend))
}
