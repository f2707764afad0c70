package summary

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// AgentNotices says which agents have stopped, once for each cluster and shard that has no
// running one. Every report prints these. The agents come with the latest heartbeat first.
func AgentNotices(connection ui.Connection, agents []explain.Agent, now time.Time) (notices []ui.Text) {
	for i, agent := range agents {
		standsIn := func(a explain.Agent) bool { return a.Context == agent.Context && a.Shard == agent.Shard }
		if agent.Alive || slices.ContainsFunc(agents[:i], standsIn) {
			continue
		}
		who, where := "The agent", ""
		if agent.Shard != "" {
			who, where = "The agent of "+agent.Shard, " in its namespaces"
		}
		notices = append(notices, ui.Prose(connection.In(agent.Context).Sprintf("%s in %s has been silent since %s, so nothing is being changed%s. Run %s.",
			who, cmp.Or(agent.Context, agent.Namespace), text.Clock(agent.Heartbeat.Time, now), where, ui.Attune("doctor"))))
	}
	return notices
}
