// Package open turns settings into a metrics source, and workloads into
// evidence. The agent and the plugin both come through here.
package open

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/prometheus"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// Options is what a source needs besides a policy's settings.
type Options struct {
	// Guard is used for every connection that Route does not take over. The
	// plugin sets AllowLoopback.
	Guard guard.Guard
	// Route, if set, may send a Prometheus's requests another way. It is given
	// the configured address, which may be empty.
	Route   func(ctx context.Context, address string) (Route, error)
	Limits  wire.Limits
	Observe wire.Observer
}

// Route is another way to a Prometheus, such as the API server's service proxy
// or a port-forward. A field that is not set stays as configured.
type Route struct {
	Address   string
	Transport http.RoundTripper
}

// Key is equal for settings that can share a Source and its samples.
type Key [sha256.Size]byte

// KeyOf covers all that Source reads, credentials included.
func KeyOf(s *settings.Settings) Key {
	m, p := s.Metrics, s.Metrics.Prometheus
	// Maps print in key order.
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t %q %q %q %q", m.Backend, p.Address, p.Headers, p.QueryParameters,
		p.TLS.InsecureSkipVerify, p.Matchers, p.LabelNames, m.CPURecordingMetric, m.MemoryRecordingMetric))
}

// Source returns the backend that the settings name. Close it after use. An
// error that a user can fix is a *usage.Error.
func Source(ctx context.Context, s *settings.Settings, options Options) (usage.Source, error) {
	if s.Metrics.Backend != settings.BackendPrometheus {
		return nil, &usage.Error{
			Cause: usage.CauseConfig, Problem: fmt.Sprintf("this version of Attune cannot read from %s", s.Metrics.Backend),
			Fix: "use metricsSource.prometheus",
		}
	}
	return openPrometheus(ctx, s.Metrics, options)
}

func openPrometheus(ctx context.Context, m settings.Metrics, options Options) (usage.Source, error) {
	p := m.Prometheus
	var route Route
	if options.Route != nil {
		var err error
		if route, err = options.Route(ctx, p.Address); err != nil {
			return nil, err
		}
	}
	if route.Address == "" {
		route.Address = p.Address
	}
	if route.Address == "" {
		return nil, &usage.Error{
			Cause: usage.CauseConfig, Problem: "Cannot resolve Prometheus config: no address is set",
			Fix: "set metricsSource.prometheus.address in the policy or in an AttuneDefaults",
		}
	}
	if route.Transport == nil {
		route.Transport = options.Guard.Transport(&tls.Config{
			MinVersion: tls.VersionTLS12, InsecureSkipVerify: p.TLS.InsecureSkipVerify, //nolint:gosec // The policy asks for it by name.
		})
	}
	source, err := prometheus.New(prometheus.Config{
		Address: route.Address, Headers: p.Headers, Parameters: p.QueryParameters, Matchers: p.Matchers,
		NamespaceLabel: p.LabelNames.Namespace, PodLabel: p.LabelNames.Pod, ContainerLabel: p.LabelNames.Container,
		CPUMetric: m.CPURecordingMetric, MemoryMetric: m.MemoryRecordingMetric,
		Transport: route.Transport, Limits: options.Limits, Observe: options.Observe,
	})
	if err != nil {
		return nil, err
	}
	return source, nil
}
