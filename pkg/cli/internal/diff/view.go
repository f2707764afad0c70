package diff

import (
	"fmt"
	"strings"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/templates"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

func printDiff(p *ui.Printer, diff *templates.Diff, namespaces bool) {
	if diff.Preview != nil {
		whatif.View{Preview: diff.Preview, Namespaces: namespaces}.Render(p)
		p.Gap()
	}
	diff.PrintHeld(p)
	for _, w := range diff.Workloads {
		p.Gap()
		p.Line(ui.Bold.F("--- %s/%s (template)", w.Namespace, w.Object))
		p.Line(ui.Bold.F("+++ %s/%s (suggested by policy %s)", w.Namespace, w.Object, w.Policy))
		for _, c := range w.Containers {
			kind := "container"
			if c.Sidecar {
				kind = "sidecar"
			}
			printHunk(p, kind+" "+c.Name, c.SizeDiff)
			for _, r := range size.Resources {
				if reason := c.Reasons[r]; reason != "" {
					comment(p, string(r)+": "+reason)
				}
			}
		}
		if w.Pod != nil {
			printHunk(p, "pod", *w.Pod)
		}
		for _, move := range w.HPATargets {
			p.Line(ui.Accent.F("@@ HPA %s, %s target @@", move.HPA, move.Label()))
			p.Line(ui.Bad.F("- averageUtilization: %d", move.From))
			p.Line(ui.Good.F("+ averageUtilization: %d", move.To))
		}
		if worth := render.Worth(w.Savings); worth != "" {
			comment(p, "This "+worth+".")
		}
	}
	if len(diff.Workloads) > 0 {
		p.Gap()
		render.PrintTotal(p, diff.Total)
	}
}

func comment(p *ui.Printer, remark string) { p.Item(ui.Dim.Of("#"), ui.Dim.Of(remark)) }

func printHunk(p *ui.Printer, title string, diff explain.SizeDiff) {
	if diff.From == diff.To {
		return
	}
	p.Line(ui.Accent.F("@@ %s @@", title))
	p.Line(ui.Plain.Of(" resources:"))
	printAmounts(p, edit.Request, diff)
	printAmounts(p, edit.Limit, diff)
}

func printAmounts(p *ui.Printer, field edit.Field, diff explain.SizeDiff) {
	line := func(style ui.Style, sign string, depth int, content string) {
		p.Line(style.Of(sign + strings.Repeat("  ", depth) + content))
	}
	switch {
	case field.Of(diff.From, size.CPU)+field.Of(diff.From, size.Memory) > 0:
		line(ui.Plain, " ", 1, string(field)+":")
	case field.Of(diff.To, size.CPU)+field.Of(diff.To, size.Memory) > 0:
		line(ui.Good, "+", 1, string(field)+":")
	}
	for _, r := range size.Resources {
		from, to := field.Of(diff.From, r), field.Of(diff.To, r)
		value := func(amount int64) string { return fmt.Sprintf("%s: %s", r, size.Format(r, amount)) }
		if from == to && from != 0 {
			line(ui.Plain, " ", 2, value(from))
		}
		if from != to && from != 0 {
			line(ui.Bad, "-", 2, value(from))
		}
		if from != to {
			line(ui.Good, "+", 2, value(to))
		}
	}
}
