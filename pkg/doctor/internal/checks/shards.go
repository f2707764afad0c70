package checks

import (
	"context"
	"fmt"
	"slices"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// leaderlessShards takes the live agents. It goes by the latest heartbeat's count,
// since leaders of two counts never work at once.
func leaderlessShards(ctx context.Context, v *view.View, agents []agentinfo.Agent) (findings []check.Finding) {
	latest := agents[0]
	policies, _ := view.Policies(ctx, v) // They only add who is affected.
	for index := range latest.Shard.Count {
		shard := agentinfo.Shard{Index: index, Count: latest.Shard.Count}
		if slices.ContainsFunc(agents, func(a agentinfo.Agent) bool { return a.Shard == shard && a.Namespace == latest.Namespace }) {
			continue
		}
		var idle []string
		for _, p := range policies {
			if p.Namespace != "" && shard.Drives(p.Namespace) && latest.Watches(p.Namespace) && !slices.Contains(idle, p.Namespace) {
				idle = append(idle, p.Namespace)
			}
		}
		finding := check.Finding{
			Severity: check.Fail, Cause: fmt.Sprintf("%s has no working agent", shard),
			Fix:      "get its pod running; if the count of shards is being changed, see what holds up the upgrade",
			Commands: kubectl("get", "deployments,pods", "-n", latest.Namespace, "-l", "app.kubernetes.io/name=attune"),
		}
		if len(idle) > 0 {
			finding.Cause += ", so nothing is sized in " + text.List(idle, 5)
		}
		findings = append(findings, finding)
	}
	return findings
}
