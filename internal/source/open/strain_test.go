package open_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

// lowered has had less of everything for three hours.
var lowered = strain.Conditions{
	Size:     v1alpha1.Size{CPURequest: 20, CPULimit: 500, MemoryRequest: 100 << 20},
	Original: v1alpha1.Size{CPURequest: 900, CPULimit: 900, MemoryRequest: 200 << 20},
	Since:    now.Add(-3 * time.Hour), StartedAt: now.Add(-6 * time.Hour),
}

func healthy(pod string) prom.Usage {
	u := steady(pod, 0.4, 50)
	u.Waiting, u.Throttled, u.OOMEvents = prom.Flat(0.05), prom.Flat(0), prom.Flat(0)
	return u
}

// starving is healthy until two steps before now.
func starving(pod string) prom.Usage {
	u, onset := healthy(pod), now.Add(-2*step)
	u.CPU, u.Waiting = prom.Switch(0.4, onset, 0.07), prom.Switch(0.05, onset, 0.47)
	return u
}

func throttling(pod string) prom.Usage {
	u := healthy(pod)
	u.CPU, u.Waiting, u.Throttled = prom.Flat(0.5), prom.Flat(0.5), prom.Flat(0.9)
	return u
}

func killed(pod string, count prom.Curve) prom.Usage {
	u := healthy(pod)
	u.OOMEvents = count
	return u
}

// watching asks for container app of some pods of the first declared workload.
func (s *scene) watching(pods ...string) usage.Watched {
	w := usage.Watched{Workload: s.subjects()[0].Request().Workload, Sizes: map[string]v1alpha1.Sizes{}}
	for _, pod := range pods {
		w.Sizes[pod] = v1alpha1.Sizes{"app": lowered.Size}
	}
	return w
}

func (s *scene) readStrain(source usage.StrainReader, at time.Time, workloads ...usage.Watched) []usage.StrainAnswer {
	s.Helper()
	answers, err := source.ReadStrain(s.Context(), usage.StrainQuery{Sampling: s.subjects()[0].Request().Sampling, End: at, Workloads: workloads})
	if err != nil {
		s.Fatal(err, detail(err))
	}
	return answers
}

func (s *scene) strainOf(pods ...string) strain.Readings {
	s.Helper()
	answer := s.readStrain(able[usage.StrainReader](s), now, s.watching(pods...))[0]
	if answer.Err != nil {
		s.Fatal(answer.Err)
	}
	return answer.Readings
}

func (s *scene) expectHarm(r map[string]strain.Reading, want v1alpha1.Harm, unseen ...v1alpha1.WatchSignal) {
	s.Helper()
	forMemory, _, _ := strain.Judge(r["app"], lowered, size.Memory)
	forCPU, _, detail := strain.Judge(r["app"], lowered, size.CPU)
	if got := forMemory + forCPU; got != want {
		s.Errorf("got %q (%s), want %q", got, detail, want)
	}
	if got, _ := strain.Unseen(r["app"], lowered.Size, lowered.StartedAt); !slices.Equal(got, unseen) {
		s.Errorf("%v are not seen, want %v", got, unseen)
	}
}

func TestEachHarmIsReadFromCAdvisorsSeries(t *testing.T) {
	for name, store := range map[string]func(*scene) *scene{
		"Prometheus": func(s *scene) *scene { return s }, "VictoriaMetrics": (*scene).onVictoriaMetrics,
	} {
		t.Run(name, func(t *testing.T) {
			s := store(newScene(t))
			burst, idle := starving("api-4"), healthy("api-5")
			burst.CPU, burst.Waiting = prom.Switch(0.4, now.Add(-step), 0.07), prom.Switch(0.05, now.Add(-step), 0.47)
			idle.CPU, idle.Waiting = prom.Flat(0), prom.Switch(0.01, now.Add(-time.Hour), 0)
			whole := starving("api-1")
			whole.WithPodSeries = true
			s.add(healthy("api-0"), whole, throttling("api-2"), killed("api-3", prom.Switch(0, now.Add(-2*time.Minute), 1)), burst, idle, starving("api-6"))

			got := s.strainOf("api-0", "api-1", "api-2", "api-3", "api-4", "api-5", "unscraped")
			s.expectHarm(got["api-0"], "")
			s.expectHarm(got["api-1"], v1alpha1.HarmStarvation)
			s.expectHarm(got["api-2"], v1alpha1.HarmThrottle)
			s.expectHarm(got["api-3"], v1alpha1.HarmOOMKill)
			s.expectHarm(got["api-4"], "")
			s.expectHarm(got["api-5"], "")
			s.expectHarm(got["unscraped"], "", v1alpha1.SignalUsage, v1alpha1.SignalThrottling, v1alpha1.SignalOOMEvents)
			if last := got["api-1"]["app"].Steps[1]; *last.Usage != 70 || *last.Waiting != 470_000 || !last.Start.Equal(now.Add(-step)) || len(got) != 7 {
				t.Errorf("got %s and %s from %s, and %d pods", *last.Usage, *last.Waiting, last.Start, len(got))
			}
		})
	}
}

func TestStrainIsReadUnderMatchersOtherLabelNamesAndDoubleScrapes(t *testing.T) {
	s := newScene(t)
	s.configure("prometheus: {address: '"+s.server.URL+"', matchers: {cluster: eu}, labelNames: {pod: pod_name, container: container_name}}", "")
	as := func(u prom.Usage, cluster, job string) prom.Usage {
		return labelled(u, prom.Labels{"pod": "", "container": "", "pod_name": u.Pod, "container_name": "app", "cluster": cluster, "job": job})
	}
	mild := healthy("db-1")
	mild.CPU, mild.Waiting, mild.Throttled = prom.Flat(0.02), prom.Flat(0.06), prom.Flat(0.3)
	s.add(as(starving("db-0"), "eu", "a"), as(starving("db-0"), "eu", "b"), as(healthy("db-0"), "us", "a"),
		as(mild, "eu", "a"), as(mild, "eu", "b"), as(killed("db-1", prom.Switch(0, now.Add(-time.Hour), 1)), "us", "a"))
	got := s.strainOf("db-0", "db-1")
	s.expectHarm(got["db-0"], v1alpha1.HarmStarvation)
	s.expectHarm(got["db-1"], "")

	s.settings.Metrics.Prometheus.Matchers = nil
	if err := s.readStrain(able[usage.StrainReader](s), now, s.watching("db-0"))[0].Err; err == nil || err.Cause != usage.CauseManyClusters {
		t.Errorf("two clusters' pods were mixed: %v", err)
	}
}

func TestAKillIsDatedByTheLastRiseOfItsCounter(t *testing.T) {
	s := newScene(t)
	ago := func(d time.Duration) time.Time { return now.Add(-d) }
	counts := func(first, second, third float64) prom.Curve {
		return func(at time.Time) float64 {
			return prom.Switch(first, ago(2*time.Hour), prom.Switch(second, ago(time.Hour), third)(at))(at)
		}
	}
	restarted := between(killed("restarted", prom.Flat(0)), -2*time.Minute, 0)
	restarted.Run = 1
	s.add(
		killed("twice", counts(0, 1, 2)), killed("reset", counts(0, 3, 0)), killed("reset-and-rose", counts(3, 3, 1)),
		between(killed("born-killed", prom.Flat(1)), -20*time.Minute, 0), between(killed("long-ago", prom.Flat(4)), -30*time.Hour, 0),
		killed("scraped-anew", counts(0, 1, 1)), labelled(between(killed("scraped-anew", prom.Flat(1)), -10*time.Minute, 0), prom.Labels{"job": "second"}),
		between(killed("restarted", prom.Switch(0, ago(4*time.Minute), 1)), -time.Hour, -3*time.Minute), restarted,
	)
	want := map[string]time.Time{
		"twice": ago(time.Hour), "reset": {}, "reset-and-rose": ago(time.Hour), "born-killed": ago(20 * time.Minute),
		"long-ago": {}, "scraped-anew": ago(2 * time.Hour), "restarted": ago(4 * time.Minute),
	}
	source := able[usage.StrainReader](s)
	all := s.watching("twice", "reset", "reset-and-rose", "born-killed", "long-ago", "scraped-anew", "restarted")
	if at := s.readStrain(source, ago(90*time.Minute), all)[0].Readings["twice"]["app"].LastOOMKill; !at.Equal(ago(2 * time.Hour)) {
		t.Errorf("the first kill is dated %s", at)
	}
	for _, queries := range []int64{2, 1} {
		s.queries.Store(0)
		got := s.readStrain(source, now, all)[0].Readings
		for pod, at := range want {
			if r := got[pod]["app"]; !r.LastOOMKill.Equal(at) || !r.OOMEvents {
				t.Errorf("%s: got %s, want %s", pod, r.LastOOMKill, at)
			}
		}
		if s.queries.Load() != queries {
			t.Errorf("it took %d queries, want %d", s.queries.Load(), queries)
		}
	}
}

func TestWithoutPressureTheNodesLoadIsRead(t *testing.T) {
	s := newScene(t)
	on := func(node string, u prom.Usage) prom.Usage {
		u.Waiting = prom.Flat(0) // as from a kernel that does not track it
		return labelled(u, prom.Labels{"instance": s.namespace + node})
	}
	node := func(name string, used float64) {
		labels := prom.Labels{"instance": s.namespace + name}
		s.server.Add(t, prom.Series{Name: "machine_cpu_cores", Labels: labels, Samples: prom.Sampled(now.Add(-time.Hour), now, time.Minute, prom.Flat(2))})
		if used > 0 {
			s.add(prom.Usage{CPU: prom.Flat(used), Labels: prom.Labels{"instance": s.namespace + name, "id": "/", "container": "", "namespace": ""}})
		}
	}
	node("busy", 1.98)
	node("quiet", 0.6)
	node("rootless", 0)
	hog := on("rootless", steady("hog", 1.9, 1))
	hog.WithPodSeries = true
	s.add(on("busy", starving("api-0")), on("quiet", healthy("api-1")), on("rootless", starving("api-2")), hog, on("unknown", starving("api-3")))

	got := s.strainOf("api-0", "api-1", "api-2", "api-3")
	s.expectHarm(got["api-0"], v1alpha1.HarmStarvation, v1alpha1.SignalPressure)
	s.expectHarm(got["api-1"], "", v1alpha1.SignalPressure)
	s.expectHarm(got["api-2"], v1alpha1.HarmStarvation, v1alpha1.SignalPressure)
	s.expectHarm(got["api-3"], "", v1alpha1.SignalPressure)
	if quiet, summed := got["api-1"]["app"].Steps[1].NodeLoad, got["api-2"]["app"].Steps[1].NodeLoad; *quiet != 300_000 || *summed != 985_000 {
		t.Errorf("the loads are %s and %s", quiet, summed)
	}
}

func TestOtherBackendsGiveTheStrainThatTheyCan(t *testing.T) {
	for name, c := range map[string]struct {
		backend  func(*scene)
		throttle v1alpha1.Harm
		unseen   []v1alpha1.WatchSignal
	}{
		"Datadog":    {func(s *scene) { s.onDatadog() }, v1alpha1.HarmThrottle, []v1alpha1.WatchSignal{v1alpha1.SignalPressure, v1alpha1.SignalOOMEvents}},
		"CloudWatch": {func(s *scene) { s.onCloudWatch() }, "", []v1alpha1.WatchSignal{v1alpha1.SignalPressure, v1alpha1.SignalThrottling, v1alpha1.SignalOOMEvents}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			c.backend(s)
			starved, throttled := podOf("api", 0), podOf("api", 1)
			s.add(starving(starved), throttling(throttled))
			got := s.strainOf(starved, throttled)
			s.expectHarm(got[throttled], c.throttle, c.unseen...)
			s.expectHarm(got[starved], "", c.unseen...)
			full := lowered
			full.NodeBusy = true
			if harm, at, detail := strain.Judge(got[starved]["app"], full, size.CPU); harm != v1alpha1.HarmStarvation || !at.Equal(now) {
				t.Errorf("on a full node: got %q at %s (%s)", harm, at, detail)
			}
		})
	}
}

func TestAFailedReadOfStrainIsAnError(t *testing.T) {
	s := newScene(t)
	s.behindProxy().set(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	q := usage.StrainQuery{Sampling: s.subjects()[0].Request().Sampling, End: now, Workloads: []usage.Watched{s.watching("api-0")}}
	if got, err := able[usage.StrainReader](s).ReadStrain(t.Context(), q); err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestAThousandWorkloadsAreWatchedInAFewQueries(t *testing.T) {
	s := newScene(t)
	var all []usage.Watched
	for i := range 1000 {
		pod := podOf(fmt.Sprint("checkout-service-", i), i)
		all = append(all, s.watching(pod))
		u := between(healthy(pod), -3*step, 0)
		if i == 777 {
			u = starving(pod)
		}
		s.add(u)
	}
	for i, answer := range s.readStrain(able[usage.StrainReader](s), now, all...) {
		for _, r := range answer.Readings {
			s.expectHarm(r, map[int]v1alpha1.Harm{777: v1alpha1.HarmStarvation}[i])
		}
	}
	if queries := s.queries.Load(); queries > 14 {
		t.Errorf("it took %d queries", queries)
	}
}

func TestTheWatchAddsAtMostAQuarterToASteadyHour(t *testing.T) {
	s := newScene(t)
	read := &meter{}
	s.settings.Metrics.HistoryWindow, s.settings.Metrics.Prometheus.QueryParameters = 2*time.Hour, map[string]string{"stats": "all"}
	s.options.Route = func(context.Context, string) (open.Route, error) { return open.Route{Transport: read}, nil }
	var pods []string
	for n := range 10 {
		u := healthy(podOf("api", n))
		u.Interval = 30 * time.Second
		s.add(u)
		pods = append(pods, u.Pod)
	}
	f, source := &follower{source: s.source()}, able[usage.StrainReader](s)
	f.join(s.subjects()...)
	f.refresh(s, now.Add(-time.Hour))
	hour := func(once func(time.Time)) int64 {
		read.samples.Store(0)
		for at := -time.Hour + step; at <= 0; at += step {
			once(now.Add(at))
		}
		return read.samples.Load()
	}
	measuring := hour(func(at time.Time) { f.refresh(s, at) })
	watching := hour(func(at time.Time) { s.readStrain(source, at, s.watching(pods...)) })
	if t.Logf("%d samples on top of %d", watching, measuring); watching == 0 || 4*watching > measuring {
		t.Error("that is over a quarter")
	}
}

func TestTheWatchsSeriesAreCounted(t *testing.T) {
	s := newScene(t)
	untracked := steady("api-1", 0.1, 1)
	untracked.Waiting = prom.Flat(0)
	s.add(healthy("api-0"), untracked)
	got, err := able[usage.Inspector](s).WatchCensus(t.Context(), s.namespace, now)
	if want := (usage.WatchCensus{Usage: 2, Pressure: 1, Throttling: 1, OOMEvents: 1}); got != want || err != nil {
		t.Errorf("got %+v and %v", got, err)
	}
}
