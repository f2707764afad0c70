package whatif

import (
	"cmp"
	"fmt"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// View prints a preview.
type View struct {
	*explain.Preview

	Namespaces, Wide bool
}

// Render prints all of it.
func (v View) Render(p *ui.Printer) {
	v.PrintSettings(p)
	v.PrintWorkloads(p)
	v.PrintCost(p)
	if v.Queried > 0 {
		p.Item(ui.MarkSkip, ui.Plain.F("Queried the usage of %s, where the stored evidence does not serve.", text.Plural(v.Queried, "workload")))
	}
	if len(v.Skipped) > 0 {
		p.Item(ui.MarkSkip, ui.Plain.F("Left out of both sides: %s.", text.List(v.Skipped, 4)))
	}
}

// PrintSettings opens with what the edit changes, and for how many workloads.
func (v View) PrintSettings(p *ui.Printer) {
	body := p.Heading("What if", ui.Plain.Of(" this edit were applied? Nothing is written."))
	shown, more := render.First(v.Settings, v.Wide)
	for _, s := range shown {
		body.Item(ui.Plain.Of(settings.Path(s.Container, s.Field)+":"), ui.Plain.Of(cmp.Or(s.Today, "unset")+" → "),
			ui.Accent.Of(cmp.Or(s.Value, "unset")), ui.Dim.Of(" for "+text.Plural(s.Workloads, "workload")))
	}
	body.Wrap(more...)
	p.Gap()
}

// PrintWorkloads has a row for each value that would fare differently.
func (v View) PrintWorkloads(p *ui.Printer) {
	table := ui.Table{Columns: []ui.Column{
		{Title: "NAMESPACE", Name: true, Omit: !v.Namespaces}, {Title: "WORKLOAD", Name: true}, {Title: "CONTAINER"}, {Title: "VALUE"},
		{Title: "NOW", Right: true}, {Title: "BEFORE", Right: true}, {Title: "AFTER", Right: true},
		{Title: "COST/MO", Right: true, Optional: !v.Wide}, {Title: "NOTE", Wrap: true},
	}}
	shown, more := render.First(v.Workloads, v.Wide || p.Width == 0)
	for i := range shown {
		w := &shown[i]
		for n, row := range rowsOf(w) {
			once := func(cell ui.Span) ui.Span { return render.Once(p.Width > 0, n == 0, cell) }
			table.Add(once(ui.Plain.Of(w.Namespace)), once(ui.Bold.Of(render.Name(w.Subject))), row.container, row.value,
				row.now, row.before, row.after, render.Once(true, n == 0, costChange(w.MonthlyCostChangeMicros)), row.note)
		}
	}
	if len(table.Rows) > 0 {
		p.Table(&table)
		p.Wrap(more...)
		p.Wrap(ui.Dim.Of("The riskiest come first. NOW is what the pods have; BEFORE and AFTER are the suggested sizes."))
	}
	p.Gap()
}

type row struct{ container, value, now, before, after, note ui.Span }

func rowsOf(w *explain.PreviewedWorkload) (rows []row) {
	fact := func(name, before, after string) {
		if before != after {
			absent := render.Absent
			rows = append(rows, row{absent, ui.Plain.Of(name), absent, absent, absent, ui.Warn.F("%s → %s", cmp.Or(before, "none"), cmp.Or(after, "none"))})
		}
	}
	fact("policy", w.PolicyBefore, w.Policy)
	if w.Policy != "" && (w.PolicyBefore != "" || w.ModeAfter.Resizes()) {
		fact("type", string(w.ModeBefore), string(w.ModeAfter))
	}
	for _, v := range affected(w) {
		r := v.resource
		rows = append(rows, row{
			ui.Plain.Of(v.Name), ui.Plain.Of(v.String()), ui.Plain.Of(render.Amount(r, v.of(v.Current))),
			ui.Plain.Of(render.Amount(r, v.of(v.Before))), render.Moved(r, v.of(v.Before), v.of(v.After)), noteOn(w, v),
		})
	}
	if len(rows) == 0 {
		fact("price", "today's", "the edit's")
	}
	return rows
}

func noteOn(w *explain.PreviewedWorkload, v value) ui.Span {
	var notes []string
	style := ui.Dim
	if reason := heldBy(v.Held, v.resource); reason != "" {
		notes = append(notes, "held: "+string(reason))
	} else if heldBy(v.HeldBefore, v.resource) != "" {
		notes = append(notes, "no longer held")
	}
	if risk := w.Risk; risk != nil && risk.Container == v.Name && risk.Resource == v.resource && risk.Limit == v.limit {
		notes, style = append(notes, risk.Message), ui.Warn
	}
	if next := v.next(); next > 0 {
		notes = append(notes, "pods get "+text.Size(v.resource, next)+" next")
	}
	return style.Of(strings.Join(notes, "; "))
}

func costChange(micros int64) ui.Span {
	switch {
	case micros > 0:
		return ui.Warn.Of("+" + text.Dollars(micros))
	case micros < 0:
		return ui.Good.Of(text.Dollars(micros))
	}
	return ui.Dim.Of(text.Dollars(0))
}

// PrintCost says how many workloads change, what the edit costs, and what would be held.
func (v View) PrintCost(p *ui.Printer) {
	cost := "The cost stays as it is."
	if change := v.MonthlyCostChangeMicros; change != 0 {
		way := "rises"
		if change < 0 {
			way = "falls"
		}
		cost = fmt.Sprintf("At the suggested sizes, the cost %s by %s a month.", way, text.Dollars(max(change, -change)))
	}
	p.Wrap(ui.Bold.F("%s of %s would change.", text.Count(len(v.Workloads)), text.Plural(len(v.Workloads)+v.Unchanged, "workload")), ui.Plain.Of(" "+cost))
	p.Wrap(render.AwaitingRollout(v.After)...)
	render.PrintToDo(p, v.Held, v.Namespaces)
}
