package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/datadog"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	kindSecret    = "Secret"
	kindConfigMap = "ConfigMap"

	datadogSecretField = "metricsSource.datadog.apiKeySecretRef"
	basicAuthField     = "metricsSource.prometheus.basicAuthSecret"
	headersField       = "metricsSource.prometheus.headersSecret"
	// maxSecretReads bounds the gets. A list would fetch every Secret's value.
	maxSecretReads = 25
)

// reference is one key that a policy needs.
type reference struct {
	policy *view.Policy
	// field holds the name and the key.
	field  string
	origin settings.Origin
	object check.Object
	key    string
}

func referencesOf(p *view.Policy) (references []reference) {
	add := func(kind, field string, origin settings.Origin, ref *v1alpha1.KeyRef) {
		if ref != nil && origin.SecretNamespace(p.Namespace, p.AgentNamespace) != "" {
			references = append(references, reference{p, field, origin, check.Object{Kind: kind, Namespace: origin.SecretNamespace(p.Namespace, p.AgentNamespace), Name: ref.Name}, ref.Key})
		}
	}
	m := p.Settings.Metrics
	add(kindSecret, "metricsSource.prometheus.bearerTokenSecret", m.Prometheus.BearerTokenOrigin, m.Prometheus.BearerTokenSecret)
	// What an administrator names here may be in the agent's namespace. The agent says where it looked.
	if m.Prometheus.TLSOrigin.FromTenant() {
		add(kindConfigMap, "metricsSource.prometheus.tls.caConfigMap", m.Prometheus.TLSOrigin, m.Prometheus.TLS.CAConfigMap)
	}
	if secret := m.Prometheus.BasicAuthSecret; secret.Origin.FromTenant() {
		add(kindSecret, basicAuthField, secret.Origin, &v1alpha1.KeyRef{Name: secret.Name, Key: credential.UsernameKey})
		add(kindSecret, basicAuthField, secret.Origin, &v1alpha1.KeyRef{Name: secret.Name, Key: credential.PasswordKey})
	}
	if secret := m.Prometheus.HeadersSecret; secret.Origin.FromTenant() {
		add(kindSecret, headersField, secret.Origin, &v1alpha1.KeyRef{Name: secret.Name, Key: "Authorization"})
	}
	if m.Backend == settings.BackendDatadog && m.Origin.FromTenant() {
		add(kindSecret, datadogSecretField, m.Origin, &m.Datadog.APIKeySecretRef)
		add(kindSecret, datadogSecretField, m.Origin, &v1alpha1.KeyRef{Name: m.Datadog.APIKeySecretRef.Name, Key: datadog.AppKey})
	}
	return references
}

// keys is all that doctor keeps of a Secret or a ConfigMap.
type keys struct {
	Absent bool     `json:"absent,omitempty"`
	Filled []string `json:"filled,omitempty"`
	Blank  []string `json:"blank,omitempty"`
}

func keysOf(ctx context.Context, v *view.View, o check.Object) (keys, error) {
	return view.Ask(v, fmt.Sprintf("keys of %s %s/%s", o.Kind, o.Namespace, o.Name), func(live *view.Live) (found keys, err error) {
		values := map[string][]byte{}
		if name := (client.ObjectKey{Namespace: o.Namespace, Name: o.Name}); o.Kind == kindSecret {
			var secret corev1.Secret
			err = live.Reader.Get(ctx, name, &secret)
			values = secret.Data
		} else {
			var configMap corev1.ConfigMap
			err = live.Reader.Get(ctx, name, &configMap)
			for key, value := range configMap.Data {
				values[key] = []byte(value)
			}
		}
		if apierrors.IsNotFound(err) {
			return keys{Absent: true}, nil
		}
		for key, value := range values {
			if credential.Trim(value) == "" {
				found.Blank = append(found.Blank, key)
			} else {
				found.Filled = append(found.Filled, key)
			}
		}
		slices.Sort(found.Blank)
		slices.Sort(found.Filled)
		return found, view.Limit(err, "read "+o.Kind+"s")
	})
}

// secretsPresent passes over policies with fresh samples, whose credentials work.
func secretsPresent(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	fresh := freshPolicies(ctx, v)
	var references []reference
	for _, p := range policies {
		if p.Active() && !fresh[p.Key()] {
			references = append(references, referencesOf(p)...)
		}
	}
	findings, unread := missingKeys(ctx, v, references)
	return check.Outcome{Fine: "no policy lacks a Secret or a key", Findings: findings}, cmp.Or(err, unread)
}

// missingKeys reads up to maxSecretReads objects, in parallel.
func missingKeys(ctx context.Context, v *view.View, references []reference) (findings []check.Finding, err error) {
	read := map[check.Object]bool{}
	for _, ref := range references {
		if !read[ref.object] && len(read) < maxSecretReads {
			read[ref.object] = true
			go keysOf(ctx, v, ref.object) //nolint:errcheck // the call below waits for this one's answer
		}
	}
	for _, ref := range references {
		if !read[ref.object] {
			continue
		}
		if found, unread := keysOf(ctx, v, ref.object); unread != nil {
			err = unread
		} else if ref.lacking(found) {
			findings = append(findings, ref.finding(found))
		}
	}
	return findings, err
}

// secondKeys holds the key that a field's Secret needs beside the first.
var secondKeys = map[string]string{datadogSecretField: datadog.AppKey, basicAuthField: credential.PasswordKey}

// lacking reports an absent Secret once, under its first key.
func (r reference) lacking(found keys) bool {
	if r.field == headersField {
		return len(found.Filled) == 0 // Any header will do.
	}
	return !slices.Contains(found.Filled, r.key) && !(found.Absent && r.key == secondKeys[r.field])
}

// namesKey reports whether a field sets the key's name.
func (r reference) namesKey() bool { return r.field != basicAuthField && r.key != secondKeys[r.field] }

func (r reference) finding(found keys) check.Finding {
	o := r.object
	finding := check.Finding{Severity: check.Fail, Object: policyObject(r.policy)}
	finding.Effect = "the agent uses that value for each policy that names it"
	create := []string{"create", "secret", "generic"}
	if o.Kind == kindConfigMap {
		create = []string{"create", "configmap"}
	}
	create = append(create, o.Name, "-n", o.Namespace, "--from-file="+r.key+"=FILE")
	switch {
	case found.Absent:
		if second, needed := secondKeys[r.field]; needed {
			create = append(create, "--from-file="+second+"="+strings.ToUpper(strings.ReplaceAll(second, "-", "_"))+"_FILE")
		}
		finding.Cause = fmt.Sprintf("%s %q, which %s names, is not in the policy's namespace", o.Kind, o.Name, r.field[strings.LastIndex(r.field, ".")+1:])
		finding.Fix, finding.Commands = "create it from the FILE that holds the value", kubectl(create...)
		return finding
	case slices.Contains(found.Blank, r.key):
		finding.Cause = fmt.Sprintf("key %q of %s %q is empty", r.key, o.Kind, o.Name)
	default:
		finding.Cause = fmt.Sprintf("%s %q has no key %q", o.Kind, o.Name, r.key)
		if len(found.Filled) > 0 {
			finding.Cause += "; it has " + text.List(found.Filled, 5)
		}
		meant, similar := text.Nearest(r.key, found.Filled)
		if len(found.Filled) == 1 {
			meant, similar = found.Filled[0], true
		}
		if similar && r.namesKey() && meant != datadog.AppKey {
			finding.Fix, finding.Commands = "name the key that it has", set(sourceOf(r.policy, r.origin), r.field+".key", meant)
			return finding
		}
	}
	finding.Fix = "fill the key from the FILE that holds the value"
	finding.Commands = thenApply(kubectl(append(create, "--dry-run=client", "-o", "yaml")...))
	return finding
}
