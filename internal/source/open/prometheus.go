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
	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/prometheus"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/usage"
)

// prometheusOpener opens one policy's Prometheus.
type prometheusOpener struct {
	Options

	settings *settings.Settings
	grant    tenancy.Grant
}

func (o prometheusOpener) open(ctx context.Context) (usage.Source, error) {
	route, err := o.routeTo(ctx, o.settings.Metrics.Prometheus.Address)
	if err != nil {
		return nil, err
	}
	if route.Address == "" {
		return o.discover(ctx)
	}
	source, err := o.at(route)
	if err != nil {
		return nil, err
	}
	return source, nil
}

func (o prometheusOpener) routeTo(ctx context.Context, address string) (route Route, err error) {
	if o.Route != nil {
		route, err = o.Route(ctx, address)
	}
	route.Address = cmp.Or(route.Address, address)
	return route, err
}

func (o prometheusOpener) at(route Route) (*prometheus.Source, error) {
	m, p := o.settings.Metrics, o.settings.Metrics.Prometheus
	if route.Anonymous && (p.BearerTokenSecret != nil || p.SigV4 != nil) {
		return nil, &usage.Error{
			Cause: usage.CauseCredentials, Problem: "this Prometheus needs credentials, which the API server's proxy does not pass on",
			Fix: "run kubectl port-forward to it, and give that address as --prometheus-url",
		}
	}
	if route.Transport == nil {
		route.Transport = o.transport()
	}
	server, _, _ := strings.Cut(route.Address, "?")
	return prometheus.New(prometheus.Config{
		Address: route.Address, Headers: p.Headers, Parameters: p.QueryParameters, Matchers: p.Matchers,
		NamespaceLabel: p.LabelNames.Namespace, PodLabel: p.LabelNames.Pod, ContainerLabel: p.LabelNames.Container,
		CPUMetric: m.CPURecordingMetric, MemoryMetric: m.MemoryRecordingMetric,
		Transport: o.authenticated(route.Transport), Limits: o.Rates.At(strings.TrimRight(server, "/"), o.Limits), Observe: o.Observe,
	})
}

func (o prometheusOpener) transport() http.RoundTripper {
	switch asked := o.settings.Metrics.Prometheus.TLS; {
	case asked.InsecureSkipVerify:
		return o.Guard.Transport(&tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true}) //nolint:gosec // The policy asks for it by name.
	case asked.CAConfigMap != nil:
		return credential.Trusting(o.Guard, credential.Cache(credential.Refresh, o.Now, o.readCA), false)
	case o.Agent.CAFile != "":
		read := func(context.Context) (string, error) { return credential.ReadFile(o.Agent.CAFile) }
		return credential.Trusting(o.Guard, credential.Cache(credential.Refresh, o.Now, read), true)
	}
	return o.Guard.Transport(&tls.Config{MinVersion: tls.VersionTLS12})
}

// readCA prefers the agent's namespace for a ConfigMap that an administrator
// named, since a tenant can write the one in its own.
func (o prometheusOpener) readCA(ctx context.Context) (string, error) {
	p := o.settings.Metrics.Prometheus
	read := func(namespace string) (string, error) {
		return credential.ReadConfigMap(ctx, o.Cluster, client.ObjectKey{Namespace: namespace, Name: p.TLS.CAConfigMap.Name}, p.TLS.CAConfigMap.Key)
	}
	if p.TLSOrigin.FromAdministrator() && o.Agent.Namespace != "" {
		if pem, err := read(o.Agent.Namespace); !apierrors.IsNotFound(err) || o.grant.Shared {
			return pem, err
		}
	}
	return read(o.settings.Namespace)
}

func (o prometheusOpener) authenticated(next http.RoundTripper) http.RoundTripper {
	switch p := o.settings.Metrics.Prometheus; {
	case p.BearerTokenSecret != nil:
		return credential.Bearer(next, credential.Cache(credential.Refresh, o.Now, o.readToken))
	case o.grant.ServiceAccountToken && o.Agent.Token != nil:
		return credential.Bearer(next, o.Agent.Token)
	}
	return next
}

func (o prometheusOpener) readToken(ctx context.Context) (string, error) {
	ref := o.settings.Metrics.Prometheus.BearerTokenSecret
	secret, err := credential.ReadSecret(ctx, o.Cluster, client.ObjectKey{Namespace: o.settings.Namespace, Name: ref.Name})
	if err != nil {
		return "", err
	}
	return secret.Token(ref.Key)
}
