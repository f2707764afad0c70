package guard

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"
)

// Transport is an http.RoundTripper that passes every request, redirected ones
// included, through a Guard.
type Transport struct {
	guard           Guard
	direct, proxied *http.Transport
}

// Transport returns a new connection pool. A nil config means Go's defaults.
func (g Guard) Transport(config *tls.Config) *Transport {
	direct := &http.Transport{
		DialContext:         g.DialContext,
		TLSClientConfig:     config,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
	}
	// The proxy is the administrator's choice and may well be on loopback.
	proxied := direct.Clone()
	proxied.DialContext, proxied.Proxy = g.dial, g.proxy
	return &Transport{guard: g, direct: direct, proxied: proxied}
}

func (g Guard) proxy(request *http.Request) (*url.URL, error) {
	if g.Proxy != nil {
		return g.Proxy(request)
	}
	return http.ProxyFromEnvironment(request)
}

// RoundTrip sends a request, or fails with a *BlockedError.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	pool, err := t.poolFor(request)
	if err != nil {
		return Abandon(request, err)
	}
	return pool.RoundTrip(request)
}

// Abandon fails a request that a transport will not send.
func Abandon(request *http.Request, err error) (*http.Response, error) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, err
}

func (t *Transport) poolFor(request *http.Request) (*http.Transport, error) {
	proxy, err := t.guard.proxy(request)
	if err != nil || proxy == nil {
		return t.direct, err
	}
	// A proxy makes the last connection itself, so the target is checked here.
	// Behind one, outside names often do not resolve at all.
	_, err = t.guard.resolve(request.Context(), request.URL.Hostname())
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		err = nil
	}
	return t.proxied, err
}

// CloseIdleConnections empties the pool.
func (t *Transport) CloseIdleConnections() {
	t.direct.CloseIdleConnections()
	t.proxied.CloseIdleConnections()
}
