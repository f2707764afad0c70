package explain

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// printTemplateAndHPAs shows what the agent keeps in step with the pods' size.
func (v *view) printTemplateAndHPAs(p *ui.Printer, w *explain.Workload) {
	if v.WhatIf != nil {
		return
	}
	p.Gap()
	if write := w.State.TemplateWrite; write != nil {
		line := ui.Text{ui.Plain.Of(templateState(write) + " ")}
		p.Item(ui.Dim.Of("Template:"), append(line, render.Joined(render.Moves(write.From, write.To))...)...)
	}
	for _, target := range w.State.HPATargets {
		p.Item(ui.Dim.F("HPA %s:", target.HPA), hpaTarget(&target)...)
	}
}

func templateState(write *v1alpha1.TemplateWrite) string {
	switch {
	case write.Undone:
		return "written, and put back by another writer."
	case write.Restore && write.Done:
		return "restored after a revert."
	case write.Restore:
		return "to be restored after a revert."
	case write.Done:
		return "written by the agent."
	default:
		return "to be written."
	}
}

// hpaTarget gives the target with the sum behind it, so that it can be checked.
func hpaTarget(t *v1alpha1.HPATarget) ui.Text {
	format := func(amount int64) string { return size.Format(t.Resource, size.RoundUp(t.Resource, amount)) }
	line := ui.Text{
		ui.Plain.F("%s target ", t.Label()), ui.Bold.F("%d%%", t.Percent),
		ui.Plain.F(" of %s, so it scales at %s per pod.", format(t.Request), format(hpa.Usage(t.Percent, t.Request))),
	}
	if t.Percent != t.OriginalPercent || t.Request != t.OriginalRequest {
		line = append(line, ui.Dim.F(" It was set to %d%% of %s.", t.OriginalPercent, format(t.OriginalRequest)))
	}
	if t.Wanted != t.Percent {
		line = append(line, ui.Warn.F(" The request calls for %d%%.", t.Wanted))
	}
	return line
}

// printPullRequest gives the state of the policy's pull request, and those of the
// report's containers that it leaves out.
func (v *view) printPullRequest(p *ui.Printer) {
	if v.Policy == nil || v.WhatIf != nil {
		return
	}
	state := meta.FindStatusCondition(v.Policy.Conditions, v1alpha1.ConditionGitOpsPullRequest)
	if state == nil {
		return
	}
	mark := ui.MarkSkip
	if state.Status == metav1.ConditionFalse {
		mark = ui.MarkBad
	}
	p.Item(mark, ui.Bold.Of("Pull request:"), ui.Plain.F(" %s (%s).", state.Message, state.Reason))
	if v.Policy.GitOpsPR == nil {
		return
	}
	for _, skipped := range v.Policy.GitOpsPR.Skipped {
		i := slices.IndexFunc(v.Workloads, func(w explain.Workload) bool { return w.Kind == skipped.Kind && w.Name == skipped.Workload })
		if i >= 0 {
			p.Indented(2).Item(ui.MarkWarn, ui.Plain.F("Left out: %s, container %s: %s",
				render.Name(v.Workloads[i].Subject), skipped.Container, text.Sentence(skipped.Message)))
		}
	}
}
