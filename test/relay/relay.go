// Package relay is the reverse proxy that tests put in front of a real server.
package relay

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// To returns a handler that passes each request on to target.
func To(target *url.URL) http.Handler { return Whole(httputil.NewSingleHostReverseProxy(target)) }

// Whole reads each request before a proxy sees it. A server closes the request's body when
// the answer starts. A proxy that has yet to read its end then drops the answer halfway.
func Whole(proxy http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})
}
