// Package datadog reads usage from Datadog's timeseries API. It needs one
// endpoint, so it does without the official client, whose package for that
// endpoint holds the whole API.
package datadog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

const backend = "Datadog"

// AppKey is the key of a Secret that holds the application key.
const AppKey = "app-key"

// Keys authenticate a query, which needs both.
type Keys struct{ API, Application string }

// Config says which organisation and cluster to read.
type Config struct {
	// Address is the API's root, as from Address.
	Address string
	// Cluster is the value of kube_cluster_name, or empty for any.
	Cluster string
	Keys    *credential.Cached[Keys]

	// Transport is required. It is where the dial guard goes.
	Transport http.RoundTripper
	Limits    wire.Limits
	Observe   wire.Observer
	Now       func() time.Time
}

// Address returns the API of a site, unless the process was given another.
func Address(site, override string) string {
	return cmp.Or(strings.TrimRight(strings.TrimSpace(override), "/"), "https://api."+site)
}

// Source is a usage.Source, RecentReader, StrainReader, ThrottleChecker and ClusterCounter.
type Source struct {
	config Config
	client *http.Client
	pacer  *wire.Pacer
	quota  quota
}

var _ interface {
	usage.Source
	usage.RecentReader
	usage.StrainReader
	usage.ThrottleChecker
	usage.ClusterCounter
} = (*Source)(nil)

// New makes no request.
func New(config Config) *Source {
	keyed := credential.Headers(config.Transport, config.Keys, func(header http.Header, keys Keys) {
		header.Set("DD-API-KEY", keys.API)
		header.Set("DD-APPLICATION-KEY", keys.Application)
	})
	return &Source{
		config: config, client: wire.NewClient(keyed, config.Limits),
		pacer: wire.NewPacer(config.Limits, config.Observe), quota: quota{now: config.Now},
	}
}

// Close drops idle connections.
func (s *Source) Close() { wire.CloseIdle(s.config.Transport) }

// Lag allows for the time that Datadog's agent and intake take.
func (*Source) Lag() time.Duration { return 5 * time.Minute }

// query asks for the buckets that start from one time up to, but not including, another.
func (s *Source) query(ctx context.Context, kind, query string, from, until time.Time) (found []series, err error) {
	form := url.Values{"query": {query}, "from": {strconv.FormatInt(from.Unix(), 10)}, "to": {strconv.FormatInt(until.Unix()-1, 10)}}
	// A second try is for a limit that resets within moments.
	for range 2 {
		if err := s.quota.await(ctx); err != nil {
			return nil, err
		}
		err = s.pacer.Do(ctx, kind, query, func(ctx context.Context) (err error) {
			found, err = s.get(ctx, form)
			return err
		})
		if err == nil || !s.quota.spent() {
			break
		}
	}
	return found, err
}

func (s *Source) get(ctx context.Context, form url.Values) ([]series, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.config.Address+"/api/v1/query?"+form.Encode(), http.NoBody)
	if err != nil {
		return nil, &usage.Error{Cause: usage.CauseConfig, Problem: "the Datadog address is not a URL", Fix: "correct DD_API_URL, or unset it"}
	}
	request.Header.Set("Accept", "application/json")
	// With this, a request that a rotated key failed is sent again.
	request.GetBody = func() (io.ReadCloser, error) { return http.NoBody, nil }
	response, err := s.client.Do(request)
	if err != nil {
		return nil, wire.NoResponse(backend, errors.Unwrap(err))
	}
	defer response.Body.Close()
	s.quota.note(response)
	detail := fmt.Errorf("HTTP %d; query: %.2000s", response.StatusCode, form.Get("query"))
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response.StatusCode, detail)
	}
	body, err := wire.ReadAll(ctx, response.Body)
	if err == nil {
		err = wire.Hold(ctx, decodedSize(body))
	}
	if err != nil {
		return nil, wire.BrokenBody(backend, err)
	}
	found, failure := decode(body)
	if failure != nil {
		failure.Detail = detail
		return nil, failure
	}
	return found, nil
}

func refusal(status int, detail error) *usage.Error {
	failure := wire.BadStatus(backend, status, detail)
	switch status {
	case http.StatusUnauthorized:
		failure.Fix = "check that the API key is current, and belongs to this site"
	case http.StatusForbidden:
		failure.Fix = "check that both keys are current and belong to this site, and that the application key has timeseries_query"
	case http.StatusTooManyRequests:
		failure.Fix = "wait for the limit to reset, raise queryStep, or ask Datadog to raise the organisation's limit"
	case http.StatusRequestURITooLong:
		return wire.TooLarge(backend, detail)
	default:
		return failure
	}
	failure.Problem = fmt.Sprintf("datadog API returned %d (%s)", status, strings.ToLower(http.StatusText(status)))
	return failure
}
