package settings

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Prometheus describes a server with the Prometheus query API. A nearer layer
// may add to an inherited address, so each part that tenancy rules judge has its
// own origin, which is zero if the part is unset.
type Prometheus struct {
	// Address is empty when it is left to discovery. Metrics.Origin says who set it.
	Address string

	Headers                        map[string]string
	HeadersOrigin                  Origin
	QueryParameters                map[string]string
	QueryParametersOrigin          Origin
	BearerTokenSecret              *v1alpha1.KeyRef
	BearerTokenOrigin              Origin
	BasicAuthSecret, HeadersSecret SecretName
	TLS                            v1alpha1.PrometheusTLS
	TLSOrigin                      Origin
	SigV4                          *v1alpha1.SigV4
	SigV4Origin                    Origin

	Matchers   map[string]string
	LabelNames v1alpha1.LabelNames
	// MetricNames is empty where cAdvisor's hold.
	MetricNames v1alpha1.MetricNames
}

// SecretName is a Secret and who named it. It is zero if no one did.
type SecretName struct {
	Name   string
	Origin Origin
}

// Set reports whether a Secret is named.
func (n SecretName) Set() bool { return n.Name != "" }

// Authenticates reports whether a field supplies the Authorization header.
func (p *Prometheus) Authenticates() bool {
	return p.BearerTokenSecret != nil || p.BasicAuthSecret.Set() || p.SigV4 != nil
}

// HasCredentials reports whether a query carries, or may carry, a credential
// of these settings.
func (p *Prometheus) HasCredentials() bool {
	return p.Authenticates() || p.HeadersSecret.Set() || len(p.Headers)+len(p.QueryParameters) > 0 || strings.ContainsAny(p.Address, "@?")
}

type prometheusSource = v1alpha1.PrometheusSource

var (
	// seriesName is that of a label or a metric. Prometheus 3 takes any text, but
	// one with spaces, quotes, brackets or operators is a query pasted by mistake.
	seriesName = regexp.MustCompile(`^[\pL_:][\pL\pM\pN_:.]*$`)
	// reservedParameters are those that the agent sets on each query.
	reservedParameters = []string{"query", "time", "start", "end", "step", "timeout"}
	urlCredentials     = regexp.MustCompile(`^([^:/@]*://)?.*@`)
	atAfterHost        = regexp.MustCompile(`//[^/?#]*[/?#].*@`)
)

func resolvePrometheus(s stack[prometheusSource]) (p Prometheus, origin Origin) {
	address := scalar(s, "address", func(b *prometheusSource) string { return b.Address }).or("")
	p.Address = address.url("http://prometheus-server.monitoring:80", checkPrometheusURL)
	address.exposeAddress("basicAuthSecret")
	// What was meant for one server must not be sent to another.
	p.resolveConnection(s.through(address.origin.Layer))

	var matchers setting
	p.Matchers, matchers = whole(s, "matchers", func(b *prometheusSource) map[string]string { return b.Matchers }, formatPairs)
	matchers.checkPairs(p.Matchers, maxMatcherBytes, func(name string) bool { return !seriesName.MatchString(name) || name == "__name__" },
		"must have label names as keys", "{cluster: eu-1}")

	type names = v1alpha1.LabelNames
	renamed := descend(s, "labelNames", func(b *prometheusSource) *names { return &b.LabelNames })
	label := func(usual string, get func(*names) string) string {
		return scalar(renamed, usual, get).or(usual).matching(seriesName.MatchString, "must be a label name", "exported_"+usual)
	}
	p.LabelNames = names{
		Namespace: label("namespace", func(n *names) string { return n.Namespace }),
		Pod:       label("pod", func(n *names) string { return n.Pod }),
		Container: label("container", func(n *names) string { return n.Container }),
	}

	type metrics = v1alpha1.MetricNames
	named := descend(s, "metricNames", func(b *prometheusSource) *metrics { return &b.MetricNames })
	p.MetricNames = metrics{
		CPU:    scalar(named, "cpu", func(n *metrics) string { return n.CPU }).metricName("container.cpu.time"),
		Memory: scalar(named, "memory", func(n *metrics) string { return n.Memory }).metricName("container.memory.working_set"),
	}
	return p, address.origin
}

func (f setting) metricName(example string) string {
	return f.matching(seriesName.MatchString, "must be a metric's name, not a query", example)
}

func (p *Prometheus) resolveConnection(s stack[prometheusSource]) {
	var f setting
	p.Headers, f = whole(s, "headers", func(b *prometheusSource) map[string]string { return b.Headers }, formatKeys)
	p.HeadersOrigin = f.origin
	exposeNamed(f, p.Headers)
	f.checkPairs(p.Headers, maxHeaderBytes, func(name string) bool {
		return !headerName.MatchString(name) || strings.ContainsAny(strings.TrimSpace(p.Headers[name]), "\r\n\x00")
	}, "must have header names as keys, and values of one line", "{X-Scope-OrgID: shop}")

	p.QueryParameters, f = whole(s, "queryParameters",
		func(b *prometheusSource) map[string]string { return b.QueryParameters }, formatKeys)
	p.QueryParametersOrigin = f.origin
	exposeNamed(f, p.QueryParameters)
	f.checkPairs(p.QueryParameters, maxParameterBytes, isReservedParameter, "must not set "+formatList(reservedParameters), `{dedup: "true"}`)

	var token, basic, headers setting
	p.BearerTokenSecret, token = keyRef(s, "bearerTokenSecret", func(b *prometheusSource) *v1alpha1.KeyRef { return b.BearerTokenSecret })
	p.BearerTokenOrigin = token.origin
	p.BasicAuthSecret, basic = secretRef(s, "basicAuthSecret", func(b *prometheusSource) *v1alpha1.SecretRef { return b.BasicAuthSecret })
	p.HeadersSecret, headers = secretRef(s, "headersSecret", func(b *prometheusSource) *v1alpha1.SecretRef { return b.HeadersSecret })

	type tls = v1alpha1.PrometheusTLS
	if block := descend(s, "tls", func(b *prometheusSource) *tls { return b.TLS }).nearest(); block.present() {
		p.TLSOrigin = block.layers[0].origin
		p.TLS.InsecureSkipVerify = optional(block, "insecureSkipVerify", func(t *tls) *bool { return &t.InsecureSkipVerify }).on()
		p.TLS.CAConfigMap, _ = keyRef(block, "caConfigMap", func(t *tls) *v1alpha1.KeyRef { return t.CAConfigMap })
	}

	token.useSecret(p.BearerTokenSecret, p.route()...)
	basic.useWholeSecret(p.route()...)
	headers.useWholeSecret(p.route()...)

	type sigv4 = v1alpha1.SigV4
	if block := descend(s, "sigv4", func(b *prometheusSource) *sigv4 { return b.SigV4 }).nearest(); block.present() {
		p.SigV4Origin = block.layers[0].origin
		p.SigV4 = &sigv4{
			Region:  scalar(block, "region", func(b *sigv4) string { return b.Region }).region(p.SigV4Origin),
			RoleARN: scalar(block, "roleArn", func(b *sigv4) string { return b.RoleARN }).role(),
		}
	}
	checkOneAuthorization(s.path, token, basic, setting{run: s.run, field: s.path + "sigv4", origin: p.SigV4Origin})
}

// checkOneAuthorization blames the nearer of two fields, whose author can mend it.
func checkOneAuthorization(path string, fields ...setting) {
	fields = slices.DeleteFunc(fields, func(f setting) bool { return f.origin == Origin{} })
	if len(fields) < 2 {
		return
	}
	first, second := strings.TrimPrefix(fields[0].field, path), strings.TrimPrefix(fields[1].field, path)
	slices.MinFunc(fields[:2], func(a, b setting) int { return cmp.Compare(a.origin.Layer, b.origin.Layer) }).report(
		"metricsSource.prometheus takes "+first+" or "+second+", not both: each sets the Authorization header", "only "+second)
}

var headerName = regexp.MustCompile("^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$")

func isReservedParameter(name string) bool {
	return slices.Contains(reservedParameters, strings.ToLower(strings.TrimSpace(name)))
}

func checkPrometheusURL(address *url.URL) (problem string) {
	if address.Scheme != "http" && address.Scheme != "https" {
		return "must start with http:// or https://"
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(address.Query())), isReservedParameter) {
		return "must not set the parameters " + formatList(reservedParameters)
	}
	return ""
}

// url reads an address, which is listed and reported without its password or
// its query string.
func (f setting) url(example string, check func(*url.URL) (problem string)) string {
	written := f.text
	f.text = redactURL(written)
	return parsed(f, example, func(string) (string, string) {
		address, err := url.Parse(written)
		if err != nil || address.Hostname() == "" {
			return "", "must be a URL with a scheme and a host"
		}
		// What follows the last @ is listed, and checked at admission, as the host.
		if atAfterHost.MatchString(written) {
			return "", "must have no @ after its host: write that as %40, and percent-encode a password"
		}
		return written, check(address)
	})
}

func redactURL(address string) string {
	redacted, _, _ := strings.Cut(urlCredentials.ReplaceAllString(address, "${1}xxxxx@"), "?")
	return redacted
}

// keyRef picks a reference to a key of a Secret or ConfigMap.
func keyRef[T any](s stack[T], name string, get func(*T) *v1alpha1.KeyRef) (*v1alpha1.KeyRef, setting) {
	ref, f := whole(s, name, get, func(ref *v1alpha1.KeyRef) string {
		if ref == nil {
			return ""
		}
		return "key " + ref.Key + " of " + ref.Name
	})
	if ref != nil && (!isObjectName(ref.Name) || len(validation.IsConfigMapKey(ref.Key)) > 0) {
		f.reject("needs the name of an object, without a namespace, and one of its keys", "{name: metrics-reader, key: token}")
	}
	return ref, f
}

// secretRef picks a reference to a whole Secret.
func secretRef[T any](s stack[T], name string, get func(*T) *v1alpha1.SecretRef) (SecretName, setting) {
	f := scalar(descend(s, name, get), "name", func(ref *v1alpha1.SecretRef) string { return ref.Name })
	named := SecretName{f.matching(isObjectName, "must be the name of a Secret, without a namespace", "metrics-reader"), f.origin}
	f.field = s.path + name
	return named, f
}

// formatKeys is for maps whose values may be credentials.
func formatKeys(pairs map[string]string) string { return formatList(slices.Sorted(maps.Keys(pairs))) }

func formatPairs(pairs map[string]string) string {
	return text.Join(slices.Sorted(maps.Keys(pairs)), ", ", func(key string) string { return key + "=" + pairs[key] })
}
