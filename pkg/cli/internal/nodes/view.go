package nodes

import (
	"fmt"
	"math"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// What is shown without -o wide.
const (
	maxRows     = 20
	maxCauses   = 2
	maxStranded = 3
)

func (v *view) render(p *ui.Printer, wide bool) {
	if len(v.Pools) == 0 {
		p.Wrap(ui.Plain.Of("The cluster has no nodes."))
		return
	}
	rows, causes, stranded := maxRows, maxCauses, maxStranded
	if wide {
		rows, causes, stranded = math.MaxInt, math.MaxInt, math.MaxInt
	}
	length := v.barLength(p)
	for i := range v.Pools {
		pool := &v.Pools[i]
		printFirst(p.Heading(poolName(pool), ui.Plain.Of(": "+poolSummary(pool))), poolTable(p, pool, length), rows)
	}
	if len(v.Blockers) > 0 {
		printFirst(p.Heading("What keeps the nodes that remain"), v.blockerTable(causes, rows/4), rows)
	}
	if len(v.Changes) > 0 {
		printFirst(p.Heading("Where to start", ui.Dim.Of(": "+changesNote)), v.changeTable(), rows)
	}
	p.Gap()
	for _, line := range v.caveats(stranded) {
		p.Item(ui.MarkWarn, line...)
	}
	p.Gap()
	for _, line := range append(v.totals(), v.method(), v.prices()) {
		p.Wrap(line...)
	}
}

func printFirst(p *ui.Printer, table ui.Table, rows int) {
	more := len(table.Rows) - rows
	table.Rows = table.Rows[:min(len(table.Rows), rows)]
	if p.Table(&table); more > 0 {
		p.Wrap(ui.Dim.F("and %s more; -o wide lists them", text.Count(more)))
	}
}

// barLength is what the terminal leaves beside the longest name.
func (v *view) barLength(p *ui.Printer) int {
	const besideBars, shortest, longest = 30, 3, 10
	name := 0
	for _, pool := range v.Pools {
		for _, n := range pool.Nodes {
			name = max(name, len(n.Name))
		}
	}
	return min(max((p.Room()-name-besideBars)/4, shortest), longest)
}

// poolTable draws each node before and after.
func poolTable(p *ui.Printer, pool *explain.Pool, length int) ui.Table {
	table := ui.Table{Columns: []ui.Column{{Title: "NODE", Name: true}, {Title: "CPU"}, {Title: "MEMORY"}, {}, {Title: "CPU"}, {Title: "MEMORY"}}}
	for i := range pool.Nodes {
		n := &pool.Nodes[i]
		cpu, memory := shares(n, n.Before)
		row := []ui.Text{{ui.Plain.Of(n.Name)}, bar(p, cpu, length), bar(p, memory, length), {ui.Dim.Of("→")}}
		if n.After == nil {
			row = append(row, ui.Text{ui.Good.Of("can go")})
		} else {
			cpu, memory = shares(n, *n.After)
			row = append(row, bar(p, cpu, length), bar(p, memory, length))
		}
		table.AddText(row...)
	}
	return table
}

func bar(p *ui.Printer, share size.Ratio, length int) ui.Text {
	filled, empty, style := "█", "░", ui.Accent
	if p.ASCII {
		filled, empty = "#", "."
	}
	if share > size.One {
		style = ui.Bad
	}
	cells := int((min(share, size.One)*size.Ratio(length) + size.One/2) / size.One)
	return ui.Text{style.Of(strings.Repeat(filled, cells)), ui.Dim.Of(strings.Repeat(empty, length-cells)), ui.Plain.Of(fmt.Sprintf("%4s", text.Percent(share)))}
}
