package forge

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Endpoint is a forge's API, at an address that the rules allow.
type Endpoint struct {
	// URL ends with the API's prefix and no slash.
	URL   *url.URL
	guard guard.Guard
}

// NewEndpoint checks an address by its text: HTTPS, no user, and no
// loopback, link-local, metadata or, unless allowed, private host. The same
// rules are applied to what it resolves to, at each connection.
func NewEndpoint(pr *settings.PullRequest, g guard.Guard) (*Endpoint, error) {
	const notAllowed = "apiUrl is not an allowed HTTPS host"
	g.BlockPrivate = !pr.AllowPrivateEndpoints
	address, err := url.Parse(strings.TrimRight(pr.APIURL, "/"))
	if pr.APIURL == "" {
		address, err = url.Parse(publicAPIs[pr.Provider])
	}
	switch {
	case err != nil || address.Scheme != "https" || address.Hostname() == "":
		return nil, &Error{Problem: notAllowed, Fix: "give an address that begins with https://", Blocked: true}
	case address.User != nil:
		return nil, &Error{Problem: notAllowed, Fix: "take the user and password out of it, and use tokenSecretRef", Blocked: true}
	}
	if class, ok := errors.AsType[*guard.BlockedError](g.CheckHost(address.Hostname())); ok {
		return nil, blocked(notAllowed, class)
	}
	// People give the forge's web address as often as its API's.
	if prefix := apiPrefixes[pr.Provider]; address.Host == "github.com" {
		address.Host, address.Path = "api.github.com", ""
	} else if !strings.HasSuffix(address.Path, prefix) && !(pr.Provider == v1alpha1.ProviderGitHub && strings.HasPrefix(address.Host, "api.")) {
		address.Path += prefix
	}
	return &Endpoint{URL: address, guard: g}, nil
}

var (
	publicAPIs  = map[v1alpha1.Provider]string{v1alpha1.ProviderGitHub: "https://api.github.com", v1alpha1.ProviderGitLab: "https://gitlab.com"}
	apiPrefixes = map[v1alpha1.Provider]string{v1alpha1.ProviderGitHub: "/api/v3", v1alpha1.ProviderGitLab: "/api/v4", v1alpha1.ProviderGitea: "/api/v1"}
)

func blocked(problem string, forbidden *guard.BlockedError) *Error {
	fix := fmt.Sprintf("a %s address is never called, so use the forge's own host name", forbidden.Class)
	if forbidden.Class == guard.Private {
		fix = "for a self-hosted forge on a private network, set allowPrivateEndpoints: true"
	}
	return &Error{Problem: problem, Fix: fix, Blocked: true, Detail: forbidden}
}

const (
	callTimeout = time.Minute
	// maxResponseSize fits GitHub's largest listing, which is 7 MB.
	maxResponseSize = 16 << 20
	// A rate limit that names no time gets the first; none gets more than the second.
	defaultLimitWait, maxLimitWait = time.Minute, 24 * time.Hour
)

// Client returns a client for one run of calls, one at a time. Any answer but
// success is an *Error, so no redirect carries the token elsewhere and the
// libraries retry nothing. A nil config trusts the system's CAs.
func (e *Endpoint) Client(config *tls.Config, now func() time.Time) *http.Client {
	return &http.Client{Transport: &transport{Transport: e.guard.Transport(config), now: now}, Timeout: callTimeout}
}

type transport struct {
	*guard.Transport
	now       func() time.Time
	notBefore time.Time
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.now().Before(t.notBefore) {
		return guard.Abandon(request, rateLimited(t.notBefore))
	}
	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, noResponse(err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		t.notBefore = t.limitEnd(response, "")
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseSize)
		return response, nil
	}
	defer response.Body.Close()
	body := Excerpt(request, response.Body)
	if t.notBefore = t.limitEnd(response, body); !t.notBefore.IsZero() {
		return nil, rateLimited(t.notBefore)
	}
	return nil, badStatus(response.StatusCode, fmt.Errorf("%s %s: %q", request.Method, request.URL.Path, body))
}

// limitEnd is when the next call may be made, or zero for at once.
func (t *transport) limitEnd(response *http.Response, body string) time.Time {
	now, header, status := t.now(), response.Header, response.StatusCode
	spent := header.Get("X-RateLimit-Remaining") == "0" || header.Get("RateLimit-Remaining") == "0"
	retryAfter := header.Get("Retry-After")
	// GitHub's secondary limit can be a 403 with no header at all.
	told := status >= http.StatusBadRequest && retryAfter != "" || status == http.StatusForbidden && strings.Contains(body, "rate limit")
	if !spent && !told && status != http.StatusTooManyRequests {
		return time.Time{}
	}
	var until time.Time
	if seconds, err := strconv.ParseInt(retryAfter, 10, 32); err == nil {
		until = now.Add(time.Duration(seconds) * time.Second)
	} else if date, err := http.ParseTime(retryAfter); err == nil {
		until = date
	} else if reset, err := strconv.ParseInt(header.Get("RateLimit-Reset"), 10, 64); err == nil {
		until = time.Unix(reset, 0)
	} else if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && spent {
		until = time.Unix(reset, 0)
	}
	if !until.After(now) {
		return now.Add(defaultLimitWait)
	}
	return now.Add(min(until.Sub(now), maxLimitWait))
}
