package status

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	keptEntries  = timeline.KeptRows
	keptReceipts = 10

	skippedForPodLevel = "envelope_constraint"
)

// ruledOut tells these rows from those of pods that catch up with a template's size,
// which have no number either.
func ruledOut(entry v1alpha1.HistoryEntry) bool { return entry.Reason == skippedForPodLevel }

func sameRow(a, b v1alpha1.HistoryEntry) bool {
	return a.ID == b.ID && a.Cause == b.Cause && a.Method == b.Method && ruledOut(a) == ruledOut(b)
}

func (r *report) row(like v1alpha1.HistoryEntry) int {
	return slices.IndexFunc(r.status.History, func(e v1alpha1.HistoryEntry) bool { return sameRow(e, like) })
}

// ownHistory copies the rows before the first change to them.
func (r *report) ownHistory() {
	if !r.historyOwned {
		r.status.History, r.historyOwned = slices.Clone(r.status.History), true
	}
}

// log adds a row, or replaces the one for the same change.
func (r *report) log(entry v1alpha1.HistoryEntry) {
	i := r.row(entry)
	if i < 0 {
		r.ownHistory()
		r.keepHistory(append(r.status.History, r.newRow(entry)))
		return
	}
	old := &r.status.History[i]
	entry.Part, entry.Factors, entry.PodNames = old.Part, old.Factors, addNames(old.PodNames, entry.PodNames...)
	// Pods show their rows on every pass, which must not cost a copy of the history.
	if !sameContent(old, &entry) {
		r.ownHistory()
		r.status.History[i] = entry
		r.keepHistory(r.status.History)
	}
}

func sameContent(a, b *v1alpha1.HistoryEntry) bool {
	return a.At.Equal(&b.At) && a.FirstAt.Equal(b.FirstAt) && a.EndedAt.Equal(b.EndedAt) && a.Result == b.Result && a.Reason == b.Reason &&
		a.Pods == b.Pods && slices.Equal(a.PodNames, b.PodNames) && maps.Equal(a.From, b.From) && maps.Equal(a.To, b.To) && ptr.Equal(a.HPA, b.HPA)
}

// newRow gives a row its own ID and its cause.
func (r *report) newRow(entry v1alpha1.HistoryEntry) v1alpha1.HistoryEntry {
	entry.Part, entry.Factors = timeline.NextPart(&r.status, entry.ID, false), r.factorsOf(&entry)
	return entry
}

// addNames keeps the first few names, so that a row stays as it is while pods come and go.
func addNames(names []string, more ...string) []string {
	for _, name := range more {
		if len(names) < maxSamplePods && !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	return names
}

func (r *report) keepHistory(history []v1alpha1.HistoryEntry) {
	slices.SortStableFunc(history, func(a, b v1alpha1.HistoryEntry) int { return a.At.Compare(b.At.Time) })
	r.status.History = newest(history, keptEntries, keptRowContainers, timeline.RowContainers)
}

// logEvents folds the steps' events into the history.
func (r *report) logEvents() {
	ruledOutLogged := false
	for _, event := range r.decided.History {
		switch event := event.(type) {
		case plan.Done:
			r.log(v1alpha1.HistoryEntry(event))
		case plan.ChangeEnded:
			// A change that no pod got, and that was simply dropped, needs no row.
			entry := v1alpha1.HistoryEntry(event)
			if entry.Pods > 0 || entry.Reason != change.Abandoned && entry.Reason != change.Superseded || r.row(entry) >= 0 {
				r.logChange(entry)
			}
		case plan.ChangeOpened:
			r.keepReceipt(event)
		case plan.RevertEnded:
			r.logRevertEnd(event)
		case plan.RuledOut:
			// One pod speaks for all, so that unequal replicas cannot fill the history.
			if !ruledOutLogged {
				r.logRuledOut(v1alpha1.HistoryEntry(event))
			}
			ruledOutLogged = true
		}
	}
}

// logChange keeps the size that a change's row first started from.
func (r *report) logChange(entry v1alpha1.HistoryEntry) {
	if i := r.row(entry); i >= 0 {
		entry.From = r.status.History[i].From
	}
	for _, pod := range r.Pods {
		if pod.Of(entry.ID) && !ownRow(pod.Trial.Cause) && (pod.Applied() || entry.Result != v1alpha1.ResultSuccess) {
			entry.PodNames = addNames(entry.PodNames, pod.Name)
		}
	}
	r.log(entry)
}

// logRuledOut lists a resize that pod-level resources rule out, once for each step.
// No change was opened for it, so the row has no number.
func (r *report) logRuledOut(entry v1alpha1.HistoryEntry) {
	entry.Reason = skippedForPodLevel
	if !slices.ContainsFunc(r.status.History, func(e v1alpha1.HistoryEntry) bool {
		return ruledOut(e) && sparse.WithinThreshold(e.From, entry.From) && sparse.WithinThreshold(e.To, entry.To)
	}) {
		r.ownHistory()
		r.keepHistory(append(r.status.History, r.newRow(entry)))
	}
}

// logOpenChange lists a change from the moment it is applied, or fails to be.
func (r *report) logOpenChange() {
	open := r.State.Open
	if open == nil {
		return
	}
	entry := r.ChangeEntry(open)
	if open.Applied == 0 {
		if !r.Pods.Any(func(pod *plan.Pod) bool { return pod.Of(open.ID) && r.failing(pod) }) {
			return
		}
		entry.Result, entry.Reason = v1alpha1.ResultFailed, "refused"
	}
	r.logChange(entry)
}

// logReverts puts each revert's result on the row of what it takes back. A
// failed catch-up leaves alone the change that other pods passed and still have.
func (r *report) logReverts() {
	failed := map[int64]bool{}
	for _, pod := range r.Pods {
		if pod.RevertFailed {
			failed[pod.Trial.Change] = true
		}
	}
	for _, pod := range r.Pods {
		t := pod.Trial
		if t == nil || t.Harm == "" {
			continue
		}
		result := v1alpha1.ResultReverted
		if failed[t.Change] {
			result = v1alpha1.ResultFailed
		}
		for i, entry := range r.status.History {
			theirs := entry.ID == t.Change && (entry.Cause == t.Cause || !ownRow(entry.Cause) && !ownRow(t.Cause))
			if !theirs || ruledOut(entry) || entry.Result == result {
				continue
			}
			r.ownHistory()
			row := &r.status.History[i]
			if row.Result = result; entry.Result == v1alpha1.ResultSuccess {
				row.Reason, row.EndedAt = string(t.Harm), new(r.Time())
			}
		}
	}
}

// logRevertEnd clears the failure of a revert whose pods have since been replaced.
func (r *report) logRevertEnd(revert plan.RevertEnded) {
	for i, entry := range r.status.History {
		if (entry.ID == revert.Change || entry.ID == revert.Open) && entry.Result == v1alpha1.ResultFailed && entry.Reason == string(revert.Harm) {
			r.ownHistory()
			r.status.History[i].Result = v1alpha1.ResultReverted
		}
	}
}

// logPodChanges gives one row to all the pods that got a size outside a change:
// by catching up, a bump, an undo, a boost or at their creation.
func (r *report) logPodChanges() {
	var rows []v1alpha1.HistoryEntry
	for _, pod := range r.Pods {
		for _, entry := range r.splitOffBump(pod, podEntries(pod)) {
			i := slices.IndexFunc(rows, func(e v1alpha1.HistoryEntry) bool { return sameRow(e, entry) })
			if i < 0 {
				entry.PodNames = []string{pod.Name}
				rows = append(rows, entry)
				continue
			}
			first := earliest(&rows[i], &entry)
			if entry.At.After(rows[i].At.Time) {
				rows[i].At, rows[i].From, rows[i].To = entry.At, entry.From, entry.To
			}
			startAt(&rows[i], first)
			rows[i].Pods++
			rows[i].PodNames = addNames(rows[i].PodNames, pod.Name)
			rows[i].Reason = cmp.Or(rows[i].Reason, entry.Reason)
			if entry.EndedAt == nil {
				rows[i].EndedAt = nil
			}
		}
	}
	for _, entry := range rows {
		r.logPodRow(entry)
	}
}

func (r *report) logPodRow(entry v1alpha1.HistoryEntry) {
	if i := r.row(entry); i >= 0 {
		old := r.status.History[i]
		entry.Pods = max(entry.Pods, old.Pods)
		entry.Reason = cmp.Or(entry.Reason, old.Reason)
		first := earliest(&entry, &old)
		// A reverted pod's trial no longer holds the size that was tried.
		if !entry.At.After(old.At.Time) || entry.Reason != "" {
			entry.At, entry.From, entry.To = old.At, old.From, old.To
		}
		startAt(&entry, first)
		if entry.EndedAt != nil && old.EndedAt != nil {
			entry.EndedAt = old.EndedAt
		}
	} else if history := r.status.History; len(history) == keptEntries && entry.At.Before(&history[0].At) {
		return
	}
	if entry.EndedAt != nil && entry.EndedAt.IsZero() {
		entry.EndedAt = new(r.Time())
	}
	if entry.Reason != "" {
		entry.Result = v1alpha1.ResultReverted
	}
	r.log(entry)
}

// earliest returns when the first pod of two rows got its size.
func earliest(a, b *v1alpha1.HistoryEntry) metav1.Time {
	first, other := ptr.Deref(a.FirstAt, a.At), ptr.Deref(b.FirstAt, b.At)
	if other.Before(&first) {
		return other
	}
	return first
}

func startAt(entry *v1alpha1.HistoryEntry, first metav1.Time) {
	if entry.FirstAt = nil; first.Before(&entry.At) {
		entry.FirstAt = new(first)
	}
}

func podEntries(pod *plan.Pod) []v1alpha1.HistoryEntry {
	var entries []v1alpha1.HistoryEntry
	if t := pod.Trial; t != nil && pod.Applied() && ownRow(t.Cause) {
		entry := v1alpha1.HistoryEntry{
			ID: t.Change, At: metav1.NewTime(t.At), Cause: t.Cause, Method: v1alpha1.MethodInPlace,
			Result: v1alpha1.ResultSuccess, Reason: string(t.Harm), Pods: 1,
		}
		entry.From, entry.To = sparse.Changed(t.From, t.To)
		if t.Harm != "" && t.Via != nil {
			entry.From, entry.To = sparse.Changed(t.From, t.Before())
		}
		if t.Cause == v1alpha1.CauseInitialSizing {
			entry.Method = v1alpha1.MethodAdmission
		}
		if !t.Active() || !pod.Live() {
			entry.EndedAt = &metav1.Time{}
		}
		entries = append(entries, entry)
	}
	if b := pod.Boost; b != nil && (b.Ended || pod.Boosted()) {
		entry := v1alpha1.HistoryEntry{
			At: metav1.NewTime(b.At), Cause: v1alpha1.CauseStartupBoost, Method: v1alpha1.MethodInPlace,
			From: b.From, To: b.To, Result: v1alpha1.ResultSuccess, Pods: 1,
		}
		if b.Ended || !pod.Live() {
			entry.EndedAt = &metav1.Time{}
		}
		entries = append(entries, entry)
	}
	return entries
}

// splitOffBump gives a row of its own to a bump that joined another change's trial.
func (r *report) splitOffBump(pod *plan.Pod, entries []v1alpha1.HistoryEntry) []v1alpha1.HistoryEntry {
	t, floor := pod.Trial, r.Floors().Latest()
	if t == nil || t.Via == nil || t.Harm != "" || t.Cause == v1alpha1.CauseOOMBump || !pod.Applied() ||
		floor.Change == 0 || t.At.Before(floor.KilledAt.Time) || !sparse.Lowers(t.To[floor.Container], t.Via[floor.Container], size.Memory) {
		return entries
	}
	if ownRow(t.Cause) {
		entries[0].From, entries[0].To = sparse.Changed(t.From, t.Via)
	}
	bump := v1alpha1.HistoryEntry{
		ID: floor.Change, At: metav1.NewTime(t.At), Cause: v1alpha1.CauseOOMBump, Method: v1alpha1.MethodInPlace,
		Result: v1alpha1.ResultSuccess, Pods: 1, EndedAt: &metav1.Time{},
	}
	bump.From, bump.To = sparse.Changed(t.Via, t.To)
	return append(entries, bump)
}

func ownRow(cause v1alpha1.ChangeCause) bool {
	return cause != v1alpha1.CauseRecommendation && cause != v1alpha1.CauseDrift && cause != v1alpha1.CauseTemplate
}
