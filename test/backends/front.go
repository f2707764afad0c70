package backends

import (
	"net/http"
	"net/url"
	"testing"

	"attune.io/attune/test/relay"
)

// Front puts TLS before a real server, and answers with the status that check
// returns unless that is 200.
func Front(t testing.TB, upstream string, check func(*http.Request) int) *Server {
	t.Helper()
	target, err := url.Parse(upstream)
	if err != nil {
		t.Fatal(err)
	}
	proxy := relay.To(target)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status := check(r); status != http.StatusOK {
			Echo(status)(w, r, nil)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}

// Bearer is a check for one token.
func Bearer(token string) func(*http.Request) int {
	return func(r *http.Request) int {
		if r.Header.Get("Authorization") != "Bearer "+token {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	}
}

// Basic is a check for one user and password.
func Basic(username, password string) func(*http.Request) int {
	return func(r *http.Request) int {
		if name, word, _ := r.BasicAuth(); name != username || word != password {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	}
}

// SignedBy is the check of a managed Prometheus that only one identity may query.
func SignedBy(who Identity) func(*http.Request) int {
	return func(r *http.Request) int {
		if !who.signed(r, "aps") {
			return http.StatusForbidden
		}
		return http.StatusOK
	}
}
