package status

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
)

// keepBasis keeps the receipt that the first change will be compared with: the last from
// before anything that could lead to it.
func (r *report) keepBasis() {
	old, past, basis := r.Snapshot.Record.Status.Receipt, r.status.PastReceipts, &r.status.Timeline.Basis
	switch {
	case len(past) > 0:
		if *basis != nil && timeline.RowOf(&r.status, past[len(past)-1].Change) != nil {
			*basis = nil
		}
	case r.Valid && !r.Acts():
		*basis = nil
	case *basis != nil:
		if sameParameters(*basis, r.Receipt) && !moves(r.Receipt) {
			*basis = nil
		}
	case goal.Derived(old) && (!sameParameters(old, r.Receipt) || !moves(old) && moves(r.Receipt)):
		*basis = old
	}
}

func moves(receipt *v1alpha1.Receipt) bool {
	return slices.ContainsFunc(receipt.Containers, func(c v1alpha1.ContainerReceipt) bool {
		return c.CPU != nil && c.CPU.Next != c.CPU.Baseline || c.Memory != nil && c.Memory.Next != c.Memory.Baseline
	})
}

// sameParameters is false too where a derivation has gone, as it does until usage is read for new settings.
func sameParameters(was, is *v1alpha1.Receipt) bool {
	for _, c := range was.Containers {
		for _, r := range size.Resources {
			if a, b := c.Of(r), is.Derivation(c.Name, r); a != nil && (b == nil || a.Parameters != b.Parameters) {
				return false
			}
		}
	}
	return is != nil
}

// keepReceipt stores a new change's receipt, with its cause.
func (r *report) keepReceipt(opened plan.ChangeOpened) {
	if opened.Receipt == nil {
		return
	}
	past, c := v1alpha1.PastReceipt{Change: opened.Change.ID, Receipt: *opened.Receipt}, &opened.Change
	switch c.Cause {
	case v1alpha1.CauseBackUp:
		past.Factors = backUpFactors(c, opened.Receipt)
	case v1alpha1.CauseDrift:
		past.Factors = []v1alpha1.Factor{{Input: v1alpha1.InputPodEdit, Manager: r.Conflict(v1alpha1.ConflictPods).Manager}}
	default:
		past.Factors = r.move(opened.Receipt, c.From, c.To).Factors()
	}
	r.status.PastReceipts = newest(append(slices.Clone(r.status.PastReceipts), past), keptReceipts, keptReceiptContainers,
		func(r *v1alpha1.PastReceipt) int { return len(r.Receipt.Containers) })
}

func (r *report) move(receipt *v1alpha1.Receipt, from, to v1alpha1.Sizes) timeline.Move {
	return timeline.Move{Status: &r.status, Receipt: receipt, Settings: r.Settings, Containers: r.Recommendation.Containers, From: from, To: to, At: r.Now}
}

func backUpFactors(c *v1alpha1.Change, receipt *v1alpha1.Receipt) (factors []v1alpha1.Factor) {
	for name, resource := range sparse.Values(c.To) {
		f, lowered := v1alpha1.Factor{Input: v1alpha1.InputHPA, Container: name, Resource: resource}, c.From[name].Request(resource)
		if recommend.Outgrown(receipt, name, resource, lowered) {
			used := recommend.UsageOf(&receipt.Evidence, name, resource).Latest.High
			f.Input, f.From, f.To = v1alpha1.InputOutgrown, size.Format(resource, lowered), text.Size(resource, size.RoundUp(resource, used))
		}
		factors = append(factors, f)
	}
	return factors
}

// opened returns the cause that was stored when a change opened.
func (r *report) opened(change int64) []v1alpha1.Factor {
	if i := slices.IndexFunc(r.status.PastReceipts, func(p v1alpha1.PastReceipt) bool { return p.Change == change }); i >= 0 {
		return r.status.PastReceipts[i].Factors
	}
	return nil
}

// factorsOf returns the cause of a new row.
func (r *report) factorsOf(entry *v1alpha1.HistoryEntry) []v1alpha1.Factor {
	switch write := r.State.TemplateWrite; {
	case ruledOut(*entry):
		return r.move(r.Receipt, entry.From, entry.To).Factors()
	case entry.Method == v1alpha1.MethodTemplatePersistence && write != nil && write.Restore:
		return r.restoreFactors(write)
	case entry.Method == v1alpha1.MethodTemplatePersistence && write != nil:
		return r.following(write.Change)
	case entry.Method == v1alpha1.MethodEviction, entry.Method == v1alpha1.MethodHPATarget:
		return r.following(r.Wanted().Change)
	case entry.Cause == v1alpha1.CauseCatchUp, entry.Cause == v1alpha1.CauseInitialSizing:
		return r.following(entry.ID)
	case entry.Cause == v1alpha1.CauseOOMBump:
		return r.lastOf(v1alpha1.EventKill, func(*v1alpha1.TimelineEvent) bool { return true })
	case entry.Cause == v1alpha1.CauseHarm:
		return []v1alpha1.Factor{r.harmFactor(v1alpha1.Harm(entry.Reason), "")}
	default:
		return r.opened(entry.ID)
	}
}

// following is the cause of a row that carries a change's size. Where that change has no
// row to look up, its cause is given here.
func (r *report) following(change int64) []v1alpha1.Factor {
	if edit := r.lastOf(v1alpha1.EventTemplateEdit, func(e *v1alpha1.TimelineEvent) bool { return e.ID == change }); edit != nil && r.opened(change) == nil {
		return edit
	}
	follows := []v1alpha1.Factor{{Input: v1alpha1.InputFollows, Change: change}}
	switch {
	case change == 0 && r.Sizing():
		return r.move(r.Receipt, r.Recommendation.From, r.Recommendation.To).Factors()
	case change == 0:
		return nil
	case timeline.RowOf(&r.status, change) == nil:
		return append(follows, r.opened(change)...)
	}
	return follows
}

func (r *report) restoreFactors(write *v1alpha1.TemplateWrite) []v1alpha1.Factor {
	detail := cmp.Or(write.Stall, "the size that was written did harm, or was taken back")
	return []v1alpha1.Factor{{Input: v1alpha1.InputVerdict, Name: "TemplateRestored", Detail: text.Shorten(detail, plan.MaxMessage)}}
}

// lastOf returns the factors of the newest event that matches.
func (r *report) lastOf(kind v1alpha1.EventKind, matches func(*v1alpha1.TimelineEvent) bool) []v1alpha1.Factor {
	if i := r.lastEvent(kind, matches); i >= 0 {
		return r.status.Timeline.Events[i].Factors
	}
	return nil
}

// harmFactor adds what the record knows of a harm. Without that, it names the pod that is given.
func (r *report) harmFactor(harm v1alpha1.Harm, pod string) v1alpha1.Factor {
	f := v1alpha1.Factor{Input: v1alpha1.InputHarm, Name: string(harm), Pod: pod}
	if revert := r.State.Revert; revert != nil && revert.Harm == harm {
		f.Pod = revert.Pod
	}
	for _, h := range r.State.HarmedSizes {
		if h.Harm != harm || !r.Holding(h) || f.Pod != "" && f.Pod != h.Pod {
			continue
		}
		if f.Container, f.Pod = h.Container, h.Pod; harm != v1alpha1.HarmOOMKill {
			f.Detail = h.Detail
		}
	}
	return f
}

// announceCauses adds the cause to the event of a resize.
func (r *report) announceCauses() {
	for i, event := range r.decided.Events {
		if why := timeline.Describe(r.opened(event.Change)); why != "" {
			r.decided.Events[i].Message += ". Why: " + why
		}
	}
}
