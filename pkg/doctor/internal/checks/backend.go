package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// metricsBackend prefers the agent's result to doctor's own attempt, since the two
// are in different networks and carry different credentials.
func metricsBackend(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := view.ActiveRecords(ctx, v)
	if err != nil && !meta.IsNoMatchError(err) && !view.IsUnavailable(err) {
		return check.Outcome{}, err
	}
	var outcome check.Outcome
	heard := map[types.NamespacedName]bool{}
	for _, r := range records {
		switch m := r.Status.Measurement; m.State {
		case "":
			continue
		case v1alpha1.MeasurementUnavailable:
			finding := measurementFinding(r, check.Fail)
			// As listed, the address has no password or query string.
			address, _ := r.Policy.Settings.Lookup("metricsSource.prometheus.address")
			finding.Object, finding.Detail = policyObject(r.Policy), address.Text
			finding.Commands = on("edit", sourceOf(r.Policy, r.Policy.Settings.Metrics.Origin))
			outcome.Add(finding)
		default:
			outcome.Fine = cmp.Or(outcome.Fine, "the agent reads usage from its metrics backend")
			if found := m.Discovery; found.Address != "" {
				outcome.Fine = fmt.Sprintf("the agent discovered %s: %s", found.Address, found.Reason)
			}
		}
		heard[r.Policy.Key()] = true
	}
	all, err := backends(ctx, v)
	for _, b := range all {
		if slices.ContainsFunc(b.Policies, func(key types.NamespacedName) bool { return heard[key] }) {
			continue
		}
		if b.Cause == "" {
			outcome.Fine = cmp.Or(outcome.Fine, "Prometheus answers at "+b.Address)
		} else if b.Cause == usage.CauseWrongAPI && !b.Withheld {
			outcome.Add(check.Finding{Cause: fmt.Sprintf("from here, at %s: %s", b.Address, b.Problem), Fix: b.Fix})
		}
	}
	if outcome.Fine == "" && len(outcome.Findings) == 0 {
		return check.Skip("%s", unprobed(all)), err
	}
	return outcome, nil
}

// unprobed says why doctor knows nothing first-hand.
func unprobed(all []*backend) string {
	switch {
	case len(all) == 0 || all[0].Address == "":
		return "no Prometheus is known; name one with --prometheus-url"
	case all[0].Withheld || all[0].Cause == usage.CauseUnauthorized || all[0].Cause == usage.CauseForbidden:
		return "Prometheus needs credentials, and doctor sends none"
	default:
		return "Prometheus cannot be queried from here, which says nothing about the agent; try another address with --prometheus-url"
	}
}

// users returns the policies in view that use a backend.
func (b *backend) users(ctx context.Context, v *view.View) []*view.Policy {
	policies, _ := view.Policies(ctx, v) // Then the backend has none.
	uses := map[types.NamespacedName]bool{}
	for _, key := range b.Policies {
		uses[key] = true
	}
	return slices.DeleteFunc(slices.Clone(policies), func(p *view.Policy) bool { return !uses[p.Key()] })
}

func cadvisorSeries(ctx context.Context, v *view.View) (check.Outcome, error) {
	all, err := backends(ctx, v)
	var outcome check.Outcome
	fresh := freshPolicies(ctx, v)
	if len(fresh) > 0 {
		outcome.Fine = "the agent finds container series"
	}
	for _, b := range all {
		for _, c := range b.Censuses {
			if c.Counts.Memory > 0 && c.Counts.CPU > 0 {
				outcome.Fine = cmp.Or(outcome.Fine, "Prometheus has series for "+text.Plural(c.Counts.Memory, "container"))
			} else if c.Namespace == "" && !b.Withheld {
				outcome.Add(c.finding(nil))
			}
		}
		for _, p := range b.users(ctx, v) {
			// Without its tenant's header, a store may answer for another tenant.
			if c := b.census(p.Namespace); c != nil && !b.Withheld && !fresh[p.Key()] && c.faulty() {
				outcome.Add(c.finding(p))
			}
		}
	}
	if outcome.Fine == "" && len(outcome.Findings) == 0 {
		if slices.ContainsFunc(all, func(b *backend) bool { return len(b.Censuses) > 0 && !b.Withheld }) {
			return check.Fine("Prometheus has container series, but no recent ones in this namespace"), err
		}
		return check.Skip("%s", unprobed(all)), err
	}
	return outcome, err
}

// faulty is false for a namespace that is merely empty, or new.
func (c *census) faulty() bool {
	return c.Counts.Memory+c.Counts.Unfiltered == 0 || (c.Counts.Memory > 0 && c.Counts.CPU == 0) ||
		c.Unmatched || c.LabelNames != nil || c.MetricNames != nil
}

const promoteAttributes = "over OTLP, Prometheus needs k8s.namespace.name, k8s.pod.name and k8s.container.name in otlp.promote_resource_attributes"

// finding is about a policy or, if that is nil, the cluster's defaults.
func (c *census) finding(p *view.Policy) check.Finding {
	finding := check.Finding{Severity: check.Warn}
	cpu, memory := "container_cpu_usage_seconds_total", "container_memory_working_set_bytes"
	scrape := "scrape each kubelet's /metrics/cadvisor, and let no relabelling rule drop that metric"
	if p != nil {
		finding.Severity, finding.Object = check.Fail, policyObject(p)
		m := p.Settings.Metrics
		names := m.Prometheus.MetricNames
		cpu, memory = cmp.Or(m.CPURecordingMetric, names.CPU, cpu), cmp.Or(m.MemoryRecordingMetric, names.Memory, memory)
		if names != (v1alpha1.MetricNames{}) {
			scrape = "correct metricsSource.prometheus.metricNames, or check the collector that sends that metric"
		}
		if m.CPURecordingMetric+m.MemoryRecordingMetric != "" {
			scrape = "load the recording rule, or correct its name in metricsSource"
		}
	}
	const prefix = "metricsSource.prometheus."
	switch {
	case c.MetricNames != nil:
		finding.Cause = fmt.Sprintf("usage is stored under OpenTelemetry's names, %s and %s", c.MetricNames.CPU, c.MetricNames.Memory)
		names := v1alpha1.PrometheusSource{MetricNames: *c.MetricNames, LabelNames: *cmp.Or(c.LabelNames, &v1alpha1.LabelNames{})}
		if finding.Fix = "set " + prefix + "metricNames and labelNames; " + promoteAttributes; p != nil {
			finding.Effect, finding.Commands = usageIsRead, set(relabelTarget(p), "metricsSource.prometheus", names)
		}
	case c.LabelNames != nil:
		names := *c.LabelNames
		finding.Cause = fmt.Sprintf("the cAdvisor series are relabelled: their labels are %s, %s and %s", names.Namespace, names.Pod, names.Container)
		if finding.Fix = "set " + prefix + "labelNames"; p != nil {
			finding.Effect, finding.Commands = usageIsRead, set(relabelTarget(p), prefix+"labelNames", names)
		}
	case c.Unmatched:
		finding.Cause = prefix + "matchers match none of the container series"
		if finding.Fix = "correct them or, if the store holds only this cluster, remove them"; p != nil {
			finding.Effect, finding.Commands = usageIsRead, set[*string](sourceOfField(p, prefix+"matchers"), prefix+"matchers", nil)
		}
	case c.Counts.Memory > 0:
		finding.Cause, finding.Fix = "Prometheus has memory series, but no "+cpu, scrape
	case c.Counts.Unfiltered > 0:
		finding.Cause = memory + " lacks the labels namespace, pod and container"
		finding.Fix = "see which labels it has, and set " + prefix + "labelNames; " + promoteAttributes
	default:
		finding.Cause, finding.Fix = "Prometheus has no "+memory+" series", scrape
	}
	return finding
}

// relabelTarget is the nearest object that names a label, else the one that
// names the server, so that one edit fixes every policy that shares it.
func relabelTarget(p *view.Policy) check.Object {
	origin := p.Settings.Metrics.Origin
	for _, name := range []string{"namespace", "pod", "container"} {
		if value, found := p.Settings.Lookup("metricsSource.prometheus.labelNames." + name); found && value.Origin.Layer < origin.Layer {
			origin = value.Origin
		}
	}
	return sourceOf(p, origin)
}

func retention(ctx context.Context, v *view.View) (check.Outcome, error) {
	all, err := backends(ctx, v)
	outcome := check.Skip("%s", unprobed(all))
	if slices.ContainsFunc(all, func(b *backend) bool { return b.Cause == "" }) {
		outcome = check.Skip("the backend does not say how long it keeps samples")
	}
	for _, b := range all {
		if b.Retention == 0 {
			continue
		}
		kept := v1alpha1.DurationOf(b.Retention)
		outcome.Skipped, outcome.Fine = "", fmt.Sprintf("Prometheus keeps %s, which covers every history window", kept)
		for _, p := range b.users(ctx, v) {
			window := p.Settings.Metrics.HistoryWindow
			if window <= b.Retention || p.Unseen != nil {
				continue
			}
			finding := check.Finding{
				Object: policyObject(p),
				Cause:  fmt.Sprintf("Prometheus keeps only %s of the %s history window, so older peaks are not seen", kept, v1alpha1.DurationOf(window)),
				Fix:    "raise its --storage.tsdb.retention.time",
			}
			if b.Retention >= time.Hour {
				finding.Fix, finding.Effect = finding.Fix+", or shorten the window", "sizes then rest on that much usage, with full confidence"
				finding.Commands = set(sourceOfField(p, "metricsSource.historyWindow"), "metricsSource.historyWindow", kept)
			}
			outcome.Add(finding)
		}
	}
	return outcome, err
}
