package reach

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"k8s.io/client-go/rest"

	"attune.io/attune/internal/source/guard"
)

// proxy is the API server's service proxy, over the kubeconfig's own transport.
type proxy struct {
	root      *url.URL
	transport http.RoundTripper
	// err is why the kubeconfig cannot be used.
	err error
}

func newProxy(config *rest.Config, to endpoint) *proxy {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return &proxy{err: err}
	}
	p := &proxy{root: server.JoinPath("api/v1/namespaces", to.Namespace, "services", to.scheme+":"+to.Name+":"+to.port, "proxy")}
	p.transport, p.err = rest.TransportFor(config)
	return p
}

// RoundTrip keeps a policy's path and headers from choosing what the API server
// does with this user's credentials.
func (p *proxy) RoundTrip(request *http.Request) (*http.Response, error) {
	if p.err != nil {
		return guard.Abandon(request, p.err)
	}
	request = request.Clone(request.Context())
	target := *p.root
	// Cleaned alone, the path cannot climb out of the proxy.
	target.Path, target.RawPath, target.RawQuery = path.Join("/", target.Path, path.Clean("/"+request.URL.Path)), "", request.URL.RawQuery
	request.URL, request.Host = &target, ""
	for name := range request.Header {
		if strings.HasPrefix(name, "Impersonate-") {
			request.Header.Del(name)
		}
	}
	return p.transport.RoundTrip(request)
}
