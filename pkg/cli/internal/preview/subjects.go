package preview

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
)

// abandonedAfter is how long past its cooldown a record's evidence may stand, where no
// heartbeat shows whether an agent keeps it.
const abandonedAfter = 24 * time.Hour

// ForMany prepares a report on the records of a part.
func ForMany(ctx context.Context, part selection.Part, prometheusURL string) *Engine {
	e := New(ctx, part.Cluster, prometheusURL)
	e.Gatherer = e.ListOnce(part.Namespace)
	return e
}

// Subjects gathers what each record's suggestion is judged by. Orphans are left out.
func (e *Engine) Subjects(ctx context.Context, records []v1alpha1.AttuneWorkload) (subjects []proposal.Subject) {
	for i := range records {
		if record := &records[i]; !record.Orphaned() {
			subjects = append(subjects, e.Subject(ctx, record, e.SettingsOf(ctx, record)))
		}
	}
	return subjects
}

// Subject gathers for one record. It leaves to the agent's last judgement whatever this user cannot read.
func (e *Engine) Subject(ctx context.Context, record *v1alpha1.AttuneWorkload, resolved Resolved) proposal.Subject {
	known := snapshot.Known(resolved.Settings)
	if resolved.Invalid != nil {
		known = snapshot.Unknown[*settings.Settings](resolved.Invalid.Error())
	} else if resolved.Settings == nil {
		known = snapshot.Unknown[*settings.Settings]("the policy is gone")
	}
	s := gather.SnapshotForAdvice(ctx, e.Gatherer, record, known, e.Now)
	s.Salvaged, s.Advising.SilentSince = resolved.Settings, e.SilentSince(ctx, record, resolved.Settings)
	unread := unreadIn(s)
	s.Advising.Partial = resolved.Partial || len(unread) > 0
	if s.Workload.Known() {
		e.Skip(unread...)
		s.Excuse()
	}
	return proposal.Subject{Snapshot: s}
}

// SettingsOf resolves a record's policy. It has no Settings if that is gone.
func (e *Engine) SettingsOf(ctx context.Context, record *v1alpha1.AttuneWorkload) Resolved {
	key := client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy}
	resolved, known := e.resolved[key]
	if known {
		return resolved
	}
	switch policy, err := e.Gatherer.PolicyOf(ctx, record); {
	case err != nil:
		e.Skip(err.Error())
		resolved = Resolved{Settings: settings.BuiltIn(), Partial: true}
	case policy != nil:
		resolved = e.Resolve(ctx, policy)
	}
	e.resolved[key] = resolved
	return resolved
}

// SilentSince returns when the agent that keeps a record was last heard of, or zero if it runs.
func (e *Engine) SilentSince(ctx context.Context, record *v1alpha1.AttuneWorkload, s *settings.Settings) (since time.Time) {
	if e.agents == nil {
		// A tenant may see none.
		found, _ := agentinfo.Find(ctx, e.Cluster.Reader, "")
		e.agents = &found
	}
	for _, agent := range *e.agents {
		switch {
		case !agent.Shard.Drives(record.Namespace):
		case agent.Alive(e.Now):
			return time.Time{}
		case agent.Heartbeat.After(since):
			since = agent.Heartbeat
		}
	}
	if receipt := record.Status.Receipt; since.IsZero() && receipt != nil && s != nil {
		if end := receipt.Evidence.Query.End.Time; record.Status.Measurement.State == v1alpha1.MeasurementFresh && e.Now.Sub(end) > s.Update.Cooldown+abandonedAfter {
			return end
		}
	}
	return since
}
