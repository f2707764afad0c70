package command

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// printPullRequest gives the state of the policy's pull request, and those of the
// report's containers that it leaves out.
func (v *explainView) printPullRequest(p *ui.Printer) {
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
				shortName(v.Workloads[i].Subject), skipped.Container, text.Sentence(skipped.Message)))
		}
	}
}
