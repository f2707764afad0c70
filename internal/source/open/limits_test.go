package open_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

func (s *scene) sameUsage(want, got []open.Result) {
	s.Helper()
	for i := range want {
		if diff := cmp.Diff(s.app(want[i]), s.app(got[i])); diff != "" {
			s.Errorf("%s:\n%s", s.workloads[i], diff)
		}
	}
}

func TestLowLimitsMeanSmallerPiecesAndTheSameAnswer(t *testing.T) {
	roomy := newScene(t)
	tight := sceneAt(t, prom.New(t, prom.Options{Flags: []string{"--query.max-samples=300"}}))
	for _, s := range []*scene{roomy, tight} {
		for _, name := range []string{"api", "web", "shop"} {
			s.declare(v1alpha1.KindDeployment, name)
			s.add(between(noisy(podOf(name, 0)), -day, 0), between(noisy(podOf(name, 1)), -day, 0))
		}
		s.settings.Metrics.HistoryWindow = day
	}
	want := roomy.measureAll()
	whole := roomy.queries.Swap(0)
	tight.sameUsage(want, tight.measureAll())
	roomy.options.Limits.MaxResponseBytes = 3000
	roomy.sameUsage(want, roomy.measureAll())
	if whole != 5 || tight.queries.Load() <= whole || roomy.queries.Load() <= whole {
		t.Errorf("%d queries with no limit, %d with few samples, %d with few bytes", whole, tight.queries.Load(), roomy.queries.Load())
	}

	// A workload that does not fit even at one step fails alone.
	tight.declare(v1alpha1.KindDeployment, "huge")
	var pods []prom.Usage
	for i := range 320 {
		pods = append(pods, between(steady(podOf("huge", i), 1, 1), -step, 0))
	}
	tight.add(pods...)
	got := tight.measureAll()
	tight.sameUsage(want, got)
	if got[3].Cause != usage.CauseTooLarge || !strings.Contains(got[3].Message, "--query.max-samples") {
		t.Errorf("got %+v", got[3].Measurement)
	}
}

func TestQueriesArePostedAndDoNotGrowWithPods(t *testing.T) {
	s := newScene(t)
	var sent atomic.Int64
	s.behindProxy().set(func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		if r.Method != http.MethodPost || len(r.RequestURI) > 100 {
			http.Error(w, "URI too long", http.StatusRequestURITooLong)
			return
		}
		sent.Add(r.ContentLength)
		upstream.ServeHTTP(w, r)
	})
	s.settings.Metrics.HistoryWindow = 6 * time.Hour
	s.add(steady(podOf("api", 0), 0.1, 100))
	s.expect(s.measure(), 100, 100)
	withOne := sent.Swap(0)

	var past []prom.Usage
	for i := range 2000 {
		from := -6*time.Hour + time.Duration(i%70)*step
		past = append(past, between(steady(podOf("api", i+1), 0.3, 300), from, from+step))
	}
	s.add(past...)
	s.expect(s.measure(), 300, 300)
	if sent.Load() != withOne {
		t.Errorf("sent %d bytes for 2,001 pods and %d for one", sent.Load(), withOne)
	}
}

func TestTheSeriesCapIsForEachWorkload(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindDeployment, "api", "web", "big")
	for name, pods := range map[string]int{"api": 3, "web": 3, "big": 4} {
		for i := range pods {
			s.add(steady(podOf(name, i), 0.1, 100))
		}
	}
	s.settings.Metrics.PodAggregation, s.options.Limits.MaxSeries = v1alpha1.AggregationNone, 3
	for i, r := range s.measureAll() {
		s.expect(r, 100, 100)
		if want := i == 2; r.Evidence.Capped != want || (r.Cause == usage.CauseSeriesCapped) != want {
			t.Errorf("%s: got %+v", s.workloads[i], r.Measurement)
		}
	}
}

func TestVictoriaMetricsTakesABatchOfLongNames(t *testing.T) {
	t.Parallel()
	s := sceneAt(t, prom.New(t, prom.Options{VictoriaMetrics: true}))
	var pods []prom.Usage
	for i := range 120 {
		name := fmt.Sprintf("%s-%03d", strings.Repeat("n", 40), i)
		s.declare(v1alpha1.KindDeployment, name)
		pods = append(pods, between(steady(podOf(name, 0), 0.25, float64(i+1)), -7*time.Hour, 0))
	}
	s.add(pods...)
	s.settings.Metrics.HistoryWindow = 6 * time.Hour
	for i, r := range s.measureAll() {
		s.expect(r, 250, int64(i+1))
	}
}

func TestAPathPrefixAndAQueryStringAreKept(t *testing.T) {
	t.Parallel()
	s := sceneAt(t, prom.New(t, prom.Options{PathPrefix: "/prometheus"}))
	s.add(steady(podOf("api", 0), 0.2, 300))
	s.behindProxy().set(func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		if r.URL.RawQuery != "dedup=true&tenant=a%26b" || r.Header.Get("X-Scope-OrgID") != "shop" {
			http.Error(w, "no tenant", http.StatusUnauthorized)
			return
		}
		upstream.ServeHTTP(w, r)
	})
	p := &s.settings.Metrics.Prometheus
	base := p.Address
	p.Headers, p.QueryParameters = map[string]string{"X-Scope-OrgID": "shop\n"}, map[string]string{"dedup": "true"}
	for _, ending := range []string{"?tenant=a%26b", "/?tenant=a%26b"} {
		p.Address = base + ending
		r := s.measure()
		s.expect(r, 200, 300)
		if err := able[usage.Inspector](s).Ping(t.Context()); err != nil || r.Evidence.Query.Address != base {
			t.Errorf("%s: ping gave %v; the evidence names %s", ending, err, r.Evidence.Query.Address)
		}
	}
}
