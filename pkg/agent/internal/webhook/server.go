package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"attune.io/attune/pkg/agent/internal/certs"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

// drainTimeout is the longest that the API server waits for an answer.
const drainTimeout = 10 * time.Second

// Server serves the webhooks on every replica. It listens only once a webhook
// configuration exists, so an agent without one needs no port and no Secret.
type Server struct {
	Address string
	// Handlers holds each webhook by name. Its path is /NAME.
	Handlers map[string]admission.Handler
	Keeper   *certs.Keeper
	Metrics  *telemetry.Admissions

	listening atomic.Bool
}

// Start serves until the context ends, and then finishes the open requests.
func (s *Server) Start(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-s.Keeper.Serving():
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Address)
	if err != nil {
		return fmt.Errorf("serve the webhooks; choose a free port with --webhook-bind-address: %w", err)
	}
	mux := http.NewServeMux()
	for name, handler := range s.Handlers {
		mux.Handle("POST /"+name, &admission.Webhook{Handler: s.measured(name, handler)})
	}
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: drainTimeout, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ErrorLog:    slog.NewLogLogger(logr.ToSlogHandler(logr.FromContextOrDiscard(ctx)), slog.LevelInfo),
	}
	s.listening.Store(true)
	secure := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.Keeper.Certificate, NextProtos: []string{"h2", "http/1.1"}}
	return (&manager.Server{Name: "webhooks", Server: server, Listener: tls.NewListener(listener, secure), ShutdownTimeout: new(drainTimeout)}).Start(ctx)
}

// NeedLeaderElection is false: the Service sends requests to every replica.
func (*Server) NeedLeaderElection() bool { return false }

// Ready is a readiness check. It passes once the API server can call the
// webhooks, or has none to call.
func (s *Server) Ready(*http.Request) error {
	if err := s.Keeper.Ready(); err != nil {
		return err
	}
	select {
	case <-s.Keeper.Serving():
		if !s.listening.Load() {
			return errors.New("not listening yet")
		}
	default:
	}
	return nil
}

func (s *Server) measured(name string, handler admission.Handler) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		began := time.Now()
		response := handler.Handle(ctx, request)
		s.Metrics.Answered(name, response.Allowed, time.Since(began))
		return response
	}
}
