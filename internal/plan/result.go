package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Result is what a step has decided, besides its claims. No later step reads it.
type Result struct {
	Notes   []Note
	Events  []Event
	History []HistoryEvent
	// Wakes holds the times at which another pass is due.
	Wakes     []time.Time
	Checks    []snapshot.MetricCheck
	HPAWrites []HPAWrite
	GiveBack  []Managed
	// TemplateSize is to be written to the pod template.
	TemplateSize        v1alpha1.Sizes
	TemplateAdjustments []v1alpha1.Adjustment
	// Pending is set if work is called for that has not been done.
	Pending bool
	// Watch is set if a container has less than its original size.
	Watch  bool
	Errors []error
}

// Note is some verdicts on one pod, or on the whole workload if Pod is nil.
type Note struct {
	Pod      *Pod
	Verdicts verdict.List
}

// HistoryEvent is something for the record's history.
type HistoryEvent interface{ isHistoryEvent() }

type (
	// Done is a finished write, as its row.
	Done v1alpha1.HistoryEntry
	// RuledOut is a resize that pod-level resources rule out, as its row.
	RuledOut v1alpha1.HistoryEntry
	// ChangeEnded is a change with its result, as its row.
	ChangeEnded v1alpha1.HistoryEntry
	// ChangeOpened is a new change, with the receipt that called for it.
	ChangeOpened struct {
		Change  v1alpha1.Change
		Receipt *v1alpha1.Receipt
	}
	// TemplateEdited is someone else's edit of one resource in the pod template.
	TemplateEdited struct {
		Container string
		Resource  size.Resource
		From, To  v1alpha1.Size
	}
	// RevertEnded is a revert that no pod waits for any more.
	RevertEnded v1alpha1.Revert
)

func (Done) isHistoryEvent()           {}
func (RuledOut) isHistoryEvent()       {}
func (ChangeEnded) isHistoryEvent()    {}
func (ChangeOpened) isHistoryEvent()   {}
func (TemplateEdited) isHistoryEvent() {}
func (RevertEnded) isHistoryEvent()    {}

// Add takes in another result.
func (r *Result) Add(other Result) {
	r.Notes, r.Events, r.History = append(r.Notes, other.Notes...), append(r.Events, other.Events...), append(r.History, other.History...)
	r.Wakes, r.Checks, r.HPAWrites = append(r.Wakes, other.Wakes...), append(r.Checks, other.Checks...), append(r.HPAWrites, other.HPAWrites...)
	r.Pending, r.Errors, r.GiveBack = r.Pending || other.Pending, append(r.Errors, other.Errors...), append(r.GiveBack, other.GiveBack...)
	if r.Watch = r.Watch || other.Watch; other.TemplateSize != nil {
		r.TemplateSize, r.TemplateAdjustments = other.TemplateSize, other.TemplateAdjustments
	}
}

// budgetRecheck is how often to look at a budget, whose refill no watch shows.
const budgetRecheck = 10 * time.Second

// Note reports verdicts on a pod, or on the whole workload if it is nil.
func (r *Result) Note(on *Pod, verdicts verdict.List) {
	if len(verdicts) > 0 {
		r.Notes = append(r.Notes, Note{on, verdicts})
	}
}

// Log adds to the history.
func (r *Result) Log(event HistoryEvent) { r.History = append(r.History, event) }

// WakeAt asks for another pass at the latest at t, unless that is past.
func (r *Result) WakeAt(t time.Time) { r.Wakes = append(r.Wakes, t) }

// Announce publishes an event.
func (r *Result) Announce(reason v1alpha1.Reason, format string, args ...any) {
	r.Events = append(r.Events, Event{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// AnnounceResize publishes the start of a change. The status adds its cause.
func (r *Result) AnnounceResize(change int64, format string, args ...any) {
	r.Events = append(r.Events, Event{Reason: v1alpha1.ReasonResized, Change: change, Message: fmt.Sprintf(format, args...)})
}

// Alarm publishes a warning. Detail is a short word for a metric's label.
func (r *Result) Alarm(reason v1alpha1.Reason, detail, format string, args ...any) {
	r.Events = append(r.Events, Event{Warning: true, Reason: reason, Detail: detail, Message: fmt.Sprintf(format, args...)})
}

// BlockCleanup reports what keeps a deleted record from going.
func (r *Result) BlockCleanup(on *Pod, object, what, cause, permission string) {
	r.Pending = true
	r.Note(on, verdict.Block(v1alpha1.ReasonCleanupBlocked, "The cleanup waits for "+what+": "+Sentence(cause)).On(object).Advise(Grant(permission)))
}

// Plan joins the claims, the steps' results and the status that reports them.
func (d *Draft) Plan(r *Result, status v1alpha1.AttuneWorkloadStatus) Plan {
	p := Plan{
		Status: status, HPAs: r.HPAWrites, Template: r.TemplateSize, TemplateAdjustments: r.TemplateAdjustments, Checks: r.Checks, Errors: r.Errors, Watch: r.Watch,
		GiveBack: r.GiveBack,
	}
	for _, event := range r.Events {
		event.Message = d.Name() + ": " + event.Message
		p.Events = append(p.Events, event)
	}
	wakeAt := func(t time.Time) {
		if t.After(d.Now) && (p.Wake.IsZero() || t.Before(p.Wake)) {
			p.Wake = t
		}
	}
	for _, t := range r.Wakes {
		wakeAt(t)
	}
	for _, note := range r.Notes {
		for _, v := range note.Verdicts {
			if v.Until != nil {
				wakeAt(v.Until.Time)
			}
			if v.Reason == v1alpha1.ReasonBudgetExhausted {
				wakeAt(d.Now.Add(budgetRecheck))
			}
		}
	}
	var rest []PodAction
	for _, pod := range d.Pods {
		wakeAt(pod.retryAt)
		p.Errors = append(p.Errors, pod.errors...)
		switch action := d.actionOn(pod); {
		case action.Metadata.Empty() && action.Resize == nil && !action.Evict:
		case action.Urgent():
			p.Pods = append(p.Pods, action)
		default:
			rest = append(rest, action)
		}
	}
	p.Pods = slices.Concat(p.Pods, rest)
	return p
}

func (d *Draft) actionOn(pod *Pod) PodAction {
	action, stored := pod.Action, pod.Pod.Trial
	if pod.Edited() && (stored == nil || pod.Trial.String() != stored.String()) {
		action.Metadata.SetTrial(pod.Trial, d.Ref.Policy)
	}
	if action.Resize == nil {
		action.Increase, action.Adjustments = snapshot.Amounts{}, nil
	}
	return action
}

// TemplateEntry returns the history's row for a write to the template.
func (d *Draft) TemplateEntry(write *v1alpha1.TemplateWrite) v1alpha1.HistoryEntry {
	entry := v1alpha1.HistoryEntry{
		ID: write.ID, At: d.Time(), Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodTemplatePersistence,
		From: write.From, To: write.To, Result: v1alpha1.ResultTemplatePatched, EndedAt: new(d.Time()),
	}
	if write.Restore {
		entry.Reason = "restored"
	} else if d.Undoing(write.Change) {
		entry.Cause = v1alpha1.CauseUndo
	}
	return entry
}

// ChangeEntry returns the history's row for a change that has not failed.
func (d *Draft) ChangeEntry(change *v1alpha1.Change) v1alpha1.HistoryEntry {
	return v1alpha1.HistoryEntry{
		ID: change.ID, At: change.OpenedAt, Cause: change.Cause, Method: v1alpha1.MethodInPlace,
		From: d.ShownFrom(change), To: change.To, Result: v1alpha1.ResultSuccess, Pods: change.Applied,
	}
}

// MaxMessage bounds another component's message, in an annotation or a verdict.
const MaxMessage = 300

// Sentence quotes another component's message in a verdict.
func Sentence(message string) string {
	if message == "" {
		return "No reason was given."
	}
	return strings.TrimSuffix(text.Shorten(message, MaxMessage), ".") + "."
}

// Grant is the advice for a write that the API server refused.
func Grant(permission string) string {
	return "Let the agent " + permission + ", in RBAC and in admission policies. It keeps trying."
}

// Writer names a field manager at the start of a sentence.
func Writer(manager string) string {
	if manager == "" {
		return "Another writer"
	}
	return fmt.Sprintf("Field manager %q", manager)
}
