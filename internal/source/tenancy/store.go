package tenancy

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
)

// Store says whose a Prometheus is. The agent may reach networks that a tenant
// cannot, and lends that reach as it does a credential.
type Store int

// The kinds of store.
const (
	// Outside is any other host that a tenant names. It must be public.
	Outside Store = iota
	// Own is a Service of the policy's namespace, and must lead to that namespace's pods.
	Own
	// Common serves all tenants: an administrator chose it, or it is in a monitoring namespace.
	Common
)

// serviceHost matches the names of a Service.
var serviceHost = regexp.MustCompile(`^[^.]+\.([^.]+)(?:\.svc(?:\.cluster\.local)?)?$`)

// hostOf returns a host in one spelling, with its namespace if it may be a Service's.
func hostOf(address string) (host, namespace string) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !isASCII(parsed.Host) {
		return "", ""
	}
	host = strings.Join(labelsOf(parsed.Hostname()), ".")
	if match := serviceHost.FindStringSubmatch(host); match != nil {
		return strings.TrimSuffix(strings.TrimSuffix(host, ".cluster.local"), ".svc"), match[1]
	}
	return host, ""
}

// StoreAt judges the settings' own address, or one that was discovered for them.
func (r Rules) StoreAt(s *settings.Settings, address string) Store {
	host, namespace := hostOf(address)
	allowed := func(written string) bool {
		pattern, _ := hostOf("//" + written)
		return slices.EqualFunc(labelsOf(pattern), labelsOf(host), matches)
	}
	switch {
	case r.forUser || address == "" || s.Metrics.Origin.FromAdministrator():
		return Common
	case namespace != "" && namespace == s.Namespace:
		return Own
	case isAdministrators(s, address) || slices.Contains(r.MonitoringNamespaces, namespace) || r.allowsAddress(address) || slices.ContainsFunc(r.PrivateHosts, allowed):
		return Common
	}
	return Outside
}

// MonitoringNamespaceAt returns the namespace of an address that is Common only for being in a monitoring namespace.
func (r Rules) MonitoringNamespaceAt(s *settings.Settings, address string) string {
	without := r
	if without.MonitoringNamespaces = nil; without.StoreAt(s, address) == r.StoreAt(s, address) {
		return ""
	}
	_, namespace := hostOf(address)
	return namespace
}

// PicksStore reports whether a tenant has a say in whose data a Prometheus answers with.
func PicksStore(s *settings.Settings) bool {
	return PicksPart(s) || s.Metrics.Backend == settings.BackendPrometheus && s.Metrics.Prometheus.Address != "" && s.Metrics.Origin.FromTenant()
}

// PicksPart is PicksStore for more than the server: a path, a header or a parameter may pick one of its tenants.
func PicksPart(s *settings.Settings) bool {
	p := s.Metrics.Prometheus
	return s.Metrics.Backend == settings.BackendPrometheus && (s.Metrics.Origin.FromTenant() && pathOf(p.Address) != "/" ||
		slices.ContainsFunc([]settings.Origin{p.HeadersOrigin, p.HeadersSecret.Origin, p.QueryParametersOrigin}, settings.Origin.FromTenant))
}

func isAdministrators(s *settings.Settings, address string) bool {
	host, _ := hostOf(address)
	chosen, _ := hostOf(s.Metrics.Boundary.Address)
	return host != "" && host == chosen
}

func namesOwnService(s *settings.Settings) bool {
	_, namespace := hostOf(s.Metrics.Prometheus.Address)
	return s.Metrics.Origin.FromTenant() && namespace != "" && namespace == s.Namespace
}

// unguarded reports whether a store would show a tenant more than its own if asked. It would
// not if the administrator had to log in there, and the tenant has a login of its own.
func (r Rules) unguarded(s *settings.Settings) bool {
	p := s.Metrics.Prometheus
	return s.Metrics.Backend == settings.BackendPrometheus && r.StoreAt(s, p.Address) == Common && !logsIn(s)
}

func logsIn(s *settings.Settings) bool {
	p := s.Metrics.Prometheus
	return p.Authenticates() && s.Metrics.Boundary.Authenticates && isAdministrators(s, p.Address)
}
