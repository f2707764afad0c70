package explain

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// recentOf returns the last change with what has happened since.
func recentOf(record *v1alpha1.AttuneWorkload) *explain.Recent {
	story := summary.StoryOf(summary.SubjectOf(record), record)
	last := -1
	for i, row := range story.Rows {
		// An HPA's target and the template only follow the pods, unless nothing else has changed.
		if row.Change != nil && (last < 0 || !follows(row.Change) || follows(story.Rows[last].Change)) {
			last = i
		}
	}
	recent := &explain.Recent{}
	if last >= 0 {
		recent = changeIn(story, story.Rows[last].Change)
	}
	for i, row := range story.Rows {
		if e := row.Event; e != nil && (i > last || e.Type == v1alpha1.EventHold && e.EndedAt == nil || e.Type == v1alpha1.EventRevert && e.ID == recent.Change.ID) {
			recent.Events = append(recent.Events, story.EventOf(e))
		}
	}
	return recent
}

func follows(entry *v1alpha1.HistoryEntry) bool {
	return entry.Method == v1alpha1.MethodHPATarget || entry.Method == v1alpha1.MethodTemplatePersistence
}

func changeIn(story summary.Story, entry *v1alpha1.HistoryEntry) *explain.Recent {
	change := story.ChangeOf(entry)
	return &explain.Recent{Change: change, Origin: story.ChangeOf(story.Origin(change.Factors))}
}

// rowOf returns one row of the history, with the events that concern it. It is nil if there is none.
func rowOf(record *v1alpha1.AttuneWorkload, ref string) *explain.Recent {
	story := summary.StoryOf(summary.SubjectOf(record), record)
	i := slices.IndexFunc(story.Rows, func(row timeline.Row) bool { return row.Ref() == ref })
	if i < 0 {
		return nil
	} else if e := story.Rows[i].Event; e != nil {
		return &explain.Recent{Events: []explain.Event{story.EventOf(e)}}
	}
	recent := changeIn(story, story.Rows[i].Change)
	for _, row := range story.Rows[i:] {
		if e := row.Event; e != nil && e.ID == recent.Change.ID && (e.Type == v1alpha1.EventRevert || e.Type == v1alpha1.EventKill) {
			recent.Events = append(recent.Events, story.EventOf(e))
		}
	}
	return recent
}

// whyNext words the cause that the next change would be given, or that of one which has no row yet.
func whyNext(record *v1alpha1.AttuneWorkload, now *preview.Decision, outlook *explain.Outlook, at time.Time) string {
	if now == nil || outlook.To == nil {
		return ""
	}
	status := &record.Status
	if outlook.Recomputed {
		status = &now.Plan.Status
	}
	if open := status.State.Open; open != nil {
		i := slices.IndexFunc(status.PastReceipts, func(p v1alpha1.PastReceipt) bool { return p.Change == open.ID })
		if i < 0 || timeline.RowOf(&record.Status, open.ID) != nil {
			return ""
		}
		return timeline.Describe(status.PastReceipts[i].Factors)
	}
	return timeline.Describe(timeline.Move{
		Status: status, Receipt: status.Receipt, Settings: now.Settings.Value, Containers: status.Containers, From: outlook.From, To: outlook.To, At: at,
	}.Factors())
}

// resizeOf reads a pod's last resize from its trial. It is nil for a pod that has had none.
func resizeOf(t *trial.Trial, status *v1alpha1.AttuneWorkloadStatus) *explain.PodResize {
	if t == nil || t.Via == nil && (t.Cause == v1alpha1.CauseInitialSizing || t.Cause == v1alpha1.CauseTemplate) {
		return nil
	}
	resize := &explain.PodResize{Change: t.Change, At: metav1.NewTime(t.At), Phase: string(t.Phase), Why: timeline.WhyResized(status, t)}
	resize.From, resize.To = sparse.Changed(t.Before(), t.To)
	return resize
}
