package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Ref writes a row's own ID: 7 for change 7, and 7.1 for a row that follows it.
func Ref(id int64, part int32) string {
	if part == 0 {
		return strconv.FormatInt(id, 10)
	}
	return fmt.Sprintf("%d.%d", id, part)
}

// NextPart returns the part of a new row. Only a numbered change's first row has none.
func NextPart(status *v1alpha1.AttuneWorkloadStatus, id int64, event bool) int32 {
	highest, taken := int32(0), event || id == 0
	for i := range status.History {
		if row := &status.History[i]; row.ID == id {
			highest, taken = max(highest, row.Part), true
		}
	}
	for i := range status.Timeline.Events {
		if e := &status.Timeline.Events[i]; e.ID == id {
			highest = max(highest, e.Part)
		}
	}
	if !taken {
		return 0
	}
	return highest + 1
}

// Holds returns the reason of a hold, and nothing for another event.
func Holds(e *v1alpha1.TimelineEvent) v1alpha1.Reason {
	if e.Type != v1alpha1.EventHold || len(e.Factors) == 0 {
		return ""
	}
	return v1alpha1.Reason(e.Factors[0].Name)
}

// Row is a change or an event. Exactly one of the two is set.
type Row struct {
	Change *v1alpha1.HistoryEntry
	Event  *v1alpha1.TimelineEvent
}

// Ref returns the row's own ID.
func (r Row) Ref() string {
	if r.Change != nil {
		return Ref(r.Change.ID, r.Change.Part)
	}
	return Ref(r.Event.ID, r.Event.Part)
}

// At returns the row's time.
func (r Row) At() time.Time {
	if r.Change != nil {
		return r.Change.At.Time
	}
	return r.Event.At.Time
}

// Overlaps reports whether any of a row lies between two times. A zero until is no bound.
func (r Row) Overlaps(since, until time.Time) bool {
	var end time.Time
	start, lasts := r.At(), false
	if c := r.Change; c != nil {
		start, end = ptr.Deref(c.FirstAt, c.At).Time, ptr.Deref(c.EndedAt, c.At).Time
	} else {
		end, lasts = ptr.Deref(r.Event.EndedAt, r.Event.At).Time, r.Event.Type == v1alpha1.EventHold && r.Event.EndedAt == nil
	}
	return (lasts || !end.Before(since) || !r.At().Before(since)) && (until.IsZero() || !start.After(until))
}

// Compare orders rows by time and, within a second, puts a cause before its effect.
func Compare(a, b Row) int {
	rank := func(r Row) int {
		switch {
		case r.Change != nil && r.Change.Cause == v1alpha1.CauseRecommendation:
			return 1
		case r.Change != nil:
			return 4
		case r.Event.Type == v1alpha1.EventKill:
			return 2
		case r.Event.Type == v1alpha1.EventRevert:
			return 3
		case r.Event.Type == v1alpha1.EventHold:
			return 5
		}
		return 0
	}
	return cmp.Or(a.At().Compare(b.At()), cmp.Compare(rank(a), rank(b)))
}

// Story is a record's past, in which each row has an ID of its own.
type Story struct {
	// Rows is oldest first.
	Rows []Row

	status v1alpha1.AttuneWorkloadStatus
}

// Of returns a record's story. A row that was stored without a part, or a revert without
// an event, gets one here from what is known.
func Of(stored *v1alpha1.AttuneWorkloadStatus) *Story {
	s := &Story{status: *stored}
	status := &s.status
	status.History, status.Timeline.Events = slices.Clone(stored.History), slices.Clone(stored.Timeline.Events)
	numbered := map[int64]bool{0: true}
	for i := range status.History {
		row := &status.History[i]
		if row.Part == 0 && numbered[row.ID] {
			row.Part = NextPart(status, row.ID, true)
		}
		numbered[row.ID] = numbered[row.ID] || row.Part == 0
		if revert := s.missingRevert(row); revert != nil {
			status.Timeline.Events = append(status.Timeline.Events, *revert)
		}
		s.Rows = append(s.Rows, Row{Change: row})
	}
	for i := range status.Timeline.Events {
		s.Rows = append(s.Rows, Row{Event: &status.Timeline.Events[i]})
	}
	slices.SortStableFunc(s.Rows, Compare)
	return s
}

// Undone is the reason of a change that a person took back.
const Undone = "undo"

func (s *Story) missingRevert(row *v1alpha1.HistoryEntry) *v1alpha1.TimelineEvent {
	if row.Result != v1alpha1.ResultReverted || row.Reason == Undone || row.Cause == v1alpha1.CauseHarm || row.EndedAt == nil ||
		slices.ContainsFunc(s.status.Timeline.Events, func(e v1alpha1.TimelineEvent) bool { return e.Type == v1alpha1.EventRevert && e.ID == row.ID }) {
		return nil
	}
	return &v1alpha1.TimelineEvent{
		ID: row.ID, Part: NextPart(&s.status, row.ID, true), At: *row.EndedAt, Type: v1alpha1.EventRevert, From: row.To, To: row.From, Pods: row.Pods,
		Factors: []v1alpha1.Factor{{Input: v1alpha1.InputHarm, Name: row.Reason}},
	}
}

// Change returns a change's own row, or nil.
func (s *Story) Change(id int64) *v1alpha1.HistoryEntry { return RowOf(&s.status, id) }

// Origin returns the earlier change that some factors carry on, or nil.
func (s *Story) Origin(factors []v1alpha1.Factor) *v1alpha1.HistoryEntry {
	var origin *v1alpha1.HistoryEntry
	for {
		i := slices.IndexFunc(factors, func(f v1alpha1.Factor) bool { return f.Change > 0 && (origin == nil || f.Change < origin.ID) })
		if i < 0 {
			return origin
		}
		row := s.Change(factors[i].Change)
		if row == nil || row.ID != factors[i].Change {
			return origin
		}
		origin, factors = row, row.Factors
	}
}
