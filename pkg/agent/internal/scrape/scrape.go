// Package scrape serves /metrics to those who may read it.
package scrape

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"

	"attune.io/attune/internal/agentinfo"
)

// Endpoint is the metrics server. Its zero value is ready for Setup.
type Endpoint struct {
	log     logr.Logger
	refused atomic.Pointer[agentinfo.RefusedScrape]
}

// LastRefused returns the last request that was turned away, or nil.
func (e *Endpoint) LastRefused() *agentinfo.RefusedScrape { return e.refused.Load() }

// Setup has a manager serve a page. If secure, it takes HTTPS and a token.
func (e *Endpoint) Setup(mgr manager.Manager, address string, secure bool, page http.Handler) error {
	e.log = mgr.GetLogger().WithName("metrics")
	mux := http.NewServeMux()
	server := &manager.Server{
		Name:            "metrics",
		Server:          &http.Server{Addr: address, Handler: mux, ReadHeaderTimeout: 30 * time.Second, ErrorLog: log.New(serverLog{e}, "", 0)},
		ShutdownTimeout: new(5 * time.Second),
	}
	if !secure {
		mux.Handle("/metrics", page)
		return mgr.Add(server)
	}
	page, err := e.authorized(mgr, page)
	if err != nil {
		return fmt.Errorf("protect the metrics: %w", err)
	}
	mux.Handle("/metrics", page)
	return mgr.Add(overTLS{server})
}

// authorized asks the API server whose a request's token is, and whether they may get the path.
func (e *Endpoint) authorized(mgr manager.Manager, page http.Handler) (http.Handler, error) {
	filter, err := filters.WithAuthenticationAndAuthorization(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	type servedKey struct{}
	filtered, err := filter(e.log, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		*r.Context().Value(servedKey{}).(*bool) = true
		page.ServeHTTP(w, r)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served := false
		if filtered.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), servedKey{}, &served))); !served {
			e.refused.Store(&agentinfo.RefusedScrape{At: time.Now().UTC().Truncate(time.Second)})
		}
	}), err
}

// serverLog takes the server's own complaints, which alone tell of a scrape over plain HTTP.
type serverLog struct{ *Endpoint }

func (l serverLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("client sent an HTTP request to an HTTPS server")) {
		l.refused.Store(&agentinfo.RefusedScrape{At: time.Now().UTC().Truncate(time.Second), PlainHTTP: true})
	}
	l.log.V(1).Info(string(bytes.TrimSpace(line)))
	return len(line), nil
}

// overTLS serves with a certificate of its own making, which hides the token from the network.
type overTLS struct{ *manager.Server }

func (s overTLS) Start(ctx context.Context) error {
	chain, key, err := certutil.GenerateSelfSignedCertKey("localhost", nil, nil)
	if err != nil {
		return fmt.Errorf("make the metrics' certificate: %w", err)
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return fmt.Errorf("read the metrics' certificate: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Server.Server.Addr)
	if err != nil {
		return fmt.Errorf("serve the metrics; check --metrics-bind-address: %w", err)
	}
	s.Listener = tls.NewListener(listener, &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{certificate}})
	return s.Server.Start(ctx)
}
