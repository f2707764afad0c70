package nodes

import (
	"fmt"
	"math"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/page"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func (v *view) page(context string) *page.Page {
	title := "Attune nodes"
	if context != "" {
		title += " of " + context
	}
	p := &page.Page{Title: title, Subtitle: fmt.Sprintf("%s in %s, %s",
		text.Plural(v.nodeCount(), "node"), text.Plural(len(v.Pools), "pool"), v.At.UTC().Format("2 Jan 2006 15:04 UTC"))}
	p.Add(page.Figures{
		{Label: "The nodes cost", Value: ui.Plain.Of(text.Dollars(v.MonthlyCostMicros)), Note: "a month"},
		{Label: "Can go today", Value: ui.Plain.Of(text.Dollars(v.MonthlySavingsTodayMicros)), Note: text.Plural(len(v.RemovableToday), "node") + ", with no resize"},
		{Label: "Can go", Value: ui.Good.Of(text.Dollars(v.MonthlySavingsMicros)), Note: text.Plural(len(v.Removable), "node") + ", at the suggested sizes"},
		{Label: "With nothing held back", Value: ui.Plain.Of(text.Dollars(v.AtTargets.MonthlySavingsMicros)), Note: text.Plural(v.AtTargets.Nodes, "node") + ", at the targets"},
	}, page.List(v.totals()), page.Paragraph(v.prices()))
	if len(v.Pools) > 0 {
		p.Add(page.Heading("Pools"))
	}
	for i := range v.Pools {
		p.Add(card(&v.Pools[i]))
	}
	if len(v.Changes) > 0 {
		p.Add(page.Heading("Where to start"), page.Paragraph{ui.Dim.Of(text.Sentence(ui.Capital(changesNote)))}, page.Table{Table: v.changeTable()})
	}
	if len(v.Blockers) > 0 {
		p.Add(page.Heading("What keeps the nodes that remain"), page.Table{Table: v.blockerTable(maxCauses, maxRows)})
	}
	notes := append(v.caveats(math.MaxInt), v.method(), ui.Prose("Nodes that are paid for in advance save nothing until that term ends. A month is 730 hours."))
	if len(v.Skipped) > 0 {
		notes = append(notes, ui.Prose("Skipped: "+text.List(v.Skipped, len(v.Skipped))+"."))
	}
	p.Add(page.Heading("Notes"), page.List(notes))
	return p
}

func card(pool *explain.Pool) page.Card {
	before, after := page.NodeChart{Title: "Today"}, page.NodeChart{Title: "At the suggested sizes"}
	for i := range pool.Nodes {
		n := &pool.Nodes[i]
		was, is := page.NodeBox{Name: n.Name}, page.NodeBox{Name: n.Name, Gone: n.After == nil}
		if was.CPU, was.Memory = shares(n, n.Before); n.After != nil {
			is.CPU, is.Memory = shares(n, *n.After)
		}
		before.Nodes, after.Nodes = append(before.Nodes, was), append(after.Nodes, is)
	}
	c := page.Card{Title: poolName(pool) + ": " + poolSummary(pool), Blocks: []page.Block{before, after}}
	if len(pool.Removable) > 0 {
		c.Blocks = append(c.Blocks, page.Paragraph{ui.Plain.F("Can go: %s.", text.List(pool.Removable, len(pool.Removable)))})
	}
	return c
}
