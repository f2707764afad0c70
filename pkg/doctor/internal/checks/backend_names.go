package checks

import (
	"context"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/view"
)

// usualRelabellings are the names under which scrapers are known to store
// cAdvisor's labels, the likelier to be right first.
var usualRelabellings = []v1alpha1.LabelNames{
	{Namespace: "exported_namespace", Pod: "exported_pod", Container: "exported_container"},
	{Namespace: "exported_namespace", Pod: "exported_pod", Container: "container"},
	{Namespace: "exported_namespace", Pod: "pod", Container: "container"},
	{Namespace: "namespace", Pod: "pod_name", Container: "container_name"},
	{Namespace: "kubernetes_namespace", Pod: "kubernetes_pod_name", Container: "container"},
	{Namespace: "k8s_namespace_name", Pod: "k8s_pod_name", Container: "k8s_container_name"},
	{Namespace: "k8s.namespace.name", Pod: "k8s.pod.name", Container: "k8s.container.name"},
	{Namespace: "namespace", Pod: "pod", Container: "container"},
}

// openTelemetryNames are those of its kubelet receiver's metrics, as Prometheus
// translates them by default, and as they are sent.
var openTelemetryNames = []v1alpha1.MetricNames{
	{CPU: "container_cpu_time_seconds_total", Memory: "container_memory_working_set_bytes"},
	{CPU: "container.cpu.time", Memory: "container.memory.working_set"},
}

// lookElsewhere finds the settings under which missing series do show.
func (c *census) lookElsewhere(ctx context.Context, live *view.Live, s *settings.Settings, now time.Time) {
	count := func(p settings.Prometheus) usage.Census {
		trial := *s
		trial.Metrics.Prometheus = p
		source, err := inspect(ctx, live, &trial)
		if err != nil {
			return usage.Census{}
		}
		defer source.Close()
		counts, _ := source.Census(ctx, c.Namespace, now) // A server that refuses the names has no such series.
		return counts
	}
	p, counts := s.Metrics.Prometheus, c.Counts
	if counts.UnfilteredCPU+counts.CPU == 0 && s.Metrics.CPURecordingMetric == "" {
		for _, names := range openTelemetryNames {
			renamed := p
			renamed.MetricNames = names
			if found := count(renamed); found.UnfilteredCPU+found.CPU > 0 {
				p, counts, c.MetricNames = renamed, found, &names
				break
			}
		}
	}
	if counts.Memory > 0 || counts.Unfiltered == 0 {
		return
	}
	unmatched := p
	unmatched.Matchers = nil
	if c.Unmatched = len(p.Matchers) > 0 && count(unmatched).Memory > 0; c.Unmatched {
		return
	}
	for _, names := range usualRelabellings {
		relabelled := p
		relabelled.LabelNames = names
		if names != p.LabelNames && count(relabelled).Memory > 0 {
			c.LabelNames = &names
			return
		}
	}
}
