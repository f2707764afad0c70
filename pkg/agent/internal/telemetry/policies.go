package telemetry

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sums "attune.io/attune/internal/savings"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

var (
	policyReady     = gauge("attune_policy_ready", "The policy's Ready condition, with its reason.", with(policyLabels, "reason")...)
	byActivity      = gauge("attune_workloads", "Workloads, by what the agent is doing with them.", with(policyLabels, "activity")...)
	byData          = gauge("attune_workload_data", "Workloads that are being measured, by the state of their data.", with(policyLabels, "state")...)
	savings         = gauge("attune_savings_estimated_monthly_dollars", "What the suggested decreases would save.", policyLabels...)
	cpuRequested    = gauge("attune_requested_cpu_cores", "CPU that the pods of workloads with a recommendation request.", policyLabels...)
	memoryRequested = gauge("attune_requested_memory_bytes", "Memory that the pods of workloads with a recommendation request.", policyLabels...)
	cpuFreed        = gauge("attune_savings_cpu_cores", "CPU requests that the suggested decreases would free.", policyLabels...)
	memoryFreed     = gauge("attune_savings_memory_bytes", "Memory requests that the suggested decreases would free.", policyLabels...)
	deferred        = gauge("attune_pods_deferred", "Pods whose resize waits for room on their node.", policyLabels...)
	infeasible      = gauge("attune_pods_infeasible", "Pods whose node cannot give the wanted size.", policyLabels...)
)

func (out sink) readiness(policies []*v1alpha1.AttunePolicy) {
	for _, policy := range policies {
		if ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
			out.set(policyReady, oneIf(ready.Status == metav1.ConditionTrue), policy.Namespace, policy.Name, ready.Reason)
		}
	}
}

// policyTotals sums a policy's records.
type policyTotals struct {
	savings              v1alpha1.WorkloadSavings
	deferred, infeasible int32
	activities           map[v1alpha1.Activity]int
	data                 map[v1alpha1.MeasurementState]int
}

func newPolicyTotals() *policyTotals {
	return &policyTotals{activities: map[v1alpha1.Activity]int{}, data: map[v1alpha1.MeasurementState]int{}}
}

func (t *policyTotals) add(record *v1alpha1.AttuneWorkload) {
	status := &record.Status
	sums.Add(&t.savings, status)
	t.deferred += status.Pods.Deferred
	t.infeasible += status.Pods.Infeasible
	if record.OfPool() {
		// Its main record counts the workload.
		return
	}
	if status.Activity != "" {
		t.activities[status.Activity]++
	}
	// A paused workload is not measured, so its last state says nothing of today.
	if status.Measurement.State != "" && len(verdict.Find(status, v1alpha1.ReasonPaused)) == 0 {
		t.data[status.Measurement.State]++
	}
}

func (out sink) totals(policy client.ObjectKey, t *policyTotals) {
	labels := []string{policy.Namespace, policy.Name}
	out.set(savings, float64(t.savings.MonthlySavingsMicros)/million, labels...)
	out.set(cpuRequested, cores(t.savings.CPUTotal), labels...)
	out.set(cpuFreed, cores(t.savings.CPUReduction), labels...)
	out.set(memoryRequested, float64(t.savings.MemoryTotal), labels...)
	out.set(memoryFreed, float64(t.savings.MemoryReduction), labels...)
	out.set(deferred, float64(t.deferred), labels...)
	out.set(infeasible, float64(t.infeasible), labels...)
	for activity, count := range t.activities {
		out.set(byActivity, float64(count), with(labels, string(activity))...)
	}
	for state, count := range t.data {
		out.set(byData, float64(count), with(labels, string(state))...)
	}
}
