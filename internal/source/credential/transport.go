package credential

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"sync"

	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// Bearer returns a transport that sends a token.
func Bearer(next http.RoundTripper, token *Cached[string]) http.RoundTripper {
	return Headers(next, token, func(header http.Header, token string) {
		header.Set("Authorization", asBearer(token))
	})
}

// BearerUnlessSet is Bearer for the requests that have no Authorization header yet.
func BearerUnlessSet(next http.RoundTripper, token *Cached[string]) http.RoundTripper {
	return Headers(next, token, func(header http.Header, token string) {
		header.Set("Authorization", cmp.Or(header.Get("Authorization"), asBearer(token)))
	})
}

// Headers returns a transport that puts a credential on each request. If the
// server refuses one that has since been replaced, the request is sent again.
func Headers[T comparable](next http.RoundTripper, credential *Cached[T], set func(http.Header, T)) http.RoundTripper {
	return &headers[T]{next, credential, set}
}

type headers[T comparable] struct {
	next       http.RoundTripper
	credential *Cached[T]
	set        func(http.Header, T)
}

func (h *headers[T]) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := RefuseRedirect(request); err != nil {
		return guard.Abandon(request, err)
	}
	value, err := h.credential.Get(request.Context())
	if err != nil {
		return guard.Abandon(request, err)
	}
	first := request.Clone(request.Context())
	h.set(first.Header, value)
	response, err := h.next.RoundTrip(first)
	if err != nil || !isRefusal(response) || request.GetBody == nil {
		return response, err
	}
	value, replaced := h.credential.Replacement(request.Context(), value)
	if !replaced {
		return response, nil
	}
	_ = response.Body.Close()
	second := request.Clone(request.Context())
	h.set(second.Header, value)
	if second.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return h.next.RoundTrip(second)
}

func (h *headers[T]) CloseIdleConnections() { wire.CloseIdle(h.next) }

func isRefusal(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
}

// RefuseRedirect fails a request that a server, not a person, addressed. Even on
// one host, another path may be another owner's.
func RefuseRedirect(request *http.Request) error {
	if request.Response == nil {
		return nil
	}
	return &usage.Error{
		Cause: usage.CauseWrongAPI, Problem: "the address answered with a redirect, which credentials do not follow",
		Fix: "set the address that it leads to",
	}
}

// Trusting returns a guarded transport that checks servers against some PEM
// certificates, and starts a new pool when those change.
func Trusting(g guard.Guard, authorities *Cached[string], systemToo bool) http.RoundTripper {
	return &trusting{guard: g, authorities: authorities, systemToo: systemToo}
}

type trusting struct {
	guard       guard.Guard
	authorities *Cached[string]
	systemToo   bool

	mu   sync.Mutex
	pem  string
	pool http.RoundTripper
}

func (t *trusting) RoundTrip(request *http.Request) (*http.Response, error) {
	pem, err := t.authorities.Get(request.Context())
	if err != nil {
		return guard.Abandon(request, err)
	}
	pool, err := t.poolFor(pem)
	if err != nil {
		return guard.Abandon(request, err)
	}
	return pool.RoundTrip(request)
}

func (t *trusting) poolFor(pem string) (http.RoundTripper, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pool != nil && t.pem == pem {
		return t.pool, nil
	}
	roots := x509.NewCertPool()
	if t.systemToo {
		if system, err := x509.SystemCertPool(); err == nil {
			roots = system
		}
	}
	if !roots.AppendCertsFromPEM([]byte(pem)) {
		return nil, unusable("the CA bundle holds no PEM certificate", "store the text from -----BEGIN CERTIFICATE----- on, not base64 of it", nil)
	}
	wire.CloseIdle(t.pool)
	t.pem, t.pool = pem, t.guard.Transport(&tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots})
	return t.pool, nil
}

func (t *trusting) CloseIdleConnections() {
	t.mu.Lock()
	defer t.mu.Unlock()
	wire.CloseIdle(t.pool)
}
