package checks

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/reach"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	// probeTimeout keeps an address that the laptop cannot reach from holding up the report.
	probeTimeout = 8 * time.Second
	pingTimeout  = 3 * time.Second
	maxBackends  = 20
	// maxCensuses bounds the namespaces looked into on one backend.
	maxCensuses = 10
)

// backend is what doctor saw of one Prometheus, from where it runs.
type backend struct {
	Address string `json:"address"`
	// Policies lists those that use it. It is empty for the defaults' own.
	Policies []types.NamespacedName `json:"policies,omitempty"`
	// Withheld is set when the agent sends credentials that doctor did not.
	Withheld bool `json:"withheld,omitempty"`
	// Cause, Problem and Fix say why it could not be used from here.
	Cause   usage.Cause `json:"cause,omitempty"`
	Problem string      `json:"problem,omitempty"`
	Fix     string      `json:"fix,omitempty"`

	Retention time.Duration `json:"retention,omitempty"`
	CgroupV1  int           `json:"cgroupV1,omitempty"`
	CgroupV2  int           `json:"cgroupV2,omitempty"`
	// NoCgroups is set if it answered that it has no such series, and ManyClusters if it was not asked.
	NoCgroups    bool `json:"noCgroups,omitempty"`
	ManyClusters bool `json:"manyClusters,omitempty"`
	// Censuses covers the namespaces where the agent has shown no fresh samples.
	Censuses []census `json:"censuses,omitempty"`
	// WatchSeries covers the namespaces whose policies resize or, for "", all.
	WatchSeries map[string]usage.WatchCensus `json:"watchSeries,omitempty"`

	settings *settings.Settings
}

// census is the count of one namespace's series or, for "", of all.
type census struct {
	Namespace string       `json:"namespace"`
	Counts    usage.Census `json:"counts"`
	// Unmatched is set when the series show without the matchers.
	Unmatched bool `json:"unmatched,omitempty"`
	// LabelNames is set when they show under these names.
	LabelNames *v1alpha1.LabelNames `json:"labelNames,omitempty"`
	// MetricNames is set when the store has usage under these names.
	MetricNames *v1alpha1.MetricNames `json:"metricNames,omitempty"`
}

// backends probes each distinct Prometheus once, however many policies use it.
func backends(ctx context.Context, v *view.View) ([]*backend, error) {
	return view.Ask(v, "metrics backends", func(live *view.Live) ([]*backend, error) {
		all := distinctBackends(ctx, v, live)
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		var probes sync.WaitGroup
		for _, b := range all {
			probes.Go(func() { b.probe(ctx, live, v.Now) })
		}
		probes.Wait()
		return all, nil
	})
}

func distinctBackends(ctx context.Context, v *view.View, live *view.Live) []*backend {
	// Before Attune is installed there are no policies, but there may be a Prometheus.
	policies, _ := view.Policies(ctx, v)
	fresh := freshPolicies(ctx, v)
	var all []*backend
	known, options := map[open.Key]*backend{}, reachFrom(live)
	if slices.ContainsFunc(policies, func(p *view.Policy) bool { return open.Discovers(p.Settings) }) {
		options.Locals = options.FindLocals(ctx)
	}
	for _, p := range policies {
		m := p.Settings.Metrics
		if m.Backend != settings.BackendPrometheus || !p.Active() || slices.ContainsFunc(p.Errors, aboutMetrics) ||
			(p.Unseen != nil && m.Prometheus.Address == "" && live.PrometheusURL == "") {
			continue
		}
		b := newBackend(p.Settings)
		if key := options.Key(b.settings); known[key] != nil {
			known[key].Withheld, b = known[key].Withheld || b.Withheld, known[key]
		} else if len(all) < maxBackends {
			known[key], all = b, append(all, b)
		}
		b.Policies = append(b.Policies, p.Key())
		if !fresh[p.Key()] && len(b.Censuses) < maxCensuses && b.census(p.Namespace) == nil {
			b.Censuses = append(b.Censuses, census{Namespace: p.Namespace})
		}
		if p.Settings.Update.Type.Resizes() && len(b.WatchSeries) < maxCensuses {
			b.WatchSeries[p.Namespace] = usage.WatchCensus{}
		}
	}
	if len(policies) > 0 {
		return all
	}
	defaults, _ := v.Defaults(ctx)
	if s := settings.Salvage(settings.Inputs{ClusterDefaults: defaults.ClusterDefaults}); s.Metrics.Backend == settings.BackendPrometheus {
		s.Namespace = v.Namespace
		all = []*backend{newBackend(s)}
		all[0].Censuses, all[0].WatchSeries[""] = []census{{}}, usage.WatchCensus{}
	}
	return all
}

func aboutMetrics(e settings.Error) bool { return strings.HasPrefix(e.Field, "metricsSource") }

// freshPolicies holds those for which the agent has fresh samples.
func freshPolicies(ctx context.Context, v *view.View) map[types.NamespacedName]bool {
	records, _ := view.ActiveRecords(ctx, v) // Without records, doctor looks for itself.
	fresh := map[types.NamespacedName]bool{}
	for _, r := range records {
		if r.Status.Measurement.State == v1alpha1.MeasurementFresh {
			fresh[r.Policy.Key()] = true
		}
	}
	return fresh
}

// newBackend drops everything that may be a credential: doctor sends none.
func newBackend(s *settings.Settings) *backend {
	bare := *s
	p := &bare.Metrics.Prometheus
	address, _, _ := strings.Cut(p.Address, "?")
	*p = settings.Prometheus{Address: address, TLS: p.TLS, TLSOrigin: p.TLSOrigin, Matchers: p.Matchers, LabelNames: p.LabelNames, MetricNames: p.MetricNames}
	return &backend{Address: address, Withheld: s.Metrics.Prometheus.HasCredentials(), WatchSeries: map[string]usage.WatchCensus{}, settings: &bare}
}

func (b *backend) census(namespace string) *census {
	if i := slices.IndexFunc(b.Censuses, func(c census) bool { return c.Namespace == namespace }); i >= 0 {
		return &b.Censuses[i]
	}
	return nil
}

// inspector is a source that can answer doctor's questions.
type inspector interface {
	usage.Source
	usage.Inspector
	usage.SLOChecker
}

func reachFrom(live *view.Live) open.Options {
	options := reach.Cluster{Config: live.Config, Reader: live.Reader}.Options(live.PrometheusURL)
	options.Limits = wire.Limits{QPS: 100, Burst: 100}
	return options
}

func inspect(ctx context.Context, live *view.Live, s *settings.Settings) (inspector, error) {
	source, err := open.Source(ctx, s, reachFrom(live))
	if err != nil {
		return nil, err
	}
	if i, ok := source.(inspector); ok {
		return i, nil
	}
	source.Close()
	return nil, &usage.Error{Cause: usage.CauseConfig, Problem: "this backend cannot be inspected", Fix: "see the policy's conditions"}
}

func (b *backend) probe(ctx context.Context, live *view.Live, now time.Time) {
	if live.PrometheusURL != "" {
		b.Address = live.PrometheusURL
	}
	source, err := inspect(ctx, live, b.settings)
	if err == nil {
		defer source.Close()
		pingCtx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		err = source.Ping(pingCtx)
	}
	if err != nil {
		failure := usage.AsError(err)
		b.Cause, b.Problem, b.Fix, b.Censuses = failure.Cause, failure.Problem, failure.Fix, nil
		return
	}
	b.Retention, _ = source.Retention(ctx) // Zero is unknown.
	b.countCgroups(ctx, source, now)
	wanted := b.Censuses
	b.Censuses = nil
	for _, c := range wanted {
		if c.Counts, err = source.Census(ctx, c.Namespace, now); err == nil {
			c.lookElsewhere(ctx, live, b.settings, now)
			b.Censuses = append(b.Censuses, c)
		}
	}
	for namespace := range b.WatchSeries {
		if counts, err := source.WatchCensus(ctx, namespace, now); err == nil {
			b.WatchSeries[namespace] = counts
		}
	}
}

func (b *backend) countCgroups(ctx context.Context, source inspector, now time.Time) {
	if b.ManyClusters = len(b.settings.Metrics.Prometheus.Matchers) > 0; b.ManyClusters {
		return
	}
	versions, err := source.Evaluate(ctx, "", "kubelet_cgroup_version", now)
	b.NoCgroups = err == nil && len(versions) == 0
	for _, version := range versions {
		if version == 1 {
			b.CgroupV1++
		} else {
			b.CgroupV2++
		}
	}
}
