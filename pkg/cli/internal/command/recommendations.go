package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// ranks give the value that --sort-by puts first when it is largest.
var ranks = map[string]func(*explain.Recommendation) int64{
	"name":    func(*explain.Recommendation) int64 { return 0 },
	"savings": func(r *explain.Recommendation) int64 { return report.Net(r.Savings) },
	"cpu":     func(r *explain.Recommendation) int64 { return int64(r.Savings.CPUReduction - r.Savings.CPUIncrease) },
	"memory": func(r *explain.Recommendation) int64 {
		return int64(r.Savings.MemoryReduction - r.Savings.MemoryIncrease)
	},
	"confidence": leastConfidence,
}

func leastConfidence(r *explain.Recommendation) int64 {
	var all []int64
	for _, container := range r.Containers {
		all = slices.AppendSeq(all, maps.Values(container.Confidence))
	}
	if len(all) == 0 {
		return -1
	}
	return slices.Min(all)
}

func newRecommendations(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "recommendations" + targetUsage,
		Aliases: []string{"recs", "recommendation"},
		Short:   "List current, next and target requests, with savings",
		Long: `List each container's requests: what its pods have now, the size after the
			agent's next step, and the target that usage calls for.

			The saving is for a month and for all replicas, at the sizes that ` + "`diff`" + ` suggests.
			A negative one is a workload that needs more than it has.`,
		Example: `
			# This namespace
			kubectl attune recommendations

			# The largest savings in the cluster
			kubectl attune recommendations -A --sort-by savings

			# Some workloads in two clusters, with limits
			kubectl attune recommendations -l tier=web --contexts eu,us -o wide`,
	}
	scope, output := addScope(cmd, s).withContexts(cmd), addOutputFlag(cmd, formatWide)
	sortBy := addChoiceFlag(cmd, "sort-by", "name", "Order, largest saving or confidence first", "name", "savings", "cpu", "memory", "confidence")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		parts, failures, err := scope.all(cmd.Context(), args)
		if err != nil {
			return err
		}
		list, rank := report.Recommendations(parts), ranks[sortBy.value]
		list.Errors = failures
		slices.SortStableFunc(list.Workloads, func(a, b explain.Recommendation) int { return cmp.Compare(rank(&b), rank(&a)) })
		printFailures(s.Stderr(), failures)
		return output.print(s, list, func(p *ui.Printer) {
			if len(list.Workloads) == 0 {
				scope.sayNone("workload is sized", parts, hintNoRecords)
				return
			}
			printRecommendations(p, &list, scope, output.wide())
		})
	}
	return cmd
}

func printRecommendations(p *ui.Printer, list *explain.Recommendations, scope *scopeFlags, wide bool) {
	table := ui.Table{Columns: scope.place(
		ui.Column{Title: "WORKLOAD", Name: true}, ui.Column{Title: "CONTAINER"}, ui.Column{Title: "FOR"},
		ui.Column{Title: "CURRENT", Right: true}, ui.Column{Title: "NEXT", Right: true}, ui.Column{Title: "TARGET", Right: true},
		ui.Column{Title: "LIMIT", Right: true, Omit: !wide},
		ui.Column{Title: "CONF", Right: true, Optional: !wide}, ui.Column{Title: "SAVES/MO", Right: true},
		ui.Column{Title: "PODS", Right: true, Omit: !wide}, ui.Column{Title: "POLICY", Omit: !wide},
		ui.Column{Title: "TYPE", Omit: !wide}, ui.Column{Title: "ACTIVITY", Omit: !wide},
	)}
	for i := range list.Workloads {
		w := &list.Workloads[i]
		for c, container := range w.Containers {
			for k, r := range size.Resources {
				first := c+k == 0
				saving := ui.Span{}
				if first {
					saving = money(w.Savings)
				}
				table.Add(slices.Concat([]ui.Span{
					repeated(p, first, ui.Plain.Of(w.Context)), repeated(p, first, ui.Plain.Of(w.Namespace)),
					repeated(p, first, ui.Bold.Of(shortName(w.Subject))), repeated(p, k == 0, ui.Plain.Of(container.Name)),
				}, sizeCells(&container, r), []ui.Span{
					saving, repeated(p, first, ui.Plain.Of(text.Count(w.Pods))), repeated(p, first, ui.Plain.Of(w.Policy)),
					repeated(p, first, ui.Plain.Of(string(w.Mode))), repeated(p, first, activityCell(w.Activity)),
				})...)
			}
		}
	}
	if len(table.Rows) > 0 {
		p.Table(&table)
	}
	p.Gap()
	var caveats caveatList
	for i := range list.Workloads {
		caveats.add(placedName(list.Workloads[i].Subject, scope.allNamespaces), caveatsOf(&list.Workloads[i]))
	}
	printCaveats(p, caveats.lines(), wide)
	p.Gap()
	printTotal(p, list.Total)
}

func sizeCells(c *explain.ContainerRecommendation, r size.Resource) []ui.Span {
	current := c.Current.Request(r)
	next, target, confidence, limit := absent, absent, absent, ui.Plain.Of(amount(r, c.Current.Limit(r)))
	if sure, recommended := c.Confidence[r]; recommended && c.Next != nil && c.Target != nil {
		next, target = moved(r, current, c.Next.Request(r)), moved(r, current, c.Target.Request(r))
		confidence = ui.Plain.Of(text.Percent(size.Ratio(sure)))
		if c.Next.Limit(r) != c.Current.Limit(r) {
			limit.Text += "→" + amount(r, c.Next.Limit(r))
		}
	}
	return []ui.Span{ui.Dim.Of(string(r)), ui.Plain.Of(amount(r, current)), next, target, limit, confidence}
}

func caveatsOf(w *explain.Recommendation) []string {
	var caveats []string
	switch m := w.Measurement; {
	case m.State == "":
		caveats = append(caveats, "not measured yet")
	case m.State != v1alpha1.MeasurementFresh:
		caveats = append(caveats, "data is "+strings.ToLower(string(m.State))+": "+m.Message)
	case w.Progress.Collected < w.Progress.Required:
		caveats = append(caveats, "collecting, "+progress(w.Progress))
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
				caveats = append(caveats, c.Name+" has "+amount(r, c.Current.Request(r))+" "+string(r)+", with "+amount(r, pending)+" pending")
			}
		}
	}
	if w.Savings.Note != "" {
		caveats = append(caveats, w.Savings.Note)
	}
	return caveats
}

func progress(p v1alpha1.Progress) string {
	return text.Count(p.Collected) + " of " + text.Plural(p.Required, "point")
}

func printTotal(p *ui.Printer, total explain.Total) {
	p.Wrap(slices.Concat(
		ui.Text{ui.Bold.F("%s, %s: ", text.Plural(total.Workloads, "workload"), text.Plural(total.Pods, "pod"))},
		requestTotals(total.WorkloadSavings), ui.Text{ui.Plain.Of(".")})...)
	p.Wrap(monthly(total.WorkloadSavings)...)
}

func requestTotals(s v1alpha1.WorkloadSavings) ui.Text {
	return joined([]ui.Text{
		append(ui.Text{ui.Plain.Of("cpu ")}, totalMove(size.CPU, int64(s.CPUTotal), int64(s.CPUIncrease-s.CPUReduction))...),
		append(ui.Text{ui.Plain.Of("memory ")}, totalMove(size.Memory, int64(s.MemoryTotal), int64(s.MemoryIncrease-s.MemoryReduction))...),
	})
}

func totalMove(r size.Resource, total, change int64) ui.Text {
	if change == 0 {
		return ui.Text{ui.Plain.Of(text.Rough(r, total))}
	}
	return ui.Text{ui.Plain.Of(text.Rough(r, total) + " → "), moved(r, total, total+change).Style.Of(text.Rough(r, total+change))}
}

func monthly(s v1alpha1.WorkloadSavings) ui.Text {
	saved, added, net := text.Dollars(s.MonthlySavingsMicros), text.Dollars(s.MonthlyIncreaseMicros), report.Net(s)
	line := ui.Text{ui.Plain.Of("That saves "), money(s), ui.Plain.Of(" a month")}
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
