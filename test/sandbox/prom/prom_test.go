package prom_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"attune.io/attune/test/sandbox/prom"
)

func query(t *testing.T, s *prom.Server, expression string, at time.Time) (model.Vector, error) {
	t.Helper()
	client, err := api.NewClient(api.Config{Address: s.URL})
	if err != nil {
		t.Fatal(err)
	}
	result, _, _, err := promv1.NewAPI(client).Query(t.Context(), expression, at)
	vector, _ := result.(model.Vector)
	return vector, err
}

func expect(t *testing.T, s *prom.Server, expression string, at time.Time, want float64) {
	t.Helper()
	got, err := query(t, s, expression, at)
	if err != nil || len(got) != 1 || math.Abs(float64(got[0].Value)-want) > 1e-6 {
		t.Errorf("%s = %v, %v; want %v", expression, got, err, want)
	}
}

func TestAnyPastCanBeWrittenAtAnyTimeAndSurvivesARestart(t *testing.T) {
	for name, options := range map[string]prom.Options{
		"Prometheus":      {PathPrefix: "/prometheus"},
		"VictoriaMetrics": {VictoriaMetrics: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := prom.New(t, options)
			now := time.Now()
			monthAgo := now.Add(-30 * 24 * time.Hour).Truncate(24 * time.Hour)
			s.AddUsage(t, prom.Usage{
				Namespace: "shop", Pod: "web", Container: "app", WithPodSeries: true,
				CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), Throttled: prom.Flat(0.8),
			})
			s.AddUsage(t, prom.Usage{
				Namespace: "shop", Pod: "old", Container: "app",
				CPU: prom.Daily(0.2, 0.4, 14, 15), From: monthAgo, To: monthAgo.Add(24 * time.Hour),
			})
			check := func() {
				expect(t, s, `rate(container_cpu_usage_seconds_total{container="app"}[5m])`, now, 0.2)
				expect(t, s, `count(container_memory_working_set_bytes)`, now, 3)
				expect(t, s, `container_memory_working_set_bytes{container="app"}`, now, 500*prom.Mi)
				expect(t, s, `rate(container_cpu_cfs_throttled_periods_total{container="app"}[5m])`, now, 8)
				expect(t, s, `rate(container_cpu_usage_seconds_total{pod="old"}[5m])`, monthAgo.Add(15*time.Hour), 0.4)
			}
			check()
			if err := s.Stop(); err != nil {
				t.Fatal(err)
			}
			if _, err := query(t, s, "1", now); err == nil {
				t.Error("a stopped server answered")
			}
			if err := s.Resume(t.Context()); err != nil {
				t.Fatal(err)
			}
			check()
		})
	}
}

func TestFlagsEarlierSamplesAndDeletion(t *testing.T) {
	t.Parallel()
	s := prom.New(t, prom.Options{Flags: []string{"--query.max-samples=50"}})
	now := time.Now().Truncate(time.Minute)
	for _, from := range []time.Time{now.Add(-time.Hour), now.Add(-48 * time.Hour)} {
		s.Add(t, prom.Series{Name: "load", Samples: prom.Sampled(from, from.Add(time.Hour), time.Minute, prom.Flat(7))})
	}
	expect(t, s, "load", now.Add(-47*time.Hour), 7)
	if _, err := query(t, s, "max_over_time(load[1h])", now); err == nil || !strings.Contains(err.Error(), "too many samples") {
		t.Errorf("got %v, want the sample limit to apply", err)
	}
	if err := s.Delete(t.Context(), "load"); err != nil {
		t.Fatal(err)
	}
	expect(t, s, "absent(load)", now, 1)
}
