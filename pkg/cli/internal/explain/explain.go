package explain

import (
	"context"
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// explainer builds one report.
type explainer struct {
	*preview.Engine
	// today sees the stored defaults alone, and Engine also those of a previewed file.
	today  *preview.Engine
	report explain.Report
	// total is of the report's workloads, and totalToday of their stored results in a preview.
	total, totalToday explain.Total
	// failure is why a live query has no answer. The rest of the report stands.
	failure    error
	heartbeats summary.Heartbeats
}

// Explain reports on a policy or a workload as the agent has it. One workload is
// decided afresh; for several, the agent's stored verdicts save a read of each.
func (e *explainer) Explain(ctx context.Context, selected selection.Selection, live bool) *explain.Report {
	e.describe(ctx, e.StoredPolicy(ctx, selected))
	var queries []*liveQuery
	records := selected.Busy()
	for i := range records {
		record := &records[i]
		var now *preview.Decision
		if live || len(selected.Records) == 1 || len(sizeMismatches(&record.Status, nil)) > 0 {
			now = e.Decide(ctx, nil, record)
		}
		w := e.stored(ctx, record, now)
		if len(selected.Records) == 1 {
			w.Realized = realizedOf(ctx, e.Gatherer.Reader, record, e.Now)
		}
		e.report.Workloads = append(e.report.Workloads, w)
		if selected.Pod != nil {
			e.report.Pod = e.admissionOf(selected.Pod, now)
		}
		if live {
			queries = append(queries, &liveQuery{index: i, Decision: now})
		}
	}
	e.addLive(ctx, queries)
	return e.finish(ctx, selected.Records)
}

// Change reports on a row of the history, and on the receipt behind it if that is kept.
func (e *explainer) Change(ctx context.Context, selected selection.Selection, ref string) (*explain.Report, error) {
	if len(selected.Records) != 1 {
		return nil, session.Problemf("--change needs one workload, and this names %d", len(selected.Records)).
			Fixf("Each workload numbers its own changes. Name one, as in deploy/NAME.")
	}
	// A workload's records share one sequence of numbers. The main one comes first, and has the receipt of a change that its pools took over.
	records := selected.All()
	record := &records[max(0, slices.IndexFunc(records, func(r v1alpha1.AttuneWorkload) bool { return rowOf(&r, ref) != nil }))]
	subject := summary.SubjectOf(record)
	w := explain.Workload{Recommendation: summary.RecommendationOf(subject, &v1alpha1.AttuneWorkloadStatus{Mode: record.Status.Mode}), Recent: rowOf(record, ref)}
	if w.Recent == nil {
		return nil, session.Problemf("%s has no change %s", render.Name(subject), ref).Fixf("To list its changes:").Run(render.CommandOn("history", subject))
	}
	if change := w.Recent.Change; change != nil {
		if w.Change, w.Receipt = &change.HistoryEntry, summary.PastReceipt(record, change.ID); w.Receipt != nil {
			w.Replay, w.Notes = replayOf(w.Receipt, nil), summary.ReceiptNotes(w.Receipt)
		}
	}
	e.report.Workloads = []explain.Workload{w}
	return e.finish(ctx, selected.Records), nil
}

// describe puts a policy and its settings into the report.
func (e *explainer) describe(ctx context.Context, policy *v1alpha1.AttunePolicy) {
	if policy == nil {
		return
	}
	r := e.Resolve(ctx, policy)
	described := &explain.Policy{
		PolicyStatus: summary.PolicyStatus(policy), Settings: r.Listed(), Excluded: r.ExcludedNames(),
		WorkloadErrors: policy.Status.WorkloadErrors, Conditions: policy.Status.Conditions, GitOpsPR: policy.Status.GitOpsPR,
	}
	if !r.Partial {
		described.Mode = r.Update.Type
	}
	for _, problem := range r.Invalid {
		described.Problems = append(described.Problems, problem.Error())
	}
	if !r.Partial && r.Invalid == nil {
		for _, warning := range r.Warnings() {
			described.Warnings = append(described.Warnings, warning.Message)
		}
	}
	for _, exposure := range r.Exposures() {
		described.Warnings = append(described.Warnings, exposure.String())
	}
	e.report.Policy = described
}

// The origins of a setting that no object is known to set.
const originBuiltIn = "built-in"

// stored explains a record's own result. now may be nil.
func (e *explainer) stored(ctx context.Context, record *v1alpha1.AttuneWorkload, now *preview.Decision) explain.Workload {
	status := &record.Status
	summary.AddRecord(&e.total, summary.SubjectOf(record), status)
	w := explain.Workload{Recommendation: summary.RecommendationOf(summary.SubjectOf(record), status), Receipt: status.Receipt, State: status.State}
	w.Watch = status.Watch
	w.Activity, w.Outlook = e.outlookOf(status, now)
	w.Recent, w.Outlook.Why = recentOf(record), whyNext(record, now, w.Outlook, e.Now)
	if status.Receipt != nil {
		w.Replay = replayOf(status.Receipt, sizeMismatches(status, now))
	}
	w.Notes = notesOf(status, now, e.Now)
	w.EditAt, w.Outweighed = e.editAt(ctx, now), e.outweighed(ctx, record, now)
	return w
}

func (e *explainer) outweighed(ctx context.Context, record *v1alpha1.AttuneWorkload, now *preview.Decision) (names []string) {
	if now == nil || now.Workload.Value == nil || record.Orphaned() {
		return nil
	}
	w := now.Workload.Value
	policies, _ := selection.Policies(ctx, e.Gatherer.Reader, record.Namespace) // the answer stands without them
	// That a namespace's own policy wins over a cluster policy is no news.
	if v1alpha1.RefTo(record.Spec.Policy).Cluster {
		wide, _ := selection.ClusterPolicies(ctx, e.Gatherer.Reader, nil)
		policies = selection.Reaching(ctx, e.Gatherer.Reader, wide, record.Namespace)
	}
	for i := range policies {
		if policies[i].Name != record.Spec.Policy && w.SelectedByPolicy(&policies[i]) {
			names = append(names, policies[i].Name)
		}
	}
	return names
}

func (e *explainer) editAt(ctx context.Context, now *preview.Decision) string {
	if now == nil || now.Workload.Value == nil {
		return ""
	}
	if w := now.Workload.Value; w.Inferred() {
		return w.Source()
	}
	owners := e.Gatherer.Owners(ctx, now.Workload.Value)
	if len(owners) == 0 {
		return ""
	}
	return owners[len(owners)-1].String()
}

// finish takes the stored records behind the report.
func (e *explainer) finish(ctx context.Context, stored []v1alpha1.AttuneWorkload) *explain.Report {
	e.report.Skipped = e.Skipped
	e.report.Reproduced = !slices.ContainsFunc(e.report.Workloads, func(w explain.Workload) bool {
		return w.Replay != nil && !w.Replay.Reproduced
	})
	var namespace string
	if policy := e.report.Policy; policy != nil {
		namespace, policy.Total = policy.Namespace, e.total
	}
	if len(e.report.Workloads) > 0 && (namespace != "" || e.report.Policy == nil) {
		namespace = e.report.Workloads[0].Namespace
	}
	if e.heartbeats = summary.ReadHeartbeats(ctx, e.Cluster, "", namespace, stored); len(e.heartbeats.Agents) > 0 {
		e.report.Agent = &e.heartbeats.Agents[0]
	}
	return &e.report
}
