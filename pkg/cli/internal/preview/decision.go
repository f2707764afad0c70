package preview

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Decision is the agent's own Decide, run on what this user can read.
type Decision struct {
	*snapshot.Snapshot

	// Policy is nil if it is gone.
	Policy *v1alpha1.AttunePolicy
	Plan   plan.Plan
	// Complete is set if every fact could be read. Otherwise the plan's verdicts are
	// about this user's permissions, and not the agent's.
	Complete bool
}

// Decide runs Decide with the record's own measurement, and its own policy if none is given.
func (e *Engine) Decide(ctx context.Context, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload) *Decision {
	d := &Decision{Policy: policy}
	if policy == nil {
		d.Snapshot, d.Policy = e.Gatherer.Snapshot(ctx, record, e.Now)
	} else {
		d.Snapshot = e.Gatherer.SnapshotUnder(ctx, policy, record, e.Now)
	}
	d.Measured = snapshot.Stored(record)
	if !d.Request.Known() {
		// The record has what the agent made of it.
		d.Request = snapshot.NotApplicable[v1alpha1.AttuneRequestSpec]()
	}
	unread := unreadIn(d.Snapshot)
	if _, err := e.Resizing(); err != nil {
		unread = append(unread, "cannot read the API server's version")
	}
	e.Skip(unread...)
	d.Complete = len(unread) == 0 && (d.Policy != nil || d.Orphaned)
	if d.Policy != nil {
		if r := e.Resolve(ctx, d.Policy); r.Partial {
			d.Complete = false
			d.Settings = snapshot.Known(r.Settings)
		}
	}
	d.Plan = decide.Decide(d.Snapshot)
	return d
}

// Remeasure decides again from other usage, with no stored evidence to prefer.
func (d *Decision) Remeasure(measured snapshot.Measured) *Decision {
	snapshot, record := *d.Snapshot, *d.Record
	record.Status.Receipt = nil
	snapshot.Record, snapshot.Measured = &record, &measured
	return &Decision{Snapshot: &snapshot, Policy: d.Policy, Plan: decide.Decide(&snapshot), Complete: d.Complete}
}

func unreadIn(s *snapshot.Snapshot) []string {
	unread := []string{
		s.Workload.Why(), s.Pods.Why(), s.Namespace.Why(), s.Quotas.Why(), s.LimitRanges.Why(),
		s.PDBs.Why(), s.HPAs.Why(), s.VPAs.Why(), s.AllNodes.Why(), s.Surges.Why(),
	}
	// One node stands for all: they fail alike.
	for _, name := range slices.Sorted(maps.Keys(s.Nodes)) {
		if node := s.Nodes[name]; !node.Known() || node.Value.Node != nil && !node.Value.Requested.Known() {
			unread = append(unread, cmp.Or(node.Why(), node.Value.Requested.Why()))
			break
		}
	}
	return slices.DeleteFunc(unread, func(reason string) bool { return reason == "" })
}

// Surround fills in what a new pod of the snapshot's workload is held to, and notes what could not be read.
func (e *Engine) Surround(ctx context.Context, s *snapshot.Snapshot) {
	gather.FillForNewPods(ctx, e.Gatherer, s)
	if _, err := e.Resizing(); err != nil {
		e.Skip("cannot read the API server's version")
	}
	// Only a freeze is read from it, and tenants often may not.
	if !s.Namespace.Known() {
		s.Namespace = snapshot.NotApplicable[*corev1.Namespace]()
	}
	e.Skip(unreadIn(s)...)
}
