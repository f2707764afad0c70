// Package checks holds doctor's checks. To add one, write its function, list it
// here, and give it an entry in docs/troubleshooting.md and a row in test/doctor.
package checks

import (
	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/doctor/internal/check"
)

type ids = []check.ID

// The report's headings.
const (
	groupCluster  = "Cluster"
	groupAgent    = "Agent"
	groupPolicies = "Policies"
	groupMetrics  = "Metrics"
	groupGitOps   = "GitOps"
	groupResizes  = "Resizes"
)

var (
	installed = ids{"crds"}
	// sourceFaults are the deeper causes of a backend that the agent cannot use.
	sourceFaults = ids{"agent-permissions", "settings", "secrets", "prometheus-service", "discovery"}
)

// All lists the checks in the order of the report. A check may name only those
// above it.
var All = withoutEmptyPasses([]check.Check{
	{Group: groupCluster, ID: "kubernetes-version", Run: kubernetesVersion},
	{Group: groupCluster, ID: "pods-resize", Run: podsResize, Needs: ids{"kubernetes-version"}},
	{Group: groupCluster, ID: "kubelet-versions", Run: kubeletVersions, Needs: ids{"kubernetes-version"}, Optional: true},
	{Group: groupCluster, ID: "cgroup-v2", Run: cgroupV2, Optional: true},
	{Group: groupCluster, ID: "crds", Run: crdsInstalled},
	{Group: groupCluster, ID: "crds-current", Run: crdsCurrent, Needs: installed},

	{Group: groupAgent, ID: "agent-running", Run: agentRunning},
	{Group: groupAgent, ID: "agent-version", Run: agentVersion, Needs: ids{"agent-running"}},
	{Group: groupAgent, ID: "second-agent", Run: secondAgent, Needs: ids{"agent-running"}},
	{Group: groupAgent, ID: "agent-permissions", Run: agentPermissions},
	{Group: groupAgent, ID: "watched-namespaces", Run: watchedNamespaces, Needs: ids{"crds", "agent-running"}},
	{Group: groupAgent, ID: "agent-progress", Run: agentProgress, Needs: ids{"crds", "agent-running"}, YieldsTo: ids{"watched-namespaces"}},
	{Group: groupAgent, ID: "monitoring", Run: upkeepOf(agentinfo.DutyMonitoring, "the chart's ServiceMonitor and PrometheusRule are off", "the monitoring objects are in place"), Needs: ids{"agent-running"}},
	{Group: groupAgent, ID: "monitoring-selected", Run: monitoringSelected, Needs: ids{"agent-running"}},
	{Group: groupAgent, ID: "metrics-access", Run: refusedScrapes, Needs: ids{"agent-running"}},
	{Group: groupAgent, ID: "fleet-report", Run: upkeepOf(agentinfo.DutyFleetReport, "the fleet report is off", "the fleet report is up to date"), Needs: ids{"agent-running"}},
	{Group: groupAgent, ID: "ledger", Run: ledgerKept, Needs: ids{"crds", "agent-running"}},
	{Group: groupAgent, ID: "webhooks", Run: webhooksAnswer},

	{Group: groupPolicies, ID: "settings", Run: validSettings, Needs: installed},
	{Group: groupPolicies, ID: "schedule", Run: scheduleOpens, Needs: installed},
	{Group: groupPolicies, ID: "defaults", Run: defaultsCount, Needs: installed},
	{Group: groupPolicies, ID: "node-prices", Run: nodePrices, Needs: installed, Optional: true},
	{Group: groupPolicies, ID: "workload-crd", Run: workloadCRD, Needs: installed},
	{Group: groupPolicies, ID: "target-name", Run: targetName, Needs: installed},
	{Group: groupPolicies, ID: "target-selector", Run: targetSelector, Needs: installed},
	{Group: groupPolicies, ID: "cluster-policies", Run: clusterPolicies, Needs: installed},
	{Group: groupPolicies, ID: "idle-settings", Run: idleSettings, Needs: installed},
	{Group: groupPolicies, ID: "containers", Run: containerNames, Needs: installed},
	{Group: groupPolicies, ID: "shadowed", Run: shadowed, Needs: installed},
	{Group: groupPolicies, ID: "paused", Run: paused, Needs: installed},
	{Group: groupPolicies, ID: "deletion", Run: stuckDeletion, Needs: installed},
	{Group: groupPolicies, ID: "orphaned", Run: orphaned, Needs: installed},

	{Group: groupMetrics, ID: "secrets", Run: secretsPresent, Needs: installed},
	{Group: groupMetrics, ID: "clear-credentials", Run: clearCredentials, Needs: installed},
	{Group: groupMetrics, ID: "discovery", Run: discovery},
	{Group: groupMetrics, ID: "prometheus-service", Run: prometheusService, Needs: installed},
	{Group: groupMetrics, ID: "metrics-backend", Run: metricsBackend, YieldsTo: sourceFaults},
	{Group: groupMetrics, ID: "cadvisor-series", Run: cadvisorSeries, YieldsTo: ids{"workload-crd", "target-name", "target-selector"}},
	{Group: groupMetrics, ID: "retention", Run: retention, Optional: true},
	{Group: groupMetrics, ID: "watch", Run: watchReads, Needs: installed, YieldsTo: ids{"secrets", "prometheus-service", "discovery", "metrics-backend"}},
	{Group: groupMetrics, ID: "watch-series", Run: watchSeries, Optional: true, YieldsTo: ids{"cadvisor-series"}},
	{Group: groupMetrics, ID: "data-fresh", Run: dataFresh, Needs: installed, YieldsTo: ids{"cadvisor-series"}},
	{Group: groupMetrics, ID: "data-quality", Run: dataQuality, Needs: installed},
	{Group: groupMetrics, ID: "uneven-usage", Run: unevenUsage, Needs: installed, Optional: true},
	{Group: groupMetrics, ID: "data-points", Run: dataPoints, Needs: installed, YieldsTo: ids{"containers", "data-quality"}},
	{Group: groupMetrics, ID: "data-history", Run: dataHistory, Needs: installed, Optional: true, YieldsTo: ids{"data-fresh", "data-quality"}},
	{Group: groupMetrics, ID: "past-pods", Run: pastPods, Needs: installed, Optional: true},
	{Group: groupMetrics, ID: "heavy-start", Run: heavyStart, Needs: installed, Optional: true},

	{Group: groupGitOps, ID: "forge-token", Run: forgeToken, Needs: installed, YieldsTo: ids{"agent-permissions"}},
	{Group: groupGitOps, ID: "forge-endpoint", Run: forgeEndpoint, Needs: installed},
	{Group: groupGitOps, ID: "pull-requests", Run: pullRequests, Needs: installed, YieldsTo: ids{"forge-token", "forge-endpoint"}},
	{Group: groupGitOps, ID: "template-owner", Run: templateOwner, Needs: installed, Optional: true},
	{Group: groupGitOps, ID: "hpa-owner", Run: hpaOwner, Needs: installed, Optional: true},
	{Group: groupGitOps, ID: "apply-conflicts", Run: applyConflicts, Needs: installed, Optional: true},

	{Group: groupResizes, ID: "frozen", Run: frozen, Needs: installed},
	{Group: groupResizes, ID: "undo", Run: undoFinished, Needs: installed},
	{Group: groupResizes, ID: "initial-sizing", Run: initialSizing, Needs: installed},
	{Group: groupResizes, ID: "new-pods", Run: verdictsOf(verdict.CheckNewPods, "no pod lacks a request or a QoS class that only a new one can have"), Needs: installed, Optional: true},
	{Group: groupResizes, ID: "node-pools", Run: verdictsOf(verdict.CheckPools, "each workload that is grouped by node has a size for each pool"), Needs: installed, Optional: true},
	{Group: groupResizes, ID: "rollouts", Run: verdictsOf(verdict.CheckRollouts, "no workload is kept from making new pods"), Needs: installed},
	{Group: groupResizes, ID: "startup-boost", Run: verdictsOf(verdict.CheckStartupBoost, "no startup boost is left out"), Needs: installed},
	{Group: groupResizes, ID: "oom-bump", Run: verdictsOf(verdict.CheckOOMBump, "no OOM bump has reached a bound"), Needs: installed},
	{Group: groupResizes, ID: "pods-deferred", Run: verdictsOf(verdict.CheckPodsDeferred, "no resize waits on a kubelet"), Needs: installed},
	{Group: groupResizes, ID: "pods-infeasible", Run: verdictsOf(verdict.CheckPodsInfeasible, "no node has refused a size"), Needs: installed},
	{Group: groupResizes, ID: "observation", Run: observation, Needs: installed},
	{Group: groupResizes, ID: "revert-rate", Run: revertRate, Needs: installed},
	{Group: groupResizes, ID: "brake", Run: brake, Needs: installed},
	{Group: groupResizes, ID: "requests-pinned", Run: requestsPinned, Needs: installed},
	{Group: groupResizes, ID: "memory-limit-floor", Run: memoryLimitFloor, Needs: installed},
	{Group: groupResizes, ID: "harm", Run: verdictsOf(verdict.CheckHarm, "no container has come to harm below its original size in two days"), Needs: installed},
	{Group: groupResizes, ID: "reverted", Run: recentReverts, Needs: installed, YieldsTo: ids{"harm", "revert-rate"}},
	{Group: groupResizes, ID: "manual-raises", Run: verdictsOf(verdict.CheckManualRaises, "no size is held for a raise that someone made"), Needs: installed, Optional: true},
	{Group: groupResizes, ID: "edit-war", Run: verdictsOf(verdict.CheckEditWar, "no other writer keeps undoing the agent's work"), Needs: installed},
	{Group: groupResizes, ID: "synced", Run: synced, Needs: installed, YieldsTo: ids{"edit-war"}},
	{Group: groupResizes, ID: "template-writes", Run: verdictsOf(verdict.CheckTemplateWrites, "no template that should be written is held back"), Needs: installed, YieldsTo: ids{"edit-war"}},
	{Group: groupResizes, ID: "hpa-targets", Run: verdictsOf(verdict.CheckHPATargets, "no resize moves the usage at which an HPA scales"), Needs: installed, YieldsTo: ids{"edit-war"}},
	{Group: groupResizes, ID: "hpa-leftover", Run: hpaLeftover, Needs: installed},
	{Group: groupResizes, ID: "consolidation", Run: consolidation, Needs: installed, Optional: true},
	{Group: groupResizes, ID: "daemonset-template", Run: daemonSetTemplates, Needs: installed, Optional: true},

	// These two show whatever the agent says that no check above reports.
	{Group: groupResizes, ID: "verdicts", Run: verdictsOf(verdict.CheckOther, "nothing else holds a change back"), Needs: installed},
	{Group: groupResizes, ID: "conditions", Run: conditions, Needs: installed, YieldsTo: ids{
		"agent-permissions", "watched-namespaces", "settings", "schedule", "workload-crd", "target-name", "target-selector", "containers",
		"shadowed", "metrics-backend", "cadvisor-series", "data-fresh", "data-quality", "data-points",
	}},
})
