package summary

import (
	"cmp"
	"context"
	"slices"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Heartbeats is what a cluster shows of the agents behind some records.
type Heartbeats struct {
	// Agents has the latest heartbeat first.
	Agents []explain.Agent
	// Notices says which have stopped, once for each shard that has no running one. Every report prints them.
	Notices []ui.Text
}

// ReadHeartbeats finds the agents of a namespace, or of all. It is empty for a tenant who may not read
// them. contextName is set in a report on several clusters, and stored if an agent has left records.
func ReadHeartbeats(ctx context.Context, cluster *session.Cluster, contextName, namespace string, stored bool) (h Heartbeats) {
	agents, err := Agents(ctx, cluster, namespace)
	notice := func(format string, args ...any) {
		h.Notices = append(h.Notices, ui.Prose(cluster.Connection.Sprintf(format+" Run %s.", append(args, ui.Attune("doctor"))...)))
	}
	if err == nil && len(agents) == 0 && stored {
		notice("No agent in %s has a heartbeat, so nothing is being changed.", cmp.Or(contextName, "the cluster"))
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
