package render

import (
	"cmp"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func CaveatsOf(w *explain.Recommendation) []string {
	var caveats []string
	switch m := w.Measurement; {
	case m.State == "":
		caveats = append(caveats, "not measured yet")
	case m.State != v1alpha1.MeasurementFresh:
		caveats = append(caveats, "data is "+strings.ToLower(string(m.State))+": "+m.Message)
	case w.Progress.Collected < w.Progress.Required:
		caveats = append(caveats, "collecting, "+Progress(w.Progress))
	case w.Mode == v1alpha1.UpdateObserve:
		caveats = append(caveats, "Observe only collects data")
	case m.Message != "":
		caveats = append(caveats, m.Message)
	}
	for _, c := range w.Containers {
		if c.Pending == nil {
			continue
		}
		for _, r := range size.Resources {
			if pending := c.Pending.Request(r); pending != c.Current.Request(r) {
				caveats = append(caveats, c.Name+" has "+Amount(r, c.Current.Request(r))+" "+string(r)+", with "+Amount(r, pending)+" pending")
			}
		}
	}
	if w.Savings.Note != "" {
		caveats = append(caveats, w.Savings.Note)
	}
	return caveats
}

// CaveatList gives each caveat once, with the workloads that it is about.
type CaveatList struct {
	order []string
	names map[string][]string
}

func (l *CaveatList) Add(name string, caveats []string) {
	if l.names == nil {
		l.names = map[string][]string{}
	}
	for _, caveat := range caveats {
		if l.names[caveat] == nil {
			l.order = append(l.order, caveat)
		}
		l.names[caveat] = append(l.names[caveat], name)
	}
}

// Lines has the commonest first.
func (l *CaveatList) Lines() []ui.Text {
	slices.SortStableFunc(l.order, func(a, b string) int { return cmp.Compare(len(l.names[b]), len(l.names[a])) })
	lines := make([]ui.Text, len(l.order))
	for i, caveat := range l.order {
		lines[i] = ui.Prose(text.List(l.names[caveat], 3) + ": " + text.Sentence(caveat))
	}
	return lines
}

func PrintCaveats(p *ui.Printer, lines []ui.Text, wide bool) {
	const most = 10
	for i, line := range lines {
		if i == most && !wide {
			p.Wrap(ui.Dim.F("  and %d more; -o wide lists them", len(lines)-most))
			break
		}
		p.Item(ui.MarkWarn, line...)
	}
}

func Progress(p v1alpha1.Progress) string {
	return text.Count(p.Collected) + " of " + text.Plural(p.Required, "point")
}

func PrintTotal(p *ui.Printer, total explain.Total) {
	p.Wrap(slices.Concat(
		ui.Text{ui.Bold.F("%s, %s: ", text.Plural(total.Workloads, "workload"), text.Plural(total.Pods, "pod"))},
		RequestTotals(total.WorkloadSavings), ui.Text{ui.Plain.Of(".")})...)
	p.Wrap(Monthly(total.WorkloadSavings)...)
}

func RequestTotals(s v1alpha1.WorkloadSavings) ui.Text {
	return Joined([]ui.Text{
		append(ui.Text{ui.Plain.Of("cpu ")}, TotalMove(size.CPU, int64(s.CPUTotal), int64(s.CPUIncrease-s.CPUReduction))...),
		append(ui.Text{ui.Plain.Of("memory ")}, TotalMove(size.Memory, int64(s.MemoryTotal), int64(s.MemoryIncrease-s.MemoryReduction))...),
	})
}

func TotalMove(r size.Resource, total, change int64) ui.Text {
	if change == 0 {
		return ui.Text{ui.Plain.Of(text.Rough(r, total))}
	}
	return ui.Text{ui.Plain.Of(text.Rough(r, total) + " → "), Moved(r, total, total+change).Style.Of(text.Rough(r, total+change))}
}

func Monthly(s v1alpha1.WorkloadSavings) ui.Text {
	saved, added, net := text.Dollars(s.MonthlySavingsMicros), text.Dollars(s.MonthlyIncreaseMicros), summary.Net(s)
	line := ui.Text{ui.Plain.Of("That saves "), Money(s), ui.Plain.Of(" a month")}
	if net < 0 {
		line = ui.Text{ui.Plain.Of("That costs "), ui.Warn.Of(text.Dollars(-net)), ui.Plain.Of(" more a month")}
	}
	switch {
	case s.MonthlySavingsMicros == 0 && s.MonthlyIncreaseMicros == 0:
		return ui.Text{ui.Plain.Of("The cost stays as it is.")}
	case s.MonthlySavingsMicros != 0 && s.MonthlyIncreaseMicros != 0:
		return append(line, ui.Plain.F(" (%s freed, %s added where it is needed).", saved, added))
	}
	return append(line, ui.Plain.Of("."))
}
