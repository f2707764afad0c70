package open_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

// The servers here are a real Prometheus behind a proxy that refuses as others are reported to.

// refusing answers in the server's place where a test on the request's form holds.
func refusing(status int, body string, when func(r *http.Request) bool) func(http.ResponseWriter, *http.Request, http.Handler) {
	return func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		if r.ParseForm() != nil || when(r) {
			answering(status, body)(w, r)
			return
		}
		form := r.PostForm.Encode()
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(form)), int64(len(form))
		upstream.ServeHTTP(w, r)
	}
}

func rangeOf(r *http.Request) time.Duration {
	start, _ := strconv.Atoi(r.FormValue("start"))
	end, _ := strconv.Atoi(r.FormValue("end"))
	return time.Duration(end-start) * time.Second
}

const unknownParameter = `{"error":{"code":400,"message":"Unknown name \"partial_response\"","status":"INVALID_ARGUMENT","details":[{}]}}`

func TestOurParametersAreDroppedForAServerThatRefusesThem(t *testing.T) {
	s := newScene(t)
	s.add(steady(podOf("api", 0), 0.2, 300))
	var refused atomic.Int64
	s.behindProxy().set(refusing(http.StatusBadRequest, unknownParameter, func(r *http.Request) bool {
		return (r.Form.Has("partial_response") || r.Form.Has("deny_partial_response")) && refused.Add(1) > 0
	}))
	if s.expect(s.measure(), 200, 300); refused.Load() != 1 {
		t.Errorf("they were sent %d times", refused.Load())
	}
	// The user's own stays.
	s.settings.Metrics.Prometheus.QueryParameters = map[string]string{"partial_response": "false"}
	s.fails(s.measure(), usage.CauseRejected, "HTTP 400")
}

func TestOurParametersOutliveABadQuery(t *testing.T) {
	s := newScene(t)
	s.add(steady(podOf("api", 0), 0.2, 300))
	proxy, source := s.behindProxy(), s.source()
	checker, _ := source.(usage.SLOChecker)
	if _, err := checker.Evaluate(t.Context(), s.namespace, "rate(", now); err == nil || usage.AsError(err).Cause != usage.CauseRejected {
		t.Fatalf("got %v", err)
	}
	proxy.set(refusing(http.StatusForbidden, "", func(r *http.Request) bool { return r.FormValue("partial_response") != "false" }))
	s.expect(s.refreshed(source, cache.NewWindow(s.subjects()[0].Request().Spec), now), 200, 300)
}

func TestAnErrorObjectIsARejectionWhoseMessageIsLogged(t *testing.T) {
	s := newScene(t)
	proxy := s.behindProxy()
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		proxy.set(refusing(status, unknownParameter, func(*http.Request) bool { return true }))
		if r := s.measure(); r.Cause != usage.CauseRejected || !strings.Contains(fmt.Sprint(detail(r.Err)), `"INVALID_ARGUMENT": "Unknown name`) {
			t.Errorf("HTTP %d: got %+v (%v)", status, r.Measurement, detail(r.Err))
		}
	}
}

// threeServices have a day of noisy usage.
func threeServices(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	s.settings.Metrics.HistoryWindow = day
	for _, name := range []string{"api", "web", "shop"} {
		s.declare(v1alpha1.KindDeployment, name)
		s.add(between(noisy(podOf(name, 0)), -day-time.Hour, 0))
	}
	return s
}

func TestARefusalOfMuchDataMeansSmallerPiecesWhateverItsWords(t *testing.T) {
	s := threeServices(t)
	want, proxy := s.measureAll(), s.behindProxy()
	for body, status := range map[string]int{
		`{"status":"error","errorType":"422","error":"the deadline has passed"}`:   http.StatusUnprocessableEntity,
		`{"status":"error","errorType":"execution","error":"it took a minute"}`:    http.StatusUnprocessableEntity,
		`{"status":"error","errorType":"bad_data","error":"a quota of chunks"}`:    http.StatusBadRequest,
		`{"status":"error","errorType":"internal","error":"a store's byte limit"}`: http.StatusInternalServerError,
		"plain words": http.StatusUnprocessableEntity,
	} {
		var refused atomic.Int64
		proxy.set(refusing(status, body, func(r *http.Request) bool {
			var read time.Duration
			for _, w := range s.workloads {
				if strings.Contains(r.FormValue("query"), w.Name+"-|") || strings.Contains(r.FormValue("query"), w.Name+"-)") {
					read += rangeOf(r)
				}
			}
			return read > 13*time.Hour && refused.Add(1) > 0
		}))
		if s.sameUsage(want, s.measureAll()); refused.Load() == 0 {
			t.Errorf("%s: nothing was refused", body)
		}
	}
}

func TestALimitOnTheRangeIsLearnedOnceAndKeepsTheBatch(t *testing.T) {
	s := threeServices(t)
	want := s.measureAll()
	s.behindProxy().set(refusing(http.StatusBadRequest, "too long", func(r *http.Request) bool { return rangeOf(r) > 8*time.Hour }))
	source := s.source()
	for range 2 {
		f := &follower{source: source}
		f.join(s.subjects()...)
		s.queries.Store(0)
		s.sameUsage(want, f.refresh(s, now))
	}
	// Four pieces of four queries, and one for the last step.
	if got := s.queries.Load(); got != 17 {
		t.Errorf("the second read took %d queries", got)
	}
}

func TestAServerThatRefusesEveryPieceIsSoonLeftAlone(t *testing.T) {
	s := newScene(t)
	for n := range 60 {
		s.declare(v1alpha1.KindDeployment, fmt.Sprint("api", n))
	}
	proxy := s.behindProxy()
	for cause, c := range map[usage.Cause]struct {
		containing string
		most       int64
	}{usage.CauseRejected: {"", 3}, usage.CauseTooLarge: {"(api", 100}} {
		proxy.set(refusing(http.StatusUnprocessableEntity, "", func(r *http.Request) bool { return strings.Contains(r.FormValue("query"), c.containing) }))
		for _, r := range s.measureAll() {
			if r.Cause != cause {
				t.Fatalf("got %+v, want %s", r.Measurement, cause)
			}
		}
		if got := s.queries.Swap(0); got > c.most {
			t.Errorf("%s after %d queries", cause, got)
		}
	}
}

func TestVictoriaMetricsOwnLimitsMeanSmallerPieces(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"-search.maxSamplesPerQuery=3500", "-search.maxPointsPerTimeseries=100"} {
		s := sceneAt(t, prom.New(t, prom.Options{VictoriaMetrics: true, Flags: []string{flag}}))
		s.settings.Metrics.HistoryWindow = day
		for i, name := range []string{"api", "web", "shop"} {
			s.declare(v1alpha1.KindDeployment, name)
			s.add(between(steady(podOf(name, 0), 0.25, float64(i+1)), -day-time.Hour, 0))
		}
		for i, r := range s.measureAll() {
			if c := s.expect(r, 250, int64(i+1)); c.CPU.Points != 288 || s.queries.Load() <= 5 {
				t.Errorf("%s: %d points in %d queries", flag, c.CPU.Points, s.queries.Load())
			}
		}
	}
}
