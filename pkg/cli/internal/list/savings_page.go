package list

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/spend"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// savingsPage is the report for a manager.
func savingsPage(ctx context.Context, parts []selection.Part, report *explain.Savings, table ui.Table, where string, now time.Time) (*page.Page, error) {
	var money spend.Spend
	var total explain.Total
	for _, part := range parts {
		prices := map[string]settings.Prices{}
		for i := range part.Records {
			record := &part.Records[i]
			if record.Orphaned() {
				continue
			}
			if _, read := prices[record.Namespace]; !read {
				inputs, err := (&gather.Gatherer{Reader: part.Cluster.Reader}).Inputs(ctx, &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace}})
				if err != nil {
					return nil, part.Cluster.Explain(fmt.Errorf("read the prices: %w", err))
				}
				prices[record.Namespace] = settings.Salvage(inputs).Prices
			}
			if kind := record.Spec.Kind; kind != v1alpha1.KindJob && kind != v1alpha1.KindCronJob {
				money.Add(record.Status.Savings, prices[record.Namespace])
			}
			summary.Count(&total, &money.Held, new(summary.Advised(proposal.Subject{Snapshot: &snapshot.Snapshot{Record: record}}, nil)))
		}
	}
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
	return p, nil
}
