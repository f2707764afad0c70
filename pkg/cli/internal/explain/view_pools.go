package explain

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// divided reports whether the report is on one workload that has a size for each node pool.
func divided(workloads []explain.Workload) bool {
	return len(workloads) > 1 && !slices.ContainsFunc(workloads, func(w explain.Workload) bool { return !sameWorkload(w, workloads[0]) })
}

func sameWorkload(a, b explain.Workload) bool {
	return a.Namespace == b.Namespace && a.Kind == b.Kind && a.Name == b.Name
}

// printPools sets each pool's sizes beside the one size for the template.
func printPools(p *ui.Printer, workloads []explain.Workload) {
	if !divided(workloads) {
		return
	}
	table := ui.Table{InProse: true, Columns: []ui.Column{{Title: "POOL", Name: true}, {Title: "PODS", Right: true}, {Title: "CONTAINER"}, {Title: "CPU"}, {Title: "MEMORY"}}}
	for _, w := range workloads {
		for _, c := range w.Containers {
			name, pods, has := ui.Bold.Of(w.Pool), ui.Plain.Of(text.Count(w.Pods)), c.Current
			if w.Pool == "" {
				name, pods, has = ui.Dim.Of("the template"), render.Absent, c.Template
			}
			table.AddText(ui.Text{name}, ui.Text{pods}, ui.Text{ui.Plain.Of(c.Name)}, moveTo(size.CPU, has, c.Suggested), moveTo(size.Memory, has, c.Suggested))
		}
	}
	p.Gap()
	p.Table(&table)
	p.Wrap(ui.Dim.Of("Each node pool has a size of its own. The template, a file and a new pool get one that is safe for all."))
}

func moveTo(r size.Resource, has v1alpha1.Size, suggested *v1alpha1.Size) ui.Text {
	from, to := has.Request(r), cmp.Or(suggested, &has).Request(r)
	if from == to {
		return ui.Text{ui.Plain.Of(render.Amount(r, from))}
	}
	return ui.Text{ui.Plain.Of(render.Amount(r, from) + " → "), render.Moved(r, from, to)}
}

// example picks the workload for a command that goes into detail.
func example(workloads []explain.Workload) explain.Subject {
	i := slices.IndexFunc(workloads, func(w explain.Workload) bool { return w.Pool != "" || len(w.State.Partitions) == 0 })
	return workloads[max(i, 0)].Subject
}
