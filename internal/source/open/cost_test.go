package open_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

// cost is what following some workloads asks of a Prometheus.
type cost struct {
	coldQueries, hourQueries int64
	coldSamples, hourSamples float64
	coldTime                 time.Duration
}

var samplesStatistic = regexp.MustCompile(`"totalQueryableSamples":(\d+)`)

// meter adds up the samples that Prometheus says each query read.
type meter struct{ samples atomic.Int64 }

func (m *meter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if found := samplesStatistic.FindSubmatch(body[max(0, len(body)-500):]); found != nil {
		count, _ := strconv.ParseInt(string(found[1]), 10, 64)
		m.samples.Add(count)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

// costOf follows workloads of two pods, with CPU limits, for a cold start on a
// week of usage and then an hour.
func costOf(tb testing.TB, namespaces, workloadsEach int, interval time.Duration) (c cost) {
	tb.Helper()
	s := sceneAt(tb, prom.New(tb, prom.Options{}))
	read := &meter{}
	s.settings.Metrics.Prometheus.QueryParameters = map[string]string{"stats": "all"}
	s.options.Route = func(context.Context, string) (open.Route, error) { return open.Route{Transport: read}, nil }
	f := &follower{source: s.source()}
	for range namespaces {
		one := sceneAt(tb, s.server)
		for i := range workloadsEach {
			name := fmt.Sprint("checkout-service-", i)
			one.declare(v1alpha1.KindDeployment, name)
			for n := range 2 {
				u := between(noisy(podOf(name, n)), -7*day-2*time.Hour, 0)
				limit := between(prom.Usage{Pod: u.Pod, Throttled: prom.Flat(0.1), Interval: interval}, -2*time.Hour, 0)
				u.Interval = interval
				one.add(u, limit)
			}
		}
		f.join(one.subjects()...)
	}
	follow := func(from, to time.Duration) (queries int64, samples float64) {
		for at := from; at <= to; at += step {
			for _, r := range f.refresh(s, now.Add(at)) {
				if cpu := s.app(r).CPU; cpu.Points != 2016 || cpu.Throttled == 0 {
					tb.Fatalf("got %+v", cpu)
				}
			}
		}
		return s.queries.Swap(0), float64(read.samples.Swap(0))
	}
	start := time.Now()
	c.coldQueries, c.coldSamples = follow(-time.Hour, -time.Hour)
	c.coldTime = time.Since(start)
	c.hourQueries, c.hourSamples = follow(-time.Hour+step, 0)
	return c
}

func TestASteadyHourReadsAThirtiethOfAColdStart(t *testing.T) {
	t.Parallel()
	if c := costOf(t, 3, 3, time.Minute); c.coldQueries != 5 || c.hourQueries != 60 || c.hourSamples == 0 || 30*c.hourSamples > c.coldSamples {
		t.Errorf("got %+v", c)
	}
}

func TestMarksAddUnderAFifthToTheSamplesRead(t *testing.T) {
	s := newScene(t)
	read := &meter{}
	s.settings.Metrics.Prometheus.QueryParameters = map[string]string{"stats": "all"}
	s.options.Route = func(context.Context, string) (open.Route, error) { return open.Route{Transport: read}, nil }
	u := aWeekOf(0.5, 100)
	u.Throttled, u.Waiting, u.OOMEvents = prom.Flat(0.1), prom.Flat(0.05), prom.Flat(0)
	s.add(u)
	spec := s.subjects()[0].Request().Spec
	samplesRead := func(noMarks bool) float64 {
		spec.NoMarks = noMarks
		query := usage.Query{Sampling: spec.Sampling, Range: usage.Window(now, spec.History, step), Workloads: []usage.Workload{spec.Workload}}
		if _, err := s.source().Read(t.Context(), query); err != nil {
			t.Fatal(err)
		}
		return float64(read.samples.Swap(0))
	}
	more := samplesRead(false)/samplesRead(true) - 1
	if t.Logf("%.1f%% more, at one scrape a minute", 100*more); !(more > 0 && more <= 0.2) {
		t.Fail()
	}
}

// BenchmarkAThousandWorkloads takes minutes, mostly to write the samples.
func BenchmarkAThousandWorkloads(b *testing.B) {
	for b.Loop() {
		c := costOf(b, 10, 100, step)
		b.ReportMetric(float64(c.coldQueries), "cold-queries")
		b.ReportMetric(c.coldSamples, "cold-samples")
		b.ReportMetric(c.coldTime.Seconds(), "cold-seconds")
		b.ReportMetric(float64(c.hourQueries), "hour-queries")
		b.ReportMetric(c.hourSamples, "hour-samples")
	}
}
