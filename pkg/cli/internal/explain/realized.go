package explain

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

const realizedPeriod = 30 * 24 * time.Hour

// realizedOf returns nil if the ledger has nothing on a record, or cannot be read:
// the explanation stands without it, and `savings --since` says why.
func realizedOf(ctx context.Context, reader client.Reader, record *v1alpha1.AttuneWorkload, now time.Time) *explain.RealizedAmounts {
	var pages v1alpha1.AttuneLedgerList
	if status := &record.Status; !status.Mode.Resizes() && status.State.LastID == 0 || reader.List(ctx, &pages, client.InNamespace(record.Namespace)) != nil {
		return nil
	}
	books, _ := ledger.Books(pages.Items, nil) // there are none with an error
	query := ledger.NewQuery(now.Add(-realizedPeriod), now)
	var total ledger.Amounts
	estimated := false
	for _, book := range books {
		gaps := query.Gaps(book)
		for line := range query.Lines(book, func(e *v1alpha1.LedgerEntry) bool { return e.Record == record.Name }) {
			total.Add(line.Total)
			estimated = estimated || line.During(gaps)
		}
	}
	if total == (ledger.Amounts{}) {
		return nil
	}
	return new(summary.RealizedOf(total, estimated))
}

func printRealized(p *ui.Printer, r *explain.RealizedAmounts) {
	if r == nil {
		return
	}
	sentence := " in 30 days, the agent's sizes " + summary.FreedAndAdded(*r) + "."
	if r.Estimated {
		sentence += " Some of that is estimated, since the agent was down."
	}
	p.Item(ui.MarkGood, ui.Good.Of("Realized:"), ui.Plain.Of(sentence))
}
