package summary

import (
	"cmp"
	"context"
	"slices"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// renewalSlack lets an agent restart, and read all usage again.
const renewalSlack = 20 * time.Minute

// Heartbeats is what a cluster shows of the agents behind some records.
type Heartbeats struct {
	// Agents has the latest heartbeat first.
	Agents []explain.Agent
	// Notices says which have stopped, once for each shard that has no running one. Every report prints them.
	Notices []ui.Text
}

// ReadHeartbeats finds the agents of a namespace, or of all. For a tenant who may not read them, it goes by
// the records that they have left. contextName is set in a report on several clusters.
func ReadHeartbeats(ctx context.Context, cluster *session.Cluster, contextName, namespace string, records []v1alpha1.AttuneWorkload) (h Heartbeats) {
	agents, err := Agents(ctx, cluster, namespace)
	notice := func(format string, args ...any) {
		h.Notices = append(h.Notices, ui.Prose(cluster.Connection.Sprintf(format+" Run %s.", append(args, ui.Attune("doctor"))...)))
	}
	if where := cmp.Or(contextName, "the cluster"); err != nil {
		if since := overdueSince(records, cluster.Now()); !since.IsZero() {
			notice("The agent in %s seems to be down: it has stored no usage since %s, and you may not read its heartbeat.", where, text.Clock(since, cluster.Now()))
		}
	} else if len(agents) == 0 && len(records) > 0 {
		notice("No agent in %s has a heartbeat, so nothing is being changed.", where)
	}
	for _, agent := range agents {
		agent.Context = contextName
		replaced := slices.ContainsFunc(h.Agents, func(later explain.Agent) bool { return later.Shard == agent.Shard })
		if h.Agents = append(h.Agents, agent); agent.Alive || replaced {
			continue
		}
		who, where := "The agent", ""
		if agent.Shard != "" {
			who, where = "The agent of "+agent.Shard, " in its namespaces"
		}
		notice("%s in %s has been silent since %s, so nothing is being changed%s.",
			who, cmp.Or(contextName, agent.Namespace), text.Clock(agent.Heartbeat.Time, cluster.Now()), where)
	}
	return h
}

// overdueSince returns the time of the newest evidence if every record that an agent should be renewing
// is overdue, and else zero.
func overdueSince(records []v1alpha1.AttuneWorkload, now time.Time) (since time.Time) {
	for i := range records {
		status := &records[i].Status
		paused := slices.ContainsFunc(status.Verdicts, func(v v1alpha1.VerdictSummary) bool { return v.Reason == v1alpha1.ReasonPaused })
		renewed := !paused && !records[i].Orphaned() && status.Receipt != nil && status.Measurement.State == v1alpha1.MeasurementFresh
		// Without its settings, the record does not say how often.
		if !renewed || len(status.Timeline.Settings) == 0 {
			continue
		}
		query := status.Receipt.Evidence.Query
		if now.Sub(query.End.Time) <= cooldownOf(status)+2*time.Duration(query.StepSeconds)*time.Second+renewalSlack {
			return time.Time{}
		}
		if query.End.After(since) {
			since = query.End.Time
		}
	}
	return since
}

// cooldownOf is how often the agent renews evidence that has not moved. It is read from the record,
// since a tenant may not see the defaults.
func cooldownOf(status *v1alpha1.AttuneWorkloadStatus) time.Duration {
	for _, setting := range status.Timeline.Settings {
		if cooldown, err := v1alpha1.Duration(setting.Value).Parse(); setting.Field == "updateStrategy.cooldown" && err == nil {
			return cooldown
		}
	}
	return settings.BuiltIn().Update.Cooldown
}
