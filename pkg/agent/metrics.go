package agent

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

func (p *parts) addMetricsServer() error {
	if p.flags.metricsAddress == off {
		return nil
	}
	var page http.Handler = &telemetry.Page{
		Registered: prometheus.Gatherers{p.metrics.Registry, ctrlmetrics.Registry},
		Gauges: telemetry.Gauges{
			Cache: p.cache, Dependencies: p.dependencies, Leads: p.leads, Shard: p.flags.shard.Shard,
			Stalled: func() bool { return p.progress.Stalled() != "" },
		},
	}
	mux := http.NewServeMux()
	server := &manager.Server{
		Name:            "metrics",
		Server:          &http.Server{Addr: p.flags.metricsAddress, Handler: mux, ReadHeaderTimeout: 30 * time.Second, ErrorLog: log.New(serverLog{p}, "", 0)},
		ShutdownTimeout: new(5 * time.Second),
	}
	if !p.flags.secureMetrics {
		mux.Handle("/metrics", page)
		return p.manager.Add(server)
	}
	page, err := p.authorized(page)
	if err != nil {
		return fmt.Errorf("protect the metrics: %w", err)
	}
	mux.Handle("/metrics", page)
	return p.manager.Add(overTLS{server})
}

// authorized asks the API server whose a request's token is, and whether they may get the path.
func (p *parts) authorized(page http.Handler) (http.Handler, error) {
	filter, err := filters.WithAuthenticationAndAuthorization(p.manager.GetConfig(), p.manager.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	type servedKey struct{}
	filtered, err := filter(p.Logger.WithName("metrics"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		*r.Context().Value(servedKey{}).(*bool) = true
		page.ServeHTTP(w, r)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served := false
		if filtered.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), servedKey{}, &served))); !served {
			p.refusedScrape.Store(&agentinfo.RefusedScrape{At: time.Now().UTC().Truncate(time.Second)})
		}
	}), err
}

// serverLog takes the server's own complaints, which alone tell of a scrape over plain HTTP.
type serverLog struct{ *parts }

func (l serverLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("client sent an HTTP request to an HTTPS server")) {
		l.refusedScrape.Store(&agentinfo.RefusedScrape{At: time.Now().UTC().Truncate(time.Second), PlainHTTP: true})
	}
	l.Logger.WithName("metrics").V(1).Info(string(bytes.TrimSpace(line)))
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
