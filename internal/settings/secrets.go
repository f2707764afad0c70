package settings

import (
	"fmt"
	"slices"
	"strings"
)

// SecretUse is a Secret of the policy's namespace, and where its content is sent.
type SecretUse struct {
	// Field is the path of the reference.
	Field     string
	Name, Key string
	Origin    Origin
	// route is equal for two uses only if the same server gets the content.
	route string
}

// secretFields lists each reference, and its siblings that steer the content.
var secretFields = []struct {
	block, reference string
	steering         []string
}{
	{"metricsSource.prometheus.", "bearerTokenSecret", []string{"address", "tls."}},
	{"metricsSource.datadog.", "apiKeySecretRef", []string{"site"}},
	{"updateStrategy.export.pullRequest.", "tokenSecretRef", []string{"provider", "apiUrl", "repository"}},
}

// SecretUses lists the Secrets that one layer names, even for a feature that is
// off: another layer may turn it on.
func (s *Settings) SecretUses(layer Layer) []SecretUse {
	var uses []SecretUse
	for _, f := range secretFields {
		named, set := s.Lookup(f.block + f.reference)
		if !set || named.Origin.Layer != layer {
			continue
		}
		ref := s.keyRefs[named.Field]
		use := SecretUse{Field: named.Field, Name: ref.Name, Key: ref.Key, Origin: named.Origin, route: s.hostHeader(f.block)}
		for _, v := range s.values {
			if slices.ContainsFunc(f.steering, func(field string) bool { return strings.HasPrefix(v.Field, f.block+field) }) {
				use.route += fmt.Sprintf(" %s=%q", v.Field, v.Text)
			}
		}
		uses = append(uses, use)
	}
	return uses
}

// hostHeader chooses the server behind a shared address. Of several spellings
// of its name, any may be sent.
func (s *Settings) hostHeader(block string) string {
	var hosts []string
	for name, value := range s.Metrics.Prometheus.Headers {
		if block == secretFields[0].block && strings.EqualFold(name, "Host") {
			hosts = append(hosts, value)
		}
	}
	slices.Sort(hosts)
	return fmt.Sprintf("%q", hosts)
}

// SameAs reports whether two uses send the same content to the same server.
func (u SecretUse) SameAs(other SecretUse) bool {
	u.Origin = other.Origin
	return u == other
}
