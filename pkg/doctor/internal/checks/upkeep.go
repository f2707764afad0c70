package checks

import (
	"context"
	"fmt"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// upkeepCheck reports what the agent says of the objects of one duty.
type upkeepCheck struct {
	duty agentinfo.Duty
	// off is said when the agent has no such duty, and fine when it does it.
	off, fine string
}

var (
	monitoringObjects = upkeepCheck{agentinfo.DutyMonitoring, "the chart's ServiceMonitor and PrometheusRule are off", "the monitoring objects are in place"}
	fleetReport       = upkeepCheck{agentinfo.DutyFleetReport, "the fleet report is off", "the fleet report is up to date"}
)

func (c upkeepCheck) run(ctx context.Context, v *view.View) (check.Outcome, error) {
	agents, err := v.Agents(ctx)
	outcome := check.Outcome{Fine: c.off}
	// Every replica of a sharded agent reports the same objects.
	seen := map[check.Object]bool{}
	for _, agent := range agents {
		for _, upkeep := range agent.Upkeep {
			object := check.Object{Kind: upkeep.Kind, Namespace: agent.Namespace, Name: upkeep.Name}
			if upkeep.Duty != c.duty || seen[object] {
				continue
			}
			seen[object], outcome.Fine = true, c.fine
			switch upkeep.State {
			case agentinfo.UpkeepCurrent:
			case agentinfo.UpkeepAwaitsCRD:
				outcome.Add(check.Finding{
					Object: object, Cause: "the Prometheus Operator's CRD is not installed, so the chart's monitoring does not run yet",
					Fix: "install the operator, and the agent creates the object within 20 s; or turn off the chart's value for it",
				})
			case agentinfo.UpkeepFailing:
				outcome.Add(check.Finding{
					Severity: check.Fail, Object: object, Cause: fmt.Sprintf("the agent cannot keep the %s up to date: %s", upkeep.Kind, upkeep.Message),
					Fix:      "upgrade the chart, which holds its manifest and permissions, and let admission policies pass it; the agent keeps trying",
					Commands: []string{agentLogs(agent)},
				})
			}
		}
	}
	return outcome, err
}
