package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// view holds the tables and sentences that the forms of a scan share.
type view struct {
	*explain.Scan

	// all is Workloads before the cut at top, which is 0 for none.
	all        []explain.ScannedWorkload
	top        int
	by         *grouping.By
	where      string
	namespaces bool
	connection ui.Connection
}

func (v *view) first(workloads []explain.ScannedWorkload) []explain.ScannedWorkload {
	return workloads[:min(len(workloads), cmp.Or(v.top, len(workloads)))]
}

func (v *view) atRisk() []explain.ScannedWorkload {
	return v.first(slices.SortedStableFunc(slices.Values(withRisks(v.all)), byRisk))
}

func (v *view) render(p *ui.Printer, wide bool) {
	if len(v.all) == 0 {
		return
	}
	if v.Groups != nil {
		p.Table(new(v.groupTable()))
	}
	if v.Groups == nil || wide {
		p.Gap()
		v.renderWorkloads(p, wide)
	}
	p.Gap()
	if slices.ContainsFunc(v.all, func(w explain.ScannedWorkload) bool { return recommended(&w) }) {
		render.PrintTotal(p, explain.Total{WorkloadSavings: v.Waste, Workloads: v.Total.Workloads, Pods: v.Total.Pods})
	} else {
		p.Wrap(ui.Plain.Of("No workload has enough usage for a recommendation."))
	}
	render.PrintToDo(p, v.Held, v.namespaces)
	for _, line := range append(v.reach(), v.bill()) {
		p.Wrap(line...)
	}
	for _, source := range v.Sources {
		p.Wrap(ui.Dim.Of(describeSource(source)))
	}
}

func (v *view) renderWorkloads(p *ui.Printer, wide bool) {
	sizes, _ := v.sizeTable(p.Width > 0, wide)
	p.Table(&sizes)
	v.printCut(p, len(v.all))
	if risks, _ := v.riskTable(p.Width > 0); v.AtRisk > 0 {
		p.Gap()
		p.Table(&risks)
		v.printCut(p, len(withRisks(v.all)))
	}
	p.Gap()
	render.PrintCaveats(p, v.caveats(v.all, true), wide)
}

func (v *view) printCut(p *ui.Printer, count int) {
	if v.top > 0 && count > v.top {
		p.Wrap(ui.Dim.F("and %s more; --top 0 lists them", text.Count(count-v.top)))
	}
}

func describeSource(source explain.ScanSource) string {
	sentence := fmt.Sprintf("Usage: up to %s from %s", text.Duration(render.StepOf(source.WindowSeconds)), source.Backend)
	if address := cmp.Or(source.Discovery.Address, source.Address); address != "" {
		sentence += " at " + address
	}
	if source.Discovery.Reason != "" {
		sentence += ", discovered: " + source.Discovery.Reason
	}
	return sentence + "."
}

// reach says how much of the waste can be had now.
func (v *view) reach() (lines []ui.Text) {
	if len(v.Held) > 0 {
		lines = append(lines, ui.Text{ui.Plain.F("What can be written now %s.", cmp.Or(render.Worth(v.Total.WorkloadSavings), "leaves the cost as it is"))})
	}
	if waits := render.AwaitingRollout(v.Total); waits != nil {
		lines = append(lines, waits)
	}
	if covered := render.Covered("These workloads have", v.Coverage); covered != nil {
		lines = append(lines, covered)
	}
	return lines
}

// keptMemory says how much of the waste allowDecrease keeps, or returns nil.
func (v *view) keptMemory() ui.Text {
	i := slices.IndexFunc(v.Held, func(h explain.HeldTotal) bool { return h.Reason == explain.ReasonMemoryDecreaseOff })
	if i < 0 {
		return nil
	}
	return ui.Prose(fmt.Sprintf("Policies and --write leave %s of spare memory as it is, unless you add `--set memory.allowDecrease=true`.",
		text.Rough(size.Memory, int64(v.Held[i].MemoryReduction))))
}

func (v *view) caveats(workloads []explain.ScannedWorkload, notes bool) []ui.Text {
	var all render.Groups[string]
	for i := range workloads {
		all.Add(render.PlacedName(workloads[i].Subject, v.namespaces), v.caveatsOf(&workloads[i], notes)...)
	}
	return render.Caveats(all)
}

func (v *view) caveatsOf(w *explain.ScannedWorkload, notes bool) []string {
	caveats := render.CaveatsOf(&w.Recommendation)
	if w.Policy != "" {
		caveats = append(caveats, v.connection.Sprintf("a policy applies already, with settings of its own; %s gives its numbers", ui.Attune("recommendations")))
	}
	if !notes {
		return caveats
	}
	for _, note := range w.Notes {
		if note.Resource == "" && note.Container == "" {
			caveats = append(caveats, note.Message)
		} else {
			caveats = append(caveats, fmt.Sprintf("%s %s: %s", note.Container, note.Resource, note.Message))
		}
	}
	return append(caveats, render.HoldCaveats(&w.Recommendation)...)
}

// sizeTable has a row for each container. rows holds each row's workload.
func (v *view) sizeTable(compact, wide bool) (table ui.Table, rows []explain.Subject) {
	table.Columns = []ui.Column{
		{Title: "NAMESPACE", Name: true, Omit: !v.namespaces}, {Title: "WORKLOAD", Name: true},
		{Title: "CONTAINER"}, {Title: "PODS", Right: true, Optional: !wide},
		{Title: "CPU", Right: true}, {Title: "P95", Right: true, Omit: !wide}, {Title: "TARGET", Right: true}, {Title: "LIMIT", Right: true, Omit: !wide},
		{Title: "MEMORY", Right: true}, {Title: "PEAK", Right: true, Omit: !wide}, {Title: "TARGET", Right: true}, {Title: "LIMIT", Right: true, Omit: !wide},
		{Title: "CONF", Right: true, Optional: !wide}, {Title: "WASTE/MO", Right: true},
	}
	for i := range v.Workloads {
		w := &v.Workloads[i]
		for c, container := range containerRows(w) {
			confidence, waste := render.Absent, render.Absent
			if sure := summary.LeastConfidence(&explain.Recommendation{Containers: []explain.ContainerRecommendation{container}}); sure >= 0 {
				confidence = ui.Plain.Of(text.Percent(size.Ratio(sure)))
			}
			if recommended(w) {
				waste = render.Money(w.Waste)
			}
			table.Add(slices.Concat([]ui.Span{
				render.Once(compact, c == 0, ui.Plain.Of(w.Namespace)), render.Once(compact, c == 0, ui.Bold.Of(render.Name(w.Subject))),
				ui.Plain.Of(cmp.Or(container.Name, render.Absent.Text)), render.Once(compact, c == 0, ui.Plain.Of(text.Count(w.Pods))),
			}, scanCells(w, &container, size.CPU), scanCells(w, &container, size.Memory), []ui.Span{confidence, render.Once(true, c == 0, waste)})...)
			rows = append(rows, w.Subject)
		}
	}
	return table, rows
}

// containerRows gives a workload whose containers are all excluded a row too.
func containerRows(w *explain.ScannedWorkload) []explain.ContainerRecommendation {
	if len(w.Containers) == 0 {
		return make([]explain.ContainerRecommendation, 1)
	}
	return w.Containers
}

// typicalUsage is CPU's p95 in its busiest hour, or memory's peak.
func typicalUsage(w *explain.ScannedWorkload, container string, r size.Resource) (used int64, measured bool) {
	if w.Receipt == nil {
		return 0, false
	}
	switch usage := recommend.UsageOf(&w.Receipt.Evidence, container, r); {
	case usage == nil:
		return 0, false
	case r == size.CPU:
		return max(usage.Window.P95, usage.BusiestHour.P95), true
	default:
		return usage.AnyPodPeak(), true
	}
}

// targetOf is 0 for a resource that has no recommendation.
func targetOf(c *explain.ContainerRecommendation, r size.Resource) int64 {
	if _, recommended := c.Confidence[r]; !recommended || c.Target == nil {
		return 0
	}
	return c.Target.Request(r)
}

func scanCells(w *explain.ScannedWorkload, c *explain.ContainerRecommendation, r size.Resource) []ui.Span {
	used, target := render.Absent, render.Absent
	if value, measured := typicalUsage(w, c.Name, r); measured {
		used = ui.Dim.Of(text.Rough(r, value))
	}
	if value := targetOf(c, r); value > 0 {
		target = render.Moved(r, c.Current.Request(r), value)
	}
	return []ui.Span{ui.Plain.Of(render.Amount(r, c.Current.Request(r))), used, target, ui.Dim.Of(render.Amount(r, c.Current.Limit(r)))}
}

func (v *view) riskTable(compact bool) (table ui.Table, rows []explain.Subject) {
	table.Columns = []ui.Column{
		{Title: "NAMESPACE", Name: true, Omit: !v.namespaces}, {Title: "WORKLOAD", Name: true}, {Title: "CONTAINER"}, {Title: "RISK", Wrap: true},
	}
	for _, w := range v.atRisk() {
		for i, risk := range w.Risks {
			table.Add(render.Once(compact, i == 0, ui.Plain.Of(w.Namespace)), render.Once(compact, i == 0, ui.Bold.Of(render.Name(w.Subject))),
				ui.Plain.Of(risk.Container), riskCell(risk))
			rows = append(rows, w.Subject)
		}
	}
	return table, rows
}

func riskCell(risk explain.Risk) ui.Span {
	if severe(risk) {
		return ui.Bad.Of(risk.Message)
	}
	return ui.Warn.Of(risk.Message)
}

// sheet has a row for each container, in plain numbers. A workload's money
// stands on its first row only, so that a column can be summed.
func (v *view) sheet() [][]string {
	rows := [][]string{strings.Fields(`namespace kind workload container pods
		cpu_request_millicores cpu_p95_millicores cpu_target_millicores cpu_limit_millicores cpu_confidence
		memory_request_bytes memory_peak_bytes memory_target_bytes memory_limit_bytes memory_confidence
		monthly_waste_dollars risks notes`)}
	number := func(value int64, known bool) string {
		if !known {
			return ""
		}
		return strconv.FormatInt(value, 10)
	}
	for i := range v.Workloads {
		w := &v.Workloads[i]
		for n, c := range containerRows(w) {
			row := []string{w.Namespace, string(w.Kind), w.Name, c.Name, number(int64(w.Pods), true)}
			for _, r := range size.Resources {
				request, target, limit, confidence := c.Current.Request(r), targetOf(&c, r), c.Current.Limit(r), ""
				if target > 0 {
					confidence = size.Ratio(c.Confidence[r]).String()
				}
				row = append(row, number(request, request > 0), number(typicalUsage(w, c.Name, r)),
					number(target, target > 0), number(limit, limit > 0), confidence)
			}
			var waste, notes string
			if n == 0 && recommended(w) {
				waste = grouping.PlainDollars(summary.Net(w.Waste))
			}
			if n == 0 {
				notes = strings.Join(append(v.caveatsOf(w, true), render.ToDoNotes(&w.Recommendation)...), " | ")
			}
			var risks []string
			for _, risk := range w.Risks {
				if risk.Container == c.Name {
					risks = append(risks, string(risk.Reason))
				} else if n == 0 && !slices.ContainsFunc(w.Containers, func(c explain.ContainerRecommendation) bool { return c.Name == risk.Container }) {
					risks = append(risks, risk.Container+":"+string(risk.Reason))
				}
			}
			rows = append(rows, append(row, waste, strings.Join(risks, " "), notes))
		}
	}
	return rows
}
