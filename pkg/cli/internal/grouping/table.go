package grouping

import (
	"strconv"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Columns returns those that name a group, which Cells fills. The two flags say what the report spans.
func (b *By) Columns(contexts, namespaces bool) []ui.Column {
	return []ui.Column{
		{Title: "CONTEXT", Name: true, Omit: !contexts},
		{Title: "NAMESPACE", Name: true, Omit: b.Field != Namespace && (b.Field == Label || !namespaces)},
		{Title: strings.ToUpper(b.Noun()), Name: true, Omit: b.Field == Namespace},
	}
}

// Cells names a group.
func Cells(g explain.Group) []ui.Text {
	return []ui.Text{{ui.Plain.Of(g.Context)}, {ui.Plain.Of(g.Namespace)}, {ui.Bold.Of(g.Name)}}
}

// TotalColumns returns those that TotalCells fills.
func TotalColumns() []ui.Column {
	return []ui.Column{{Title: "PODS", Right: true, Optional: true}, {Title: "CPU"}, {Title: "MEMORY"}}
}

// TotalCells shows a total's pods, and its requests now and after.
func TotalCells(t explain.Total) []ui.Text {
	return []ui.Text{
		{ui.Plain.Of(text.Count(t.Pods))},
		render.TotalMove(size.CPU, int64(t.CPUTotal), int64(t.CPUIncrease-t.CPUReduction)),
		render.TotalMove(size.Memory, int64(t.MemoryTotal), int64(t.MemoryIncrease-t.MemoryReduction)),
	}
}

// SheetHeader heads the rows of SheetRow.
func SheetHeader() []string {
	return strings.Fields(`context namespace name workloads pods cpu_request_millicores cpu_reduction_millicores cpu_increase_millicores
		memory_request_bytes memory_reduction_bytes memory_increase_bytes monthly_savings_dollars`)
}

// SheetRow gives a group's total in plain numbers.
func SheetRow(g explain.SavingsGroup) []string {
	row := []string{g.Context, g.Namespace, g.Name}
	for _, n := range []int64{
		int64(g.Workloads), int64(g.Pods), int64(g.CPUTotal), int64(g.CPUReduction), int64(g.CPUIncrease),
		int64(g.MemoryTotal), int64(g.MemoryReduction), int64(g.MemoryIncrease),
	} {
		row = append(row, strconv.FormatInt(n, 10))
	}
	return append(row, PlainDollars(summary.Net(g.WorkloadSavings)))
}

// PlainDollars writes an amount as a spreadsheet's number.
func PlainDollars(micros int64) string {
	return strings.NewReplacer("$", "", ",", "").Replace(text.Dollars(micros))
}
