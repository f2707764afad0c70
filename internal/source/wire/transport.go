package wire

import "net/http"

// Abandon fails a request that a transport will not send.
func Abandon(request *http.Request, err error) (*http.Response, error) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, err
}

// CloseIdle drops a transport's idle connections, if it keeps any.
func CloseIdle(transport http.RoundTripper) {
	if pool, ok := transport.(interface{ CloseIdleConnections() }); ok {
		pool.CloseIdleConnections()
	}
}
