package open_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/test/sandbox/prom"
)

// able opens the scene's source as one of the optional interfaces.
func able[T any](s *scene) T {
	s.Helper()
	source, ok := s.source().(T)
	if !ok {
		s.Fatalf("the source is not a %T", new(T))
	}
	return source
}

func TestThrottlingIsReadForOnePodAndOnlyItsWindow(t *testing.T) {
	s := newScene(t)
	idle := prom.Usage{Namespace: s.namespace, Pod: "api-0", Container: "idle", Throttled: prom.Flat(0), From: now.Add(-time.Hour), To: now}.Series()
	for _, series := range idle {
		for i := range series.Samples {
			series.Samples[i].Value = 7
		}
	}
	s.server.Add(t, idle...)
	s.add(prom.Usage{Pod: "api-0", Throttled: prom.Daily(0.1, 0.6, 23, 24)}, prom.Usage{Pod: "api-1", Throttled: prom.Flat(1)},
		prom.Usage{Pod: "api-0", Container: "unlimited", CPU: prom.Flat(1)})
	got, err := able[usage.ThrottleChecker](s).Throttled(t.Context(), s.namespace, "api-0", step, now)
	if want := map[string]size.Ratio{"app": 60 * size.Percent, "idle": 0}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAUsersQueryMayBeAScalarAVectorOrWrong(t *testing.T) {
	s := newScene(t)
	checker := able[usage.SLOChecker](s)
	for query, want := range map[string][]float64{"1+1": {2}, "vector(0.5)": {0.5}, "no_such_metric": nil} {
		if got, err := checker.Evaluate(t.Context(), s.namespace, query, now); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", query, got, err, want)
		}
	}
	if _, err := checker.Evaluate(t.Context(), s.namespace, "rate(", now); err == nil || usage.AsError(err).Cause != usage.CauseRejected {
		t.Errorf("a broken query gave %v", err)
	}
}

func TestTheCensusTellsWrongMatchersFromNoScrape(t *testing.T) {
	s := newScene(t)
	u := steady("api-0", 1, 1)
	u.WithPodSeries, u.Throttled = true, prom.Flat(0)
	s.add(u, steady("api-1", 1, 1))
	if got, err := able[usage.Inspector](s).Census(t.Context(), s.namespace, now); err != nil || got != (usage.Census{CPU: 2, Memory: 2, Throttle: 1}) {
		t.Errorf("got %+v, %v", got, err)
	}
	s.settings.Metrics.Prometheus.Matchers = map[string]string{"cluster": "mistyped"}
	if got, err := able[usage.Inspector](s).Census(t.Context(), "", now); err != nil || got.Memory != 0 || got.Unfiltered < 4 {
		t.Errorf("with a wrong matcher: got %+v, %v", got, err)
	}
	if got, err := able[usage.Inspector](s).Census(t.Context(), "", now.Add(-100*day)); err != nil || got != (usage.Census{}) {
		t.Errorf("before any scrape: got %+v, %v", got, err)
	}
}

func TestRetentionIsRead(t *testing.T) {
	if got, err := able[usage.Inspector](newScene(t)).Retention(t.Context()); err != nil || got != 3650*day {
		t.Errorf("got %v, %v", got, err)
	}
}
