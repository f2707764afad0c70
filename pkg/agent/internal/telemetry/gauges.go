package telemetry

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/api/v1alpha1"
)

const million = 1e6

var (
	buildInfo = gauge("attune_build_info", "Always 1, with the agent's version.", "version")
	leader    = gauge("attune_leader", "1 on the replica that drives workloads.")
	shardHeld = gauge("attune_shard_held", "1 for the shard that this replica leads, and 0 for the others.", "shard")
	stalled   = gauge("attune_stalled", "1 while a loop is stuck in one pass.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Gauges reads the agent's state at each scrape.
type Gauges struct {
	Cache        *cache.Cache
	Dependencies func() Dependencies
	Shard        agentinfo.Shard
	Stalled      func() bool
	// Leads is false on a standby. That reports no workloads, or sums would count
	// them twice.
	Leads func() bool
}

func (g *Gauges) read() sink {
	out, leads := sink{}, g.Leads()
	out.set(buildInfo, 1, version.String())
	out.set(stalled, oneIf(g.Stalled()))
	out.set(leader, oneIf(leads))
	// Every shard gets a series, so that one with no pod still shows.
	for index := range g.Shard.Count {
		out.set(shardHeld, oneIf(leads && index == g.Shard.Index), strconv.Itoa(index))
	}
	out.dependencies(g.Dependencies())
	if leads {
		// What is unreadable shows in attune_dependency_available.
		out.readiness(cache.All[v1alpha1.AttunePolicy](g.Cache))
		for _, policy := range cache.All[v1alpha1.AttuneClusterPolicy](g.Cache) {
			// One series for the whole cluster, from the shard that writes the condition.
			if g.Shard.Index == 0 {
				out.readiness([]*v1alpha1.AttunePolicy{policy.In("")})
			}
		}
		out.records(cache.All[v1alpha1.AttuneWorkload](g.Cache))
	}
	return out
}

func (out sink) records(records []*v1alpha1.AttuneWorkload) {
	out.brake(records)
	totals := map[client.ObjectKey]*policyTotals{}
	for _, record := range records {
		// A copy under another name would repeat a series.
		if record.DeletionTimestamp != nil || record.Idle() || record.Name != workload.NameOfRecord(record.Spec) {
			continue
		}
		if out.health(record); record.Orphaned() {
			continue
		}
		out.recommendations(record)
		policy := client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy}
		if totals[policy] == nil {
			totals[policy] = newPolicyTotals()
		}
		totals[policy].add(record)
	}
	for policy, total := range totals {
		out.totals(policy, total)
	}
}

func cores(cpu v1alpha1.Millicores) float64 { return float64(cpu) / 1000 }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
