package agent_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"attune.io/attune/test/relay"
)

// write is one of the agent's writes to a pod or to one of Attune's objects.
type write struct {
	method string
	// resource is such as "pods" or "pods/resize".
	resource, name string
}

// fault takes a write's place. It may call send, or not.
type fault func(w write, send func() (*http.Response, error)) (*http.Response, error)

// apiTap stands between the agent and the API server.
type apiTap struct {
	mu     sync.Mutex
	writes []write
	fault  fault
	// kept, if set, bounds writes to the last so many.
	kept int
}

// inject sets the fault, or removes it if nil.
func (a *apiTap) inject(f fault) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fault = f
}

// attempts returns the writes tried so far.
func (a *apiTap) attempts() []write {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.writes)
}

func (a *apiTap) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		_, path, _ := strings.Cut(request.URL.Path, "/namespaces/")
		parts := append(strings.Split(path, "/"), "", "", "")
		if request.Method == http.MethodGet || parts[1] == "" || parts[1] == "leases" || parts[1] == "events" {
			return next.RoundTrip(request)
		}
		w := write{method: request.Method, resource: strings.TrimSuffix(parts[1]+"/"+parts[3], "/"), name: parts[2]}
		a.mu.Lock()
		if a.writes = append(a.writes, w); a.kept > 0 {
			a.writes = a.writes[max(0, len(a.writes)-a.kept):]
		}
		f := a.fault
		a.mu.Unlock()
		if f == nil {
			return next.RoundTrip(request)
		}
		return f(w, func() (*http.Response, error) { return next.RoundTrip(request) })
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// gateway is a proxy in front of the shared Prometheus.
type gateway struct {
	*httptest.Server

	proxy  http.Handler
	broken atomic.Pointer[http.HandlerFunc]
}

func newGateway(t testing.TB, prometheus string) *gateway {
	t.Helper()
	target, err := url.Parse(prometheus)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(out http.ResponseWriter, _ *http.Request, _ error) { out.WriteHeader(http.StatusBadGateway) }
	g := &gateway{proxy: relay.Whole(proxy)}
	g.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if broken := g.broken.Load(); broken != nil {
			(*broken)(out, request)
		} else {
			g.proxy.ServeHTTP(out, request)
		}
	}))
	t.Cleanup(g.Close)
	return g
}

// breakWith answers in Prometheus's place until mend.
func (g *gateway) breakWith(handler http.HandlerFunc) { g.broken.Store(&handler) }

func (g *gateway) mend() { g.broken.Store(nil) }

// hold keeps every query waiting until release is called.
func (g *gateway) hold() (release func()) {
	released := make(chan struct{})
	g.breakWith(func(out http.ResponseWriter, request *http.Request) {
		<-released
		g.proxy.ServeHTTP(out, request)
	})
	return sync.OnceFunc(func() { close(released) })
}

// down drops the connection.
func down(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// slow never answers.
func slow(_ http.ResponseWriter, request *http.Request) {
	// The server notices that a client has left only once the body is read.
	_ = request.ParseForm()
	<-request.Context().Done()
}

// loginPage answers as a proxy that wants a person to sign in.
func loginPage(out http.ResponseWriter, _ *http.Request) {
	out.Header().Set("Content-Type", "text/html")
	_, _ = out.Write([]byte("<html><body>Sign in</body></html>"))
}
