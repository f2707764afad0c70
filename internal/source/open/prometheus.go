package open

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/awsauth"
	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/prometheus"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/usage"
)

func (o opener) prometheus(ctx context.Context) (usage.Source, error) {
	route, err := o.routeTo(ctx, o.settings.Metrics.Prometheus.Address)
	if err != nil {
		return nil, err
	}
	if route.Address == "" {
		return o.discover(ctx)
	}
	source, err := o.at(ctx, route, o.settings.Metrics.Origin.FromAdministrator())
	if err != nil {
		return nil, err
	}
	return source, nil
}

func (o Options) routeTo(ctx context.Context, address string) (route Route, err error) {
	if o.Route != nil {
		route, err = o.Route(ctx, address)
	}
	route.Address = cmp.Or(route.Address, address)
	return route, err
}

// at opens the source at a route. It is administered if no tenant chose the server.
func (o opener) at(ctx context.Context, route Route, administered bool) (*prometheus.Source, error) {
	m, p := o.settings.Metrics, o.settings.Metrics.Prometheus
	if route.Transport == nil {
		o.Guard = o.guardFor(route.Address)
		route.Transport = o.transport()
	}
	server, _, _ := strings.Cut(route.Address, "?")
	config := prometheus.Config{
		Address: route.Address, Headers: p.Headers, Parameters: p.QueryParameters, Matchers: p.Matchers,
		NamespaceLabel: p.LabelNames.Namespace, PodLabel: p.LabelNames.Pod, ContainerLabel: p.LabelNames.Container,
		CPUCounter: p.MetricNames.CPU, WorkingSet: p.MetricNames.Memory, CPUMetric: m.CPURecordingMetric, MemoryMetric: m.MemoryRecordingMetric,
		Limits: o.Rates.At(strings.TrimRight(server, "/"), o.Limits), Observe: o.Observe,
	}
	users := credential.WithHeaders(route.Transport, credential.Cache(credential.Refresh, o.Now,
		func(context.Context) (credential.HeaderLines, error) { return route.Credentials, nil }))
	if route.Credentials != "" && route.Typed {
		config.Transport, config.Authenticated = users, true
		return prometheus.New(config)
	}
	if err := o.authenticate(ctx, route.Transport, &config); err != nil {
		return nil, err
	}
	if route.Credentials != "" && administered && !tenancy.Redirects(o.settings) {
		config.Transport, config.Authenticated = credential.OnceRefused(config.Transport, users), true
	}
	return prometheus.New(config)
}

func (o opener) transport() http.RoundTripper {
	switch asked := o.settings.Metrics.Prometheus.TLS; {
	case asked.InsecureSkipVerify:
		return o.Guard.Transport(&tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true}) //nolint:gosec // The policy asks for it by name.
	case asked.CAConfigMap != nil:
		return credential.Trusting(o.Guard, credential.Cache(credential.Refresh, o.Now, o.readCA), false)
	}
	return o.agentTransport()
}

func (o opener) readCA(ctx context.Context) (string, error) {
	p := o.settings.Metrics.Prometheus
	return readNamed(ctx, o, p.TLSOrigin, o.grant.Shared, func(namespace string) (string, error) {
		return credential.ReadConfigMap(ctx, o.Cluster, client.ObjectKey{Namespace: namespace, Name: p.TLS.CAConfigMap.Name}, p.TLS.CAConfigMap.Key)
	})
}

// readNamed prefers the agent's namespace for an object that an administrator
// named, since a tenant can write the one in its own. With onlyAgents, that one
// never counts.
func readNamed[T any](ctx context.Context, o opener, namer settings.Origin, onlyAgents bool, read func(namespace string) (T, error)) (T, error) {
	if namer.FromAdministrator() && o.Agent.Find != nil && o.Cluster != nil {
		o.Agent.Namespace = o.Agent.Find(ctx)
	}
	if !namer.FromAdministrator() || o.Agent.Namespace == "" {
		return read(o.settings.Namespace)
	}
	value, err := read(o.Agent.Namespace)
	if !outOfReach(err) || onlyAgents {
		return value, err
	}
	if own, ownErr := read(o.settings.Namespace); !outOfReach(ownErr) {
		return own, ownErr
	}
	return value, err
}

func outOfReach(err error) bool { return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) }

// authenticate picks the one credential to send, and tells the source which it is.
func (o opener) authenticate(ctx context.Context, next http.RoundTripper, c *prometheus.Config) error {
	c.Authenticated = true
	switch p := o.settings.Metrics.Prometheus; {
	case p.BearerTokenSecret != nil:
		c.Transport, c.TokenSecret = credential.Bearer(next, credential.Cache(credential.Refresh, o.Now, o.readToken)), p.BearerTokenSecret.Name
	case p.BasicAuthSecret.Set():
		c.Transport = credential.WithHeaders(next, o.headersFrom(p.BasicAuthSecret, false, credential.Secret.BasicAuth))
		c.BasicAuthSecret = p.BasicAuthSecret.Name
	case p.SigV4 != nil:
		identity, err := awsauth.Load(ctx, p.SigV4.Region, p.SigV4.RoleARN)
		if err != nil {
			return err
		}
		c.Transport, c.Signed = awsauth.Signing(next, identity), true
	case o.grant.ServiceAccountToken && o.Agent.Token != nil:
		c.Transport = credential.BearerUnlessSet(next, o.Agent.Token)
	default:
		c.Transport, c.Authenticated = next, false
	}
	if name := o.settings.Metrics.Prometheus.HeadersSecret; name.Set() {
		// A tenant's headers, such as X-Scope-OrgID, must not go with another's credentials.
		accompanied := c.Authenticated || o.hasClearCredentials()
		c.Transport, c.Authenticated = credential.WithHeaders(c.Transport, o.headersFrom(name, accompanied, credential.Secret.Headers)), true
		c.HeadersSecret = name.Name
	}
	return nil
}

func (o opener) hasClearCredentials() bool {
	p := o.settings.Metrics.Prometheus
	p.HeadersSecret = settings.SecretName{}
	return p.HasCredentials()
}

// headersFrom keeps a Secret's headers current.
func (o opener) headersFrom(
	name settings.SecretName, onlyAgents bool, headers func(credential.Secret) (credential.HeaderLines, error),
) *credential.Cached[credential.HeaderLines] {
	return credential.Cache(credential.Refresh, o.Now, func(ctx context.Context) (credential.HeaderLines, error) {
		secret, err := readNamed(ctx, o, name.Origin, onlyAgents, func(namespace string) (credential.Secret, error) {
			return credential.ReadSecret(ctx, o.Cluster, client.ObjectKey{Namespace: namespace, Name: name.Name})
		})
		if err != nil {
			return "", err
		}
		return headers(secret)
	})
}

func (o opener) readToken(ctx context.Context) (string, error) {
	p := &o.settings.Metrics.Prometheus
	ref := p.BearerTokenSecret
	secret, err := credential.ReadSecret(ctx, o.Cluster, client.ObjectKey{Namespace: o.secretNamespace(ctx, p.BearerTokenOrigin), Name: ref.Name})
	if err != nil {
		return "", err
	}
	return secret.Token(ref.Key)
}

// secretNamespace is that of a Secret key which a layer names.
func (o opener) secretNamespace(ctx context.Context, namer settings.Origin) string {
	if namer.Layer == settings.LayerClusterPolicy && o.Agent.Find != nil && o.Cluster != nil {
		o.Agent.Namespace = o.Agent.Find(ctx)
	}
	return cmp.Or(namer.SecretNamespace(o.settings.Namespace, o.Agent.Namespace), o.settings.Namespace)
}
