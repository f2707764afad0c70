// Package spend writes the opening of a report for whoever pays: what the requests cost,
// how much of that can go, and what must happen first.
package spend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Spend is the money of some workloads.
type Spend struct {
	// Possible is what all the new sizes would change, and Ready the part that nothing holds.
	Possible, Ready v1alpha1.WorkloadSavings
	Held            []explain.HeldTotal

	monthlyMicros, cpu, memory int64
	// priced counts the workloads at each price.
	priced map[settings.Prices]int
}

// Add counts what a workload's pods request. One that only runs now and then has no monthly cost.
func (s *Spend) Add(facts *snapshot.Snapshot, requests v1alpha1.WorkloadSavings) {
	w, kind := facts.Workload.Value, facts.Record.Spec.Kind
	if w != nil && w.Batch || kind == v1alpha1.KindJob || kind == v1alpha1.KindCronJob || recommend.OfRuns(facts.Record.Status.Receipt) {
		return
	}
	if s.priced == nil {
		s.priced = map[settings.Prices]int{}
	}
	prices := settings.BuiltIn().Prices
	if known := cmp.Or(facts.Settings.Value, facts.Salvaged); known != nil {
		prices = known.Prices
	}
	s.priced[prices]++
	s.cpu, s.memory = s.cpu+int64(requests.CPUTotal), s.memory+int64(requests.MemoryTotal)
	s.monthlyMicros += cmp.Or(requests.MeanCostMicros,
		prices.MonthlyMicros(size.CPU, int64(requests.CPUTotal))+prices.MonthlyMicros(size.Memory, int64(requests.MemoryTotal)))
}

// Blocks returns the opening. More figures stand beside those of the money.
func (s *Spend) Blocks(more ...page.Figure) []page.Block {
	net := summary.Net(s.Possible)
	change := page.Figure{Label: "Can go", Value: ui.Good.Of(text.Dollars(net)), Note: "a month" + s.share(net)}
	if net < 0 {
		change = page.Figure{Label: "More is needed", Value: ui.Warn.Of(text.Dollars(-net)), Note: "a month" + s.share(-net)}
	}
	figures := page.Figures{
		{Label: "Spend today", Value: ui.Plain.Of(text.Dollars(s.monthlyMicros)), Note: "a month, for " + amounts(s.cpu, s.memory)},
		change,
		{Label: "Ready to apply", Value: ui.Plain.Of(text.Dollars(summary.Net(s.Ready))), Note: "a month, with today's settings"},
	}
	blocks := []page.Block{
		append(figures, more...),
		page.BarChart{Title: "The cost of the requests, a month", Bars: []page.Bar{
			s.bar("Today", 0, ui.Dim), s.bar("With what is ready", summary.Net(s.Ready), ui.Accent), s.bar("With all the new sizes", net, ui.Good),
		}},
		page.Paragraph{ui.Dim.Of(s.prices())},
		page.Heading("What must happen for the bill to fall"), s.steps(),
	}
	if len(s.Held) > 0 {
		blocks = append(blocks, page.Heading("What is held, and how to free it"), page.List(render.ToDo(s.Held)))
	}
	return blocks
}

func (s *Spend) bar(label string, saved int64, style ui.Style) page.Bar {
	return page.Bar{Label: label, Value: s.monthlyMicros - saved, Text: style.Of(text.Dollars(s.monthlyMicros - saved))}
}

func (s *Spend) share(part int64) string {
	if s.monthlyMicros == 0 {
		return ""
	}
	return ", " + text.Percent(size.Ratio(size.MulDivDown(part, int64(size.One), s.monthlyMicros))) + " of today's spend"
}

func amounts(cpu, memory int64) string {
	return fmt.Sprintf("%s cores and %s of memory", size.Ratio(size.MulDivDown(cpu, 10, size.Core)*int64(size.One)/10), text.Rough(size.Memory, memory))
}

func (s *Spend) steps() page.List {
	if s.Possible.MonthlySavingsMicros == 0 {
		return page.List{ui.Prose("No request is larger than its usage calls for, so there is nothing to free.")}
	}
	steps := page.List{
		{ui.Bold.Of("Nodes must go. "), ui.Plain.F("A smaller request costs the same until a node is removed, by an autoscaler or by hand. "+
			"The new sizes free %s. Nodes that are paid for in advance save nothing until that term ends.",
			amounts(int64(s.Possible.CPUReduction), int64(s.Possible.MemoryReduction)))},
		{ui.Bold.Of("The sizes must be applied, "), ui.Plain.F("by the agent or in each team's manifests. Those that nothing holds free %s a month.",
			text.Dollars(s.Ready.MonthlySavingsMicros))},
	}
	if rest := s.Possible.MonthlySavingsMicros - s.Ready.MonthlySavingsMicros; rest > 0 {
		steps = append(steps, ui.Text{ui.Bold.Of("The rest needs a decision. "),
			ui.Plain.F("%s a month is held by a safety rule or a setting until an engineer lifts it%s.", text.Dollars(rest), s.largestHolds())})
	}
	if added := s.Possible.MonthlyIncreaseMicros; added > 0 {
		steps = append(steps, ui.Text{ui.Bold.Of("Some workloads need more. "), ui.Plain.F("That adds %s a month, which the figures above include.", text.Dollars(added))})
	}
	return steps
}

func (s *Spend) largestHolds() string {
	const shown = 3
	var parts []string
	for _, h := range s.Held {
		if h.MonthlySavingsMicros > 0 && len(parts) < shown {
			parts = append(parts, fmt.Sprintf("%s in %s (%s)", text.Dollars(h.MonthlySavingsMicros), text.Plural(h.Workloads, "workload"), h.Reason))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ", such as " + text.List(parts, shown)
}

func (s *Spend) prices() string {
	var parts []string
	for prices, workloads := range s.priced {
		part := fmt.Sprintf("$%s a core and $%s a GiB, an hour", prices.CPUPerCoreHour, prices.MemoryPerGiBHour)
		if len(s.priced) > 1 {
			part += ", for " + text.Plural(workloads, "workload")
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	sentence := "Prices: " + strings.Join(parts, "; ") + ". A month is 730 hours, and Jobs are left out."
	switch all := slices.Collect(maps.Keys(s.priced)); {
	case len(all) == 0:
		return "No workload runs all month, so nothing is priced."
	case slices.Contains(all, settings.BuiltIn().Prices):
		return sentence + " These are Attune's built-in prices, not your bill's; costPricing in the defaults sets your own."
	default:
		return sentence
	}
}
