package decide

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// History is output. This file reads it only to update its rows, and nothing
// here reaches the state or an action.

const (
	keptEntries  = 200
	keptReceipts = 10
)

func sameRow(a, b v1alpha1.HistoryEntry) bool {
	return a.ID == b.ID && a.Cause == b.Cause && a.Method == b.Method && ruledOut(a) == ruledOut(b)
}

func (p *pass) row(like v1alpha1.HistoryEntry) int {
	return slices.IndexFunc(p.status.History, func(e v1alpha1.HistoryEntry) bool { return sameRow(e, like) })
}

// ownHistory copies the rows before the first change to them.
func (p *pass) ownHistory() {
	if !p.historyOwned {
		p.status.History, p.historyOwned = slices.Clone(p.status.History), true
	}
}

// log adds a row, or replaces the one for the same change.
func (p *pass) log(entry v1alpha1.HistoryEntry) {
	p.ownHistory()
	history := p.status.History
	if i := p.row(entry); i >= 0 {
		history[i] = entry
	} else {
		history = append(history, entry)
	}
	p.keepHistory(history)
}

func (p *pass) keepHistory(history []v1alpha1.HistoryEntry) {
	slices.SortStableFunc(history, func(a, b v1alpha1.HistoryEntry) int { return a.At.Compare(b.At.Time) })
	p.status.History = newest(history, keptEntries, keptRowContainers, func(e *v1alpha1.HistoryEntry) int { return len(e.To) })
}

func (p *pass) entryFor(change *v1alpha1.Change) v1alpha1.HistoryEntry {
	entry := v1alpha1.HistoryEntry{
		ID: change.ID, At: change.OpenedAt, Cause: change.Cause, Method: v1alpha1.MethodInPlace,
		From: p.shownFrom(change), To: change.To, Result: v1alpha1.ResultSuccess, Pods: change.Applied,
	}
	if i := p.row(entry); i >= 0 {
		entry.From = p.status.History[i].From
	}
	return entry
}

func (p *pass) listed(change *v1alpha1.Change) bool { return p.row(p.entryFor(change)) >= 0 }

// shownFrom gives a pod's own earlier size for a change that only brings
// replicas into line, since its From and To are the same.
func (p *pass) shownFrom(change *v1alpha1.Change) v1alpha1.Sizes {
	if shows(change.From, change.To) {
		for _, pod := range p.pods {
			if pod.of(change.ID) {
				return pick(pod.trial.From, change.To)
			}
		}
	}
	return change.From
}

// logOpenChange lists a change from the moment it is applied, or fails to be.
func (p *pass) logOpenChange() {
	open := p.state.Open
	if open == nil {
		return
	}
	entry := p.entryFor(open)
	if open.Applied == 0 {
		if !p.anyLive(func(pod *pod) bool { return pod.of(open.ID) && p.failing(pod) }) {
			return
		}
		entry.Result, entry.Reason = v1alpha1.ResultFailed, "refused"
	}
	p.log(entry)
}

// logReverts puts each revert's result on the row of what it takes back. A
// failed catch-up leaves alone the change that other pods passed and still have.
func (p *pass) logReverts() {
	stranded := map[int64]bool{}
	for _, pod := range p.pods {
		if pod.stranded {
			stranded[pod.trial.Change] = true
		}
	}
	for _, pod := range p.pods {
		t := pod.trial
		if t == nil || t.Harm == "" {
			continue
		}
		result := v1alpha1.ResultReverted
		if stranded[t.Change] {
			result = v1alpha1.ResultFailed
		}
		for i, entry := range p.status.History {
			theirs := entry.ID == t.Change && (entry.Cause == t.Cause || !ownRow(entry.Cause) && !ownRow(t.Cause))
			if !theirs || ruledOut(entry) || entry.Result == result {
				continue
			}
			p.ownHistory()
			row := &p.status.History[i]
			if row.Result = result; entry.Result == v1alpha1.ResultSuccess {
				row.Reason, row.EndedAt = string(t.Harm), new(p.now())
			}
		}
	}
}

// logRevertEnd clears the failure of a revert whose pods have since been replaced.
func (p *pass) logRevertEnd() {
	revert := p.state.Revert
	for i, entry := range p.status.History {
		if (entry.ID == revert.Change || entry.ID == revert.Open) && entry.Result == v1alpha1.ResultFailed && entry.Reason == string(revert.Harm) {
			p.ownHistory()
			p.status.History[i].Result = v1alpha1.ResultReverted
		}
	}
}

// logPodChanges gives one row to all the pods that got a size outside a change:
// by catching up, a bump, an undo, a boost or at their creation.
func (p *pass) logPodChanges() {
	var rows []v1alpha1.HistoryEntry
	for _, pod := range p.pods {
		for _, entry := range p.splitOffBump(pod, podEntries(pod)) {
			i := slices.IndexFunc(rows, func(e v1alpha1.HistoryEntry) bool { return sameRow(e, entry) })
			if i < 0 {
				rows = append(rows, entry)
				continue
			}
			if entry.At.After(rows[i].At.Time) {
				rows[i].At, rows[i].From, rows[i].To = entry.At, entry.From, entry.To
			}
			rows[i].Pods++
			rows[i].Reason = cmp.Or(rows[i].Reason, entry.Reason)
			if entry.EndedAt == nil {
				rows[i].EndedAt = nil
			}
		}
	}
	for _, entry := range rows {
		p.logPodRow(entry)
	}
}

func (p *pass) logPodRow(entry v1alpha1.HistoryEntry) {
	if i := p.row(entry); i >= 0 {
		old := p.status.History[i]
		entry.Pods = max(entry.Pods, old.Pods)
		entry.Reason = cmp.Or(entry.Reason, old.Reason)
		// A reverted pod's trial no longer holds the size that was tried.
		if !entry.At.After(old.At.Time) || entry.Reason != "" {
			entry.At, entry.From, entry.To = old.At, old.From, old.To
		}
		if entry.EndedAt != nil && old.EndedAt != nil {
			entry.EndedAt = old.EndedAt
		}
	} else if history := p.status.History; len(history) == keptEntries && entry.At.Before(&history[0].At) {
		return
	}
	if entry.EndedAt != nil && entry.EndedAt.IsZero() {
		entry.EndedAt = new(p.now())
	}
	if entry.Reason != "" {
		entry.Result = v1alpha1.ResultReverted
	}
	p.log(entry)
}

func podEntries(pod *pod) []v1alpha1.HistoryEntry {
	var entries []v1alpha1.HistoryEntry
	if t := pod.trial; t != nil && pod.applied() && ownRow(t.Cause) {
		entry := v1alpha1.HistoryEntry{
			ID: t.Change, At: metav1.NewTime(t.At), Cause: t.Cause, Method: v1alpha1.MethodInPlace,
			Result: v1alpha1.ResultSuccess, Reason: string(t.Harm), Pods: 1,
		}
		entry.From, entry.To = changed(t.From, t.To)
		if t.Harm != "" && t.Via != nil {
			entry.From, entry.To = changed(t.From, t.Before())
		}
		if t.Cause == v1alpha1.CauseInitialSizing {
			entry.Method = v1alpha1.MethodAdmission
		}
		if !t.Active() || !pod.Live() {
			entry.EndedAt = &metav1.Time{}
		}
		entries = append(entries, entry)
	}
	if b := pod.Boost; b != nil && (b.Ended || pod.boosted()) {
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
func (p *pass) splitOffBump(pod *pod, entries []v1alpha1.HistoryEntry) []v1alpha1.HistoryEntry {
	t, floor := pod.trial, p.latestFloor()
	if t == nil || t.Via == nil || t.Harm != "" || t.Cause == v1alpha1.CauseOOMBump || !pod.applied() ||
		floor.Change == 0 || t.At.Before(floor.KilledAt.Time) || !lowers(t.To[floor.Container], t.Via[floor.Container], size.Memory) {
		return entries
	}
	if ownRow(t.Cause) {
		entries[0].From, entries[0].To = changed(t.From, t.Via)
	}
	bump := v1alpha1.HistoryEntry{
		ID: floor.Change, At: metav1.NewTime(t.At), Cause: v1alpha1.CauseOOMBump, Method: v1alpha1.MethodInPlace,
		Result: v1alpha1.ResultSuccess, Pods: 1, EndedAt: &metav1.Time{},
	}
	bump.From, bump.To = changed(t.Via, t.To)
	return append(entries, bump)
}

func ownRow(cause v1alpha1.ChangeCause) bool {
	return cause != v1alpha1.CauseRecommendation && cause != v1alpha1.CauseDrift && cause != v1alpha1.CauseTemplate
}

// keepReceipt stores the receipt behind a change.
func (p *pass) keepReceipt(change int64) {
	if p.status.Receipt == nil {
		return
	}
	kept := append(slices.Clone(p.status.PastReceipts), v1alpha1.PastReceipt{Change: change, Receipt: *p.status.Receipt})
	p.status.PastReceipts = newest(kept, keptReceipts, keptReceiptContainers, func(r *v1alpha1.PastReceipt) int { return len(r.Receipt.Containers) })
}

// failing reports whether a pod's size was chosen, and refused by the API server.
func (p *pass) failing(pod *pod) bool {
	_, failed := p.Failures[pod.Name]
	return failed && (pod.taken || pod.queued) && !pod.in(workload.PhaseInfeasible)
}
