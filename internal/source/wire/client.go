// Package wire holds what every HTTP metrics backend shares: a client with
// limits, and the words for its failures.
package wire

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"

	"attune.io/attune/internal/usage"
)

// Limits bound what one backend may be asked and may answer. Zero values take
// the defaults.
type Limits struct {
	// Timeout is for one request, not counting its wait for the rate limit.
	Timeout time.Duration
	// QPS and Burst limit the rate of requests.
	QPS   float64
	Burst int
	// MaxResponseBytes is counted after decompression.
	MaxResponseBytes int64
	// MaxSeries is the most series of one signal that a workload may have.
	MaxSeries int

	// shared is set by Rates.
	shared *rate.Limiter
}

// The default limits.
const (
	DefaultTimeout          = 5 * time.Minute
	DefaultQPS              = 10
	DefaultBurst            = 20
	DefaultMaxResponseBytes = 32 << 20
	DefaultMaxSeries        = 5000
)

// WithDefaults fills in what is not set.
func (l Limits) WithDefaults() Limits {
	return Limits{
		Timeout:          cmp.Or(max(l.Timeout, 0), DefaultTimeout),
		QPS:              cmp.Or(max(l.QPS, 0), DefaultQPS),
		Burst:            cmp.Or(max(l.Burst, 0), DefaultBurst),
		MaxResponseBytes: cmp.Or(max(l.MaxResponseBytes, 0), DefaultMaxResponseBytes),
		MaxSeries:        cmp.Or(max(l.MaxSeries, 0), DefaultMaxSeries),
		shared:           l.shared,
	}
}

// Observer is told of each finished request: what it asked for, how long it
// took, and its *usage.Error or nil.
type Observer func(kind string, took time.Duration, err error)

// Pacer runs one backend's requests within its rate limit and timeout, and the
// memory budget that all backends share.
type Pacer struct {
	limiter *rate.Limiter
	timeout time.Duration
	observe Observer
}

// NewPacer returns a Pacer. The observer may be nil.
func NewPacer(limits Limits, observe Observer) *Pacer {
	limits = limits.WithDefaults()
	return &Pacer{limits.limiter(), limits.Timeout, observe}
}

// Do waits for its turn, then runs one request. The query, if it has one, is for
// the context's debug log.
func (p *Pacer) Do(ctx context.Context, kind, query string, request func(context.Context) error) error {
	if err := p.limiter.Wait(ctx); err != nil {
		return timedOut("the backend", err)
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	ctx, free := answers.open(ctx)
	defer free()
	start := time.Now()
	err := request(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errOverBudget) {
		err = TooLarge("the backend", errOverBudget)
	}
	if failure, ok := errors.AsType[*usage.Error](err); ok {
		// Several requests may share one failure.
		own := *failure
		own.Query, err = query, &own
	}
	took := time.Since(start)
	if p.observe != nil {
		p.observe(kind, took, err)
	}
	logger := logr.FromContextOrDiscard(ctx).V(1)
	if err != nil {
		logger.Info("A query failed", "kind", kind, "query", query, "took", took.String(), "error", err.Error())
	} else {
		logger.Info("Queried", "kind", kind, "query", query, "took", took.String())
	}
	return err
}

// NewClient returns a client that stops reading at the size limit. It follows
// only redirects that keep the method and the origin, so credentials stay where
// they were meant to go.
func NewClient(transport http.RoundTripper, limits Limits) *http.Client {
	return &http.Client{
		Transport: sizeLimit{transport, limits.WithDefaults().MaxResponseBytes},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if len(via) > 3 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

type sizeLimit struct {
	next  http.RoundTripper
	bytes int64
}

func (s sizeLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, s.bytes)
	}
	return response, err
}

// CloseIdle drops a transport's idle connections, if it keeps any.
func CloseIdle(transport http.RoundTripper) {
	if pool, ok := transport.(interface{ CloseIdleConnections() }); ok {
		pool.CloseIdleConnections()
	}
}
