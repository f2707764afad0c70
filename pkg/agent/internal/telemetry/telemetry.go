// Package telemetry holds the agent's Prometheus metrics. Gauges are read from
// the records at each scrape, so that they go when their objects do.
package telemetry

import (
	"cmp"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ErrorType says which step of a loop failed.
type ErrorType string

// The types of error of the policy, apply and ledger loops.
const (
	ErrorListPolicies      ErrorType = "list_policies"
	ErrorFetchDefaults     ErrorType = "fetch_defaults"
	ErrorDiscover          ErrorType = "discover_workloads"
	ErrorWriteRecords      ErrorType = "write_records"
	ErrorStatusUpdate      ErrorType = "status_update"
	ErrorSafetyObservation ErrorType = "safety_observation"
	ErrorFinalizer         ErrorType = "finalizer"
	ErrorLedger            ErrorType = "ledger"
)

var (
	policyLabels   = []string{"namespace", "policy"}
	workloadLabels = with(policyLabels, "kind", "workload")
)

// Metrics is one agent's counters and histograms.
type Metrics struct {
	// Registry holds them. Register a feature's own collectors here.
	Registry *prometheus.Registry

	resizes, reverts, revertFailures, evictions, boosts *prometheus.CounterVec
	stale, nonFinite, clamped, limitDecreases, errors   *prometheus.CounterVec
	templatePatches, hpaPatches, watchFailures          *prometheus.CounterVec
	reconcileTime, queryTime, resizeTime, deferredAge   *prometheus.HistogramVec
	// ofReasons holds the counters that the catalogue names, if their labels are those of a policy.
	ofReasons map[verdict.Counter]*prometheus.CounterVec

	// ofPolicies and ofWorkloads hold the vectors that have those labels.
	ofPolicies, ofWorkloads []*prometheus.MetricVec
}

// New returns metrics in a registry of their own.
func New() *Metrics {
	m := &Metrics{Registry: prometheus.NewRegistry(), ofReasons: map[verdict.Counter]*prometheus.CounterVec{}}
	m.resizes = m.WorkloadCounter("attune_resize_total", "Pod resizes sent, reverts aside.", "resource", "result")
	m.reverts = m.WorkloadCounter("attune_reverts_total", "Changes taken back, by the harm that was seen.", "reason")
	m.revertFailures = m.WorkloadCounter("attune_revert_failures_total", "Attempts to revert a pod that failed.")
	m.watchFailures = m.WorkloadCounter("attune_watch_failures_total", "Reads of the watch for harm that failed.", "cause")
	m.templatePatches = m.WorkloadCounter("attune_template_patch_total", "Attempts to write a pod template.", "result")
	m.hpaPatches = m.WorkloadCounter("attune_hpa_patch_total", "Attempts to write an HPA's targets or their bases.", "result")
	m.boosts = m.PolicyCounter("attune_startup_boost_total", "Startup boosts sent.", "result")
	m.evictions = m.PolicyCounter("attune_eviction_total", "Evictions in place of a resize.", "result")
	m.ofReasons[verdict.CountEvictions] = m.evictions
	m.ofReasons[verdict.CountOOMBumps] = m.PolicyCounter("attune_oom_bump_total", "Answers to OOM kills.", "result")
	m.ofReasons[verdict.CountScheduleSkips] = m.PolicyCounter("attune_schedule_skipped_total", "Changes that began to wait for a schedule window.")
	m.ofReasons[verdict.CountCapacitySkips] = m.PolicyCounter("attune_capacity_skip_total", "Increases that began to wait for a node.", "reason")
	m.ofReasons[verdict.CountInfeasibleSkips] = m.PolicyCounter("attune_infeasible_skipped_total", "Changes held because a node cannot give the size.")
	m.ofReasons[verdict.CountBudgetSkips] = m.PolicyCounter("attune_budget_exhausted_total", "Increases that began to wait for the policy's budget.")
	m.stale = m.PolicyCounter("attune_stale_recommendations_total", "Times that a workload's data became stale.")
	m.nonFinite = m.WorkloadCounter("attune_nan_inf_samples_total", "Answers from which samples were dropped for not being finite.", "container", "metric_type")
	m.clamped = m.PolicyCounter("attune_request_clamped_total", "Requests sent at their limit, below what usage calls for.", "resource")
	m.limitDecreases = m.PolicyCounter("attune_memory_limit_decrease_total", "Memory limit decreases, and those held back.", "result")

	auto := promauto.With(m.Registry)
	m.errors = auto.NewCounterVec(prometheus.CounterOpts{
		Name: "attune_reconcile_errors_total", Help: "Failed steps of the agent's loops.",
	}, []string{"error_type"})
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return auto.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m.reconcileTime = histogram("attune_reconcile_duration_seconds", "Time of one pass of a loop.",
		prometheus.ExponentialBuckets(0.001, 4, 9), "controller")
	m.queryTime = histogram("attune_prometheus_query_duration_seconds", "Time of one request to a metrics backend.",
		prometheus.ExponentialBuckets(0.005, 3, 11), "query_type", "result")
	m.resizeTime = histogram("attune_resize_duration_seconds", "Time from a resize until the pod's status shows it.",
		prometheus.ExponentialBuckets(0.25, 3, 9))
	m.deferredAge = histogram("attune_deferred_age_seconds", "Age of each Deferred resize, sampled once a minute.",
		[]float64{60, 300, 900, 1800, 3600, 4 * 3600, 24 * 3600}, policyLabels...)
	m.ofPolicies = append(m.ofPolicies, m.deferredAge.MetricVec)
	return m
}

// PolicyCounter registers a counter whose series go with their policy. Its
// labels are namespace, policy and those given.
func (m *Metrics) PolicyCounter(name, help string, labels ...string) *prometheus.CounterVec {
	counter := promauto.With(m.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, with(policyLabels, labels...))
	m.ofPolicies = append(m.ofPolicies, counter.MetricVec)
	return counter
}

// WorkloadCounter registers a counter whose series go with their record. Its
// labels are namespace, policy, kind, workload and those given.
func (m *Metrics) WorkloadCounter(name, help string, labels ...string) *prometheus.CounterVec {
	counter := m.PolicyCounter(name, help, with(workloadLabels[len(policyLabels):], labels...)...)
	m.ofWorkloads = append(m.ofWorkloads, counter.MetricVec)
	return counter
}

// ObservePolicy is a listener of the cache's policies. Any replica of any shard
// may have counted a policy's new pods.
func (m *Metrics) ObservePolicy(old, current client.Object) {
	m.ObserveOtherShardPolicy(client.ObjectKeyFromObject(cmp.Or(current, old)).String(), current)
}

// ObserveOtherShardPolicy removes the series of a deleted policy, given as namespace/name.
func (m *Metrics) ObserveOtherShardPolicy(key string, current client.Object) {
	if namespace, name, _ := strings.Cut(key, "/"); current == nil {
		for _, vector := range m.ofPolicies {
			vector.DeletePartialMatch(prometheus.Labels{"namespace": namespace, "policy": name})
		}
	}
}

// ObserveClusterPolicy removes the series of a deleted one, in every namespace.
func (m *Metrics) ObserveClusterPolicy(old, current client.Object) {
	if current == nil {
		for _, vector := range m.ofPolicies {
			vector.DeletePartialMatch(prometheus.Labels{"policy": v1alpha1.PolicyRef{Cluster: true, Name: old.GetName()}.String()})
		}
	}
}

// ForgetWorkload removes a record's series.
func (m *Metrics) ForgetWorkload(record *v1alpha1.AttuneWorkload) {
	for _, vector := range m.ofWorkloads {
		vector.DeletePartialMatch(prometheus.Labels{
			"namespace": record.Namespace, "kind": string(record.Spec.Kind), "workload": record.Spec.Name,
		})
	}
}

// Failed counts a failed step.
func (m *Metrics) Failed(step ErrorType) { m.errors.WithLabelValues(string(step)).Inc() }

// Reconciled times one pass of a loop.
func (m *Metrics) Reconciled(loop string, took time.Duration) {
	m.reconcileTime.WithLabelValues(loop).Observe(took.Seconds())
}

// Queried times one request to a metrics backend.
func (m *Metrics) Queried(kind string, took time.Duration, err error) {
	m.queryTime.WithLabelValues(kind, result(err)).Observe(took.Seconds())
}

func result(err error) string {
	if err != nil {
		return "failed"
	}
	return "success"
}

func with(base []string, more ...string) []string {
	return append(base[:len(base):len(base)], more...)
}

func ofPolicy(record *v1alpha1.AttuneWorkload, more ...string) []string {
	return append([]string{record.Namespace, record.Spec.Policy}, more...)
}

func ofWorkload(record *v1alpha1.AttuneWorkload, more ...string) []string {
	return append(ofPolicy(record, string(record.Spec.Kind), record.Spec.Name), more...)
}
