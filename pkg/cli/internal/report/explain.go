package report

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// Explainer builds one report of `explain`.
type Explainer struct {
	cluster  *session.Cluster
	reader   client.Reader
	metrics  open.Options
	now      time.Time
	resizing func() (workload.Cluster, error)

	report explain.Report
	// failure is why a query that was asked for has no answer.
	failure error
}

// NewExplainer prepares a report. prometheusURL, if set, replaces the policy's address.
func NewExplainer(ctx context.Context, cluster *session.Cluster, prometheusURL string) *Explainer {
	return &Explainer{
		cluster: cluster, reader: &memo{reader: cluster.Reader}, metrics: cluster.Metrics(prometheusURL), now: cluster.Now(),
		resizing: sync.OnceValues(func() (workload.Cluster, error) { return cluster.Resizing(ctx) }),
		report:   explain.Report{Workloads: []explain.Workload{}},
	}
}

// Now is the time that the report describes.
func (e *Explainer) Now() time.Time { return e.now }

// Failure says why a live query failed. The rest of the report stands.
func (e *Explainer) Failure() error { return e.failure }

// Explain reports on a policy or a workload as the agent has it. One workload is
// decided afresh; for several, the agent's stored verdicts save a read of each.
func (e *Explainer) Explain(ctx context.Context, selection Selection, live bool) *explain.Report {
	e.describe(ctx, e.policyOf(ctx, selection))
	var probes []*probe
	for i := range selection.Records {
		record := &selection.Records[i]
		var now *decision
		if live || len(selection.Records) == 1 || len(sizesAstray(&record.Status, nil)) > 0 {
			now = e.decide(ctx, nil, record)
		}
		w := e.stored(ctx, record, now)
		e.report.Workloads = append(e.report.Workloads, w)
		if selection.Pod != nil {
			e.report.Pod = birthOf(selection.Pod, now, e.lacksSizingWebhook(ctx))
		}
		if live {
			probes = append(probes, &probe{index: i, decision: now})
		}
	}
	e.addLive(ctx, probes)
	return e.finish(ctx)
}

// Change reports on the receipt behind a past change.
func (e *Explainer) Change(ctx context.Context, selection Selection, id int64) (*explain.Report, error) {
	if len(selection.Records) != 1 {
		return nil, session.Problemf("--change needs one workload, and this names %d", len(selection.Records)).
			Fixf("Each workload numbers its own changes. Name one, as in deploy/NAME.")
	}
	record := &selection.Records[0]
	i := slices.IndexFunc(record.Status.History, func(entry v1alpha1.HistoryEntry) bool { return id != 0 && entry.ID == id })
	receipt := pastReceipt(record, id)
	if i < 0 || receipt == nil {
		return nil, noReceipt(record, id, i >= 0)
	}
	e.report.Workloads = []explain.Workload{{
		Recommendation: recommendationOf(SubjectOf(record), &v1alpha1.AttuneWorkloadStatus{Mode: record.Status.Mode}),
		Change:         &record.Status.History[i], Receipt: receipt, Replay: replayOf(receipt, nil), Notes: receiptNotes(receipt),
	}}
	return e.finish(ctx), nil
}

func noReceipt(record *v1alpha1.AttuneWorkload, id int64, listed bool) error {
	name := ShortName(record.Spec.Kind, record.Spec.Name)
	problem := session.Problemf("%s has no change %d", name, id)
	if listed {
		problem = session.Problemf("change %d of %s has no receipt: at most the last ten that came from usage keep theirs", id, name)
	}
	var kept []string
	for _, past := range record.Status.PastReceipts {
		kept = append(kept, text.Count(past.Change))
	}
	if len(kept) == 0 {
		return problem.Fixf("No change of it can be replayed yet.")
	}
	return problem.Fixf("These can be replayed: %s.", text.List(kept, len(kept)))
}

func (e *Explainer) policyOf(ctx context.Context, selection Selection) *v1alpha1.AttunePolicy {
	if selection.Policy != nil || len(selection.Records) == 0 {
		return selection.Policy
	}
	policy, record := &v1alpha1.AttunePolicy{}, &selection.Records[0]
	if err := e.reader.Get(ctx, client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy}, policy); err != nil {
		e.skip((&gather.ReadError{Action: "read AttunePolicy " + record.Spec.Policy, Err: err}).Error())
		return nil
	}
	return policy
}

// resolved is a policy's settings, as far as this user can know them.
type resolved struct {
	*settings.Settings

	invalid settings.Errors
	// partial is set if some defaults could not be read.
	partial bool
}

func (e *Explainer) resolve(ctx context.Context, policy *v1alpha1.AttunePolicy) resolved {
	inputs, err := (&gather.Gatherer{Reader: e.reader}).Inputs(ctx, policy)
	r := resolved{Settings: settings.Salvage(inputs), partial: err != nil}
	if err != nil {
		e.skip(err.Error())
	} else if _, err := settings.Resolve(inputs); err != nil {
		errors.As(err, &r.invalid)
	}
	return r
}

// describe puts a policy and its settings into the report.
func (e *Explainer) describe(ctx context.Context, policy *v1alpha1.AttunePolicy) {
	if policy == nil {
		return
	}
	r := e.resolve(ctx, policy)
	described := &explain.Policy{
		PolicyStatus: policyStatus(policy), Settings: r.list(), Excluded: r.ExcludedNames(),
		WorkloadErrors: policy.Status.WorkloadErrors, Conditions: policy.Status.Conditions, GitOpsPR: policy.Status.GitOpsPR,
	}
	if !r.partial {
		described.Mode = r.Update.Type
	}
	for _, problem := range r.invalid {
		described.Problems = append(described.Problems, problem.Error())
	}
	if !r.partial && r.invalid == nil {
		for _, warning := range r.Warnings() {
			described.Warnings = append(described.Warnings, warning.Message)
		}
	}
	e.report.Policy = described
}

// The origins of a setting that no object is known to set.
const (
	OriginBuiltIn = "built-in"
	OriginUnknown = "built-in, unless unread defaults set it"
)

func (r resolved) list() []explain.Setting {
	var list []explain.Setting
	for _, value := range r.Values() {
		setting := explain.Setting{Container: value.Container, Field: value.Field, Value: value.Text, Origin: value.Origin.String()}
		if r.partial && value.Origin.Layer == settings.LayerBuiltIn {
			setting.Origin = OriginUnknown
		}
		list = append(list, setting)
	}
	return list
}

// stored explains a record's own result. now may be nil.
func (e *Explainer) stored(ctx context.Context, record *v1alpha1.AttuneWorkload, now *decision) explain.Workload {
	status := &record.Status
	w := explain.Workload{Recommendation: recommendationOf(SubjectOf(record), status), Receipt: status.Receipt, State: status.State}
	w.Activity, w.Outlook = outlookOf(status, now)
	if status.Receipt != nil {
		w.Replay = replayOf(status.Receipt, sizesAstray(status, now))
	}
	w.Notes = notesOf(status, now, e.now)
	w.EditAt = e.editAt(ctx, now)
	return w
}

func (e *Explainer) editAt(ctx context.Context, now *decision) string {
	if now == nil || now.Workload.Value == nil {
		return ""
	}
	owners := (&gather.Gatherer{Reader: e.reader}).Owners(ctx, now.Workload.Value)
	if len(owners) == 0 {
		return ""
	}
	return owners[len(owners)-1].String()
}

// snapshot reads the cluster around a workload, under its own policy if none is given.
func (e *Explainer) snapshot(ctx context.Context, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload) *gate.Snapshot {
	resizing, _ := e.resizing()
	gatherer := &gather.Gatherer{Reader: e.reader, Cluster: func() workload.Cluster { return resizing }}
	if policy == nil {
		return gatherer.Snapshot(ctx, record, e.now)
	}
	return gatherer.SnapshotUnder(ctx, policy, record, e.now)
}

func (e *Explainer) skip(what ...string) {
	for _, one := range what {
		if !slices.Contains(e.report.Skipped, one) {
			e.report.Skipped = append(e.report.Skipped, one)
		}
	}
}

func (e *Explainer) finish(ctx context.Context) *explain.Report {
	e.report.Reproduced = !slices.ContainsFunc(e.report.Workloads, func(w explain.Workload) bool {
		return w.Replay != nil && !w.Replay.Reproduced
	})
	if e.report.Policy != nil {
		for _, w := range e.report.Workloads {
			add(&e.report.Policy.Total, &v1alpha1.AttuneWorkloadStatus{Pods: v1alpha1.PodCounts{Total: w.Pods}, Savings: w.Savings})
		}
	}
	var namespace string
	if e.report.Policy != nil {
		namespace = e.report.Policy.Namespace
	}
	// A namespace's tenant may not read the heartbeat, and does not need it.
	if agents, _ := Agents(ctx, e.cluster, namespace); len(agents) > 0 {
		e.report.Agent = &agents[0]
	}
	return &e.report
}
