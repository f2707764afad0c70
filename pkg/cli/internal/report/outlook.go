package report

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gate"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// decision is the agent's own Decide, run on what this user can read.
type decision struct {
	*gate.Snapshot

	plan decide.Plan
	// whole is set if every fact could be read. Otherwise the plan's verdicts are
	// about this user's permissions, and not the agent's.
	whole bool
}

// decide runs Decide with the record's own measurement.
func (e *Explainer) decide(ctx context.Context, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload) *decision {
	d := &decision{Snapshot: e.snapshot(ctx, policy, record)}
	if status := &record.Status; status.Measurement.State != "" {
		d.Measured = &gate.Measured{Measurement: status.Measurement}
		if status.Receipt != nil {
			d.Measured.Evidence = &status.Receipt.Evidence
		}
	}
	unread := unreadIn(d.Snapshot)
	if _, err := e.resizing(); err != nil {
		unread = append(unread, "cannot read the API server's version")
	}
	e.skip(unread...)
	d.whole = len(unread) == 0 && d.Policy != nil
	if d.Policy != nil {
		if r := e.resolve(ctx, d.Policy); r.partial {
			d.whole = false
			d.Settings.Value, d.Settings.Unknown = r.Settings, ""
		}
	}
	d.plan = decide.Decide(d.Snapshot)
	return d
}

// remeasure decides again from other usage, with no stored evidence to prefer.
func (d *decision) remeasure(measured gate.Measured) *decision {
	snapshot, record := *d.Snapshot, *d.Record
	record.Status.Receipt = nil
	snapshot.Record, snapshot.Measured = &record, &measured
	return &decision{Snapshot: &snapshot, plan: decide.Decide(&snapshot), whole: d.whole}
}

func unreadIn(s *gate.Snapshot) []string {
	unread := []string{
		s.Workload.Unknown, s.Pods.Unknown, s.Namespace.Unknown, s.Quotas.Unknown, s.LimitRanges.Unknown,
		s.PDBs.Unknown, s.HPAs.Unknown, s.VPAs.Unknown, s.NodeSizes.Unknown,
	}
	// One node stands for all: they fail alike.
	for _, name := range slices.Sorted(maps.Keys(s.Nodes)) {
		if node := s.Nodes[name]; !node.Known() || !node.Value.Requested.Known() {
			unread = append(unread, node.Unknown, node.Value.Requested.Unknown)
			break
		}
	}
	return slices.DeleteFunc(unread, func(reason string) bool { return reason == "" })
}

// fromMemory reports whether a verdict rests on what only the running agent
// holds: its budget, its probes, or a write that failed.
func fromMemory(verdict v1alpha1.VerdictSummary) bool {
	return slices.Contains([]v1alpha1.Reason{
		v1alpha1.ReasonBudgetExhausted, v1alpha1.ReasonResizeFailed, v1alpha1.ReasonRevertFailed, v1alpha1.ReasonCleanupBlocked,
		v1alpha1.ReasonEvictionBlocked, v1alpha1.ReasonTemplatePatchFailed, v1alpha1.ReasonHPATuneFailed, v1alpha1.ReasonCheckUnavailable,
	}, verdict.Reason)
}

// outlookOf prefers the fresh decision to the stored one. now may be nil.
func outlookOf(stored *v1alpha1.AttuneWorkloadStatus, now *decision) (v1alpha1.Activity, *explain.Outlook) {
	status, outlook := stored, &explain.Outlook{Verdicts: []v1alpha1.VerdictSummary{}}
	if now != nil && now.whole {
		status, outlook.Recomputed = &now.plan.Status, true
		for _, action := range now.plan.Pods {
			if action.Resize != nil {
				outlook.Due++
			}
		}
	}
	activity := status.Activity
	outlook.Pods, outlook.Verdicts = status.Pods, append(outlook.Verdicts, status.Verdicts...)
	for _, verdict := range stored.Verdicts {
		same := func(v v1alpha1.VerdictSummary) bool { return v.Reason == verdict.Reason }
		if !outlook.Recomputed || !fromMemory(verdict) || slices.ContainsFunc(status.Verdicts, same) {
			continue
		}
		outlook.Verdicts = append(outlook.Verdicts, verdict)
		if verdict.Effect != v1alpha1.EffectWarn {
			activity, outlook.Pods, outlook.Due = stored.Activity, stored.Pods, 0
		}
	}
	effects := []v1alpha1.Effect{v1alpha1.EffectBlock, v1alpha1.EffectWait, v1alpha1.EffectWarn}
	slices.SortStableFunc(outlook.Verdicts, func(a, b v1alpha1.VerdictSummary) int {
		return slices.Index(effects, a.Effect) - slices.Index(effects, b.Effect)
	})
	outlook.From, outlook.To = nextChange(status)
	outlook.Until = lastWait(outlook.Verdicts)
	return activity, outlook
}

func nextChange(status *v1alpha1.AttuneWorkloadStatus) (from, to v1alpha1.Sizes) {
	if open := status.State.Open; open != nil {
		return open.From, open.To
	}
	from, to = v1alpha1.Sizes{}, v1alpha1.Sizes{}
	for _, c := range status.Containers {
		if c.Next != nil {
			from[c.Name], to[c.Name] = c.Current, *c.Next
		}
	}
	if maps.Equal(from, to) {
		return nil, nil
	}
	return from, to
}

func lastWait(verdicts []v1alpha1.VerdictSummary) (until *metav1.Time) {
	for _, verdict := range verdicts {
		switch {
		case verdict.Effect == v1alpha1.EffectWarn:
		case verdict.Until == nil:
			return nil
		case until == nil || until.Before(verdict.Until):
			until = verdict.Until
		}
	}
	return until
}
