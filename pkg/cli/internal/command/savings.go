package command

import (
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

var savingsGroups = map[string]func(*v1alpha1.AttuneWorkload) string{
	"namespace": func(*v1alpha1.AttuneWorkload) string { return "" },
	"policy":    func(r *v1alpha1.AttuneWorkload) string { return r.Spec.Policy },
	"workload":  func(r *v1alpha1.AttuneWorkload) string { return report.ShortName(r.Spec.Kind, r.Spec.Name) },
}

func newSavings(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "savings" + targetUsage,
		Short: "Total what the suggested sizes would save or cost",
		Long: `Total the requests of all replicas, now and at the suggested sizes, and price
			the difference with costPricing from the defaults. A month is 730 hours.

			This is what is left to save: it falls to zero as the pods reach their sizes.
			A bill falls only when the freed room lets nodes go.`,
		Example: `
			# By policy, in this namespace
			kubectl attune savings

			# By namespace, in every cluster
			kubectl attune savings -A --by namespace --all-contexts`,
	}
	scope, output := addScope(cmd, s).withContexts(cmd), addOutputFlag(cmd)
	by := addChoiceFlag(cmd, "by", "policy", "One row for each", "namespace", "policy", "workload")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		parts, failures, err := scope.all(cmd.Context(), args)
		if err != nil {
			return err
		}
		savings := report.Savings(parts, savingsGroups[by.value])
		savings.Errors = failures
		printFailures(s.Stderr(), failures)
		return output.print(s, savings, func(p *ui.Printer) {
			if len(savings.Groups) == 0 {
				scope.sayNone("workload is sized", parts, hintNoRecords)
				return
			}
			printSavings(p, &savings, scope, by.value)
		})
	}
	return cmd
}

func printSavings(p *ui.Printer, savings *explain.Savings, scope *scopeFlags, by string) {
	table := ui.Table{Columns: scope.place(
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
			totalMove(size.CPU, int64(g.CPUTotal), int64(g.CPUIncrease-g.CPUReduction)),
			totalMove(size.Memory, int64(g.MemoryTotal), int64(g.MemoryIncrease-g.MemoryReduction)),
			ui.Text{ui.Plain.Of(text.Dollars(g.MonthlySavingsMicros))}, ui.Text{ui.Plain.Of(text.Dollars(g.MonthlyIncreaseMicros))},
			ui.Text{money(g.WorkloadSavings)},
		)
	}
	p.Table(&table)
	p.Gap()
	printTotal(p, savings.Total)
}
