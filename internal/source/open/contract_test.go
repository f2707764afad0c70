package open_test

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox/prom"
)

// aWeek has a busy hour, noise, a rollout, a sidecar, a memory spike between
// steps, and a far larger neighbour whose name starts alike.
func aWeek() []prom.Usage {
	var usages []prom.Usage
	for n, span := range [][2]time.Duration{{-7*day - time.Hour, -3 * day}, {-3 * day, 0}, {-3 * day, 0}} {
		pod := podOf("api", n)
		cpu, memory := noise(pod, 0.1), noise(pod+"m", 20*prom.Mi)
		usages = append(usages, between(prom.Usage{
			Pod: pod, CPU: func(at time.Time) float64 { return prom.Daily(0.2, 0.9, 14, 15)(at) + cpu(at) },
			Memory: func(at time.Time) float64 {
				if at.Equal(now.Add(-day + 2*time.Minute)) {
					return 900 * prom.Mi
				}
				return float64(300+50*n)*prom.Mi + memory(at)
			},
		}, span[0], span[1]))
		sidecar := between(steady(pod, 0.02, 40), span[0], span[1])
		sidecar.Container = "logs"
		usages = append(usages, sidecar)
	}
	return append(usages, steady(podOf("api-worker", 0), 1.9, 4000))
}

// targetsOf reads aWeek, and returns each target and peak by name.
func targetsOf(s *scene) map[string]int64 {
	s.Helper()
	s.add(aWeek()...)
	r := s.measure()
	if r.State != v1alpha1.MeasurementFresh || r.Cause != "" {
		s.Fatalf("got %+v (%v)", r.Measurement, detail(r.Err))
	}
	receipt := recommend.Draft(recommend.Input{Evidence: r.Evidence, Settings: s.settings, Containers: []recommend.Container{{Name: "app"}, {Name: "logs"}}})
	found := map[string]int64{}
	for _, c := range receipt.Containers {
		for _, resource := range size.Resources {
			name, u := fmt.Sprint(c.Name, " ", resource), recommend.UsageOf(r.Evidence, c.Name, resource)
			found[name+" target"], found[name+" points"] = c.Of(resource).Target, u.Points
		}
	}
	found["app memory peak"] = r.Evidence.Containers[0].Memory.Peak
	found["mean pods"] = int64(r.Evidence.MeanPods)
	return found
}

func TestEveryBackendGivesTheSameTargets(t *testing.T) {
	// Backends differ on which step gets a sample that lies on its edge.
	const tolerance = 0.01
	want := targetsOf(newScene(t))
	if want["app memory peak"] != 900*size.Mi || want["app cpu target"] < 900 || want["app cpu target"] > 1500 || want["app memory points"] != 2016 ||
		want["mean pods"] < 1420 || want["mean pods"] > 1440 {
		t.Fatalf("plain Prometheus gives %v", want)
	}
	ways := map[string]func(*scene) *backends.Server{
		"VictoriaMetrics":            func(s *scene) *backends.Server { s.onVictoriaMetrics(); return nil },
		"VictoriaMetrics with token": func(s *scene) *backends.Server { return s.onVictoriaMetrics().behindToken() },
		"VictoriaMetrics with SigV4": func(s *scene) *backends.Server { return s.onVictoriaMetrics().behindSigV4() },
	}
	maps.Copy(ways, authenticated)
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			way(s)
			got, worst := targetsOf(s), 0.0
			for figure := range want {
				off := math.Abs(float64(got[figure])/float64(want[figure]) - 1)
				if worst = max(worst, off); off > tolerance {
					t.Errorf("%s is %d, and %d from Prometheus", figure, got[figure], want[figure])
				}
			}
			t.Logf("at most %.2f%% from plain Prometheus", 100*worst)
		})
	}
}

func TestEveryBackendNamesEachFailureAndRecovers(t *testing.T) {
	t.Parallel()
	faults := map[usage.Cause]backends.Fault{
		usage.CauseUnauthorized: backends.Echo(http.StatusUnauthorized),
		usage.CauseForbidden:    backends.Echo(http.StatusForbidden),
		usage.CauseRateLimited:  backends.Echo(http.StatusTooManyRequests),
		usage.CauseRejected:     backends.Echo(http.StatusBadRequest),
		usage.CauseServer:       backends.Echo(http.StatusBadGateway),
		usage.CauseTimeout:      backends.Hang,
		usage.CauseTruncated:    backends.Truncate,
		usage.CauseWrongAPI: func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if r.URL.Path == "/elsewhere" {
				t.Errorf("a redirect was followed with %v", r.Header)
			}
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	}
	for name, way := range authenticated {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			server := way(s)
			s.add(steady(podOf("api", 0), 0.25, 300))
			patient := s.source()
			s.options.Limits.Timeout = 200 * time.Millisecond
			impatient, seen := s.source(), map[string]bool{}
			for cause, fault := range faults {
				source, window := patient, cache.NewWindow(s.subjects()[0].Request().Spec)
				if cause == usage.CauseTimeout {
					source = impatient
				}
				server.Break(fault)
				r := s.refreshed(source, window, now)
				if r.Cause != cause || seen[r.Message] || !strings.Contains(r.Message, "; ") || strings.Contains(fmt.Sprint(r.Message, detail(r.Err)), planted) {
					t.Errorf("want %s in its own words, with a fix and no credential; got %+v (%v)", cause, r.Measurement, detail(r.Err))
				}
				seen[r.Message] = true
				server.Break(nil)
				s.expect(s.refreshed(patient, window, now), 250, 300)
			}
		})
	}
}

func (s *scene) refreshed(source usage.Source, window *cache.Window, at time.Time) (result open.Result) {
	cache.Refresh(s.Context(), source, at, []*cache.Window{window}, wire.DefaultMaxSeries, func(_ int, samples usage.Samples, err error) {
		result = open.ResultOf(s.subjects()[0].Request(), samples, err)
	})
	return result
}

func TestEveryBackendHoldsWhatAFreshQueryGives(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Datadog", "CloudWatch"} {
		for _, aggregation := range []v1alpha1.PodAggregation{v1alpha1.AggregationMax, v1alpha1.AggregationAvg, v1alpha1.AggregationNone} {
			s := sceneAt(t, shared)
			authenticated[name](s)
			s.settings.Metrics.PodAggregation = aggregation
			s.add(noisy(podOf("api", 0)), between(noisy(podOf("api", 1)), -2*time.Hour, -20*time.Minute))
			source, window := s.source(), cache.NewWindow(s.subjects()[0].Request().Spec)
			var held open.Result
			for at := now.Add(-time.Hour); !at.After(now); at = at.Add(3 * step) {
				held = s.refreshed(source, window, at)
			}
			if got, want := s.app(held), s.app(s.measure()); got.CPU.Digest != want.CPU.Digest || got.Memory.Digest != want.Memory.Digest {
				t.Errorf("%s, %s: holds %+v, and a fresh query gives %+v", name, aggregation, got.CPU, want.CPU)
			}
		}
	}
}

func TestEveryBackendTellsAGlimpseOfARunFromAMeasuredOne(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Datadog", "CloudWatch"} {
		for length, tooShort := range map[time.Duration]bool{0: true, 2 * time.Minute: false} {
			s := sceneAt(t, shared)
			authenticated[name](s)
			s.declare(v1alpha1.KindCronJob, "nightly")
			for run := range 3 {
				// Each run straddles a step.
				start := -time.Duration(run+1)*time.Hour - time.Minute
				s.add(between(steady(fmt.Sprintf("nightly-%d-%s", now.Add(start).Unix()/60, random(run)), 0.1, 5), start, start+length))
			}
			if got := s.app(s.measure()).Memory.TooShort; got != tooShort {
				t.Errorf("%s, runs of %s: too short is %t", name, length, got)
			}
		}
	}
}

func TestEveryBackendStopsReadingAtTheSizeLimit(t *testing.T) {
	t.Parallel()
	for name, way := range authenticated {
		s := sceneAt(t, shared)
		s.options.Limits.MaxResponseBytes = 1000
		way(s).Break(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprintf(w, "%2000s", "{}") })
		if r := s.measure(); r.Cause != usage.CauseTooLarge {
			t.Errorf("%s: got %+v", name, r.Measurement)
		}
	}
}
