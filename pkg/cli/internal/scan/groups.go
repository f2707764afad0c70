package scan

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// group totals the workloads as the report does, and names each one's group. The largest waste comes first.
func (s *scanner) group(ctx context.Context, grouper *grouping.Grouper) {
	report, places := &s.report, map[explain.Group]int{}
	report.Groups = []explain.ScanGroup{}
	rows := map[int][]explain.ScannedWorkload{}
	for i := range report.Workloads {
		w := &report.Workloads[i]
		key := grouper.OfSnapshot(ctx, s.Gatherer.Reader, w.Subject, s.find(w.Subject).Snapshot)
		if _, seen := places[key]; !seen {
			places[key] = len(report.Groups)
			report.Groups = append(report.Groups, explain.ScanGroup{SavingsGroup: explain.SavingsGroup{Group: key}})
		}
		g := &report.Groups[places[key]]
		w.Group = key.Name
		summary.AddAdvised(&g.Total, &w.Recommendation)
		savings.Sum(&g.Waste, savings.Trusted(w.Waste, w.Measurement))
		rows[places[key]] = append(rows[places[key]], *w)
	}
	for i := range report.Groups {
		report.Groups[i].AtRisk = workloadsAtRisk(rows[i])
	}
	slices.SortStableFunc(report.Groups, func(a, b explain.ScanGroup) int { return cmp.Compare(summary.Net(b.Waste), summary.Net(a.Waste)) })
}

func (v *view) groupTable() ui.Table {
	table := ui.Table{Columns: slices.Concat(v.by.Columns(false, v.namespaces), grouping.TotalColumns(), []ui.Column{
		{Title: "AT RISK", Right: true, Optional: true}, {Title: "READY/MO", Right: true}, {Title: "WASTE/MO", Right: true},
	})}
	for _, g := range v.Groups {
		table.AddText(slices.Concat(grouping.Cells(g.Group), grouping.TotalCells(explain.Total{WorkloadSavings: g.Waste, Pods: g.Pods}), []ui.Text{
			{ui.Plain.Of(text.Count(g.AtRisk))}, {render.Money(g.WorkloadSavings)}, {render.Money(g.Waste)},
		})...)
	}
	return table
}

func (v *view) groupSheet() [][]string {
	rows := [][]string{append(grouping.SheetHeader(), "monthly_waste_dollars", "workloads_at_risk")}
	for _, g := range v.Groups {
		rows = append(rows, append(grouping.SheetRow(g.SavingsGroup), grouping.PlainDollars(summary.Net(g.Waste)), strconv.Itoa(g.AtRisk)))
	}
	return rows
}
