package settings

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/pkg/api/v1alpha1"
)

// SecretUse is a Secret of the policy's namespace, and where its content is sent.
type SecretUse struct {
	// Field is the path of the reference.
	Field string
	// Key is empty where the whole Secret is used.
	Name, Key string
	Origin    Origin
	// route is equal for two uses only if the same server gets the content.
	route string
}

// SecretUses lists the Secrets that one layer names, even for a feature that is
// off: another layer may turn it on.
func (s *Settings) SecretUses(layer Layer) []SecretUse {
	return slices.DeleteFunc(slices.Clone(s.secrets), func(use SecretUse) bool { return use.Origin.Layer != layer })
}

// SecretsRead lists the Secrets that the policy's features read.
// OwnDatadogKeys is set if the agent has keys for an administrator's Datadog.
func (s *Settings) SecretsRead(ownDatadogKeys bool) (uses []SecretUse) {
	pr := s.Update.Export.PullRequest
	for _, use := range s.secrets {
		switch {
		case strings.HasPrefix(use.Field, "updateStrategy.export.pullRequest.") && (pr == nil || pr.DryRun):
		case strings.HasPrefix(use.Field, "metricsSource.datadog.") && ownDatadogKeys && s.Metrics.Origin.FromAdministrator():
		default:
			uses = append(uses, use)
		}
	}
	return uses
}

// useSecret records the Secret that a field names, if any, with the values that
// choose the server which gets it.
func (f setting) useSecret(ref *v1alpha1.KeyRef, route ...string) {
	if ref != nil {
		f.run.secrets = append(f.run.secrets,
			SecretUse{Field: f.field, Name: ref.Name, Key: ref.Key, Origin: f.origin, route: fmt.Sprintf("%q", route)})
	}
}

// useWholeSecret is useSecret for a field whose text is the Secret's name.
func (f setting) useWholeSecret(route ...string) {
	if f.text != "" {
		f.useSecret(&v1alpha1.KeyRef{Name: f.text}, route...)
	}
}

// route includes the Host header, which chooses the server behind a shared
// address. If the header's name is written in several cases, any may be sent.
func (p *Prometheus) route() []string {
	var hosts []string
	for name, value := range p.Headers {
		if strings.EqualFold(name, "Host") {
			hosts = append(hosts, value)
		}
	}
	slices.Sort(hosts)
	return append(hosts, redactURL(p.Address), fmt.Sprint(p.TLS.InsecureSkipVerify, p.TLS.CAConfigMap))
}

// SameAs reports whether two uses send the same content to the same server.
func (u SecretUse) SameAs(other SecretUse) bool {
	u.Origin = other.Origin
	return u == other
}

// Exposures lists the credentials in clear among the settings in effect.
func (s *Settings) Exposures() []Exposure { return slices.Clone(s.exposures) }
