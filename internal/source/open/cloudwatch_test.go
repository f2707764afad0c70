package open_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/test/backends"
)

func TestCloudWatchSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		edit  func(*scene, *backends.CloudWatch)
		cause usage.Cause
		says  string
	}{
		{func(_ *scene, c *backends.CloudWatch) { c.Basic = true }, usage.CauseConfig, "enhanced observability"},
		{func(_ *scene, c *backends.CloudWatch) { c.Undeclared = []string{"pod_cpu_usage_total"} }, usage.CauseConfig, "not the pod_cpu_usage_total"},
		{func(_ *scene, c *backends.CloudWatch) { c.Undeclared = []string{"pod_memory_utilization"} }, usage.CauseConfig, "not the pod_memory_utilization"},
		{func(_ *scene, c *backends.CloudWatch) { c.Undeclared = []string{"container_cpu_utilization"} }, usage.CauseConfig, "container_cpu_utilization"},
		{func(s *scene, _ *backends.CloudWatch) {
			s.configure("", "cloudwatch: {region: eu-west-1, clusterName: other}")
		}, usage.CauseNoSamples, "no samples"},
		{func(s *scene, _ *backends.CloudWatch) { s.settings.Metrics.QueryStep = 90 * time.Second }, usage.CauseConfig, "multiple of 1m"},
		{func(s *scene, _ *backends.CloudWatch) {
			s.settings.Metrics.QueryStep, s.settings.Metrics.HistoryWindow = time.Minute, 16*day
		}, usage.CauseConfig, "multiple of 5m"},
		{func(s *scene, _ *backends.CloudWatch) { s.settings.Metrics.HistoryWindow = 67 * day }, usage.CauseConfig, "multiple of 1h"},
		{func(_ *scene, c *backends.CloudWatch) { c.Status = "PartialData" }, usage.CausePartial, "nothing is lowered"},
		{func(_ *scene, c *backends.CloudWatch) { c.Status = "Forbidden" }, usage.CauseForbidden, "cloudwatch:GetMetricData"},
		{func(_ *scene, c *backends.CloudWatch) { c.Status = "InternalError" }, usage.CauseServer, "inside an HTTP 200"},
		{func(_ *scene, c *backends.CloudWatch) { c.Message = "MaxMetricsExceeded" }, usage.CauseSeriesCapped, "nothing is lowered"},
		{func(s *scene, _ *backends.CloudWatch) { s.options.Limits.MaxSeries = 1 }, usage.CauseSeriesCapped, "nothing is lowered"},
		{func(_ *scene, c *backends.CloudWatch) { c.Reader = backends.Assumed }, usage.CauseForbidden, "AccessDeniedException"},
		{func(_ *scene, c *backends.CloudWatch) {
			c.Break(backends.AWSError(http.StatusBadRequest, "Throttling"))
		}, usage.CauseRateLimited, "throttled"},
		{func(_ *scene, c *backends.CloudWatch) {
			c.Break(backends.AWSError(http.StatusForbidden, "InvalidSignatureException"))
		}, usage.CauseUnauthorized, "does not accept"},
		{func(_ *scene, c *backends.CloudWatch) { c.Break(answeringWith("<html>")) }, usage.CauseWrongAPI, "other than CBOR"},
		{func(s *scene, _ *backends.CloudWatch) {
			s.settings.Metrics.CloudWatch.RoleARN = backends.Role + "-other"
		}, usage.CauseCredentials, "AssumeRole failed"},
	} {
		s := sceneAt(t, shared)
		test.edit(s, s.onCloudWatch())
		s.add(steady(podOf("api", 0), 0.1, 200), steady(podOf("api", 1), 0.1, 200))
		s.fails(s.measure(), test.cause, test.says)
	}
}

func TestCloudWatchIsPagedAndThenAskedOnlyForLivePods(t *testing.T) {
	s := newScene(t)
	server := s.onCloudWatch()
	server.Reader, s.settings.Metrics.CloudWatch.RoleARN = backends.Assumed, backends.Role
	const live, gone = 10, 520
	for n := range live + gone {
		u := between(steady(podOf("api", n), 0.25, 300), -7*day, 0)
		if u.Interval = step; n >= live {
			u = between(u, -2*day, -2*day+step)
		}
		s.add(u)
	}
	source, window := s.source(), cache.NewWindow(s.subjects()[0].Request().Spec)
	c := s.expect(s.refreshed(source, window, now), 250, 300)
	calls, billed := server.Requests(), server.Billed.Load()
	// 83 pods fill a call, and the list has two pages.
	if c.CPU.Points != 2016 || server.Pages.Load() < 7 || int64(calls) != server.Pages.Load()+2 {
		t.Errorf("%d points from %d calls, of which %d were for data", c.CPU.Points, calls, server.Pages.Load())
	}
	s.expect(s.refreshed(source, window, now), 250, 300)
	if calls, billed = server.Requests()-calls, server.Billed.Load()-billed; calls != 2 || billed != 6*live {
		t.Errorf("the tail took %d calls for %d metrics", calls, billed)
	}
}

func TestACloudWatchSeriesMaySpanPages(t *testing.T) {
	s := newScene(t)
	server := s.onCloudWatch()
	s.settings.Metrics.QueryStep = time.Minute
	s.add(between(steady(podOf("api", 0), 0.25, 300), -7*day, 0), between(steady(podOf("api", 1), 0.5, 600), -7*day+time.Hour, 0))
	r := s.measure()
	if c := s.expect(r, 500, 600); c.CPU.Points != 10080 || c.Memory.Points != 10080 || server.Pages.Load() != 2 || r.Cause != "" {
		t.Errorf("%d and %d points from %d pages: %+v", c.CPU.Points, c.Memory.Points, server.Pages.Load(), r.Measurement)
	}
}

func TestAPodThatCloudWatchListsLateLosesNoSamples(t *testing.T) {
	s := newScene(t)
	s.onCloudWatch()
	s.add(steady(podOf("api", 0), 0.1, 200))
	source, window := s.source(), cache.NewWindow(s.subjects()[0].Request().Spec)
	s.expect(s.refreshed(source, window, now.Add(-step)), 100, 200)
	s.add(between(steady(podOf("api", 1), 0.1, 900), -20*time.Minute, -18*time.Minute))
	if peak := s.app(s.refreshed(source, window, now)).Memory.AnyPodPeak(); peak != 900<<20 {
		t.Errorf("the peak is %d", peak)
	}
}

func TestAMetricThatCloudWatchLacksIsNotPaidForAtEveryRetry(t *testing.T) {
	s := newScene(t)
	clock := now
	s.options.Now = func() time.Time { return clock }
	server := s.onCloudWatch()
	server.Now, server.Undeclared = func() time.Time { return now }, []string{"pod_cpu_usage_total"}
	s.add(steady(podOf("api", 0), 0.1, 200))
	source, window := s.source(), cache.NewWindow(s.subjects()[0].Request().Spec)
	for wait, billed := range []int64{6, 6, 12} {
		clock = now.Add(time.Duration(wait) * 10 * time.Minute)
		s.fails(s.refreshed(source, window, now), usage.CauseConfig, "pod_cpu_usage_total")
		if server.Billed.Load() != billed {
			t.Errorf("%d metrics were billed by %s", server.Billed.Load(), clock)
		}
	}
}

func TestAThrottledPageOfCloudWatchIsAskedForAgainAndNoOther(t *testing.T) {
	s := newScene(t)
	server := s.onCloudWatch()
	for n := range 10 {
		u := between(steady(podOf("api", n), 0.25, 300), -7*day, 0)
		u.Interval = step
		s.add(u)
	}
	want := s.measure()
	pages, billed := server.Pages.Swap(0), server.Billed.Swap(0)
	var throttled atomic.Int64
	server.Break(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if server.Pages.Load() == 1 && throttled.Add(1) <= 2 {
			backends.AWSError(http.StatusBadRequest, "Throttling")(w, r, next)
			return
		}
		next.ServeHTTP(w, r)
	})
	s.sameUsage([]open.Result{want}, s.measureAll())
	if throttled.Load() != 3 || server.Pages.Load() != pages || server.Billed.Load() != billed {
		t.Errorf("%d pages and %d metrics after %d tries of the second; want %d and %d", server.Pages.Load(), server.Billed.Load(), throttled.Load(), pages, billed)
	}
}
