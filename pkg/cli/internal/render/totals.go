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

// CaveatsOf lists what limits a recommendation's worth.
func CaveatsOf(w *explain.Recommendation) []string {
	var caveats []string
	switch m := w.Measurement; {
	case m.State == "":
		caveats = append(caveats, "not measured yet")
	case m.State != v1alpha1.MeasurementFresh:
		caveats = append(caveats, "data is "+strings.ToLower(string(m.State))+": "+m.Message)
		if summary.Net(w.Savings) != 0 {
			caveats = append(caveats, "the total leaves out a saving that has no fresh data")
		}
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

// Groups collects names under keys, and keeps the keys in the order in which they came.
type Groups[K comparable] struct {
	Keys  []K
	Names map[K][]string
}

// Add puts a name under each of the keys.
func (g *Groups[K]) Add(name string, keys ...K) {
	if g.Names == nil {
		g.Names = map[K][]string{}
	}
	for _, key := range keys {
		if g.Names[key] == nil {
			g.Keys = append(g.Keys, key)
		}
		g.Names[key] = append(g.Names[key], name)
	}
}

// Caveats gives each caveat once, with the workloads that it is about. The commonest comes first.
func Caveats(g Groups[string]) (lines []ui.Text) {
	slices.SortStableFunc(g.Keys, func(a, b string) int { return cmp.Compare(len(g.Names[b]), len(g.Names[a])) })
	for _, caveat := range g.Keys {
		lines = append(lines, ui.Prose(text.List(g.Names[caveat], 3)+": "+text.Sentence(caveat)))
	}
	return lines
}

// PrintCaveats prints the first ten, or all if wide.
func PrintCaveats(p *ui.Printer, lines []ui.Text, wide bool) {
	const limit = 10
	for i, line := range lines {
		if i == limit && !wide {
			p.Wrap(ui.Dim.F("  and %d more; -o wide lists them", len(lines)-limit))
			break
		}
		p.Item(ui.MarkWarn, line...)
	}
}

// Progress says how many samples are in.
func Progress(p v1alpha1.Progress) string {
	return text.Count(p.Collected) + " of " + text.Plural(p.Required, "point")
}

// PrintTotal prints the requests and the cost of a total.
func PrintTotal(p *ui.Printer, total explain.Total) {
	p.Wrap(slices.Concat(
		ui.Text{ui.Bold.F("%s, %s: ", text.Plural(total.Workloads, "workload"), text.Plural(total.Pods, "pod"))},
		RequestTotals(total.WorkloadSavings), ui.Text{ui.Plain.Of(".")})...)
	p.Wrap(Monthly(total.WorkloadSavings)...)
}

// RequestTotals shows total requests, now and after.
func RequestTotals(s v1alpha1.WorkloadSavings) ui.Text {
	return Joined([]ui.Text{
		append(ui.Text{ui.Plain.Of("cpu ")}, TotalMove(size.CPU, int64(s.CPUTotal), int64(s.CPUIncrease-s.CPUReduction))...),
		append(ui.Text{ui.Plain.Of("memory ")}, TotalMove(size.Memory, int64(s.MemoryTotal), int64(s.MemoryIncrease-s.MemoryReduction))...),
	})
}

// TotalMove shows one total, now and after.
func TotalMove(r size.Resource, total, change int64) ui.Text {
	if change == 0 {
		return ui.Text{ui.Plain.Of(text.Rough(r, total))}
	}
	return ui.Text{ui.Plain.Of(text.Rough(r, total) + " → "), Moved(r, total, total+change).Style.Of(text.Rough(r, total+change))}
}

// Monthly words a monthly saving or cost.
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
