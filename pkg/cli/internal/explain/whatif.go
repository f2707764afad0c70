package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

// WhatIf reports what a policy that is not stored would do. It uses the agent's
// evidence where the policy would measure alike, and otherwise queries the backend.
// only, if it names a workload, leaves out the others.
func (e *explainer) WhatIf(ctx context.Context, policy *v1alpha1.AttunePolicy, only selection.Target, live bool) (*explain.Report, error) {
	proposed := e.Resolve(ctx, policy)
	if proposed.Invalid != nil {
		return nil, session.Problemf("the policy would be invalid: %w", proposed.Invalid)
	}
	records, err := e.RecordsUnder(ctx, policy, only)
	if err != nil {
		return nil, err
	}
	// With no CRDs there are no policies, and a preview needs none.
	policies := e.today.PoliciesOver(ctx, policy.Namespace, records)
	e.describe(ctx, policy)
	e.report.WhatIf = e.settingChanges(ctx, selection.Named(policies, policy.Name), proposed)

	records, decisions, ended := e.decideByPool(ctx, policy, records, only.Pool)
	var queries []*liveQuery
	for i, record := range records {
		if live || !e.measuredAlike(ctx, decisions[i], selection.Named(policies, record.Spec.Policy)) {
			queries = append(queries, &liveQuery{index: i, Decision: decisions[i]})
		}
	}
	if len(queries) > 0 && e.Cluster.Client == nil {
		return nil, session.Problemf("this preview needs other samples than the saved cluster holds").Fixf("Run it against the cluster itself.")
	}
	if queries = e.measure(ctx, queries); e.failure != nil {
		return nil, e.failure
	}
	for _, p := range queries {
		decisions[p.index] = p.remeasured()
	}
	preview.FollowPools(decisions)
	sides := make([]whatif.Sides, 0, len(records))
	var stored []v1alpha1.AttuneWorkload
	for i, record := range records {
		w := e.previewed(ctx, record, decisions[i], policies)
		addToDo(&w, decisions[i], e.Cluster.Connection)
		e.report.Workloads, sides = append(e.report.Workloads, w), append(sides, sidesOf(&w, e.report.WhatIf))
		if w.Today != nil {
			stored = append(stored, *record)
		}
	}
	for _, pool := range ended {
		before := summary.RecommendationOf(summary.SubjectOf(pool), &pool.Status)
		before.Counted, sides = true, append(sides, whatif.Sides{Before: &before})
		summary.AddRecord(&e.totalToday, before.Subject, &pool.Status)
	}
	e.report.Preview = whatif.Compare(sides)
	e.report.Preview.Queried = len(queries)
	for _, p := range queries {
		if live {
			e.report.Workloads[p.index].Live = p.live()
		}
	}
	return e.finish(ctx, stored), nil
}

// addToDo says what the edit would leave held, and what would wait for a rollout.
func addToDo(w *explain.Workload, d *preview.Decision, connection ui.Connection) {
	// A divided workload's pools have its pods.
	if !d.Complete || !d.Record.OfPool() && len(d.Records.Partitions()) > 0 {
		return
	}
	facts, record := *d.Snapshot, *d.Record
	facts.Record, record.Status = &record, d.Plan.Status
	advised := summary.Previewed(summary.Advised(proposal.Subject{Snapshot: &facts}.Advise(advice.Options{}), connection))
	w.ToDo, w.AwaitingRollout = advised.ToDo, advised.AwaitingRollout
}

// decideByPool returns a record as it is today and its decision under a policy, for each workload and
// each pool that it would have. Ended holds today's pools that it would not have. A pool's name leaves only that one.
func (e *explainer) decideByPool(ctx context.Context, policy *v1alpha1.AttunePolicy, mains []*v1alpha1.AttuneWorkload, pool string,
) (records []*v1alpha1.AttuneWorkload, decisions []*preview.Decision, ended []*v1alpha1.AttuneWorkload) {
	for _, main := range mains {
		whole := e.Decide(ctx, policy, main)
		all := whole.ByPool()
		if i := slices.IndexFunc(all, func(d *preview.Decision) bool { return d.Record.Spec.Partition.Pool == pool }); i > 0 {
			records, decisions = append(records, new(*all[i].Record)), append(decisions, all[i])
			continue
		}
		records = append(records, main)
		for _, d := range all[1:] {
			records = append(records, new(*d.Record))
		}
		decisions = append(decisions, all...)
		for _, stored := range cmp.Or(whole.Records, &snapshot.Records{}).Pools {
			if !stored.Idle() && !slices.ContainsFunc(all, func(d *preview.Decision) bool { return d.Record.Name == stored.Name }) {
				ended = append(ended, stored)
			}
		}
	}
	return records, decisions, ended
}

// sidesOf leaves a workload that another policy would keep as it is today.
func sidesOf(w *explain.Workload, edit *explain.WhatIf) whatif.Sides {
	sides := whatif.Sides{After: &w.Recommendation, Receipt: w.Receipt, Settings: edit.Settings}
	if w.Pool != "" {
		// Its main record is among the rows.
		w.Counted, sides.Settings = true, nil
	}
	if w.Today != nil {
		w.Today.Counted = w.Counted
		if sides.Before = &w.Today.Recommendation; outranked(*w) {
			sides.After = sides.Before
		}
	}
	return sides
}

func outranked(w explain.Workload) bool {
	return slices.ContainsFunc(w.Notes, func(note explain.Note) bool { return note.Reason == summary.NoteOutranked })
}

// measuredAlike reports whether the record's evidence answers the proposed policy's question.
func (e *explainer) measuredAlike(ctx context.Context, d *preview.Decision, today *v1alpha1.AttunePolicy) bool {
	if today == nil || d.Record.Status.Receipt == nil || d.Workload.Value == nil || d.Settings.Value == nil {
		return false
	}
	return preview.SameQuestion(e.today.Resolve(ctx, today).Settings, d.Settings.Value, d.Snapshot)
}

func (e *explainer) settingChanges(ctx context.Context, today *v1alpha1.AttunePolicy, proposed preview.Resolved) *explain.WhatIf {
	if today == nil {
		return &explain.WhatIf{New: true, Settings: []explain.SettingChange{}}
	}
	return &explain.WhatIf{Settings: whatif.SettingChanges(e.today.Resolve(ctx, today), proposed)}
}

func (e *explainer) previewed(ctx context.Context, record *v1alpha1.AttuneWorkload, d *preview.Decision, policies []v1alpha1.AttunePolicy) explain.Workload {
	status, subject := &d.Plan.Status, summary.SubjectOf(record)
	subject.Policy = d.Policy.Name
	summary.AddRecord(&e.total, subject, status)
	w := explain.Workload{
		Recommendation: summary.RecommendationOf(subject, status), Receipt: status.Receipt, State: record.Status.State,
		EditAt: e.editAt(ctx, d),
	}
	unchanged := *status
	unchanged.State = record.Status.State
	w.Notes = notesOf(&unchanged, d, e.Now)
	if d.Complete {
		w.Activity, w.Outlook = e.outlookOf(status, d)
	} else {
		w.Activity = ""
	}
	if today := &record.Status; record.Spec.Policy != "" && (!record.OfPool() || record.Started()) {
		summary.AddRecord(&e.totalToday, subject, today)
		w.Today = &explain.Today{Recommendation: summary.RecommendationOf(summary.SubjectOf(record), today), Receipt: today.Receipt}
		if today.Receipt != nil {
			w.Replay = replayOf(today.Receipt, nil)
		}
	}
	if d.Workload.Value == nil {
		return w
	}
	matching := slices.DeleteFunc(slices.Clone(policies), func(p v1alpha1.AttunePolicy) bool { return p.Name == d.Policy.Name })
	if winner := selection.Winner(append(matching, *d.Policy), d.Workload.Value); winner != nil && winner.Name != d.Policy.Name {
		why := fmt.Sprintf("To take it, set a weight above %d.", settings.Weight(winner))
		if d.Policy.ClusterWide() && !winner.ClusterWide() {
			why = "A namespace's own policy wins over a cluster policy."
		}
		w.Notes = append(w.Notes, explain.Note{Reason: summary.NoteOutranked, Warning: true, Message: fmt.Sprintf("Policy %s would keep this workload. %s", winner.Name, why)})
	}
	return w
}
