package tenancy

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
)

// judgeBoundary is for a source whose credentials are not the tenant's own.
func (r Rules) judgeBoundary(s *settings.Settings) error {
	field, fix := crossing(s)
	if field == "" || r.forUser {
		return nil
	}
	return notAllowed("metricsSource."+field+" could read another cluster's or namespace's usage with someone else's credentials", fix)
}

// crossing names a field with which a tenant has moved the administrator's
// boundary, and says what to do about it.
func crossing(s *settings.Settings) (field, fix string) {
	const setByAdministrator = "remove it, or have an administrator set it in an AttuneDefaults"
	m, given := s.Metrics, s.Metrics.Boundary
	switch m.Backend {
	case settings.BackendCloudWatch:
		if c := m.CloudWatch; given.CloudWatchCluster != "" && (c.ClusterName != given.CloudWatchCluster || c.Region != given.CloudWatchRegion) {
			return "cloudwatch", "keep the region and the clusterName of the cluster's AttuneDefaults"
		}
	case settings.BackendPrometheus:
		if m.Prometheus.LabelNames.Namespace != cmp.Or(given.NamespaceLabel, "namespace") {
			return "prometheus.labelNames.namespace", setByAdministrator
		}
		// Where the administrator has picked no cluster, any matcher may pick one.
		if len(given.Matchers) == 0 && len(m.Prometheus.Matchers) > 0 {
			return "prometheus.matchers", setByAdministrator
		}
		if dropsMatchers(s) {
			return "prometheus.matchers", "remove it, or repeat the matchers of the cluster's AttuneDefaults beside your own"
		}
	default:
		// A tenant's Datadog block brings its own keys, and a VPA is in this cluster.
	}
	return "", ""
}

// widening is crossing for a store that takes no credentials. A tenant may have had to describe
// that store itself, so it may add matchers, and pick any label that is named for a namespace.
func widening(s *settings.Settings) (field string) {
	switch label := s.Metrics.Prometheus.LabelNames.Namespace; {
	case dropsMatchers(s):
		return "matchers"
	case picksAnotherTenant(s):
		return "address"
	case filters(s):
		return "queryParameters"
	case label != s.Metrics.Boundary.NamespaceLabel && !strings.Contains(strings.ToLower(label), "namespace"):
		return "labelNames.namespace"
	}
	return ""
}

// tuning lists the parameters of Prometheus, Thanos and VictoriaMetrics that neither hide a series nor drop a label.
var tuning = []string{
	"dedup", "deny_partial_response", "engine", "latency_offset", "lookback_delta", "max_lookback", "max_source_resolution", "nocache",
	"partial_response", "round_digits", "timeout",
}

// filters reports whether a tenant sends any other, with which it could hide from the agent that the store holds another cluster.
func filters(s *settings.Settings) bool {
	var names []string
	p := s.Metrics.Prometheus
	if p.QueryParametersOrigin.FromTenant() {
		names = slices.AppendSeq(names, maps.Keys(p.QueryParameters))
	}
	if parsed, err := url.Parse(strings.TrimSpace(p.Address)); err == nil && s.Metrics.Origin.FromTenant() {
		names = slices.AppendSeq(names, maps.Keys(parsed.Query()))
	}
	return slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(tuning, name) })
}

// picksAnotherTenant reports whether an address of the tenant's own may lead to
// another part of the administrator's store.
func picksAnotherTenant(s *settings.Settings) bool {
	p, given := s.Metrics.Prometheus, s.Metrics.Boundary
	switch _, namespace := hostOf(p.Address); {
	case !s.Metrics.Origin.FromTenant():
		return false
	case isAdministrators(s, p.Address):
		// Naming the same server again sheds what the administrator sends to it. A path may pick a tenant too.
		return given.PicksTenant || pathOf(given.Address) != "/" && pathOf(given.Address) != pathOf(p.Address)
	default:
		// A store has several Services, and each takes the header that picks a tenant.
		return given.PicksTenant && namespace != "" && (len(p.Headers) > 0 || p.HeadersSecret.Set())
	}
}

func pathOf(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	return path.Clean("/" + parsed.Path)
}

func dropsMatchers(s *settings.Settings) bool {
	for label, value := range s.Metrics.Boundary.Matchers {
		if kept, found := s.Metrics.Prometheus.Matchers[label]; !found || kept != value {
			return true
		}
	}
	return false
}
