package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func (v *view) printOutlook(p *ui.Printer, w *explain.Workload) {
	if w.Outlook != nil {
		word, sentence := v.headline(p, w)
		style := render.ActivityStyle(w.Activity)
		if v.WhatIf != nil {
			word = "Then: " + word
		} else if len(v.agentDown) > 0 {
			word, sentence, style = "Stopped", "Nothing changes, and no harm is reverted, until the agent runs again.", ui.Bad
		}
		p.Item(style.Of("●"), append(ui.Text{style.Of(word + "."), ui.Plain.Of(" ")}, ui.Prose(sentence)...)...)
		if change := render.Moves(w.Outlook.From, w.Outlook.To); len(change) > 0 && w.Activity != v1alpha1.ActivityReverting {
			p.Indented(2).Item(ui.Dim.Of(changeLabel(w)), render.Joined(change)...)
			if why := w.Outlook.Why; why != "" && v.brevity < briefest {
				p.Indented(2).Field("Why:", recentWidth, ui.Plain.Of(text.Sentence(why)))
			}
		}
		verdicts := slices.DeleteFunc(slices.Clone(w.Outlook.Verdicts), func(verdict v1alpha1.VerdictSummary) bool {
			inHeadline := verdict.Reason == v1alpha1.ReasonModeDoesNotResize ||
				verdict.Reason == v1alpha1.ReasonObserving && w.Activity == v1alpha1.ActivityObserving
			return inHeadline && !v.wide
		})
		if v.brevity == briefest {
			printReasons(p.Indented(2), verdicts)
			verdicts = nil
		}
		v.printKept(p.Indented(2), w)
		p.Gap()
		for _, verdict := range verdicts {
			v.printVerdict(p.Indented(2), verdict, heldSince(w, verdict.Reason))
		}
	}
	if v.brevity > whole {
		v.printPolicyNotes(p.Indented(2))
		return
	}
	body := p.Indented(2)
	printNotes(body, w.Notes, "", "")
	if w.EditAt != "" && !w.Kind.Known() {
		body.Item(ui.MarkSkip, ui.Plain.F("The place to edit the size of these pods is %s.", w.EditAt))
	} else if w.EditAt != "" {
		body.Item(ui.MarkSkip, ui.Plain.F("%s owns this %s, and is the place to edit its size.", w.EditAt, w.Kind))
	}
	v.printPolicyNotes(body)
	p.Gap()
}

// heldSince returns when a hold began, or zero.
func heldSince(w *explain.Workload, reason v1alpha1.Reason) time.Time {
	for _, e := range cmp.Or(w.Recent, &explain.Recent{}).Events {
		if timeline.Holds(&e.TimelineEvent) == reason && e.EndedAt == nil {
			return e.At.Time
		}
	}
	return time.Time{}
}

// printPolicyNotes shows what the agent says of the policy, and no verdict does.
func (v *view) printPolicyNotes(p *ui.Printer) {
	if v.Policy == nil || v.WhatIf != nil {
		return
	}
	for _, failure := range v.Policy.WorkloadErrors {
		p.Item(ui.MarkWarn, ui.Plain.F("%s: %s", failure.Workload, text.Sentence(failure.Error)))
	}
	for _, condition := range v.Policy.Conditions {
		holds := condition.Status == metav1.ConditionTrue
		switch condition.Type {
		case v1alpha1.ConditionDegraded:
			if holds {
				p.Item(ui.MarkWarn, ui.Plain.F("%s: %s", condition.Reason, text.Sentence(condition.Message)))
			}
		case v1alpha1.ConditionTemplatePersistence:
			p.Item(ui.MarkSkip, ui.Plain.F("%s (%s): %s", condition.Type, condition.Reason, text.Sentence(condition.Message)))
		}
	}
	if v.Policy.Outdated && v.Policy.Reason != "" {
		p.Item(ui.MarkWarn, ui.Plain.Of("The agent has not seen the policy's latest edit, so the sizes are from before it."))
	}
}

func (v *view) printAgent(p *ui.Printer) {
	for _, notice := range v.agentDown {
		p.Item(ui.MarkBad, notice...)
		p.Gap()
	}
}

func changeLabel(w *explain.Workload) string {
	if open := w.State.Open; open != nil {
		return fmt.Sprintf("Change %d:", open.ID)
	}
	return "Next step:"
}

// headline says in a sentence what happens next.
func (v *view) headline(p *ui.Printer, w *explain.Workload) (word, sentence string) {
	outlook := w.Outlook
	word = render.ActivityCell(w.Activity).Text
	switch w.Activity {
	case v1alpha1.ActivityReverting:
		return word, reverting(w)
	case v1alpha1.ActivityResizing:
		if outlook.Due > 0 {
			return word, ofPods(outlook.Due, outlook) + " can be resized now."
		}
		return word, "The kubelet has yet to answer for " + ofPods(outlook.Pods.Applying, outlook) + "."
	case v1alpha1.ActivityObserving:
		return word, fmt.Sprintf("The new size is on trial on %s%s.",
			ofPods(outlook.Pods.Observing+outlook.Pods.Evaluating, outlook), v.until(outlook, v1alpha1.ReasonObserving))
	case v1alpha1.ActivityCollecting:
		return word, v.collecting(w)
	case v1alpha1.ActivityRecommending:
		if outlook.To == nil {
			return word, "The pods have the recommended size."
		}
		return word, p.Sprintf("Nothing is resized. %s gives the edit, and the type Auto would make it in steps.", ui.Attune("diff"))
	case v1alpha1.ActivityOrphaned:
		return word, "No policy has this workload. The agent only watches it, and keeps its history."
	case v1alpha1.ActivityBlocked:
		return word, "Nothing changes until what is marked ✗ is fixed."
	case v1alpha1.ActivityWaiting:
		if outlook.Until != nil {
			return word, fmt.Sprintf("The next step is due %s, at %s.", text.Relative(outlook.Until.Time, v.now), text.Clock(outlook.Until.Time, v.now))
		}
		return word, "The next step comes when the waits below have ended."
	case v1alpha1.ActivitySettled:
		if slices.ContainsFunc(outlook.Verdicts, func(one v1alpha1.VerdictSummary) bool { return one.Reason == v1alpha1.ReasonManualRaiseHeld }) {
			return word, "The pods keep what someone has raised."
		}
		if slices.ContainsFunc(outlook.Verdicts, func(one v1alpha1.VerdictSummary) bool { return one.Effect == v1alpha1.EffectWait }) {
			return word, "The pods have the size that the last usable data called for."
		}
		if waitsForEvidence(w.Receipt) {
			return word, "A decrease waits for better evidence."
		}
		return word, "The pods have the size that the policy calls for."
	}
	return word, "The agent has not looked at this workload yet."
}

func waitsForEvidence(receipt *v1alpha1.Receipt) bool {
	waits := func(d *v1alpha1.Derivation) bool {
		return d != nil && (d.Restraint == v1alpha1.RestraintHold || d.Restraint == v1alpha1.RestraintFirstWeek)
	}
	return receipt != nil && slices.ContainsFunc(receipt.Containers, func(c v1alpha1.ContainerReceipt) bool { return waits(c.CPU) || waits(c.Memory) })
}

func ofPods[N text.Integer](n N, outlook *explain.Outlook) string {
	return text.Count(n) + " of " + text.Plural(outlook.Pods.Total, "pod")
}

func reverting(w *explain.Workload) string {
	if revert := w.State.Revert; revert != nil {
		return fmt.Sprintf("Change %d is being taken back, after %s in pod %s.", revert.Change, timeline.Harm(revert.Harm), revert.Pod)
	}
	return "The last change did harm, and is being taken back."
}

func (v *view) until(outlook *explain.Outlook, reason v1alpha1.Reason) string {
	for _, verdict := range outlook.Verdicts {
		if verdict.Reason == reason && verdict.Until != nil {
			return ", until " + text.Clock(verdict.Until.Time, v.now)
		}
	}
	return ""
}

func (v *view) collecting(w *explain.Workload) string {
	missing := w.Progress.Required - w.Progress.Collected
	switch {
	case w.Measurement.State != v1alpha1.MeasurementFresh || w.Receipt == nil:
		return "There is no usage to recommend from."
	case len(w.Receipt.Containers) == 0:
		return "Every container is excluded, so nothing will be recommended."
	case missing <= 0:
		return "There is enough data, and the type " + string(w.Mode) + " recommends nothing. Set `updateStrategy.type: Recommend`."
	}
	query := w.Receipt.Evidence.Query
	ready := query.End.Add(render.StepOf(query.StepSeconds * missing))
	if !ready.After(v.now) {
		return fmt.Sprintf("%s are in.", render.Progress(w.Progress))
	}
	return fmt.Sprintf("%s are in. If the pods keep running, a recommendation comes %s.", render.Progress(w.Progress), text.Relative(ready, v.now))
}

func markOf(p *ui.Printer, verdict v1alpha1.VerdictSummary) ui.Span {
	switch {
	case verdict.Reason == v1alpha1.ReasonFeatureOff:
		return ui.MarkSkip
	case verdict.Effect == v1alpha1.EffectBlock:
		return ui.MarkBad
	case verdict.Effect != v1alpha1.EffectWait:
		return ui.MarkWarn
	case p.ASCII:
		return ui.Warn.Of("~")
	}
	return ui.Warn.Of("…")
}

// printReasons names the verdicts in one paragraph.
func printReasons(p *ui.Printer, verdicts []v1alpha1.VerdictSummary) {
	var reasons []ui.Text
	for i, verdict := range verdicts {
		if !slices.ContainsFunc(verdicts[:i], func(earlier v1alpha1.VerdictSummary) bool { return earlier.Reason == verdict.Reason }) {
			reasons = append(reasons, ui.Text{markOf(p, verdict), ui.Bold.Of(" " + string(verdict.Reason))})
		}
	}
	p.Wrap(render.Joined(reasons)...)
}

func (v *view) printVerdict(p *ui.Printer, verdict v1alpha1.VerdictSummary, since time.Time) {
	mark, message := markOf(p, verdict), ui.Prose(ui.Capital(text.Sentence(verdict.Message)))
	if v.brevity >= briefer {
		p.Item(mark, append(ui.Text{ui.Bold.F("%s: ", verdict.Reason)}, message...)...)
		return
	}
	title := ui.Text{ui.Bold.Of(string(verdict.Reason))}
	if verdict.Object != "" && !strings.HasPrefix(verdict.Object, "Pod/") {
		title = append(title, ui.Dim.Of(" · "+verdict.Object))
	}
	if !since.IsZero() {
		title = append(title, ui.Dim.Of(" · "), ui.Span{Text: "since " + text.Clock(since, v.now), Style: ui.Dim, Unbroken: true})
	}
	if verdict.Until != nil {
		title = append(title, ui.Dim.Of(" · "), ui.Span{Text: "until " + text.Clock(verdict.Until.Time, v.now), Style: ui.Dim, Unbroken: true})
	}
	p.Item(mark, title...)
	body := p.Indented(2)
	body.Wrap(message...)
	if verdict.Pods > 0 && v.brevity == whole {
		pods := text.List(verdict.SamplePods, 2)
		if verdict.Pods > 2 && len(verdict.SamplePods) > 0 {
			pods = fmt.Sprintf("%s and %d more", verdict.SamplePods[0], verdict.Pods-1)
		}
		body.Item(ui.Dim.Of("Pods:"), ui.Plain.Of(pods))
	}
	render.PrintFix(body, verdict.Verdict, v.brevity == whole)
	if v.brevity == whole {
		p.Gap()
	}
}

// printPod says whether the named pod was sized at its creation, and whether the next will be.
func (v *view) printPod(p *ui.Printer) {
	pod := v.Pod
	if pod == nil {
		return
	}
	if p.Gap(); pod.Sized {
		p.Item(ui.MarkGood, append(ui.Text{ui.Bold.F("Pod %s was sized at its creation: ", pod.Name)}, render.Joined(render.Moves(pod.From, pod.To))...)...)
	} else {
		p.Item(ui.MarkSkip, ui.Bold.F("Pod %s was not sized at its creation", pod.Name), ui.Dim.F(" · %s", pod.Reason))
		p.Indented(2).Wrap(ui.Prose(ui.Capital(text.Sentence(pod.Message)))...)
	}
	switch next := pod.Next; {
	case next == nil:
	case next.To != nil:
		p.Item(ui.MarkSkip, append(ui.Text{ui.Plain.Of("A new pod would be sized: ")}, render.Joined(render.Moves(next.From, next.To))...)...)
	default:
		p.Item(ui.MarkSkip, ui.Plain.Of("A new pod would start at the template's size."))
	}
	p.Gap()
	if pod.Next != nil {
		for _, verdict := range pod.Next.Verdicts {
			v.printVerdict(p.Indented(2), v1alpha1.VerdictSummary{Verdict: verdict}, time.Time{})
		}
	}
}
