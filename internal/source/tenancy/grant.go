package tenancy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/usage"
)

// Grant is what a source may use on a policy's behalf.
type Grant struct {
	// ServiceAccountToken is set if the agent's token goes with each query.
	ServiceAccountToken bool
	// DatadogSecret is set if the keys come from the agent's own namespace.
	DatadogSecret bool
	// Shared is set if queries carry credentials that are not the tenant's own.
	Shared bool
}

// Judge returns what the settings' source may use, or a *usage.Error that says
// why it may not be opened.
func (r Rules) Judge(s *settings.Settings) (Grant, error) {
	m := s.Metrics
	switch m.Backend {
	case settings.BackendDatadog:
		operators := m.Origin.FromAdministrator() && r.DatadogSecret != ""
		return Grant{DatadogSecret: operators, Shared: m.Origin.FromAdministrator()}, nil
	case settings.BackendCloudWatch:
		return Grant{Shared: true}, cmp.Or(r.judgeCloudWatch(s), r.judgeBoundary(s))
	case settings.BackendVPA:
		if m.Origin.FromTenant() && m.VPA.Namespace != s.Namespace && !r.allowsVPAsIn(m.VPA.Namespace) {
			return Grant{}, notAllowed(fmt.Sprintf("metricsSource.vpa names another namespace, %s", m.VPA.Namespace),
				"use a VPA in the policy's namespace, or have an administrator add that one to --allowed-vpa-namespaces")
		}
		return Grant{}, nil
	default:
		return r.judgePrometheus(s)
	}
}

// Scope returns all that Judge reads besides the source's own fields. Settings
// may share a source only if their scopes are equal.
func Scope(s *settings.Settings) string {
	m, p := s.Metrics, s.Metrics.Prometheus
	namespace := ""
	if ReadsNamespace(s) {
		namespace = s.Namespace
	}
	field, _ := crossing(s)
	return fmt.Sprint(namespace, " ", m.Origin.FromAdministrator(), p.HeadersOrigin.Layer, p.QueryParametersOrigin.Layer,
		p.BearerTokenOrigin.Layer, p.BasicAuthSecret.Origin.Layer, p.HeadersSecret.Origin.Layer, p.TLSOrigin.Layer, p.SigV4Origin.Layer, field,
		" ", widening(s), isAdministrators(s, p.Address), logsIn(s), PicksStore(s), PicksPart(s), m.Boundary.Address == "", m.Boundary.Matchers, m.Boundary.NamespaceLabel, " ", m.Boundary.PodLabel, " ", m.Boundary.MemoryMetric)
}

// ReadsNamespace reports whether what a source sends, or may send, depends on
// the policy's namespace.
func ReadsNamespace(s *settings.Settings) bool {
	m, p := s.Metrics, s.Metrics.Prometheus
	return p.BearerTokenSecret != nil || p.BasicAuthSecret.Set() || p.HeadersSecret.Set() || p.TLS.CAConfigMap != nil || namesOwnService(s) ||
		m.Backend == settings.BackendDatadog || m.Backend == settings.BackendVPA ||
		p.SigV4Origin.FromTenant() || m.Backend == settings.BackendCloudWatch && m.Origin.FromTenant()
}

// Shares reports whether a source would show a tenant more than its own if asked: it has
// another's credentials, or is a store that all share.
func (r Rules) Shares(s *settings.Settings) bool {
	grant, err := r.Judge(s)
	return err != nil || grant.Shared || r.unguarded(s)
}

// Confines reports whether the settings' SLO queries must be kept to their
// namespace: a tenant wrote them, and they run on a source that it shares.
func (r Rules) Confines(s *settings.Settings) bool {
	trusted := slices.ContainsFunc(s.Update.SLOGuardrails, func(g settings.Guardrail) bool { return g.Origin.FromAdministrator() })
	return r.Shares(s) && !trusted
}

func notAllowed(problem, fix string) *usage.Error {
	return &usage.Error{Cause: usage.CauseNotAllowed, Problem: problem, Fix: fix}
}

func (r Rules) judgeCloudWatch(s *settings.Settings) error {
	c := s.Metrics.CloudWatch
	host := "monitoring." + c.Region + ".amazonaws.com"
	switch {
	case s.Metrics.Origin.FromAdministrator():
		return nil
	case c.RoleARN != "":
		return r.judgeRole(c.RoleARN, s.Namespace)
	case r.allowsAddress("https://" + host):
		return nil
	}
	return notAllowed("metricsSource.cloudwatch would use the agent's own AWS identity, which only an administrator may lend",
		"set it in an AttuneDefaults, name a roleArn from --allowed-role-arns, or have "+host+" added to --allowed-credential-hosts")
}

func (r Rules) judgeRole(role, namespace string) error {
	if role == "" || r.allowsRole(role, namespace) {
		return nil
	}
	return notAllowed("the agent may not assume "+role+" for this namespace",
		"have an administrator add it to --allowed-role-arns, or set the source in an AttuneDefaults")
}

func (r Rules) judgePrometheus(s *settings.Settings) (Grant, error) {
	m, p := s.Metrics, s.Metrics.Prometheus
	if p.Address == "" && (p.Authenticates() || p.HeadersSecret.Set()) {
		return Grant{}, notAllowed("credentials are never sent to a Prometheus that was only discovered",
			"set metricsSource.prometheus.address beside the Secret or sigv4")
	}
	chosen := m.Origin.FromAdministrator() || r.allowsAddress(p.Address)
	if p.SigV4 != nil && !chosen {
		return Grant{}, notAllowed("sigv4 signs with an AWS identity that is not this namespace's, and no administrator chose this address",
			"set the address in an AttuneDefaults, or have it added to --allowed-credential-hosts")
	}
	if p.SigV4Origin.FromTenant() {
		if err := r.judgeRole(p.SigV4.RoleARN, s.Namespace); err != nil {
			return Grant{}, err
		}
	}
	grant := Grant{ServiceAccountToken: r.ServiceAccountToken && chosen && !p.Authenticates() && !p.HeadersSecret.Origin.FromTenant() &&
		!hasHeader(p, "Authorization") && !strings.Contains(p.Address, "@")}
	grant.Shared = grant.ServiceAccountToken || p.SigV4 != nil || m.Origin.FromAdministrator() && strings.ContainsAny(p.Address, "@?") ||
		slices.ContainsFunc(append(secretOrigins(p), p.HeadersOrigin, p.QueryParametersOrigin), settings.Origin.FromAdministrator)
	if field := steering(p, grant); field != "" {
		return Grant{}, notAllowed("metricsSource.prometheus."+field+" would steer a request that carries someone else's credentials",
			"move it to the object that supplies them, or set an address and credentials of your own")
	}
	if grant.Shared {
		return grant, r.judgeBoundary(s)
	}
	if field := widening(s); field != "" && !r.forUser && r.unguarded(s) {
		return Grant{}, notAllowed("metricsSource.prometheus."+field+" could read another cluster's or namespace's usage from a store that all tenants share",
			"remove it, so that what the cluster's AttuneDefaults set applies; or have an administrator set it there")
	}
	return grant, nil
}

func secretOrigins(p settings.Prometheus) []settings.Origin {
	return []settings.Origin{p.BearerTokenOrigin, p.BasicAuthSecret.Origin, p.HeadersSecret.Origin}
}

// steering names a field with which a nearer layer could send a farther one's
// credentials to another server, or spend them on another tenant's data.
func steering(p settings.Prometheus, grant Grant) string {
	overrides := func(origin settings.Origin) bool {
		return origin.FromTenant() &&
			(grant.Shared || slices.ContainsFunc(secretOrigins(p), func(secret settings.Origin) bool { return origin.Layer < secret.Layer }))
	}
	switch {
	case overrides(p.HeadersOrigin) && (grant.Shared || hasHeader(p, "Host")):
		return "headers"
	case overrides(p.TLSOrigin):
		return "tls"
	case grant.Shared && p.HeadersSecret.Origin.FromTenant():
		return "headersSecret"
	case grant.Shared && p.QueryParametersOrigin.FromTenant():
		return "queryParameters"
	}
	return ""
}

// Redirects reports whether a tenant has a say in which server answers at the address.
func Redirects(s *settings.Settings) bool {
	p := s.Metrics.Prometheus
	return p.TLSOrigin.FromTenant() || p.HeadersOrigin.FromTenant() && hasHeader(p, "Host")
}

func hasHeader(p settings.Prometheus, name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.Headers)), func(key string) bool { return strings.EqualFold(key, name) })
}
