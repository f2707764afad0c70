package render

import (
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Worth words what a change would save or cost. It is empty for one that has no price.
func Worth(s v1alpha1.WorkloadSavings) string {
	switch net := summary.Net(s); {
	case net > 0:
		return "saves " + text.Dollars(net) + " a month"
	case net < 0:
		return "costs " + text.Dollars(-net) + " more a month"
	}
	return ""
}

// PrintHolds gives each held move with its worth, and under it every reason with its fix. The
// moves of one workload that are held alike share their reasons.
func PrintHolds(p *ui.Printer, holds []explain.WorkloadHold, forced bool) {
	label := ui.Warn.Of("held:")
	if forced {
		label = ui.Bad.Of("forced:")
	}
	for i, h := range holds {
		line := slices.Concat(ui.Text{ui.Bold.Of(PlacedName(h.Subject, true)), ui.Plain.Of(": " + h.Container + " ")},
			Joined(Moves(v1alpha1.Sizes{h.Container: h.From}, v1alpha1.Sizes{h.Container: h.To})))
		if worth := Worth(h.Savings); worth != "" {
			line = append(line, ui.Plain.Of(", which "+worth))
		}
		p.Item(label, line...)
		if i+1 < len(holds) && holds[i+1].Subject == h.Subject &&
			slices.EqualFunc(h.Verdicts, holds[i+1].Verdicts, func(a, b v1alpha1.Verdict) bool { return a.Message == b.Message }) {
			continue
		}
		for _, v := range h.Verdicts {
			p.Indented(2).Wrap(append(ui.Text{ui.Dim.Of(string(v.Reason) + ": ")}, ui.Prose(ui.Capital(text.Sentence(v.Message)))...)...)
			PrintFix(p.Indented(2), v, true)
		}
	}
}

// HoldCaveats says once for each cause that something of a workload is held.
func HoldCaveats(w *explain.Recommendation) (caveats []string) {
	for _, h := range w.Held {
		v := h.Verdicts[0]
		// CaveatsOf says what is wrong with the data.
		if v.Message == w.Measurement.Message || v.Reason == v1alpha1.ReasonInsufficientData {
			continue
		}
		caveat := "held (" + string(v.Reason) + "). " + ui.Capital(text.Sentence(v.Message))
		if fix := verdict.FixOf(v); len(fix.Commands) > 0 {
			caveat += " Fix: " + strings.TrimSpace(fix.Text+" `"+verdict.Render(verdict.Fix{Commands: fix.Commands}, nil)+"`")
		} else if fix.Text != "" {
			caveat += " Fix: " + fix.Text
		}
		if !slices.Contains(caveats, caveat) {
			caveats = append(caveats, caveat)
		}
	}
	return caveats
}

// Covered words a coverage that is not whole, after a subject and its verb.
func Covered(opening string, c *explain.Coverage) ui.Text {
	if c == nil || c.CPUPercent == 100 && c.MemoryPercent == 100 {
		return nil
	}
	return ui.Text{ui.Plain.F("%s %g%% of the CPU and %g%% of the memory that running pods request.", opening, c.CPUPercent, c.MemoryPercent)}
}

// PrintFix keeps each command ready to paste. The report's commands
// have their connection flags already.
func PrintFix(p *ui.Printer, v v1alpha1.Verdict, withEffect bool) {
	label, fix := ui.Dim.Of("Fix: "), verdict.FixOf(v)
	switch {
	case len(fix.Commands) > 0:
		line := ui.Text{ui.Code(verdict.Render(verdict.Fix{Commands: fix.Commands}, nil))}
		if fix.Text != "" {
			line = append(ui.Prose(ui.Capital(fix.Text)+": "), line...)
		}
		p.Item(label, line...)
	case strings.Contains(fix.Text, "kubectl "):
		// A stored verdict may have its command inside the text, so that is left as it is.
		p.Item(label, ui.Code(fix.Text))
		if len(p.Connection) > 0 {
			p.Item(ui.Dim.Of("Add: "), p.Command(verdict.Command(p.Connection)))
		}
	case fix.Text != "":
		p.Item(label, ui.Prose(ui.Capital(text.Sentence(fix.Text)))...)
	}
	if fix.Effect != "" && withEffect {
		p.Item(ui.Dim.Of("Effect:"), ui.Prose(ui.Capital(text.Sentence(fix.Effect)))...)
	}
}
