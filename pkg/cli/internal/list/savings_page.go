package list

import (
	"fmt"
	"time"

	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/spend"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// savingsPage is the report for a manager.
func savingsPage(parts []selection.Part, report *explain.Savings, money *spend.Spend, table ui.Table, where string, now time.Time) *page.Page {
	total := report.Total
	money.Ready, money.Possible = total.WorkloadSavings, total.WorkloadSavings
	for _, held := range money.Held {
		savings.Sum(&money.Possible, held.WorkloadSavings)
	}
	p := &page.Page{Title: "Attune savings", Subtitle: fmt.Sprintf("%s and %s %s, %s",
		text.Plural(total.Workloads, "workload"), text.Plural(total.Pods, "pod"), where, now.UTC().Format("2 Jan 2006 15:04 UTC"))}
	for _, part := range parts {
		for _, notice := range part.Heartbeats.Notices {
			p.Add(page.Paragraph(append(ui.Text{ui.Warn.Of("These figures may be out of date. ")}, notice...)))
		}
	}
	p.Add(money.Blocks()...)
	p.Add(page.Heading("Where it is"), page.Table{Table: table},
		page.Paragraph(ui.Prose("This is what is left to save on the workloads that have a policy. It falls as their pods reach their sizes.")))
	for _, failure := range report.Errors {
		p.Add(page.Paragraph{ui.Warn.F("Cluster %s could not be read, and is left out.", failure.Context)})
	}
	return p
}
