package list

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

var savingsGroups = map[string]func(*v1alpha1.AttuneWorkload) string{
	"namespace": func(*v1alpha1.AttuneWorkload) string { return "" },
	"policy":    func(r *v1alpha1.AttuneWorkload) string { return r.Spec.Policy },
	"workload":  func(r *v1alpha1.AttuneWorkload) string { return summary.ShortName(r.Spec.Kind, r.Spec.Name) },
}

// NewSavings returns the savings command.
func NewSavings(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "savings" + selection.TargetUsage,
		Short: "Total what the suggested sizes would save or cost",
		Long: `Total the requests of all replicas, now and at the suggested sizes, and price
			the difference with costPricing from the defaults. A month is 730 hours.

			This is what is left to save: it falls to zero as the pods reach their sizes.
			A bill falls only when the freed room lets nodes go.`,
		Example: `
			# By policy, in this namespace
			kubectl attune savings

			# By namespace, in every cluster
			kubectl attune savings -A --by namespace --all-contexts

			# One page for a manager
			kubectl attune savings -A --by namespace -o html > savings.html`,
	}
	scope, output := selection.AddFlags(cmd, s).WithContexts(cmd), cmdline.AddOutputFlag(cmd, cmdline.FormatHTML)
	by := cmdline.AddChoiceFlag(cmd, "by", "policy", "One row for each", "namespace", "policy", "workload")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		parts, failures, err := scope.All(cmd.Context(), args)
		if err != nil {
			return err
		}
		selection.PrintFailures(s.Stderr(), failures)
		savings := savingsOf(parts, failures, savingsGroups[by.Value])
		if output.Format == cmdline.FormatHTML {
			report, err := savingsPage(cmd.Context(), parts, &savings, savingsTable(&savings, scope, by.Value), scope.Where(parts), s.Now())
			if err != nil {
				return err
			}
			return report.WriteHTML(s.Out)
		}
		return output.Print(s, savings, func(p *ui.Printer) {
			if len(savings.Groups) == 0 {
				scope.SayNoRecords(parts)
				return
			}
			p.Table(new(savingsTable(&savings, scope, by.Value)))
			p.Gap()
			render.PrintTotal(p, savings.Total)
		})
	}
	return cmd
}

func savingsTable(savings *explain.Savings, scope *selection.Flags, by string) ui.Table {
	table := ui.Table{Columns: scope.Place(
		ui.Column{Title: strings.ToUpper(by), Name: true}, ui.Column{Title: "PODS", Right: true, Optional: true},
		ui.Column{Title: "CPU"}, ui.Column{Title: "MEMORY"},
		ui.Column{Title: "FREED", Right: true, Optional: true}, ui.Column{Title: "ADDED", Right: true, Optional: true},
		ui.Column{Title: "SAVES/MO", Right: true},
	)}
	if by == "namespace" {
		table.Columns[1].Omit, table.Columns[2].Omit = false, true
	}
	for _, g := range savings.Groups {
		table.AddText(
			ui.Text{ui.Plain.Of(g.Context)}, ui.Text{ui.Plain.Of(g.Namespace)}, ui.Text{ui.Bold.Of(g.Name)},
			ui.Text{ui.Plain.Of(text.Count(g.Pods))},
			render.TotalMove(size.CPU, int64(g.CPUTotal), int64(g.CPUIncrease-g.CPUReduction)),
			render.TotalMove(size.Memory, int64(g.MemoryTotal), int64(g.MemoryIncrease-g.MemoryReduction)),
			ui.Text{ui.Plain.Of(text.Dollars(g.MonthlySavingsMicros))}, ui.Text{ui.Plain.Of(text.Dollars(g.MonthlyIncreaseMicros))},
			ui.Text{render.Money(g.WorkloadSavings)},
		)
	}
	return table
}

// savingsOf totals the records by namespace and by the name that groupOf gives
// each, with the largest saving first.
func savingsOf(parts []selection.Part, failures []explain.ClusterError, groupOf func(*v1alpha1.AttuneWorkload) string) explain.Savings {
	report := explain.Savings{Errors: failures, Groups: []explain.SavingsGroup{}}
	places := map[explain.SavingsGroup]int{}
	for _, part := range parts {
		for i := range part.Records {
			record := &part.Records[i]
			if record.Orphaned() {
				continue
			}
			key := explain.SavingsGroup{Context: part.Context, Namespace: record.Namespace, Name: groupOf(record)}
			if _, seen := places[key]; !seen {
				places[key] = len(report.Groups)
				report.Groups = append(report.Groups, key)
			}
			summary.Add(&report.Groups[places[key]].Total, &record.Status)
			summary.Add(&report.Total, &record.Status)
		}
	}
	slices.SortStableFunc(report.Groups, func(a, b explain.SavingsGroup) int {
		return cmp.Compare(summary.Net(b.WorkloadSavings), summary.Net(a.WorkloadSavings))
	})
	return report
}
