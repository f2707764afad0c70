// Package reach finds the way to a Prometheus from outside its cluster.
package reach

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/tenancy"
)

// TokenVariable holds the user's own bearer token. It goes only to an address that the user typed.
const TokenVariable = "ATTUNE_PROMETHEUS_TOKEN"

// Cluster is the cluster whose Services may be proxied. Config is nil for a saved one.
type Cluster struct {
	Config *rest.Config
	Reader client.Reader
	// Namespace is the user's, which discovery searches if it may not search all.
	Namespace string
}

// Options says how this machine reaches a policy's Prometheus: at override if
// that is set, through the API server if the address is a Service's, and
// otherwise directly.
func (c Cluster) Options(override string) open.Options {
	return open.Options{
		Guard: guard.Guard{AllowLoopback: true}, Cluster: c.Reader, Rules: tenancy.ForUser(), Datadog: open.UsersDatadog(),
		Discovery: discover.Scope{Fallback: []string{cmp.Or(c.Namespace, corev1.NamespaceDefault)}},
		Route: func(ctx context.Context, address string) (open.Route, error) {
			if override != "" {
				return open.Route{Address: WithScheme(override), Token: credential.Trim([]byte(os.Getenv(TokenVariable)))}, nil
			}
			return c.ServiceRoute(ctx, address)
		},
	}
}

// WithScheme accepts localhost:9090, as a port-forward is usually typed.
func WithScheme(address string) string {
	if address = strings.TrimSpace(address); strings.Contains(address, "://") {
		return address
	}
	return "http://" + address
}

// ServiceRoute goes to a Service's address through the API server's proxy, over
// the kubeconfig's own transport. Any other address gets the empty Route.
func (c Cluster) ServiceRoute(ctx context.Context, address string) (open.Route, error) {
	inside, err := url.Parse(address)
	if err != nil || c.Config == nil {
		return open.Route{}, nil //nolint:nilerr // The source says what is wrong with an address.
	}
	service, certain, ok := ServiceOf(inside.Hostname())
	if !ok || !certain && c.Reader.Get(ctx, service, &corev1.Service{}) != nil {
		return open.Route{}, nil
	}
	server, _, err := rest.DefaultServerUrlFor(c.Config)
	if err != nil {
		return open.Route{}, err
	}
	transport, err := rest.TransportFor(c.Config)
	if err != nil {
		return open.Route{}, err
	}
	port := cmp.Or(inside.Port(), map[string]string{"http": "80", "https": "443"}[inside.Scheme])
	// Cleaned alone, the policy's path cannot climb out of the proxy with this user's credentials.
	proxy := server.JoinPath("api/v1/namespaces", service.Namespace, "services", inside.Scheme+":"+service.Name+":"+port, "proxy")
	proxy.Path, proxy.RawPath, proxy.RawQuery = path.Join("/", proxy.Path, path.Clean("/"+inside.Path)), "", inside.RawQuery
	return open.Route{Address: proxy.String(), Transport: asUser{transport, server.Host}, Anonymous: true}, nil
}

// ServiceOf returns the Service that a host may name. NAME.NAMESPACE is not
// certain, since it may as well be a domain.
func ServiceOf(host string) (service client.ObjectKey, certain, ok bool) {
	labels := strings.Split(strings.ToLower(host), ".")
	if len(labels) < 2 || net.ParseIP(host) != nil || len(validation.IsDNS1123Label(labels[0])) > 0 || len(validation.IsDNS1123Label(labels[1])) > 0 {
		return client.ObjectKey{}, false, false
	}
	certain = len(labels) > 2 && labels[2] == "svc"
	return client.ObjectKey{Name: labels[0], Namespace: labels[1]}, certain, certain || len(labels) == 2
}

// asUser keeps a policy's headers from choosing who the API server talks to, and
// the user's credentials from going anywhere else.
type asUser struct {
	transport http.RoundTripper
	host      string
}

func (u asUser) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != u.host {
		return nil, &url.Error{Op: "redirect", URL: request.URL.Host, Err: http.ErrUseLastResponse}
	}
	request = request.Clone(request.Context())
	for name := range request.Header {
		if name == "Authorization" || strings.HasPrefix(name, "Impersonate-") {
			request.Header.Del(name)
		}
	}
	return u.transport.RoundTrip(request)
}
