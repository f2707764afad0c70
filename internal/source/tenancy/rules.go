// Package tenancy decides what a policy's metrics source may use, so that the
// right to write a policy in one namespace brings no other right with it.
package tenancy

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Rules is what a cluster's administrator has granted. The zero value grants
// tenants nothing.
type Rules struct {
	// Hosts lists where the agent's own credentials may be sent by a tenant's policy,
	// as HOST[:PORT][/PATH]. A * stands for part of one label of the host.
	Hosts []string `json:"hosts,omitempty"`
	// PrivateHosts lists the hosts on private networks that a tenant may name. A * stands for part of one label.
	PrivateHosts []string `json:"privateHosts,omitempty"`
	// MonitoringNamespaces lists those whose Services a tenant may name.
	MonitoringNamespaces []string `json:"monitoringNamespaces,omitempty"`
	// Roles lists the IAM roles that a tenant may name. A * stands for any
	// text, and {namespace} for the tenant's namespace.
	Roles []string `json:"roles,omitempty"`
	// VPANamespaces lists where any tenant may read a VPA. A * stands for any text.
	VPANamespaces []string `json:"vpaNamespaces,omitempty"`
	// ServiceAccountToken is set when the agent has a token to send to Prometheus.
	ServiceAccountToken bool `json:"serviceAccountToken,omitempty"`
	// DatadogSecret names a Secret in the agent's namespace, which replaces the
	// one that the cluster's defaults name.
	DatadogSecret    string `json:"datadogSecret,omitempty"`
	DatadogSecretKey string `json:"datadogSecretKey,omitempty"`

	// forUser is set where every credential is one that the user holds or may read.
	forUser bool
}

// ForUser returns the rules of the plugin, which has only its user's own
// credentials. A policy still cannot send those to a host outside AWS.
func ForUser() Rules {
	const region = ".[a-z][a-z]-*.amazonaws.com"
	return Rules{
		Hosts: []string{"aps-workspaces" + region, "aps-workspaces" + region + ".cn", "monitoring" + region},
		Roles: []string{"*"}, VPANamespaces: []string{"*"}, forUser: true,
	}
}

const httpsPort = "443"

type hostRule struct {
	labels       []string
	port, prefix string
}

func parseHostRule(written string) (hostRule, error) {
	authority, prefix, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(written), "https://"), "/")
	host, port, hasPort := strings.Cut(strings.ToLower(authority), ":")
	if !hasPort {
		port = httpsPort
	}
	_, err := path.Match(host, "")
	if err != nil || host == "" || !isASCII(authority) || port == "" || strings.Trim(port, "0123456789") != "" {
		return hostRule{}, fmt.Errorf("%q is not an https host; write HOST, HOST:PORT or HOST/PATH, such as thanos.example.com:9091", written)
	}
	return hostRule{labelsOf(host), port, strings.TrimSuffix(path.Clean("/"+prefix), "/")}, nil
}

// isASCII holds for the only hosts that are compared as they are dialled. İ
// lowers to i but is dialled as another domain, and 。 is dialled as a dot.
func isASCII(host string) bool {
	return !strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII })
}

func labelsOf(host string) []string {
	return strings.Split(strings.TrimSuffix(strings.ToLower(host), "."), ".")
}

// Check returns an error for each entry that could match nothing.
func (r Rules) Check() error {
	var errs []error
	for _, host := range r.Hosts {
		_, err := parseHostRule(host)
		errs = append(errs, err)
	}
	for _, host := range r.PrivateHosts {
		if _, err := path.Match(host, ""); err != nil || !isASCII(host) || strings.ContainsAny(host, ":/@?#") {
			errs = append(errs, fmt.Errorf("%q is not a host; write a name or an IPv4 address with no scheme or port, such as thanos.corp.example", host))
		}
	}
	for _, role := range r.Roles {
		if role != "*" && !strings.HasPrefix(role, "arn:") {
			errs = append(errs, fmt.Errorf("%q is not a role's ARN; write one such as arn:aws:iam::123456789012:role/attune-{namespace}", role))
		}
	}
	return errors.Join(errs...)
}

// allowsAddress takes only https, and only a path that no server could read as
// another one.
func (r Rules) allowsAddress(written string) bool {
	address, err := url.Parse(strings.TrimSpace(written))
	if err != nil || address.Scheme != "https" || address.User != nil || address.RawQuery != "" || !isASCII(address.Host) {
		return false
	}
	route := strings.TrimSuffix(address.EscapedPath(), "/")
	if strings.ContainsAny(route, `%;\`) || route != "" && route != path.Clean(route) {
		return false
	}
	return slices.ContainsFunc(r.Hosts, func(written string) bool {
		rule, err := parseHostRule(written)
		return err == nil && (address.Port() == rule.port || address.Port() == "" && rule.port == httpsPort) &&
			strings.HasPrefix(route+"/", rule.prefix+"/") && slices.EqualFunc(rule.labels, labelsOf(address.Hostname()), matches)
	})
}

func (r Rules) allowsRole(role, namespace string) bool {
	// In path.Match a * stops at a slash, and a role's path has them.
	flat := strings.NewReplacer("/", " ", "{namespace}", namespace).Replace
	return slices.ContainsFunc(r.Roles, func(pattern string) bool { return matches(flat(pattern), flat(role)) })
}

func (r Rules) allowsVPAsIn(namespace string) bool {
	return slices.ContainsFunc(r.VPANamespaces, func(pattern string) bool { return matches(pattern, namespace) })
}

func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, text)
	return matched
}
