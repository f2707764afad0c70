package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

// printSummary explains a policy with no workload, or with several.
func (v *view) printSummary(p *ui.Printer) {
	policy := v.Policy
	if policy == nil {
		// These are the pools of a workload whose policy is gone, or cannot be read.
		v.printWorkloadTable(p)
		v.printSkipped(p)
		p.Item(ui.MarkSkip, ui.Plain.Of("For the steps of one: "), p.Command(render.CommandOn("explain", example(v.Workloads))))
		return
	}
	title := fmt.Sprintf("Policy %s/%s", policy.Namespace, policy.Name)
	if ref := v1alpha1.RefTo(policy.Name); ref.Cluster {
		title = strings.TrimSuffix(fmt.Sprintf("Cluster policy %s in %s", ref.Name, policy.Namespace), " in ")
	}
	p.Wrap(ui.Bold.Of(title),
		ui.Dim.F(" · %s · %s", cmp.Or(policy.Mode, "new"), text.Plural(policy.Total.Workloads, "workload")))
	p.Gap()
	v.printWhatIf(p)
	v.printAgent(p)
	pastView{now: v.now, wide: v.wide, brevity: v.brevity}.printLatest(p, v.Workloads)
	v.printPolicyState(p)
	if len(v.Workloads) == 0 {
		v.printPullRequest(p)
		v.printSkipped(p)
		return
	}
	p.Gap()
	v.printSharedVerdicts(p.Indented(2))
	if v.Preview != nil {
		v.printPreview(p.Indented(2))
	} else {
		v.printWorkloadTable(p.Indented(2))
	}
	printPools(p.Indented(2), v.Workloads)
	p.Gap()
	render.PrintTotal(p.Indented(2), policy.Total)
	if v.WhatIf != nil {
		p.Indented(2).Wrap(ui.Dim.F("Today's saving is %s.", text.Dollars(summary.Net(v.today.WorkloadSavings))))
	}
	p.Gap()
	v.printReplays(p)
	v.printPullRequest(p)
	v.printSkipped(p)
	if v.WhatIf != nil {
		p.Item(ui.MarkSkip, ui.Plain.F("For the steps, name one workload, as in %s.", render.Name(example(v.Workloads))))
	} else {
		p.Item(ui.MarkSkip, ui.Plain.Of("For the steps of one: "), p.Command(render.CommandOn("explain", example(v.Workloads))))
	}
}

func (v *view) printPolicyState(p *ui.Printer) {
	policy := v.Policy
	if state := render.PolicyState(&policy.PolicyStatus); v.WhatIf == nil && !policy.Unread && (!policy.Ready || len(v.Workloads) == 0) {
		message := cmp.Or(policy.Message, p.Sprintf("The agent has not seen this policy. If that lasts, run %s.", ui.Attune("doctor")))
		if len(policy.Problems) > 0 {
			message = "These settings cannot be used."
		}
		p.Item(state.Style.Of("●"), append(ui.Text{state, ui.Plain.Of(". ")}, ui.Prose(ui.Capital(text.Sentence(message)))...)...)
	} else {
		p.Item(ui.Accent.Of("●"), v.activityCounts()...)
	}
	body := p.Indented(2)
	for _, problem := range policy.Problems {
		body.Item(ui.MarkBad, ui.Plain.Of(problem))
	}
	v.printPolicyNotes(body)
}

func (v *view) activityCounts() ui.Text {
	counts := map[v1alpha1.Activity]int{}
	for _, w := range v.Workloads {
		// A main record shows its most urgent pool's.
		if w.Pool == "" {
			counts[w.Activity]++
		}
	}
	var pieces []ui.Text
	for _, activity := range render.ByUrgency {
		if cell := render.ActivityCell(activity); counts[activity] > 0 {
			pieces = append(pieces, ui.Text{cell.Style.F("%d %s", counts[activity], strings.ToLower(cell.Text))})
		}
	}
	return append(render.Joined(pieces), ui.Plain.Of("."))
}

// printSharedVerdicts gives each blocker and warning once, with the workloads
// that it holds. The waits are in the table.
func (v *view) printSharedVerdicts(p *ui.Printer) {
	var groups render.Groups[string]
	first := map[string]v1alpha1.Verdict{}
	for _, w := range v.Workloads {
		for _, one := range cmp.Or(w.Outlook, &explain.Outlook{}).Verdicts {
			if one.Effect != v1alpha1.EffectWait && one.Reason != v1alpha1.ReasonModeDoesNotResize {
				key := fmt.Sprintf("%s %s %q %q", one.Effect, one.Reason, one.Object, one.Message)
				first[key] = cmp.Or(first[key], one.Verdict)
				groups.Add(v.nameOf(w.Subject), key)
			}
		}
	}
	shown, more := render.First(groups.Keys, v.wide)
	for _, key := range shown {
		one := first[key]
		one.Message = text.Sentence(one.Message) + " This is about " + text.List(groups.Names[key], 3)
		v.printVerdict(p, v1alpha1.VerdictSummary{Verdict: one}, time.Time{})
	}
	p.Wrap(more...)
	p.Gap()
}

func (v *view) printWorkloadTable(p *ui.Printer) {
	workloads := slices.Clone(v.Workloads)
	slices.SortStableFunc(workloads, func(a, b explain.Workload) int { return render.CompareUrgency(a.Activity, b.Activity) })
	workloads, more := render.First(workloads, v.wide)
	table := ui.Table{InProse: true, Columns: []ui.Column{{Title: "WORKLOAD", Name: true}, {Title: "ACTIVITY"}, {Title: "NEXT STEP", Wrap: true}}}
	for i := range workloads {
		w := &workloads[i]
		table.AddText(ui.Text{ui.Bold.Of(v.nameOf(w.Subject))}, ui.Text{render.ActivityCell(w.Activity)}, v.summaryOf(w))
	}
	p.Table(&table)
	p.Wrap(more...)
}

func (v *view) summaryOf(w *explain.Workload) ui.Text {
	pieces := render.Moves(w.Outlook.From, w.Outlook.To)
	status := explain.WorkloadStatus{Pods: w.Outlook.Pods, Progress: w.Progress, Verdicts: w.Outlook.Verdicts}
	return render.Joined(append(pieces, render.StatusDetails(&status, v.now)...))
}

func (v *view) printPreview(p *ui.Printer) {
	changes := whatif.View{Preview: v.Preview, Wide: v.wide}
	changes.PrintWorkloads(p)
	changes.PrintCost(p)
	var kept []string
	for _, w := range v.Workloads {
		if outranked(w) {
			kept = append(kept, render.Name(w.Subject))
		}
	}
	if len(kept) > 0 {
		p.Item(ui.MarkWarn, ui.Plain.F("Another policy outweighs this one for %s.", text.List(kept, 3)))
	}
}

func (v *view) printReplays(p *ui.Printer) {
	replayed, agreeing := 0, 0
	for i := range v.Workloads {
		w := &v.Workloads[i]
		if w.Replay != nil && w.Replay.Reproduced {
			replayed++
		} else if w.Replay != nil {
			p.Item(ui.MarkBad, ui.Bad.Of("Not reproduced:"), ui.Plain.F(" %s: %s.", v.nameOf(w.Subject), strings.Join(w.Replay.Problems, "; ")))
		}
		switch {
		case w.Live == nil || !w.Live.Compared:
		case len(w.Live.Differences) > 0 || len(liveTargets(w)) > 0:
			p.Item(ui.MarkWarn, ui.Warn.Of("Live:"), ui.Plain.F(" %s differs from its receipt.", v.nameOf(w.Subject)))
		default:
			agreeing++
		}
	}
	if replayed > 0 && v.WhatIf == nil {
		p.Item(ui.MarkGood, ui.Good.Of("Reproduced:"), ui.Plain.F(" the agent's numbers for %s, to the byte.", text.Plural(replayed, "workload")))
	}
	if agreeing > 0 {
		p.Item(ui.MarkGood, ui.Good.Of("Live:"), ui.Plain.F(" the backend gives the same samples and targets for %s.", text.Plural(agreeing, "workload")))
	}
}

// nameOf adds the namespace in a report on several.
func (v *view) nameOf(subject explain.Subject) string {
	if v.Policy != nil && v.Policy.Namespace == "" {
		return render.Name(subject) + " in " + subject.Namespace
	}
	return render.Name(subject)
}
