package render

import (
	"slices"

	"attune.io/attune/internal/text"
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
			if v.Fix != "" {
				p.Indented(4).Item(ui.Dim.Of("Fix:"), ui.Prose(v.Fix)...)
			}
		}
	}
}

// HeldTotals words, a line for each reason, what the gates keep out of a total.
func HeldTotals(held []explain.HeldTotal) (lines []ui.Text) {
	for _, h := range held {
		line := ui.Text{ui.Plain.Of("Held by "), ui.Warn.Of(string(h.Reason)), ui.Plain.Of(": " + text.Plural(h.Workloads, "workload"))}
		if worth := Worth(h.WorkloadSavings); worth != "" {
			line = append(line, ui.Plain.Of(", where the change "+worth))
		}
		lines = append(lines, append(line, ui.Plain.Of(".")))
	}
	return lines
}

// HoldCaveats says once for each cause that something of a workload is held.
func HoldCaveats(w *explain.Recommendation) (caveats []string) {
	for _, h := range w.Held {
		v := h.Verdicts[0]
		// CaveatsOf says what is wrong with the data.
		if v.Message == w.Measurement.Message || v.Reason == v1alpha1.ReasonInsufficientData {
			continue
		}
		caveat := "held: " + text.Sentence(v.Message)
		if v.Fix != "" {
			caveat += " Fix: " + v.Fix
		}
		if !slices.Contains(caveats, caveat) {
			caveats = append(caveats, caveat)
		}
	}
	return caveats
}
