package reach

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/usage"
)

const (
	// headStart is how long the service proxy is tried alone. Where a firewall drops
	// its packets, the API server takes half a minute to give up.
	headStart = time.Second
	// searchTimeout outlasts that.
	searchTimeout = 40 * time.Second
	// maxStatusBytes is more than any refusal by the API server.
	maxStatusBytes = 16 << 10
)

// endpoint is a port of a Service.
type endpoint struct {
	client.ObjectKey

	scheme, port string
}

// service sends requests to an endpoint through the API server: by its service
// proxy where that works, and else by a port-forward.
type service struct {
	name    client.ObjectKey
	proxy   *proxy
	forward *http.Transport

	search sync.Once
	// way and err are set when found is closed.
	found chan struct{}
	way   http.RoundTripper
	err   error
}

func newService(c Cluster, to endpoint) *service {
	return &service{name: to.ObjectKey, proxy: newProxy(c.Config, to), found: make(chan struct{}), forward: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return tunnel{c, to}.dial(ctx) },
		// The API server vouches for the pod, and its proxy checks no certificate either.
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true}, //nolint:gosec // See above.
		MaxIdleConnsPerHost: 8,
	}}
}

func (s *service) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	// However near the server is to its cluster, it is far from here.
	request.Header.Del("Accept-Encoding")
	// The service proxy does not pass this header on.
	if request.Header.Get("Authorization") != "" {
		response, err := s.forward.RoundTrip(request)
		if err != nil && request.Context().Err() == nil {
			err = s.unreachable(fmt.Sprintf("by a port-forward (%v), which credentials need", err))
		}
		return response, err
	}
	s.search.Do(func() {
		go func() {
			defer close(s.found)
			ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), searchTimeout)
			defer cancel()
			s.way, s.err = s.findWay(ctx, &url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path})
		}()
	})
	select {
	case <-request.Context().Done():
		return guard.Abandon(request, request.Context().Err())
	case <-s.found:
	}
	if s.err != nil {
		return guard.Abandon(request, s.err)
	}
	return s.way.RoundTrip(request)
}

// findWay returns the first way that works.
func (s *service) findWay(ctx context.Context, at *url.URL) (http.RoundTripper, error) {
	proxied, forwarded := make(chan error, 1), make(chan error, 1)
	go func() { proxied <- probe(ctx, s.proxy, at) }()
	tryForward := sync.OnceFunc(func() { go func() { forwarded <- probe(ctx, s.forward, at) }() })
	defer time.AfterFunc(headStart, tryForward).Stop()

	var proxyErr, forwardErr error
	for proxyErr == nil || forwardErr == nil {
		select {
		case proxyErr = <-proxied:
			if proxyErr == nil {
				return s.proxy, nil
			}
			tryForward()
		case forwardErr = <-forwarded:
			if forwardErr == nil {
				return s.forward, nil
			}
		}
	}
	return nil, s.unreachable(fmt.Sprintf("by the service proxy (%v) or by a port-forward (%v)", proxyErr, forwardErr))
}

// probe posts an empty query, which a server refuses at once. Any answer will do
// that is the server's own.
func probe(ctx context.Context, way http.RoundTripper, at *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, at.String(), http.NoBody)
	if err != nil {
		return err
	}
	response, err := way.RoundTrip(request)
	if errors.Is(err, io.EOF) {
		return errors.New("the connection was closed")
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	var status metav1.Status
	if json.NewDecoder(io.LimitReader(response.Body, maxStatusBytes)).Decode(&status) == nil && status.Kind == "Status" {
		return errors.New(status.Message)
	}
	if response.StatusCode >= http.StatusBadGateway {
		return fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return nil
}

func (s *service) unreachable(how string) error {
	return &usage.Error{
		Cause: usage.CauseUnreachable, Problem: fmt.Sprintf("cannot reach Service %s %s", s.name, how),
		Fix: "check that it has a ready pod, and that in namespace " + s.name.Namespace + " you may get Services, list pods and create pods/portforward",
	}
}

func (s *service) CloseIdleConnections() { s.forward.CloseIdleConnections() }
