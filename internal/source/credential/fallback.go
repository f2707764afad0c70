package credential

import (
	"net/http"
	"sync/atomic"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// OnceRefused returns a transport that uses first until its credentials cannot be
// read or a server refuses them, and second from then on.
func OnceRefused(first, second http.RoundTripper) http.RoundTripper {
	return &fallback{first: first, second: second}
}

type fallback struct {
	first, second http.RoundTripper
	refused       atomic.Bool
}

func (f *fallback) RoundTrip(request *http.Request) (*http.Response, error) {
	if f.refused.Load() {
		return f.second.RoundTrip(request)
	}
	response, err := f.first.RoundTrip(request)
	if refused := err == nil && isRefusal(response) || err != nil && usage.AsError(err).Cause == usage.CauseCredentials; !refused || request.GetBody == nil {
		return response, err
	}
	if err == nil {
		_ = response.Body.Close()
	}
	f.refused.Store(true)
	again := request.Clone(request.Context())
	if again.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return f.second.RoundTrip(again)
}

func (f *fallback) CloseIdleConnections() {
	wire.CloseIdle(f.first)
	wire.CloseIdle(f.second)
}
