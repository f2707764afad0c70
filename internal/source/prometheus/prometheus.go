// Package prometheus reads usage from Prometheus and the servers that speak its
// query API.
package prometheus

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

const backend = "Prometheus"

var queryEndpoint = regexp.MustCompile(`/api/v1(/query(_range)?)?/?$`)

// Config says where a server is and how its series are named.
type Config struct {
	// Address may carry a path prefix and a query string.
	Address string
	// Headers and Parameters go on every request.
	Headers, Parameters map[string]string
	// Matchers go on every selector.
	Matchers map[string]string
	// The label names default to namespace, pod and container.
	NamespaceLabel, PodLabel, ContainerLabel string
	// CPUCounter and WorkingSet default to cAdvisor's names.
	CPUCounter, WorkingSet string
	// CPUMetric and MemoryMetric name recorded metrics, in cores and bytes.
	CPUMetric, MemoryMetric string

	// Transport is required. It is where the dial guard and credentials go.
	Transport http.RoundTripper
	// Authenticated is set if it adds credentials, and Signed if those are SigV4.
	Authenticated, Signed bool
	// These name the Secrets whose content it adds, if any.
	TokenSecret, BasicAuthSecret, HeadersSecret string

	Limits  wire.Limits
	Observe wire.Observer
}

// Source is a usage.Source with all of the optional interfaces.
type Source struct {
	config  Config
	address *url.URL
	http    *http.Client
	pacer   *wire.Pacer
	// display is the address without credentials or parameters.
	display string
	// whole goes into the form of every query, until the server refuses it.
	whole        url.Values
	refusesWhole atomic.Bool
	// longestRange is a time.Duration that the server has taken after it refused more, or 0.
	longestRange atomic.Int64
	kills        killDates
}

var _ interface {
	usage.Source
	usage.PinningReader
	usage.RecentReader
	usage.StrainReader
	usage.ThrottleChecker
	usage.SLOChecker
	usage.Inspector
	usage.ClusterCounter
	usage.NodePricer
} = (*Source)(nil)

// New checks the address. It makes no request.
func New(config Config) (*Source, error) {
	address, err := url.Parse(strings.TrimSpace(config.Address))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, &usage.Error{
			Cause: usage.CauseConfig, Problem: "the Prometheus address is not an http or https URL",
			Fix: "set one such as http://prometheus-server.monitoring:80",
		}
	}
	parameters := address.Query()
	for name, value := range config.Parameters {
		parameters.Set(name, value)
	}
	whole := askForWholeAnswers(parameters)
	// The query endpoint is often pasted in place of the server's root.
	address.Path = queryEndpoint.ReplaceAllString(address.Path, "")
	address.RawQuery, address.Fragment = parameters.Encode(), ""
	config.Limits = config.Limits.WithDefaults()
	config.NamespaceLabel = cmp.Or(config.NamespaceLabel, "namespace")
	config.PodLabel = cmp.Or(config.PodLabel, "pod")
	config.ContainerLabel = cmp.Or(config.ContainerLabel, "container")
	config.CPUCounter, config.WorkingSet = cmp.Or(config.CPUCounter, cpuMetric), cmp.Or(config.WorkingSet, memoryMetric)
	display := url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimRight(address.Path, "/")}
	return &Source{
		config: config, address: address, http: wire.NewClient(config.Transport, config.Limits),
		pacer: wire.NewPacer(config.Limits, config.Observe), display: display.String(), whole: whole,
	}, nil
}

// askForWholeAnswers returns the parameters without which Thanos and
// VictoriaMetrics answer from part of their stores. The user's own value wins,
// and an empty one leaves the parameter out.
func askForWholeAnswers(own url.Values) url.Values {
	whole := url.Values{"partial_response": {"false"}, "deny_partial_response": {"1"}}
	for name := range whole {
		if own.Has(name) {
			whole.Del(name)
		}
		if own.Get(name) == "" {
			own.Del(name)
		}
	}
	return whole
}

// Close drops idle connections.
func (s *Source) Close() { wire.CloseIdle(s.config.Transport) }

// query posts a query and hands each series of the result to visit. It returns
// the server's reasons to think that data is missing.
func (s *Source) query(ctx context.Context, kind, endpoint string, form url.Values, visit visitor) (warnings []string, err error) {
	err = s.pacer.Do(ctx, kind, form.Get("query"), func(ctx context.Context) error {
		r, err := s.post(ctx, endpoint, form, visit)
		if err != nil {
			return err
		}
		if failure := checkResponse(r.status, r.answer.firstByte, r.answer, r.decodeErr); failure != nil {
			return s.withContext(failure, r.answer, form.Get("query"))
		}
		warnings = dataWarnings(r.answer)
		return nil
	})
	return warnings, err
}

// post asks for a whole answer, unless the server takes a query only without those
// parameters, as Google's does.
func (s *Source) post(ctx context.Context, endpoint string, form url.Values, visit visitor) (reply, error) {
	if len(s.whole) > 0 && !s.refusesWhole.Load() {
		asked := maps.Clone(form)
		maps.Copy(asked, s.whole)
		if r, err := s.send(ctx, http.MethodPost, endpoint, asked, visit); err != nil || r.status != http.StatusBadRequest {
			return r, err
		}
	}
	r, err := s.send(ctx, http.MethodPost, endpoint, form, visit)
	// A partial answer shows that the parameters were understood.
	if r.status == http.StatusOK && len(dataWarnings(r.answer)) == 0 {
		s.refusesWhole.Store(true)
	}
	return r, err
}

func (s *Source) send(ctx context.Context, method, endpoint string, form url.Values, visit visitor) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.address.JoinPath(endpoint).String(), strings.NewReader(form.Encode()))
	if err != nil {
		return reply{}, wire.NoResponse(backend, err)
	}
	for name, value := range s.config.Headers {
		request.Header.Set(name, strings.TrimSpace(value))
	}
	request.Host = request.Header.Get("Host")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "application/json")
	if request.URL.Scheme == "http" {
		// Plain HTTP is for a nearby server, whose time matters more than bytes.
		request.Header.Set("Accept-Encoding", "identity")
	}
	// Marks the POST as safe to resend on a connection that has gone stale.
	request.Header["Idempotency-Key"] = nil

	response, err := s.http.Do(request)
	if err != nil {
		// The URL may hold a credential among its parameters.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return reply{}, noResponse(err)
	}
	defer response.Body.Close()
	r := reply{status: response.StatusCode}
	hold := func(bytes int) error { return wire.Hold(ctx, bytes) }
	if r.answer, r.decodeErr = decode(response.Body, hold, visit); r.answer.readErr != nil && r.status == http.StatusOK {
		return reply{}, wire.BrokenBody(backend, r.answer.readErr)
	}
	return r, nil
}

// reply is what is left of a response once its series have been visited.
type reply struct {
	status    int
	answer    responseMeta
	decodeErr error
}

func seconds(millis int64) string { return strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64) }
