package checks

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// upkeepOf returns the check that reports what the agent says of the objects of
// one duty. Off is said if it has no such duty.
func upkeepOf(duty agentinfo.Duty, off, fine string) check.Func {
	return check.Each(view.Agents, off, func(agent agentinfo.Agent, outcome *check.Outcome) {
		for _, upkeep := range agent.Upkeep {
			if upkeep.Duty != duty {
				continue
			}
			outcome.Fine = fine
			switch object := (check.Object{Kind: upkeep.Kind, Namespace: agent.Namespace, Name: upkeep.Name}); {
			case slices.ContainsFunc(outcome.Findings, func(f check.Finding) bool { return f.Object == object }):
				// Every replica of a sharded agent reports the same objects.
			case upkeep.State == agentinfo.UpkeepAwaitsCRD:
				outcome.Add(check.Finding{
					Object: object, Cause: "the Prometheus Operator's CRD is not installed, so the chart's monitoring does not run yet",
					Fix: "install the operator, and the agent creates the object within 20 s; or turn off the chart's value for it",
				})
			case upkeep.State == agentinfo.UpkeepFailing:
				outcome.Add(check.Finding{
					Severity: check.Fail, Object: object, Cause: fmt.Sprintf("the agent cannot keep the %s up to date: %s", upkeep.Kind, upkeep.Message),
					Fix:      "upgrade the chart, which holds its manifest and permissions, and let admission policies pass it; the agent keeps trying",
					Commands: agentLogs(agent),
				})
			}
		}
	})
}
