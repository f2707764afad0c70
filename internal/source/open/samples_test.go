package open_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

var aggregations = []v1alpha1.PodAggregation{v1alpha1.AggregationMax, v1alpha1.AggregationAvg, v1alpha1.AggregationNone}

func TestAWeekWithABusyHour(t *testing.T) {
	s := newScene(t)
	u := between(steady(podOf("api", 0), 0, 500), -8*day, 0)
	u.CPU = prom.Daily(0.2, 0.4, 14, 15)
	s.add(u)
	r := s.measure()
	c := s.app(r)
	if c.CPU.Window.P95 != 200 || c.CPU.BusiestHour.P95 != 400 || c.Memory.BusiestHour.P99 != 500*size.Mi || c.CPU.Points != 2016 || r.Cause != "" {
		t.Errorf("got %+v\n%+v\n%+v", r.Measurement, c.CPU, c.Memory)
	}
	if tracks := r.Tracks(); len(tracks) != 3 || tracks[2].Signal != usage.Pods || len(tracks[0].Highest().Values) != r.Range().Len() {
		t.Errorf("want a whole track for each resource, and the pods, got %d", len(tracks))
	}
}

func TestAContainerScrapedTwiceCountsOnce(t *testing.T) {
	s := newScene(t)
	u := between(steady(podOf("api", 0), 0.2, 300), -7*time.Hour, 0)
	s.add(u, labelled(u, prom.Labels{"job": "cadvisor", "cluster": "eu"}))
	s.settings.Metrics.HistoryWindow = 6 * time.Hour
	for _, s.settings.Metrics.PodAggregation = range aggregations {
		if c := s.expect(s.measure(), 200, 300); c.CPU.Points != 72 || c.Memory.Points != 72 {
			t.Errorf("%s: %d and %d points, want 72", s.settings.Metrics.PodAggregation, c.CPU.Points, c.Memory.Points)
		}
	}
}

func TestPodsAreCountedOverTheTimeThatIsKnown(t *testing.T) {
	run := func(n int, from, to time.Duration) prom.Usage {
		return between(steady(podOf("api", n), 0.2, 300), from, to)
	}
	for name, c := range map[string]struct {
		usages []prom.Usage
		// outage is when nothing was scraped.
		outage [2]time.Duration
		want   v1alpha1.MilliPods
	}{
		"a young workload":  {usages: []prom.Usage{run(0, -day, 0), run(1, -day, 0)}, want: 2000},
		"scraped twice":     {usages: []prom.Usage{run(0, -day, 0), labelled(run(0, -day, 0), prom.Labels{"job": "cadvisor"})}, want: 1000},
		"none for a while":  {usages: []prom.Usage{run(0, -4*day, -3*day), run(1, -day, 0)}, want: 500},
		"an outage between": {usages: []prom.Usage{run(0, -4*day, 0)}, outage: [2]time.Duration{-3 * day, -day}, want: 1000},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			for _, u := range c.usages {
				u.Namespace, u.Container = s.namespace, "app"
				for _, series := range u.Series() {
					series.Samples = slices.DeleteFunc(series.Samples, func(sample prom.Sample) bool {
						return sample.Time.After(now.Add(c.outage[0])) && sample.Time.Before(now.Add(c.outage[1]))
					})
					s.server.Add(t, series)
				}
			}
			if got := s.measure().Evidence.MeanPods; got < c.want-20 || got > c.want+20 {
				t.Errorf("%d thousandths of a pod ran, want %d", got, c.want)
			}
		})
	}
}

func TestARestartIsNeitherASumNorASpike(t *testing.T) {
	s := newScene(t)
	restarted := between(steady(podOf("api", 0), 0.2, 600), -3*time.Hour-4*time.Minute, 0)
	restarted.Run = 1
	s.add(between(steady(podOf("api", 0), 0.2, 900), -6*time.Hour, -3*time.Hour), restarted)
	for _, s.settings.Metrics.PodAggregation = range aggregations {
		if c := s.app(s.measure()); c.Memory.Peak != 900*size.Mi || c.CPU.Peak != 200 {
			t.Errorf("%s: peaks of %dm and %d bytes", s.settings.Metrics.PodAggregation, c.CPU.Peak, c.Memory.Peak)
		}
	}
}

func TestPodTotalsAndSandboxesAreIgnored(t *testing.T) {
	s := newScene(t)
	u, sandbox := steady(podOf("api", 0), 0.2, 300), steady(podOf("api", 0), 3, 3000)
	u.WithPodSeries, sandbox.Container = true, "POD"
	s.add(u, sandbox)
	s.expect(s.measure(), 200, 300)
}

func TestTwoClustersInOneStoreNeedAMatcher(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindStatefulSet, "db", "cache")
	s.add(labelled(steady("db-0", 1, 4096), prom.Labels{"cluster": "eu"}), labelled(steady("db-0", 0.1, 200), prom.Labels{"cluster": "us"}),
		labelled(steady("cache-0", 0.3, 50), prom.Labels{"cluster": "us"}))
	results := s.measureAll()
	if r := results[0]; r.State != v1alpha1.MeasurementAmbiguous || r.Evidence != nil || !strings.Contains(r.Message, `cluster: "eu" and "us"`) {
		t.Errorf("got %+v", r.Measurement)
	}
	s.expect(results[1], 300, 50)
	s.settings.Metrics.Prometheus.Matchers = map[string]string{"cluster": "us"}
	s.expect(s.measure(), 100, 200)
}

func TestASpikeBetweenStepsIsThePeak(t *testing.T) {
	s := newScene(t)
	spike := now.Add(-time.Hour + 2*time.Minute)
	s.add(prom.Usage{Pod: podOf("api", 0), Interval: 15 * time.Second, Memory: func(at time.Time) float64 {
		if !at.Before(spike) && at.Sub(spike) < 45*time.Second {
			return prom.Gi
		}
		return 300 * prom.Mi
	}})
	if m := s.app(s.measure()).Memory; m.Peak != size.Gi || m.Window.P95 != 300*size.Mi {
		t.Errorf("got %+v", m)
	}
}

func TestTheSpanComesFromTheSamples(t *testing.T) {
	s := newScene(t)
	s.add(between(steady(podOf("api", 0), 0.2, 300), -2*day, 0))
	s.settings.Metrics.HistoryWindow = 14 * day
	r := s.measure()
	m, q := s.app(r).Memory, r.Evidence.Query
	if m.Newest.Sub(m.Oldest.Time) != 2*day || q.End.Sub(q.Start.Time) != 14*day-step || q.StepSeconds != 300 {
		t.Errorf("got %+v of %+v", m, q)
	}
}

func TestAnyWindowHasEachPointOnce(t *testing.T) {
	s := newScene(t)
	// Memory rises by one byte a minute, so each point names its own time.
	s.add(between(prom.Usage{Pod: podOf("api", 0), Memory: func(at time.Time) float64 { return float64(at.Unix() / 60) }}, -31*day, 0))
	for window, step := range map[time.Duration]time.Duration{time.Hour: step, 90 * time.Minute: step, 36 * time.Hour: 7 * time.Minute, 30 * day: time.Minute} {
		s.settings.Metrics.HistoryWindow, s.settings.Metrics.QueryStep = window, step
		r := s.measure()
		s.app(r)
		var want []int64
		for tick := r.Range().First; tick <= r.Range().Last; tick++ {
			want = append(want, r.Range().Time(tick).Unix()/60)
		}
		if got := r.Tracks()[0].Highest().Values; !slices.Equal(got, want) || len(got) != int(window/step) {
			t.Errorf("%v at %v: got %d points, want %d, each at its own time", window, step, len(got), window/step)
		}
	}
}

func TestSparseScrapesAreMissingCPUCoverage(t *testing.T) {
	s := newScene(t)
	u := steady(podOf("api", 0), 0.2, 300)
	u.Interval = 7 * time.Minute
	s.add(u)
	if r := s.measure(); r.Cause != usage.CauseSparseCPU || !s.app(r).SparseCPU || !strings.Contains(r.Message, "metricsSource.rateWindow") {
		t.Errorf("got %+v", r.Measurement)
	}
	s.settings.Metrics.RateWindow = 4 * u.Interval
	if r := s.measure(); r.Cause != "" || s.app(r).CPU.Window.P50 != 200 {
		t.Errorf("after the fix: %+v, %+v", r.Measurement, s.app(r).CPU)
	}
}

func TestRunsThatGiveOneSampleAreTooShortToMeasure(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindCronJob, "blink", "often", "report")
	var runs []prom.Usage
	run := func(name string, ago, length time.Duration) {
		u := between(steady(fmt.Sprint(name, "-", now.Add(-ago).Unix()/60, "-", random(0)), 1, 5), -ago, -ago+length)
		u.Interval = 30 * time.Second
		runs = append(runs, u)
	}
	for ago := time.Hour; ago <= 12*time.Hour; ago += time.Hour {
		run("blink", ago, 20*time.Second)
		run("often", ago/30, 20*time.Second)
		run("report", ago, 4*time.Minute)
	}
	s.add(runs...)
	for i, r := range s.measureAll() {
		if want := i < 2; s.app(r).Memory.TooShort != want || (r.Cause == usage.CauseRunsTooShort) != want || !want && r.Cause != "" {
			t.Errorf("%s: got %+v, want too short: %v", s.workloads[i].Name, r.Measurement, want)
		}
	}
}

func TestAggregations(t *testing.T) {
	s := newScene(t)
	s.add(steady(podOf("api", 0), 0.1, 100), steady(podOf("api", 1), 0.2, 200), steady(podOf("api", 2), 0.9, 900))
	for aggregation, want := range map[v1alpha1.PodAggregation][2]int64{"Max": {900, 900}, "Avg": {400, 400}, "None": {200, 900}} {
		s.settings.Metrics.PodAggregation = aggregation
		c := s.app(s.measure())
		if got := [2]int64{c.CPU.Window.P50, c.CPU.Peak}; got != want || c.Memory.Window.P50 != want[0]*size.Mi || c.Memory.Points != 73 {
			t.Errorf("%s: median and peak %v, want %v; memory %+v", aggregation, got, want, c.Memory)
		}
		if c.CPU.AnyPodPeak() != 900 || c.Memory.AnyPodPeak() != 900*size.Mi {
			t.Errorf("%s hides the busiest pod: %+v, %+v", aggregation, c.CPU, c.Memory)
		}
	}
}

func TestAPodsStartupIsLeftOutWhateverTheAggregation(t *testing.T) {
	s := newScene(t)
	created := now.Add(-time.Hour)
	young := between(steady(podOf("api", 1), 0, 100), -time.Hour, 0)
	young.CPU = func(at time.Time) float64 {
		if at.Sub(created) < 2*time.Minute {
			return 4
		}
		return 0.2
	}
	s.add(steady(podOf("api", 0), 0.2, 100), young)
	if peak := s.app(s.measure()).CPU.StartPeak; peak < size.Core {
		t.Fatalf("with its startup, the peak is %dm", peak)
	}
	s.settings.StartupBoost = &settings.StartupBoost{Duration: 2 * time.Minute, ExcludeFromHistory: true}
	subjects := s.subjects()
	subjects[0].Pods = []*workload.Pod{workload.NewPod(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: young.Pod, CreationTimestamp: metav1.NewTime(created)},
	})}
	for _, s.settings.Metrics.PodAggregation = range aggregations {
		if c := s.expect(open.Measure(t.Context(), now, subjects, s.options)[0], 200, 100); c.CPU.StartupExcluded != 1 || c.CPU.AnyPodPeak() != 200 {
			t.Errorf("%s: got %+v", s.settings.Metrics.PodAggregation, c.CPU)
		}
	}
}

func TestOneBusyPodIsCoveredAndReported(t *testing.T) {
	s := newScene(t)
	pods := []prom.Usage{steady(podOf("api", 19), 0.1, 2048)}
	for i := range 19 {
		pods = append(pods, steady(podOf("api", i), 0.1, 100))
	}
	s.add(pods...)
	c := s.expect(s.measure(), 100, 2048)
	want := v1alpha1.PodSkew{Pods: 20, Pod: podOf("api", 19), Busiest: 2 * size.Gi, Typical: 100 * size.Mi}
	if c.Memory.Skew == nil || *c.Memory.Skew != want || c.CPU.Skew != nil {
		t.Errorf("skew of memory %+v and CPU %+v, want %+v and none", c.Memory.Skew, c.CPU.Skew, want)
	}
}

func TestRecentThrottlingIsThatOfTheWorstPod(t *testing.T) {
	s := newScene(t)
	capped, recovered := steady(podOf("api", 0), 0.05, 10), steady(podOf("api", 1), 0.05, 10)
	capped.Throttled, recovered.Throttled = prom.Flat(0.8), prom.Daily(0.1, 1, 18, 23)
	s.add(capped, recovered)
	if got := s.app(s.measure()).CPU.Throttled; got != int64(80*size.Percent) {
		t.Errorf("got %d parts per million", got)
	}
}

func TestNonFiniteSamplesAreDropped(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindDeployment, "api", "broken")
	s.add(steady(podOf("api", 0), 0.2, 300), steady(podOf("api", 1), math.NaN(), math.NaN()), steady(podOf("broken", 0), math.NaN(), math.Inf(1)))
	for _, s.settings.Metrics.PodAggregation = range aggregations {
		results := s.measureAll()
		s.expect(results[0], 200, 300)
		if r := results[1]; r.State != v1alpha1.MeasurementEmpty || r.Cause != usage.CauseNonFinite {
			t.Errorf("%s: got %+v", s.settings.Metrics.PodAggregation, r.Measurement)
		}
	}
}

func TestRenamedLabelsRecordedMetricsAndAwkwardMatchers(t *testing.T) {
	s := newScene(t)
	const team = `a"} or vector(1) #\ é` + "\n"
	for name, value := range map[string]float64{"pod:cpu:cores": 0.25, "pod:memory:bytes": 64 * prom.Mi} {
		for scale, team := range []string{team, "other"} {
			s.server.Add(t, prom.Series{
				Name: name, Labels: prom.Labels{"ns": s.namespace, "pod_name": podOf("api", 0), "ctr": "app", "team": team},
				Samples: prom.Sampled(now.Add(-time.Hour), now, time.Minute, prom.Flat(value*float64(1+scale))),
			})
		}
	}
	m := &s.settings.Metrics
	m.CPURecordingMetric, m.MemoryRecordingMetric = "pod:cpu:cores", "pod:memory:bytes"
	m.Prometheus.LabelNames = v1alpha1.LabelNames{Namespace: "ns", Pod: "pod_name", Container: "ctr"}
	m.Prometheus.Matchers = map[string]string{"team": team}
	s.expect(s.measure(), 250, 64)
}

func TestTheStoredQueriesGiveTheWorkloadsOwnSamples(t *testing.T) {
	s := newScene(t)
	s.add(steady(podOf("api", 0), 0.25, 100), steady(podOf("api", 1), 0.75, 300), steady(podOf("api-worker", 0), 4, 4000))
	s.settings.Metrics.PodAggregation = v1alpha1.AggregationAvg
	r := s.measure()
	s.expect(r, 500, 200)
	for query, want := range map[string]float64{r.Evidence.Query.CPU: 0.5, r.Evidence.Query.Memory: 200 * prom.Mi} {
		got, err := able[usage.SLOChecker](s).Evaluate(t.Context(), s.namespace, query, now)
		if err != nil || len(got) != 1 || math.Abs(got[0]-want) > 1e-6 {
			t.Errorf("%s: got %v, %v; want %v", query, got, err, want)
		}
	}
}
