package checks

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/strain"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// seriesFixes says how to get each signal.
var seriesFixes = map[v1alpha1.WatchSignal]string{
	v1alpha1.SignalUsage: "scrape every kubelet's /metrics/cadvisor into the store that the policy or the defaults name",
	v1alpha1.SignalPressure: "read a Prometheus that keeps container_pressure_cpu_waiting_seconds_total; a kubelet exports it from 1.34 " +
		"(on 1.33 with the gate KubeletPSI), on cgroup v2 and a kernel with PSI on",
	v1alpha1.SignalThrottling: "read a store that keeps container_cpu_cfs_periods_total and container_cpu_cfs_throttled_periods_total",
	v1alpha1.SignalOOMEvents:  "read a Prometheus that keeps container_oom_events_total, from the kubelet's /metrics/cadvisor",
}

func unseenFinding(signal v1alpha1.WatchSignal, object check.Object) check.Finding {
	return check.Finding{Object: object, Cause: strain.Loss(signal), Fix: seriesFixes[signal]}
}

// watchReads covers the records of paused, invalid and deleted policies too.
func watchReads(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := v.Records(ctx)
	outcome := check.Fine("no workload is watched")
	for _, record := range records {
		switch watch := record.Status.Watch; {
		case watch == nil:
		case watch.Failure == "":
			outcome.Fine = "the agent watches the workloads that have less than their original size"
		default:
			outcome.Add(check.Finding{
				Severity: check.Fail, Object: workloadObject(record),
				Cause: "starvation, throttling and child processes' OOM kills are not seen: " + watch.Failure,
				Fix:   "make that backend answer, or name one that does in the policy or, if the policy is gone, in an AttuneDefaults",
			})
		}
	}
	return outcome, err
}

// watchSeries takes the agent's word for what it watches, and asks the store about
// the policies that have yet to lower anything.
func watchSeries(ctx context.Context, v *view.View) (check.Outcome, error) {
	const fine = "the store has the series that show starvation, throttling and OOM kills"
	var outcome check.Outcome
	records, _ := v.Records(ctx) // Without records, doctor looks for itself.
	limited, told := map[types.NamespacedName]bool{}, map[types.NamespacedName][]v1alpha1.WatchSignal{}
	for _, record := range records {
		policy := types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy}
		limited[policy] = limited[policy] || slices.ContainsFunc(record.Status.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Current.CPULimit > 0 })
		if watch := record.Status.Watch; watch != nil && watch.Failure == "" {
			outcome.Fine, told[policy] = fine, append(told[policy], watch.Unseen...)
			for _, signal := range watch.Unseen {
				outcome.Add(unseenFinding(signal, workloadObject(record)))
			}
		}
	}
	all, err := backends(ctx, v)
	for _, b := range all {
		report := func(namespace string, key types.NamespacedName, object check.Object) {
			if counts := b.WatchSeries[namespace]; counts.Usage > 0 {
				outcome.Fine = fine
				for _, signal := range counts.Lacks(limited[key]) {
					if !slices.Contains(told[key], signal) {
						outcome.Add(unseenFinding(signal, object))
					}
				}
			}
		}
		// Without its tenant's header, a store may answer for another tenant.
		if !b.Withheld {
			report("", types.NamespacedName{}, check.Object{})
		}
		for _, p := range b.users(ctx, v) {
			if p.Settings.Update.Type.Resizes() && !p.Settings.Metrics.Prometheus.HasCredentials() {
				report(p.Namespace, p.Key(), policyObject(p))
			}
		}
	}
	if outcome.Fine == "" {
		outcome.Skipped = "nothing is watched, and no policy that resizes has a Prometheus that can be asked from here"
	}
	return outcome, err
}
