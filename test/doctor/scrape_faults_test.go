package doctor_test

import (
	"time"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/test/sandbox"
)

// underOperator seeds the chart's object of a kind, and the cluster's one Prometheus with these fields.
func underOperator(kind, fields string) func(*scene) {
	return func(s *scene) {
		const operator = "monitoring.coreos.com/v1"
		s.Apply(sandbox.CRD(operator, "Prometheus") + "---" + sandbox.CRD(operator, kind))
		s.Eventually("the objects are stored", func() error {
			return s.Sandbox.Apply(s.t.Context(), "default", "{apiVersion: "+operator+", kind: Prometheus, metadata: {name: main}, spec: {"+fields+"}}")
		})
		labelled(kind, "")(s)
		withUpkeep(agentinfo.DutyMonitoring, kind, agentinfo.UpkeepCurrent, "")(s)
	}
}

func labelled(kind, labels string) func(*scene) {
	return func(s *scene) {
		s.Eventually("the "+kind+" is stored", func() error {
			return s.Sandbox.Apply(s.t.Context(), sandbox.AgentNamespace,
				"{apiVersion: monitoring.coreos.com/v1, kind: "+kind+", metadata: {name: attune, labels: {"+labels+"}}}")
		})
	}
}

func refusing(ago time.Duration) func(*scene) {
	return withAgent(func(a *agentinfo.Agent) { a.RefusedScrape = &agentinfo.RefusedScrape{At: a.Heartbeat.Add(-ago)} })
}

// scrapeFaults are faults of the whole cluster.
var scrapeFaults = []fault{
	{
		name: "a ServiceMonitor without the release label", check: "monitoring-selected", status: warn,
		says:   []string{"serviceMonitorSelector of Prometheus default/main", "--set-string metrics.serviceMonitor.labels.release=stack"},
		seed:   underOperator("ServiceMonitor", "serviceMonitorNamespaceSelector: {}, serviceMonitorSelector: {matchLabels: {release: stack}}"),
		repair: labelled("ServiceMonitor", "release: stack"),
	},
	{
		name: "rules without a label that an expression asks for", check: "monitoring-selected", status: warn,
		says:   []string{"ruleSelector of Prometheus default/main", `metrics.prometheusRule.labels.acme\.test/role=alerts`},
		seed:   underOperator("PrometheusRule", "ruleNamespaceSelector: {}, ruleSelector: {matchExpressions: [{key: acme.test/role, operator: In, values: [alerts]}]}"),
		repair: labelled("PrometheusRule", "acme.test/role: alerts"),
	},
	{
		name: "a Prometheus that looks only in its own namespace", check: "monitoring-selected", status: warn,
		says:   []string{"serviceMonitorNamespaceSelector of Prometheus default/main leaves out its namespace"},
		seed:   underOperator("ServiceMonitor", "serviceMonitorSelector: {}"),
		repair: underOperator("ServiceMonitor", "serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}"),
	},
	{
		name: "a scraper without a token", check: "metrics-access", status: warn,
		says: []string{"had no token that may get /metrics", "--clusterrole=attune-metrics-reader"},
		seed: refusing(time.Minute), repair: refusing(time.Hour),
	},
}
