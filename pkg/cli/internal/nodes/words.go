package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// view holds the tables and sentences that the forms of the report share.
type view struct {
	*explain.Nodes

	units      settings.Prices
	connection ui.Connection
	// narrowed says which workloads get new sizes, if not all.
	narrowed string
}

func (v *view) nodeCount() (count int) {
	for _, pool := range v.Pools {
		count += len(pool.Nodes)
	}
	return count
}

func poolName(pool *explain.Pool) string { return cmp.Or(pool.Name, "no pool") }

// poolSummary follows a pool's name: "8 × m6i.4xlarge → 5, $1,681.92 a month less".
func poolSummary(pool *explain.Pool) string {
	counts := map[string]int{}
	for _, n := range pool.Nodes {
		counts[n.InstanceType]++
	}
	nodes := text.Plural(len(pool.Nodes), "node")
	if len(counts) == 1 && counts[""] == 0 {
		nodes = fmt.Sprintf("%s × %s", text.Count(len(pool.Nodes)), pool.Nodes[0].InstanceType)
	}
	if len(pool.Removable) == 0 {
		return nodes + ", and none can go"
	}
	return fmt.Sprintf("%s → %s, %s a month less", nodes, text.Count(len(pool.Nodes)-len(pool.Removable)), text.Dollars(pool.MonthlySavingsMicros))
}

func shares(n *explain.PoolNode, load explain.NodeLoad) (cpu, memory size.Ratio) {
	return size.RatioOf(int64(load.CPU), int64(n.Allocatable.CPU)), size.RatioOf(int64(load.Memory), int64(n.Allocatable.Memory))
}

// totals keeps apart what could go today, with the suggested sizes, and with nothing held.
func (v *view) totals() (lines []ui.Text) {
	sizes := strings.TrimSpace("the suggested sizes " + v.narrowed)
	if len(v.Removable) == 0 {
		lines = append(lines, ui.Text{ui.Bold.Of("No node can go"), ui.Plain.F(" at %s, so the bill stays at %s a month.", sizes, text.Dollars(v.MonthlyCostMicros))})
	} else {
		lines = append(lines, ui.Text{
			ui.Bold.F("%s of %s can go", text.Count(len(v.Removable)), text.Plural(v.nodeCount(), "node")), ui.Plain.F(" at %s. That takes ", sizes),
			ui.Good.Of(text.Dollars(v.MonthlySavingsMicros)), ui.Plain.F(" a month off a bill of %s.", text.Dollars(v.MonthlyCostMicros)),
		})
	}
	if today := v.RemovableToday; len(today) > 0 {
		lines = append(lines, ui.Text{ui.Plain.F("With no resize, %s could go today, for %s a month: %s.",
			text.Plural(len(today), "node"), text.Dollars(v.MonthlySavingsTodayMicros), text.List(today, 5))})
	} else if len(v.Removable) > 0 {
		lines = append(lines, ui.Text{ui.Plain.Of("With no resize, none could go today.")})
	}
	if v.AtTargets.Nodes > len(v.Removable) {
		lines = append(lines, ui.Prose(v.connection.Sprintf("If no size were held back, %s could go, for %s a month. %s says what holds each.",
			text.Plural(v.AtTargets.Nodes, "node"), text.Dollars(v.AtTargets.MonthlySavingsMicros), ui.Attune("scan", "-A"))))
	}
	return lines
}

// caveats names the first few workloads whose waste frees no node.
func (v *view) caveats(most int) (lines []ui.Text) {
	var rest int64
	for i, w := range v.FreesNoNode {
		if i >= most {
			rest += w.MonthlyWasteMicros
			continue
		}
		lines = append(lines, ui.Text{ui.Plain.F("%s wastes %s a month in requests, but that frees no node: %s would stay.",
			render.PlacedName(w.Subject, true), text.Dollars(w.MonthlyWasteMicros), text.List(w.Nodes, 3))})
	}
	if more := len(v.FreesNoNode) - most; more > 0 {
		lines = append(lines, ui.Text{ui.Plain.F("Nor does the waste of %s, %s a month; -o wide lists them.", text.Plural(more, "other workload"), text.Dollars(rest))})
	}
	if len(v.Unplaced) > 0 {
		lines = append(lines, ui.Text{ui.Plain.F("No node has a place for %s at the suggested sizes, even if all remain, so the bill may rise.", text.List(v.Unplaced, 3))})
	}
	for _, warning := range v.Warnings {
		lines = append(lines, ui.Text{ui.Plain.Of(text.Sentence(ui.Capital(warning)))})
	}
	return lines
}

// prices says where the prices came from.
func (v *view) prices() ui.Text {
	counts := map[explain.PriceSource]int{}
	for _, pool := range v.Pools {
		for _, n := range pool.Nodes {
			counts[n.PriceSource]++
		}
	}
	delete(counts, "")
	names := map[explain.PriceSource]string{
		nodeprice.SourceFile: "the file of --prices", nodeprice.SourceCostPricing: "costPricing.nodes", nodeprice.SourceOpenCost: "OpenCost",
		nodeprice.SourcePerCoreAndGiB: fmt.Sprintf("$%s a core and $%s a GiB, an hour", v.units.CPUPerCoreHour, v.units.MemoryPerGiBHour),
	}
	sentence := names[v.PriceSource]
	if v.PriceSource == explain.PriceSourceMixed {
		sentence = text.Join(slices.Sorted(maps.Keys(counts)), "; ", func(source explain.PriceSource) string {
			return names[source] + ", for " + text.Plural(counts[source], "node")
		})
	}
	if counts[nodeprice.SourcePerCoreAndGiB] > 0 {
		sentence += ". That is an estimate, with no GPU in it; `--prices FILE` or costPricing.nodes gives your own"
	}
	return ui.Prose("Prices: " + sentence + ".")
}

func (v *view) method() ui.Text {
	return ui.Text{ui.Plain.F("Pods that move fill no node or pool beyond %g%%. The plan is for the pods as they run now: "+
		"after the resizes, run it again and drain the nodes that can go today.", v.MaxUtilizationPercent)}
}

func (v *view) changeTable() ui.Table {
	table := ui.Table{Columns: []ui.Column{
		{Title: "WORKLOAD", Name: true}, {Title: "RESIZE", Wrap: true}, {Title: "FREES CPU", Right: true, Optional: true}, {Title: "MEMORY", Right: true, Optional: true},
		{Title: "NODES", Right: true}, {Title: "SAVED/MO", Right: true},
	}}
	for _, c := range v.Changes {
		table.AddText(ui.Text{ui.Bold.Of(render.PlacedName(c.Subject, true))}, render.Joined(render.Moves(c.From, c.To)),
			ui.Text{ui.Plain.Of(text.Rough(size.CPU, c.FreedCPU))}, ui.Text{ui.Plain.Of(text.Rough(size.Memory, c.FreedMemory))},
			ui.Text{ui.Plain.Of(text.Count(c.Nodes))}, ui.Text{ui.Plain.Of(text.Dollars(c.MonthlySavingsMicros))})
	}
	return table
}

const changesNote = "each row counts the nodes that can go with those above it"

// blockerTable shows the first few causes of each node. Many nodes with one cause share a row.
func (v *view) blockerTable(perNode, maxUngrouped int) ui.Table {
	type cause struct{ reason, message string }
	var causes render.Groups[cause]
	shown := map[string]int{}
	for _, b := range v.Blockers {
		if shown[b.Node]++; shown[b.Node] <= perNode {
			causes.Add(b.Node, cause{string(b.Reason), b.Message})
		}
	}
	table := ui.Table{Columns: []ui.Column{{Title: "NODE", Name: true}, {Title: "REASON", Optional: true}, {Title: "WHY IT STAYS", Wrap: true}}}
	for _, c := range causes.Keys {
		if nodes := causes.Names[c]; len(nodes) > maxUngrouped {
			table.Add(ui.Plain.Of(text.List(nodes, 1)), ui.Plain.Of(c.reason), ui.Plain.Of(c.message))
		} else {
			for _, node := range nodes {
				table.Add(ui.Plain.Of(node), ui.Plain.Of(c.reason), ui.Plain.Of(c.message))
			}
		}
	}
	return table
}
