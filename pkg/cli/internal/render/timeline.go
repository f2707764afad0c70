package render

import (
	"cmp"
	"fmt"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Happening is a change or an event, in the parts that reports show.
type Happening struct {
	explain.Subject
	explain.Summary

	Row timeline.Row
	// Kind is one word: change, revert, undo, kill, hold, edit or resume.
	Kind     ui.Span
	Moves    []ui.Text
	Pods     int32
	PodNames []string
}

var (
	kindChange, kindRevert, kindEdit = ui.Bold.Of("change"), ui.Bad.Of("revert"), ui.Accent.Of("edit")

	changeKinds = map[v1alpha1.ChangeCause]ui.Span{v1alpha1.CauseHarm: kindRevert, v1alpha1.CauseUndo: ui.Accent.Of("undo")}
	eventKinds  = map[v1alpha1.EventKind]ui.Span{
		v1alpha1.EventRevert: kindRevert, v1alpha1.EventKill: ui.Bad.Of("kill"), v1alpha1.EventHold: ui.Warn.Of("hold"), v1alpha1.EventResume: ui.Accent.Of("resume"),
		v1alpha1.EventSettingEdit: kindEdit, v1alpha1.EventTemplateEdit: kindEdit, v1alpha1.EventPodEdit: kindEdit,
	}
)

// OfChange describes a change.
func OfChange(c *explain.Change) Happening {
	h := Happening{
		Subject: c.Subject, Summary: c.Summary, Row: timeline.Row{Change: &c.HistoryEntry},
		Kind: cmp.Or(changeKinds[c.Cause], kindChange), Moves: Moves(c.From, c.To), Pods: c.Pods, PodNames: c.PodNames,
	}
	if c.HPA != nil {
		h.Moves = []ui.Text{HPAMove(c.HPA)}
	}
	return h
}

// OfEvent describes an event.
func OfEvent(e *explain.Event) Happening {
	return Happening{
		Subject: e.Subject, Summary: e.Summary, Row: timeline.Row{Event: &e.TimelineEvent},
		Kind: cmp.Or(eventKinds[e.Type], ui.Plain.Of(string(e.Type))), Moves: Moves(e.From, e.To), Pods: e.Pods, PodNames: e.PodNames,
	}
}

// Result says how it ended, or is empty. Times are written by clock.
func (h *Happening) Result(clock func(time.Time) string) ui.Span {
	if c := h.Row.Change; c != nil {
		result := Outcome(c)
		if c.FirstAt != nil && c.At.Sub(c.FirstAt.Time) >= time.Minute {
			result.Text += ", first at " + clock(c.FirstAt.Time)
		}
		return result
	}
	e, times := h.Row.Event, ""
	if e.Repeats > 0 {
		times = text.Plural(e.Repeats+1, "time") + ", "
	}
	switch {
	case e.Type == v1alpha1.EventHold && e.EndedAt == nil:
		return ui.Warn.Of(times + "in force")
	case e.EndedAt != nil:
		return ui.Plain.Of(times + "until " + clock(e.EndedAt.Time))
	case e.Repeats > 0:
		return ui.Plain.Of(text.Plural(e.Repeats+1, "time"))
	}
	return ui.Span{}
}

// PodList names some of a number of pods: "a, b and 3 more". It is empty without names.
func PodList(names []string, count int32) string {
	if more := int(count) - len(names); more > 0 && len(names) > 0 {
		return text.List(append(names[:len(names):len(names)], fmt.Sprintf("%d more", more)), len(names)+1)
	}
	return text.List(names, len(names))
}
