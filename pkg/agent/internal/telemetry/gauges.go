package telemetry

import (
	"context"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const million = 1e6

var (
	containerLabels = with(workloadLabels, "container")

	buildInfo  = gauge("attune_build_info", "Always 1, with the agent's version.", "version")
	leader     = gauge("attune_leader", "1 on the replica that drives workloads.")
	stalled    = gauge("attune_stalled", "1 while a loop is stuck in one pass.")
	dependency = gauge("attune_dependency_available", "1 when a kind that needs a CRD is installed and readable.", "group", "kind")
	compliance = gauge("attune_compliance_status",
		"1 when the pods have the wanted size or a gate holds them; 0 after drift or a failed write.", workloadLabels...)
	nextCPU    = gauge("attune_recommendation_cpu_cores", "The next CPU request.", containerLabels...)
	nextMemory = gauge("attune_recommendation_memory_bytes", "The next memory request.", containerLabels...)
	confidence = gauge("attune_confidence", "The lower of the CPU and memory confidence, from 0 to 1.", containerLabels...)
	savings    = gauge("attune_savings_estimated_monthly_dollars", "What the suggested decreases would save.", policyLabels...)
	deferred   = gauge("attune_pods_deferred", "Pods whose resize waits for room on their node.", policyLabels...)
	infeasible = gauge("attune_pods_infeasible", "Pods whose node cannot give the wanted size.", policyLabels...)
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Gauges collects the agent's state at each scrape.
type Gauges struct {
	// Records must answer from memory.
	Records      client.Reader
	Dependencies func() map[schema.GroupKind]bool
	Stalled      func() bool
	// Elected is closed on the leader. A standby reports no workloads, or sums
	// would count them twice.
	Elected <-chan struct{}
}

// Describe implements prometheus.Collector.
func (*Gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		buildInfo, leader, stalled, dependency, compliance, nextCPU, nextMemory, confidence, savings, deferred, infeasible,
	} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (g *Gauges) Collect(metrics chan<- prometheus.Metric) {
	out := sink(metrics)
	out.set(buildInfo, 1, version.String())
	out.set(stalled, oneIf(g.Stalled()))
	for kind, available := range g.Dependencies() {
		out.set(dependency, oneIf(available), kind.Group, kind.Kind)
	}
	select {
	case <-g.Elected:
		out.set(leader, 1)
	default:
		out.set(leader, 0)
		return
	}
	var records v1alpha1.AttuneWorkloadList
	// Unreadable records show in attune_dependency_available.
	if g.Records.List(context.Background(), &records, client.UnsafeDisableDeepCopy) == nil {
		out.records(records.Items)
	}
}

type sink chan<- prometheus.Metric

func (out sink) set(desc *prometheus.Desc, value float64, labels ...string) {
	out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (out sink) records(records []v1alpha1.AttuneWorkload) {
	type sum struct{ micros, deferred, infeasible int64 }
	sums := map[client.ObjectKey]sum{}
	for i := range records {
		record := &records[i]
		// A copy under another name would repeat a series, and fail the scrape.
		if record.DeletionTimestamp != nil || record.Name != workload.RecordName(record.Spec.Kind, record.Spec.Name) {
			continue
		}
		out.workload(record)
		policy, status := client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy}, &record.Status
		sums[policy] = sum{
			micros:     sums[policy].micros + status.Savings.MonthlySavingsMicros,
			deferred:   sums[policy].deferred + int64(status.Pods.Deferred),
			infeasible: sums[policy].infeasible + int64(status.Pods.Infeasible),
		}
	}
	for policy, total := range sums {
		out.set(savings, float64(total.micros)/million, policy.Namespace, policy.Name)
		out.set(deferred, float64(total.deferred), policy.Namespace, policy.Name)
		out.set(infeasible, float64(total.infeasible), policy.Namespace, policy.Name)
	}
}

func (out sink) workload(record *v1alpha1.AttuneWorkload) {
	status := &record.Status
	if status.Sync != nil {
		out.set(compliance, oneIf(status.Sync.Synced), ofWorkload(record)...)
	}
	for _, c := range status.Containers {
		if c.Next != nil {
			out.set(nextCPU, float64(c.Next.CPURequest)/1000, ofWorkload(record, c.Name)...)
			out.set(nextMemory, float64(c.Next.MemoryRequest), ofWorkload(record, c.Name)...)
		}
	}
	if status.Receipt == nil {
		return
	}
	for _, c := range status.Receipt.Containers {
		var shares []int64
		for _, derivation := range []*v1alpha1.Derivation{c.CPU, c.Memory} {
			if derivation != nil {
				shares = append(shares, derivation.Confidence)
			}
		}
		if len(shares) > 0 {
			out.set(confidence, float64(slices.Min(shares))/million, ofWorkload(record, c.Name)...)
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
