package list

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/spend"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

const savingsExamples = `
	# By policy, in this namespace
	kubectl attune savings

	# What each team has really saved in 30 days
	kubectl attune savings -A --since 30d --by label:team

	# By namespace, in every cluster
	kubectl attune savings -A --by namespace --all-contexts

	# A page for a manager, by the workloads' label or else their namespaces'
	kubectl attune savings -A --by label:team -o html > savings.html`

// NewSavings returns the savings command.
func NewSavings(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "savings" + selection.TargetUsage,
		Short: "Total what the suggested sizes would save or cost",
		Long: `Total the requests of all replicas, now and at the suggested sizes, and price
			the difference with costPricing from the defaults. A month is 730 hours.

			This is what is left to save: it falls to zero as the pods reach their sizes.
			With --since, it is what the agent's sizes have really freed and added, by day.
			A bill falls only when the freed room lets nodes go.`,
		Example: savingsExamples,
	}
	scope := selection.AddFlags(cmd, s).WithContexts(cmd)
	output := cmdline.AddOutputFlag(cmd, cmdline.FormatCSV, cmdline.FormatMarkdown, cmdline.FormatHTML)
	by := grouping.AddFlag(cmd, grouping.Policy, grouping.Namespace, grouping.Policy, grouping.Workload)
	since := cmd.Flags().String("since", "", "Show what was really freed after this `time`: 30d, 36h or 2026-03-01, in UTC")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("since") {
			return realizedCommand{scope, output, by}.run(cmd.Context(), *since, args)
		}
		parts, failures, err := scope.All(cmd.Context(), args)
		if err != nil {
			return err
		}
		selection.PrintFailures(s.Stderr(), failures)
		grouper := grouping.NewGrouper(by)
		savings, money := savingsOf(cmd.Context(), parts, grouper)
		savings.Errors = failures
		if warning := grouper.Warning(); warning != "" {
			s.Warn(warning)
		}
		table := savingsTable(&savings, scope, by)
		switch output.Format {
		case cmdline.FormatCSV:
			return cmdline.WriteCSV(s.Out, savingsSheet(&savings))
		case cmdline.FormatMarkdown:
			return savingsPage(parts, &savings, money, table, scope.Where(parts), s.Now()).WriteMarkdown(s.Out)
		case cmdline.FormatHTML:
			return savingsPage(parts, &savings, money, table, scope.Where(parts), s.Now()).WriteHTML(s.Out)
		default:
			return output.Print(s, savings, func(p *ui.Printer) {
				if len(savings.Groups) == 0 {
					scope.SayNoRecords(parts)
					return
				}
				p.Table(&table)
				p.Gap()
				render.PrintTotal(p, savings.Total)
			})
		}
	}
	return cmd
}

func savingsTable(savings *explain.Savings, scope *selection.Flags, by *grouping.By) ui.Table {
	table := ui.Table{Columns: slices.Concat(by.Columns(scope.ManyClusters(), scope.AllNamespaces), grouping.TotalColumns(), []ui.Column{
		{Title: "FREED", Right: true, Optional: true}, {Title: "ADDED", Right: true, Optional: true}, {Title: "SAVES/MO", Right: true},
	})}
	for _, g := range savings.Groups {
		table.AddText(slices.Concat(grouping.Cells(g.Group), grouping.TotalCells(g.Total), []ui.Text{
			{ui.Plain.Of(text.Dollars(g.MonthlySavingsMicros))}, {ui.Plain.Of(text.Dollars(g.MonthlyIncreaseMicros))}, {render.Money(g.WorkloadSavings)},
		})...)
	}
	return table
}

func savingsSheet(savings *explain.Savings) [][]string {
	rows := [][]string{grouping.SheetHeader()}
	for _, g := range savings.Groups {
		rows = append(rows, grouping.SheetRow(g))
	}
	return rows
}

// savingsOf totals what `recommendations` lists, by group, with the largest saving first.
func savingsOf(ctx context.Context, parts []selection.Part, grouper *grouping.Grouper) (explain.Savings, *spend.Spend) {
	report, money := explain.Savings{Groups: []explain.SavingsGroup{}}, &spend.Spend{}
	places := map[explain.Group]int{}
	for _, part := range parts {
		engine := preview.ForMany(ctx, part, "")
		for _, s := range proposal.ByPool(engine.Subjects(ctx, part.Records)) {
			w := summary.Advised(s.Advise(advice.Options{}), part.Cluster.Connection)
			w.Context = part.Context
			group := grouper.OfSnapshot(ctx, engine.Gatherer.Reader, w.Subject, s.Snapshot)
			if _, seen := places[group]; !seen {
				places[group] = len(report.Groups)
				report.Groups = append(report.Groups, explain.SavingsGroup{Group: group})
			}
			summary.AddAdvised(&report.Groups[places[group]].Total, &w)
			summary.Count(&report.Total, &money.Held, &w)
			money.Add(s.Snapshot, w.Savings)
		}
	}
	slices.SortStableFunc(report.Groups, func(a, b explain.SavingsGroup) int {
		return cmp.Compare(summary.Net(b.WorkloadSavings), summary.Net(a.WorkloadSavings))
	})
	return report, money
}
