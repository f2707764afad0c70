package prometheus

import (
	"cmp"
	"context"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// instant evaluates a query at one time, or at the server's own if that is zero.
// A warning fails it: a check must not pass on partial data.
func (s *Source) instant(ctx context.Context, kind, query string, at time.Time, visit func(labels map[string]string, value float64)) error {
	form := url.Values{"query": {query}}
	if !at.IsZero() {
		form.Set("time", seconds(at.UnixMilli()))
	}
	warnings, err := s.query(ctx, kind, "/api/v1/query", form, func(labels map[string]string, points []point) (int, error) {
		if len(points) > 0 {
			visit(labels, points[len(points)-1].Value)
		}
		return seriesBytes, nil
	})
	if err == nil && len(warnings) > 0 {
		return &usage.Error{Cause: usage.CausePartial, Problem: "Prometheus says that its answer is incomplete", Fix: "check its stores and remote reads"}
	}
	return err
}

// Throttled implements usage.ThrottleChecker.
func (s *Source) Throttled(ctx context.Context, namespace, pod string, window time.Duration, at time.Time) (map[string]size.Ratio, error) {
	matchers := s.containers(match(s.config.NamespaceLabel, "=", namespace), match(s.config.PodLabel, "=", pod))
	// An idle container has no periods, and so a ratio of 0.
	query := aggregate("max", []string{s.config.ContainerLabel},
		throttleRatio(matchers, window)+" or 0*"+over("rate", selector(periodsMetric, matchers), window)+" and "+selector(throttledMetric, matchers))
	ratios := map[string]size.Ratio{}
	err := s.instant(ctx, "throttle", query, at, func(labels map[string]string, value float64) {
		if !math.IsNaN(value) {
			ratios[labels[s.config.ContainerLabel]] = size.Ratio(usage.Throttle.Amount(value))
		}
	})
	if err != nil {
		return nil, err
	}
	return ratios, nil
}

// Evaluate implements usage.SLOChecker. The query is sent as it is written.
func (s *Source) Evaluate(ctx context.Context, _, query string, at time.Time) ([]float64, error) {
	var values []float64
	if err := s.instant(ctx, "slo", query, at, func(_ map[string]string, value float64) { values = append(values, value) }); err != nil {
		return nil, err
	}
	return values, nil
}

// Ping implements usage.Inspector. It is a query because /-/healthy is not
// served under every prefix, and needs no credentials where it is.
func (s *Source) Ping(ctx context.Context) error {
	return s.instant(ctx, "health", "vector(1)", time.Time{}, func(map[string]string, float64) {})
}

// HasUsage reports whether the server holds recent container series, under any
// labels: wrong matchers must not make discovery pass it over.
func (s *Source) HasUsage(ctx context.Context, at time.Time) (has bool, err error) {
	series := over("last_over_time", selector(cmp.Or(s.config.MemoryMetric, s.config.WorkingSet), nil), usage.RunLookback)
	err = s.instant(ctx, "discovery", "count("+series+")", at, func(_ map[string]string, count float64) { has = count > 0 })
	return has && err == nil, err
}

// Census implements usage.Inspector.
func (s *Source) Census(ctx context.Context, namespace string, at time.Time) (usage.Census, error) {
	matchers := s.containersIn(namespace)
	cpu, memory := cmp.Or(s.config.CPUMetric, s.config.CPUCounter), cmp.Or(s.config.MemoryMetric, s.config.WorkingSet)
	var census usage.Census
	var err error
	count := func(into *int, selector string) {
		if err == nil {
			err = s.instant(ctx, "census", "count("+over("last_over_time", selector, usage.RunLookback)+")", at,
				func(_ map[string]string, value float64) { *into = int(usage.Scrapes.Amount(value)) })
		}
	}
	count(&census.CPU, selector(cpu, matchers))
	count(&census.Memory, selector(memory, matchers))
	count(&census.Throttle, selector(throttledMetric, matchers))
	if census.Memory == 0 {
		count(&census.Unfiltered, selector(memory, nil))
	}
	if census.CPU == 0 {
		count(&census.UnfilteredCPU, selector(cpu, nil))
	}
	return census, err
}

// containersIn matches the containers of a namespace, or of all if it is empty.
func (s *Source) containersIn(namespace string) []string {
	inNamespace := match(s.config.NamespaceLabel, "=", namespace)
	if namespace == "" {
		inNamespace = match(s.config.NamespaceLabel, "!=", "")
	}
	return s.containers(inNamespace, match(s.config.PodLabel, "!=", ""))
}

// WatchCensus implements usage.Inspector.
func (s *Source) WatchCensus(ctx context.Context, namespace string, at time.Time) (census usage.WatchCensus, err error) {
	matchers := s.containersIn(namespace)
	counts := map[string]*int{"usage": &census.Usage, "pressure": &census.Pressure, "throttling": &census.Throttling, "kills": &census.OOMEvents}
	count := func(name, series string) string { return tag("count("+series+")", metricLabel, name, metricLabel, "") }
	query := strings.Join([]string{
		count("usage", selector(cmp.Or(s.config.CPUMetric, s.config.CPUCounter), matchers)), count("pressure", selector(waitingMetric, matchers)+">0"),
		count("throttling", selector(throttledMetric, matchers)), count("kills", selector(oomMetric, matchers)),
	}, " or ")
	err = s.instant(ctx, "census", query, at, func(labels map[string]string, value float64) {
		if into := counts[labels[metricLabel]]; into != nil {
			*into = int(usage.Scrapes.Amount(value))
		}
	})
	return census, err
}

// Occupants implements usage.ClusterCounter.
func (s *Source) Occupants(ctx context.Context, within settings.Boundary, own usage.SystemPodLister, at time.Time) (usage.Occupants, error) {
	return (&survey{source: s, within: within, at: at}).occupants(ctx, own)
}

// Retention implements usage.Inspector. Only Prometheus itself reports it.
func (s *Source) Retention(ctx context.Context) (retention time.Duration, err error) {
	err = s.pacer.Do(ctx, "retention", "", func(ctx context.Context) error {
		r, err := s.send(ctx, http.MethodGet, "/api/v1/status/runtimeinfo", nil, ignoreSeries)
		switch {
		case err != nil:
			return err
		case r.status == http.StatusUnauthorized || r.status >= http.StatusInternalServerError:
			return wire.BadStatus(backend, r.status, nil)
		}
		// It reads "15d", "15d or 50GiB" or "50GiB".
		age, _, _ := strings.Cut(r.answer.retention, " ")
		if parsed, err := model.ParseDuration(age); err == nil {
			retention = time.Duration(parsed)
		}
		return nil
	})
	return retention, err
}

// Only the static policy moves either. The gauge is new in Kubernetes 1.32, and unlike
// the counter it outlasts a restart of the kubelet.
const (
	pinningRequestsMetric = "kubelet_cpu_manager_pinning_requests_total"
	exclusiveCPUsMetric   = "kubelet_cpu_manager_exclusive_cpu_allocation_count"
)

// nodeLabels are those in which the usual scrape configurations name a kubelet's node.
var nodeLabels = []string{"node", "kubernetes_io_hostname", instanceLabel}

// PinningNodes implements usage.PinningReader.
func (s *Source) PinningNodes(ctx context.Context, at time.Time) (sets.Set[string], error) {
	positive := func(metric string) string {
		return over("last_over_time", selector(metric, s.withMatchers()), time.Hour) + ">0"
	}
	names := sets.New[string]()
	query := aggregate("max", nodeLabels, positive(pinningRequestsMetric)+" or "+positive(exclusiveCPUsMetric))
	err := s.instant(ctx, "pinning", query, at, func(labels map[string]string, _ float64) {
		for _, label := range nodeLabels {
			names.Insert(labels[label])
		}
		if host, _, err := net.SplitHostPort(labels[instanceLabel]); err == nil {
			names.Insert(host)
		}
	})
	return names.Delete(""), err
}

// NodePrices implements usage.NodePricer. Each is OpenCost's last of the past hour, for the whole node with its GPUs.
func (s *Source) NodePrices(ctx context.Context, at time.Time) (map[string]size.Ratio, error) {
	// A scrape that adds a node label of its own renames OpenCost's.
	const node, renamed = "node", "exported_node"
	query := aggregate("max", []string{node, renamed}, over("last_over_time", selector("node_total_hourly_cost", s.withMatchers()), time.Hour))
	prices := map[string]size.Ratio{}
	err := s.instant(ctx, "prices", query, at, func(labels map[string]string, value float64) {
		// OpenCost exports 0 for a node that it cannot price.
		if name := cmp.Or(labels[renamed], labels[node]); value > 0 && value < 1e6 {
			prices[name] = max(prices[name], size.Ratio(math.Round(value*float64(size.One))))
		}
	})
	if err != nil {
		return nil, err
	}
	return prices, nil
}
