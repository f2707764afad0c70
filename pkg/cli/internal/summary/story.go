package summary

import (
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// Story turns the rows of a record's timeline into those of a report.
type Story struct {
	*timeline.Story

	subject explain.Subject
	record  *v1alpha1.AttuneWorkload
}

// StoryOf reads a record's past.
func StoryOf(subject explain.Subject, record *v1alpha1.AttuneWorkload) Story {
	return Story{timeline.Of(&record.Status), subject, record}
}

// ChangeOf returns a change with its cause, or nil for nil.
func (s Story) ChangeOf(entry *v1alpha1.HistoryEntry) *explain.Change {
	if entry == nil {
		return nil
	}
	change := &explain.Change{Subject: s.subject, HistoryEntry: *entry, Replayable: PastReceipt(s.record, entry.ID) != nil}
	change.Factors = s.Factors(entry)
	row := timeline.Row{Change: &change.HistoryEntry}
	change.Summary = explain.Summary{Ref: row.Ref(), Why: s.Why(row)}
	return change
}

// EventOf returns an event with its cause.
func (s Story) EventOf(e *v1alpha1.TimelineEvent) explain.Event {
	row := timeline.Row{Event: e}
	return explain.Event{Subject: s.subject, TimelineEvent: *e, Summary: explain.Summary{Ref: row.Ref(), Why: s.Why(row)}}
}
