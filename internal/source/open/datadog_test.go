package open_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/datadog"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox/prom"
)

// fails checks a result's cause, and parts of its message.
func (s *scene) fails(r open.Result, cause usage.Cause, parts ...string) {
	s.Helper()
	if r.Cause != cause {
		s.Errorf("want %s, got %+v (%v)", cause, r.Measurement, detail(r.Err))
	}
	for _, part := range parts {
		if !strings.Contains(r.Message, part) {
			s.Errorf("%q lacks %q", r.Message, part)
		}
	}
	if whole := fmt.Sprint(r.Message, detail(r.Err)); strings.Contains(whole, planted) {
		s.Errorf("a credential is in %q", whole)
	}
}

func answeringWith(body string) backends.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, body) }
}

func TestDatadogKeepsTheStepOverAWeekAndTheLargerPodsPeak(t *testing.T) {
	s := newScene(t)
	server := s.onDatadog()
	s.add(between(steady(podOf("api", 0), 0.1, 200), -8*day, 0), between(steady(podOf("api", 1), 0.4, 900), -8*day, 0))
	if c := s.expect(s.measure(), 400, 900); c.CPU.Points != 2016 || c.Memory.Points != 2016 || server.Requests() != 7 {
		t.Errorf("%d and %d points in %d requests", c.CPU.Points, c.Memory.Points, server.Requests())
	}
}

func TestDatadogsNullsAreGapsAndItsZerosAreNoEvidence(t *testing.T) {
	s := newScene(t)
	server := s.onDatadog()
	pod := podOf("api", 0)
	s.add(between(steady(pod, 0, 100), -3*time.Hour, -2*time.Hour-time.Minute), between(steady(pod, 0, 100), -time.Hour, 0))
	if c := s.app(s.measure()); c.CPU != nil || !c.ZeroCPU || c.Memory.Points != 24 || c.Memory.Peak != 100*size.Mi {
		t.Errorf("got %+v", c)
	}
	series := func(interval int, points string) backends.Fault {
		return answeringWith(fmt.Sprintf(`{"status":"ok","series":[{"interval":%d,"pointlist":[%s],`+
			`"tag_set":["kube_namespace:%s","pod_name:%s","kube_container_name:app"]}]}`, interval, points, s.namespace, pod))
	}
	last := now.Add(-step).UnixMilli()
	server.Break(series(300, fmt.Sprintf("[%d.0,null],[%d.0]", last-300_000, last)))
	s.fails(s.measure(), usage.CauseNonFinite)
	server.Break(series(600, fmt.Sprintf("[%d.0,1],[%d.0,1]", last-600_000, last)))
	s.fails(s.measure(), usage.CausePartial)
	server.Break(answeringWith(`{"status":"error","error":"` + backends.DatadogAPIKey + `"}`))
	s.fails(s.measure(), usage.CauseRejected, "inside an HTTP 200")
}

func TestDatadogIsLeftAloneUntilItsRateLimitResets(t *testing.T) {
	s := newScene(t)
	clock := now
	s.options.Now = func() time.Time { return clock }
	server := s.onDatadog()
	s.add(steady(podOf("api", 0), 0.1, 200))
	source, subject := s.source(), s.subjects()[0].Request()
	read := func() error {
		_, err := source.Read(t.Context(), usage.Query{Sampling: subject.Sampling, Range: usage.Window(now, time.Hour, step), Workloads: []usage.Workload{subject.Workload}})
		return err
	}
	server.Break(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("X-RateLimit-Reset", "600")
		http.Error(w, "<html>", http.StatusTooManyRequests)
	})
	first := read()
	server.Break(nil)
	clock = now.Add(9 * time.Minute)
	if second := read(); first == nil || second == nil || first.Error() != second.Error() || server.Requests() != 1 {
		t.Errorf("got %v, then %v, in %d requests", first, second, server.Requests())
	}
	clock = now.Add(10 * time.Minute)
	s.must(read())
}

func TestDatadogsSitesAndClusters(t *testing.T) {
	s := newScene(t)
	server := s.onDatadog()
	pod := podOf("api", 0)
	s.add(labelled(steady(pod, 0.1, 200), prom.Labels{"kube_cluster_name": "eu"}), labelled(steady(pod, 1, 900), prom.Labels{"kube_cluster_name": "us"}))
	s.fails(s.measure(), usage.CauseManyClusters, `metricsSource.datadog.clusterName, such as "eu"`)
	for _, site := range []string{"datadoghq.eu", "us5.datadoghq.com", "ddog-gov.com"} {
		s.reach("api."+site, server)
		s.configure("datadog: {site: "+site+", clusterName: EU, "+datadogKeys+"}", "")
		s.expect(s.measure(), 100, 200)
	}
}

func TestDatadogTakesManyLongNamesAndNoneAsSyntax(t *testing.T) {
	s := newScene(t)
	s.onDatadog()
	s.settings.Metrics.HistoryWindow = time.Hour
	for n := range 200 {
		name := fmt.Sprintf("%040d.v2", n)
		s.declare(v1alpha1.KindDeployment, name)
		s.add(between(steady(podOf(name, 0), 0.1, float64(n+1)), -20*time.Minute, 0))
	}
	for n, r := range s.measureAll() {
		s.expect(r, 100, int64(n+1))
	}
	query := s.source().Describe(usage.Workload{Namespace: "a OR b", Pods: usage.PodPattern{Prefix: "x*},y{"}}, usage.Sampling{Step: step})
	if !strings.Contains(query.CPU, "{kube_namespace:a_or_b AND pod_name:x___y_*}") {
		t.Errorf("got %s", query.CPU)
	}
}

func TestDatadogKnowsThrottlingAndSkew(t *testing.T) {
	s := newScene(t)
	s.onDatadog()
	busy := steady(podOf("api", 0), 1, 200)
	busy.Throttled = prom.Flat(0.4)
	s.add(busy, steady(podOf("api", 1), 0.1, 200), steady(podOf("api", 2), 0.1, 200))
	if cpu := s.app(s.measure()).CPU; cpu.Throttled != 400_000 || cpu.Skew == nil || cpu.Skew.Pod != busy.Pod {
		t.Errorf("got %+v", cpu)
	}
	checker, _ := s.source().(usage.ThrottleChecker)
	for pod, want := range map[string]map[string]size.Ratio{busy.Pod: {"app": 400_000}, podOf("api", 1): {}} {
		if got, err := checker.Throttled(t.Context(), s.namespace, pod, step, now); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, %v", pod, got, err)
		}
	}
}

func TestWhoseDatadogKeysAreUsed(t *testing.T) {
	s := newScene(t)
	s.onDatadog()
	s.add(steady(podOf("api", 0), 0.1, 200))
	good := datadog.Keys{API: backends.DatadogAPIKey, Application: backends.DatadogAppKey}

	s.secrets.put(s.namespace, "datadog", map[string]string{"api-key": good.API, "app-key": " \n"})
	s.fails(s.measure(), usage.CauseCredentials, "cannot read Datadog application key", "timeseries_query")

	s.options.Agent.Namespace, s.options.Rules.DatadogSecret, s.options.Rules.DatadogSecretKey = "attune-system", "shared", "key"
	s.secrets.put("attune-system", "shared", map[string]string{"key": good.API, "app-key": good.Application})
	s.configure("datadog: {apiKeySecretRef: {name: shared, key: key}}", "")
	s.fails(s.measure(), usage.CauseCredentials, "cannot read Datadog API key: reading secret "+s.namespace+"/shared: not found")

	s.configure("", "datadog: {"+datadogKeys+"}")
	s.expect(s.measure(), 100, 200)
	elsewhere := *s.settings
	if elsewhere.Namespace = "other"; s.options.Key(&elsewhere) != s.options.Key(s.settings) || open.KeyOf(&elsewhere) == open.KeyOf(s.settings) {
		t.Error("namespaces should share a source with the agent's keys, and not with their own")
	}

	s.options.Rules.DatadogSecret, s.options.Datadog.Keys = "", &datadog.Keys{}
	s.configure("datadog: {site: datadoghq.com}", "")
	s.fails(s.measure(), usage.CauseCredentials, "set DD_API_KEY and DD_APP_KEY")
	s.options.Datadog.Keys = &good
	s.expect(s.measure(), 100, 200)
}

func TestDatadogsClusterIsFoundWithDashesForUnderscores(t *testing.T) {
	s := newScene(t)
	s.onDatadog()
	in := func(cluster string, u prom.Usage) prom.Usage {
		return labelled(u, prom.Labels{"kube_cluster_name": cluster})
	}
	u := steady(podOf("api", 0), 0.1, 200)
	s.add(in("prod_eu_1", between(u, -6*time.Hour, -3*time.Hour)), in("prod-eu-1", between(u, -3*time.Hour, 0)), in("prod-eu-2", steady(u.Pod, 1, 900)))
	s.configure("datadog: {clusterName: prod_eu_1, "+datadogKeys+"}", "")
	if c := s.expect(s.measure(), 100, 200); c.Memory.Points != 72 {
		t.Errorf("%d points, want those of both spellings", c.Memory.Points)
	}
}
