package telemetry

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

var (
	// pool is empty unless the workload has a size for each node pool.
	poolLabels      = with(workloadLabels, "pool")
	containerLabels = with(poolLabels, "container")

	compliance = gauge("attune_compliance_status",
		"1 when the pods have the wanted size or a gate holds them; 0 after drift or a failed write.", workloadLabels...)
	editWar    = gauge("attune_edit_war", "1 while the agent has stopped because another writer keeps undoing its work.", with(poolLabels, "manager")...)
	reverted   = gauge("attune_reverted_changes", "How many of the last five changes were reverted, if any.", poolLabels...)
	nextCPU    = gauge("attune_recommendation_cpu_cores", "The next CPU request.", containerLabels...)
	nextMemory = gauge("attune_recommendation_memory_bytes", "The next memory request.", containerLabels...)
	confidence = gauge("attune_confidence", "The lower of the CPU and memory confidence, from 0 to 1.", containerLabels...)
)

func (out sink) health(record *v1alpha1.AttuneWorkload) {
	status := &record.Status
	if status.Sync != nil && !record.OfPool() {
		out.set(compliance, oneIf(status.Sync.Synced), ofWorkload(record)...)
	}
	// One writer may conflict on the pods, the template and the HPA at once.
	managers := sets.New[string]()
	for _, war := range verdict.Find(status, v1alpha1.ReasonEditWar) {
		_, manager, _ := strings.Cut(war.Object, "/")
		managers.Insert(manager)
	}
	for manager := range managers {
		out.set(editWar, 1, ofPool(record, manager)...)
	}
	if reverts := len(status.State.Harms()); reverts > 0 {
		out.set(reverted, float64(reverts), ofPool(record)...)
	}
}

func (out sink) recommendations(record *v1alpha1.AttuneWorkload) {
	if record.Divided() {
		return
	}
	status := &record.Status
	for _, c := range status.Containers {
		if c.Next != nil {
			out.set(nextCPU, cores(c.Next.CPURequest), ofPool(record, c.Name)...)
			out.set(nextMemory, float64(c.Next.MemoryRequest), ofPool(record, c.Name)...)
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
			out.set(confidence, float64(slices.Min(shares))/million, ofPool(record, c.Name)...)
		}
	}
}

func ofPool(record *v1alpha1.AttuneWorkload, more ...string) []string {
	return append(ofWorkload(record, record.Spec.Partition.Pool), more...)
}
