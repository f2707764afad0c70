package telemetry

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const million = 1e6

var (
	buildInfo = gauge("attune_build_info", "Always 1, with the agent's version.", "version")
	leader    = gauge("attune_leader", "1 on the replica that drives workloads.")
	stalled   = gauge("attune_stalled", "1 while a loop is stuck in one pass.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Gauges collects the agent's state at each scrape.
type Gauges struct {
	// Records must answer from memory, for policies too.
	Records      client.Reader
	Dependencies func() Dependencies
	Stalled      func() bool
	// Elected is closed on the leader. A standby reports no workloads, or sums
	// would count them twice.
	Elected <-chan struct{}
}

// Describe announces nothing, which lets Collect alone say what gauges there are.
func (*Gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g *Gauges) Collect(metrics chan<- prometheus.Metric) {
	out := newSink(metrics)
	out.set(buildInfo, 1, version.String())
	out.set(stalled, oneIf(g.Stalled()))
	out.dependencies(g.Dependencies())
	select {
	case <-g.Elected:
		out.set(leader, 1)
	default:
		out.set(leader, 0)
		return
	}
	// What is unreadable shows in attune_dependency_available.
	var policies v1alpha1.AttunePolicyList
	if g.Records.List(context.Background(), &policies, client.UnsafeDisableDeepCopy) == nil {
		out.readiness(policies.Items)
	}
	var records v1alpha1.AttuneWorkloadList
	if g.Records.List(context.Background(), &records, client.UnsafeDisableDeepCopy) == nil {
		out.records(records.Items)
	}
}

func (out sink) records(records []v1alpha1.AttuneWorkload) {
	totals := map[client.ObjectKey]*policyTotals{}
	for i := range records {
		record := &records[i]
		// A copy under another name would repeat a series, and fail the scrape.
		if record.DeletionTimestamp != nil || record.Name != workload.RecordName(record.Spec.Kind, record.Spec.Name) {
			continue
		}
		out.health(record)
		out.recommendations(record)
		policy := client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy}
		if totals[policy] == nil {
			totals[policy] = newPolicyTotals()
		}
		totals[policy].add(&record.Status)
	}
	for policy, total := range totals {
		out.totals(policy, total)
	}
}

func cores(cpu v1alpha1.Millicores) float64 { return float64(cpu) / 1000 }

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
