package doctor_test

import (
	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func withUpkeep(duty agentinfo.Duty, kind string, state agentinfo.UpkeepState, message string) func(*scene) {
	return withAgent(func(a *agentinfo.Agent) {
		a.Upkeep = []agentinfo.Upkeep{{Duty: duty, Kind: kind, Name: "attune", State: state, Message: message}}
	})
}

// upkeepFaults are faults of the whole cluster.
var upkeepFaults = []fault{
	{
		name: "no Prometheus Operator", check: "monitoring", status: warn, quiet: []string{"fleet-report"},
		says:   []string{"CRD is not installed", "PrometheusRule"},
		seed:   withUpkeep(agentinfo.DutyMonitoring, "PrometheusRule", agentinfo.UpkeepAwaitsCRD, ""),
		repair: withUpkeep(agentinfo.DutyMonitoring, "PrometheusRule", agentinfo.UpkeepCurrent, ""),
	},
	{
		name: "refused ServiceMonitor", check: "monitoring", status: fail,
		says: []string{"cannot keep the ServiceMonitor", "is forbidden"},
		seed: withUpkeep(agentinfo.DutyMonitoring, "ServiceMonitor", agentinfo.UpkeepFailing, "it is forbidden"), repair: healthyAgent,
	},
	{
		name: "refused fleet report", check: "fleet-report", status: fail, quiet: []string{"monitoring"},
		says: []string{"cannot keep the ConfigMap", "exceeded quota"},
		seed: withUpkeep(agentinfo.DutyFleetReport, "ConfigMap", agentinfo.UpkeepFailing, "exceeded quota"), repair: healthyAgent,
	},
	{
		name: "no CRD for the ledger", check: "ledger", status: warn, quiet: []string{"crds"},
		says: []string{"CRDs of the ledger are not installed"},
		seed: func(s *scene) { s.kubectl("delete", "crd", "attuneledgers.attune.io") },
	},
	{
		name: "refused ledger", check: "ledger", status: fail, quiet: []string{"fleet-report"},
		says: []string{"cannot store the ledger", "exceeded quota"},
		seed: func(s *scene) {
			withAgent(func(a *agentinfo.Agent) {
				a.Upkeep = []agentinfo.Upkeep{{Duty: agentinfo.DutyLedger, Kind: "Namespace", Name: s.Name, State: agentinfo.UpkeepFailing, Message: "exceeded quota"}}
			})(s)
		},
		repair: healthyAgent,
	},
}

func limited(d *sandbox.Deployment) { d.Containers[0].MemoryLimit = "512Mi" }

func settled(status *v1alpha1.AttuneWorkloadStatus) bool {
	return status.Activity == v1alpha1.ActivitySettled
}

// alertFaults are the states behind the alerts that no other row seeds.
var alertFaults = []fault{
	{
		name: "memory limit at the peak", check: "memory-limit-floor", status: warn,
		says: []string{"too close to the peak", "container app"},
		seed: func(s *scene) {
			s.web(limited)
			s.policy("web", onWeb, "metricsSource: {minimumHistory: 0s, prometheus: {address: '$PROMETHEUS'}}",
				"memory: {allowDecrease: true, controlledValues: RequestsAndLimits, maxAllowed: 205Mi, maxChangePercent: 100}")
		},
		repair: useShared,
	},
	{
		name: "drift", check: "synced", status: warn, quiet: []string{"edit-war", "verdicts"},
		says: []string{"Drifted", "other-sizer"},
		seed: func(s *scene) {
			s.web()
			s.policy("web", onWeb, fromShared, "updateStrategy: {type: Auto, manualRaiseHold: 0s}")
			s.editRecord(settled, func(*v1alpha1.AttuneWorkloadStatus) {})
			s.must(s.resizeWeb("other-sizer", "900m"))
		},
		repair: func(s *scene) { s.must(s.resizeWeb("other-sizer", "200m")) },
	},
}
