package command

import (
	"cmp"
	"fmt"
	"slices"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// scanView holds the tables and sentences that the forms of a scan share.
type scanView struct {
	*explain.Scan

	// all is Workloads before the cut at top, which is 0 for none.
	all        []explain.ScannedWorkload
	top        int
	where      string
	namespaces bool
}

func (v *scanView) first(workloads []explain.ScannedWorkload) []explain.ScannedWorkload {
	return workloads[:min(len(workloads), cmp.Or(v.top, len(workloads)))]
}

func (v *scanView) atRisk() []explain.ScannedWorkload {
	return v.first(slices.SortedStableFunc(slices.Values(v.all), report.ByRisk)[:v.AtRisk])
}

func (v *scanView) name(w *explain.ScannedWorkload) string {
	return placedName(w.Subject, v.namespaces)
}

func (v *scanView) render(p *ui.Printer, wide bool) {
	if len(v.all) == 0 {
		return
	}
	sizes, _ := v.sizeTable(p.Width > 0, wide)
	p.Table(&sizes)
	v.printCut(p, len(v.all))
	if risks, _ := v.riskTable(p.Width > 0); v.AtRisk > 0 {
		p.Gap()
		p.Table(&risks)
		v.printCut(p, v.AtRisk)
	}
	p.Gap()
	printCaveats(p, v.caveats(v.all, true), wide)
	p.Gap()
	if slices.ContainsFunc(v.all, func(w explain.ScannedWorkload) bool { return report.Recommended(&w) }) {
		printTotal(p, explain.Total{WorkloadSavings: v.Waste, Workloads: v.Total.Workloads, Pods: v.Total.Pods})
	} else {
		p.Wrap(ui.Plain.Of("No workload has enough usage for a recommendation."))
	}
	if kept := v.keptMemory(); kept != nil {
		p.Wrap(kept...)
	}
	for _, source := range v.Sources {
		p.Wrap(ui.Dim.Of(describeSource(source)))
	}
}

func (v *scanView) printCut(p *ui.Printer, count int) {
	if v.top > 0 && count > v.top {
		p.Wrap(ui.Dim.F("and %s more; --top 0 lists them", text.Count(count-v.top)))
	}
}

func describeSource(source explain.ScanSource) string {
	sentence := fmt.Sprintf("Usage: up to %s from %s", text.Duration(stepOf(source.WindowSeconds)), source.Backend)
	if address := cmp.Or(source.Discovery.Address, source.Address); address != "" {
		sentence += " at " + address
	}
	if source.Discovery.Reason != "" {
		sentence += ", discovered: " + source.Discovery.Reason
	}
	return sentence + "."
}

// keptMemory says how much of the waste allowDecrease keeps, or returns nil.
func (v *scanView) keptMemory() ui.Text {
	var kept int64
	for _, w := range v.all {
		if w.Receipt != nil && slices.ContainsFunc(w.Receipt.Containers, func(c v1alpha1.ContainerReceipt) bool {
			return c.Memory != nil && c.Memory.Restraint == v1alpha1.RestraintNoDecrease
		}) {
			kept += max(0, int64(w.Waste.MemoryReduction-w.Savings.MemoryReduction))
		}
	}
	if kept == 0 {
		return nil
	}
	return prose(fmt.Sprintf("Policies and --write leave %s of spare memory as it is, unless you add `--set memory.allowDecrease=true`.",
		text.Rough(size.Memory, kept)))
}

func (v *scanView) caveats(workloads []explain.ScannedWorkload, notes bool) []ui.Text {
	var all caveatList
	for i := range workloads {
		all.add(v.name(&workloads[i]), scanCaveats(&workloads[i], notes))
	}
	return all.lines()
}

func scanCaveats(w *explain.ScannedWorkload, notes bool) []string {
	caveats := caveatsOf(&w.Recommendation)
	if w.Policy != "" {
		caveats = append(caveats, "a policy applies already, with settings of its own; `kubectl attune recommendations` gives its numbers")
	}
	for _, note := range w.Notes {
		if notes {
			caveats = append(caveats, fmt.Sprintf("%s %s: %s", note.Container, note.Resource, note.Message))
		}
	}
	return caveats
}

// once returns a cell that stands on a group's first row only, if the reader is a person.
func once(forEyes, first bool, cell ui.Span) ui.Span {
	if first || !forEyes {
		return cell
	}
	return ui.Span{}
}

// sizeTable has a row for each container. rows holds each row's workload.
func (v *scanView) sizeTable(forEyes, wide bool) (table ui.Table, rows []explain.Subject) {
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
			confidence, waste := absent, absent
			if sure := leastConfidence(&explain.Recommendation{Containers: []explain.ContainerRecommendation{container}}); sure >= 0 {
				confidence = ui.Plain.Of(text.Percent(size.Ratio(sure)))
			}
			if report.Recommended(w) {
				waste = money(w.Waste)
			}
			table.Add(slices.Concat([]ui.Span{
				once(forEyes, c == 0, ui.Plain.Of(w.Namespace)), once(forEyes, c == 0, ui.Bold.Of(shortName(w.Subject))),
				ui.Plain.Of(cmp.Or(container.Name, absent.Text)), once(forEyes, c == 0, ui.Plain.Of(text.Count(w.Pods))),
			}, scanCells(w, &container, size.CPU), scanCells(w, &container, size.Memory), []ui.Span{confidence, once(true, c == 0, waste)})...)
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
	used, target := absent, absent
	if value, measured := typicalUsage(w, c.Name, r); measured {
		used = ui.Dim.Of(text.Rough(r, value))
	}
	if value := targetOf(c, r); value > 0 {
		target = moved(r, c.Current.Request(r), value)
	}
	return []ui.Span{ui.Plain.Of(amount(r, c.Current.Request(r))), used, target, ui.Dim.Of(amount(r, c.Current.Limit(r)))}
}

func (v *scanView) riskTable(forEyes bool) (table ui.Table, rows []explain.Subject) {
	table.Columns = []ui.Column{
		{Title: "NAMESPACE", Name: true, Omit: !v.namespaces}, {Title: "WORKLOAD", Name: true}, {Title: "CONTAINER"}, {Title: "RISK", Wrap: true},
	}
	for _, w := range v.atRisk() {
		for i, risk := range w.Risks {
			table.Add(once(forEyes, i == 0, ui.Plain.Of(w.Namespace)), once(forEyes, i == 0, ui.Bold.Of(shortName(w.Subject))),
				ui.Plain.Of(risk.Container), riskCell(risk))
			rows = append(rows, w.Subject)
		}
	}
	return table, rows
}

func riskCell(risk explain.Risk) ui.Span {
	if report.Grave(risk) {
		return ui.Bad.Of(risk.Message)
	}
	return ui.Warn.Of(risk.Message)
}
