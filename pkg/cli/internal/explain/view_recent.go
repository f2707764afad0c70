package explain

import (
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// recentWidth is that of the labels of what has happened.
const recentWidth = 5

// pastView words what has happened.
type pastView struct {
	now     time.Time
	wide    bool
	brevity brevity
}

func (v pastView) clock(t time.Time) string { return text.Clock(t, v.now) }

func (v pastView) when(t time.Time) string { return v.clock(t) + " (" + text.Relative(t, v.now) + ")" }

// printRecent says what last happened, why, and how it ended.
func (v pastView) printRecent(p *ui.Printer, w *explain.Workload) {
	recent := w.Recent
	if recent == nil {
		return
	}
	// A hold that lasts is among the verdicts.
	events := slices.DeleteFunc(slices.Clone(recent.Events), func(e explain.Event) bool {
		return w.Outlook != nil && e.Type == v1alpha1.EventHold && (e.EndedAt == nil || v.brevity > whole)
	})
	label, then := "Last:", "Then:"
	if w.Outlook == nil {
		label = "What:"
	}
	if recent.Change != nil {
		v.printChange(p, label, recent)
	} else if then = label; w.Outlook != nil && len(events) == 0 && w.Activity != v1alpha1.ActivityRecommending {
		p.Field(label, recentWidth, ui.Plain.Of("The history has no change yet."))
	}
	shown := v.newest(events)
	for i := range shown {
		p.Field(then, recentWidth, v.eventLine(&shown[i])...)
		then = ""
	}
	if more := len(events) - len(shown); more > 0 && v.brevity < briefest {
		p.Field("", recentWidth, ui.Dim.F("and %d more: ", more), p.Command(render.CommandOn("history", w.Subject)))
	}
	p.Gap()
}

// printLatest is printRecent for the workload that changed last, among several.
func (v pastView) printLatest(p *ui.Printer, workloads []explain.Workload) {
	changed := slices.DeleteFunc(slices.Clone(workloads), func(w explain.Workload) bool { return w.Recent == nil || w.Recent.Change == nil })
	if len(changed) == 0 {
		return
	}
	latest := slices.MaxFunc(changed, func(a, b explain.Workload) int { return a.Recent.Change.At.Compare(b.Recent.Change.At.Time) })
	p.Wrap(ui.Plain.F("The agent has changed %s, and last of all ", text.Plural(len(slices.CompactFunc(changed, sameWorkload)), "workload")), ui.Bold.Of(render.Name(latest.Subject)), ui.Plain.Of("."))
	v.brevity = max(v.brevity, brief)
	v.printRecent(p, &latest)
}

// newest keeps the last few events. Harm is the last to go.
func (v pastView) newest(events []explain.Event) []explain.Event {
	most := map[brevity]int{whole: 5, brief: 3, briefer: 2, briefest: 1}[v.brevity]
	shown := slices.Clone(events)
	for len(shown) > most && !v.wide {
		i := slices.IndexFunc(shown[:len(shown)-1], func(e explain.Event) bool { return e.Type != v1alpha1.EventRevert && e.Type != v1alpha1.EventKill })
		shown = slices.Delete(shown, max(i, 0), max(i, 0)+1)
	}
	return shown
}

func (v pastView) printChange(p *ui.Printer, label string, recent *explain.Recent) {
	c := recent.Change
	h := render.OfChange(c)
	line := ui.Text{ui.Bold.F("%s %s", ui.Capital(h.Kind.Text), c.Ref), ui.Plain.F(" at %s: ", v.when(c.At.Time))}
	line = append(line, render.Joined(h.Moves)...)
	if c.Pods > 0 {
		line = append(line, ui.Plain.Of(", on "+text.Plural(c.Pods, "pod")))
	}
	p.Field(label, recentWidth, append(line, ui.Plain.Of(". "), ending(&c.HistoryEntry))...)
	p.Field("Why:", recentWidth, ui.Plain.Of(text.Sentence(c.Why)))
	if origin := recent.Origin; origin != nil {
		p.Field("", recentWidth, ui.Plain.F("Change %s, at %s: %s", origin.Ref, v.clock(origin.At.Time), text.Sentence(origin.Why)))
	}
	if pods := render.PodList(c.PodNames, c.Pods); pods != "" && v.brevity == whole && !strings.Contains(c.Why, pods) {
		p.Field("Pods:", recentWidth, ui.Plain.Of(pods))
	}
}

// ending says in a sentence how a change ended.
func ending(c *v1alpha1.HistoryEntry) ui.Span {
	switch {
	case c.Result == v1alpha1.ResultReverted && c.Cause == v1alpha1.CauseHarm:
		return ui.Span{}
	case c.Result == v1alpha1.ResultReverted && c.Reason == timeline.Undone:
		return ui.Bad.Of("Someone undid it.")
	case c.Result == v1alpha1.ResultReverted:
		return ui.Bad.F("It was reverted after %s.", timeline.Harm(v1alpha1.Harm(c.Reason)))
	case c.Result == v1alpha1.ResultSuccess && c.Reason == "" && c.EndedAt != nil:
		return ui.Good.Of("It succeeded.")
	}
	outcome := render.Outcome(c)
	outcome.Text += "."
	return outcome
}

func (v pastView) eventLine(e *explain.Event) ui.Text {
	h := render.OfEvent(e)
	line := ui.Text{ui.Plain.Of(v.clock(e.At.Time) + " "), h.Kind, ui.Plain.Of(": ")}
	if len(h.Moves) > 0 {
		line = slices.Concat(line, render.Joined(h.Moves), ui.Text{ui.Plain.Of("; ")})
	}
	line = append(line, ui.Plain.Of(e.Why))
	if pods := render.PodList(e.PodNames, e.Pods); e.Type == v1alpha1.EventPodEdit && pods != "" {
		line = append(line, ui.Plain.Of(" ("+pods+")"))
	}
	if result := h.Result(v.clock); result.Text != "" {
		line = append(line, ui.Plain.Of(", "), result)
	}
	return append(line, ui.Plain.Of("."))
}

var phaseWords = map[trial.Phase]string{
	trial.Applying: "The kubelet has yet to apply it.", trial.Observing: "It is on trial.", trial.Passed: "It passed.",
	trial.Reverting: "The kubelet has yet to apply it.", trial.Overridden: "Someone else has resized the pod since.",
}

// printPodResize says what was last done to the named pod.
func (v pastView) printPodResize(p *ui.Printer, pod *explain.Pod, w *explain.Workload) {
	switch {
	case pod == nil:
		return
	case pod.Resize != nil:
		r := pod.Resize
		p.Field("Pod:", recentWidth, slices.Concat(
			ui.Text{ui.Bold.F("%s was resized", pod.Name), ui.Plain.F(" at %s: ", v.when(r.At.Time))},
			render.Joined(render.Moves(r.From, r.To)), ui.Text{ui.Plain.Of(". " + phaseWords[trial.Phase(r.Phase)])})...)
		if last := w.Recent.Change; last == nil || last.Why != r.Why {
			p.Field("Why:", recentWidth, ui.Plain.Of(text.Sentence(r.Why)))
		}
	case pod.Sized:
		p.Field("Pod:", recentWidth, slices.Concat(ui.Text{ui.Bold.F("%s was sized at its creation: ", pod.Name)}, render.Joined(render.Moves(pod.From, pod.To)), ui.Text{ui.Plain.Of(".")})...)
	default:
		p.Field("Pod:", recentWidth, ui.Plain.F("The agent has not resized %s.", pod.Name))
	}
}
