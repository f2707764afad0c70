package settings

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Watch is the source through which a workload's containers are watched.
type Watch struct {
	// Settings is for its Metrics and Namespace alone.
	Settings *Settings
	// Copy is what the record is to keep of the policy. It may be nil.
	Copy *v1alpha1.WatchSource
	// Substitute is set if Settings stands in for a source whose credentials are gone.
	Substitute bool
}

// WatchOf is for a policy whose metricsSource is valid. It reports false for a
// VPA, which has no samples.
func WatchOf(policy *v1alpha1.AttunePolicy, resolved *Settings) (Watch, bool) {
	return Watch{Settings: resolved, Copy: copyForWatch(&policy.Spec.MetricsSource)}, resolved.Metrics.Backend != BackendVPA
}

// ResolveWatch finds a source whatever state the policy is in. It takes the
// policy's if that part is valid, and else the record's copy over the defaults.
// In place of a VPA it takes the defaults' Prometheus, or a discovered one. The
// policy and the copy may be nil. The error is of type Errors.
func ResolveWatch(in Inputs, namespace string, stored *v1alpha1.WatchSource) (Watch, error) {
	if in.Policy != nil {
		if resolved, errs := resolveSource(in); len(errs) == 0 {
			watch, able := WatchOf(in.Policy, resolved)
			if able {
				return watch, nil
			}
			stored = watch.Copy
		}
	}
	// The copy counts as a policy, so that it is lent nothing that the policy was not.
	in.Policy = &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}
	in.Policy.Spec.MetricsSource = sourceOfCopy(stored)
	resolved, errs := resolveSource(in)
	if resolved.Metrics.Backend == BackendVPA {
		in.Policy.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{}
		resolved, errs = resolveSource(in)
	}
	if len(errs) > 0 {
		return Watch{Copy: stored}, errs
	}
	return Watch{Settings: resolved, Copy: stored, Substitute: stored != nil && stored.CredentialsOmitted}, nil
}

// resolveSource returns only the errors of metricsSource.
func resolveSource(in Inputs) (*Settings, Errors) {
	run := &resolver{}
	s := run.resolve(in)
	return s, slices.DeleteFunc(run.errors, func(e Error) bool { return !strings.HasPrefix(e.Field, "metricsSource") })
}

// copyForWatch leaves out the names of Secrets too: admission checks that a policy's
// author may read them, and nothing checks that of a record's.
func copyForWatch(m *v1alpha1.MetricsSource) *v1alpha1.WatchSource {
	kept := &v1alpha1.WatchSource{
		CloudWatch: m.CloudWatch, QueryStep: m.QueryStep, RateWindow: m.RateWindow, CPURecordingMetric: m.CPURecordingMetric,
		CredentialsOmitted: m.Datadog != nil,
	}
	if p := m.Prometheus; p != nil {
		kept.CredentialsOmitted = len(p.Headers)+len(p.QueryParameters) > 0 || p.BearerTokenSecret != nil || p.SigV4 != nil ||
			p.BasicAuthSecret != nil || p.HeadersSecret != nil || strings.ContainsAny(p.Address, "@?#")
		if kept.CredentialsOmitted && p.Address != "" {
			// Its labels and recording rules are not those of another server.
			kept.CPURecordingMetric = ""
		} else {
			kept.Address, kept.Matchers, kept.LabelNames, kept.MetricNames, kept.TLS = p.Address, p.Matchers, p.LabelNames, p.MetricNames, p.TLS
		}
	}
	if isEmpty := !namesPrometheus(kept) && kept.CloudWatch == nil && kept.QueryStep == "" && kept.RateWindow == "" &&
		kept.CPURecordingMetric == "" && !kept.CredentialsOmitted; isEmpty {
		return nil
	}
	return kept
}

func namesPrometheus(w *v1alpha1.WatchSource) bool {
	return w.Address != "" || len(w.Matchers) > 0 || w.LabelNames != v1alpha1.LabelNames{} || w.MetricNames != v1alpha1.MetricNames{} || w.TLS != nil
}

func sourceOfCopy(w *v1alpha1.WatchSource) v1alpha1.MetricsSource {
	if w == nil {
		return v1alpha1.MetricsSource{}
	}
	m := v1alpha1.MetricsSource{CloudWatch: w.CloudWatch, QueryStep: w.QueryStep, RateWindow: w.RateWindow, CPURecordingMetric: w.CPURecordingMetric}
	if namesPrometheus(w) {
		m.Prometheus = &v1alpha1.PrometheusSource{Address: w.Address, Matchers: w.Matchers, LabelNames: w.LabelNames, MetricNames: w.MetricNames, TLS: w.TLS}
	}
	return m
}
