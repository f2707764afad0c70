package open_test

import (
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/programs"
	"attune.io/attune/test/sandbox/prom"
)

// onEveryBackend runs a test on each kind of store that holds samples.
func onEveryBackend(t *testing.T, test func(s *scene)) {
	t.Helper()
	t.Parallel()
	for name, way := range map[string]func(*scene){
		"Prometheus":      func(*scene) {},
		"VictoriaMetrics": func(s *scene) { s.onVictoriaMetrics() },
		"Datadog":         func(s *scene) { s.onDatadog() },
		"CloudWatch":      func(s *scene) { s.onCloudWatch() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			way(s)
			test(s)
		})
	}
}

func TestAShortRunReadsTheCPUThatItUsedWhileItRan(t *testing.T) {
	onEveryBackend(t, func(s *scene) {
		var runs []prom.Usage
		for _, seconds := range []int{60, 120, 240, 3600} {
			// The runs begin on a step, within one, and just before one.
			for _, late := range []int{0, 45, 255} {
				name := fmt.Sprintf("run%dat%d", seconds, late)
				s.declare(v1alpha1.KindCronJob, name)
				for n := range 3 {
					start := -time.Duration(n+1)*2*time.Hour + time.Duration(late)*time.Second
					u := between(steady(fmt.Sprint(name, "-2900000", n, "-", random(n)), 1, 100), start, start+time.Duration(seconds)*time.Second)
					u.Interval = 15 * time.Second
					runs = append(runs, u)
				}
			}
		}
		s.add(runs...)
		s.settings.Metrics.HistoryWindow = 8 * time.Hour
		for i, r := range s.measureAll() {
			if cpu := s.app(r).CPU; cpu == nil || cpu.Window.P50 != size.Core || cpu.Peak != size.Core || r.Cause == usage.CauseImplausible {
				s.Errorf("%s: got %+v, %+v", s.workloads[i], r.Measurement, cpu)
			}
		}
	})
}

func TestALongRunReadsNoLowerThanAServerWithItsUsage(t *testing.T) {
	s := newScene(t)
	// A schedule puts the work at the start of each step.
	paced := prom.Usage{Memory: prom.Flat(prom.Gi), CPU: func(at time.Time) float64 {
		return map[bool]float64{true: 4}[at.Sub(at.Truncate(step)) < time.Minute]
	}}
	restarted := steady("", 1, 100)
	restarted.RestartAt = now.Add(-3*time.Hour + step/2)
	for i, u := range []prom.Usage{paced, restarted} {
		server, job := fmt.Sprint("server", i), fmt.Sprint("job", i)
		s.declare(v1alpha1.KindDeployment, server)
		s.declare(v1alpha1.KindJob, job)
		for _, u.Pod = range []string{podOf(server, 0), job + "-" + random(0)} {
			u.Interval = 15 * time.Second
			s.add(u)
		}
	}
	s.settings.Metrics.HistoryWindow = 5 * time.Hour
	cpuOf := func(r open.Result) []int64 {
		at := slices.IndexFunc(r.Samples().Series, func(series usage.Series) bool { return series.Signal == usage.CPU })
		if at < 0 {
			t.Fatalf("no CPU in %+v", r.Measurement)
		}
		return r.Samples().Series[at].Values
	}
	for pair := range slices.Chunk(s.measureAll(), 2) {
		if server, job := cpuOf(pair[0]), cpuOf(pair[1]); !slices.Equal(server, job) {
			t.Errorf("a server reads %v, and a Job %v", server, job)
		}
	}
}

func TestAShortRunThatStarvesIsSeen(t *testing.T) {
	for waiting, starved := range map[float64]bool{0.47: true, 0.05: false} {
		s := sceneAt(t, shared)
		s.declare(v1alpha1.KindCronJob, "api")
		run := between(steady("api-29000000-"+random(0), 0.2, 100), -109*time.Minute, -107*time.Minute)
		run.Waiting = prom.Flat(waiting)
		s.add(run)
		if cpu := s.app(s.measure()).CPU; (cpu.StarvedAt != nil) != starved {
			t.Errorf("waiting %v of the time: got %+v", waiting, cpu)
		}
	}
}

func TestOpenTelemetrysNamesGiveTheSameEvidence(t *testing.T) {
	plain := newScene(t)
	u := noisy(podOf("api", 0))
	plain.add(u)
	for separator, names := range map[string][2]string{
		"_": {"container_cpu_time_seconds_total", "container_memory_working_set_bytes"},
		".": {"container.cpu.time", "container.memory.working_set"},
	} {
		s := sceneAt(t, shared)
		label := func(name string) string { return strings.Join([]string{"k8s", name, "name"}, separator) }
		inCluster := func(cluster string) prom.Usage {
			sent := labelled(u, prom.Labels{
				"namespace": "", "pod": "", "container": "", "id": "", "name": "",
				label("namespace"): s.namespace, label("pod"): u.Pod, label("container"): "app", label("cluster"): cluster,
			})
			sent.Names = map[string]string{"container_cpu_usage_seconds_total": names[0], "container_memory_working_set_bytes": names[1]}
			return sent
		}
		source := fmt.Sprintf("prometheus: {address: %q, metricNames: {cpu: %s, memory: %s}, labelNames: {namespace: %s, pod: %s, container: %s}",
			shared.URL, names[0], names[1], label("namespace"), label("pod"), label("container"))
		s.configure(source+"}", "")
		if major, _ := programs.PrometheusMajor(); major < 3 && separator == "." {
			s.fails(s.measure(), usage.CauseRejected, "need Prometheus 3")
			continue
		}
		s.add(inCluster("eu"), inCluster("us"))
		s.fails(s.measure(), usage.CauseManyClusters, label("cluster"))
		s.configure(source+", matchers: {"+label("cluster")+": eu}}", "")
		s.sameUsage(plain.measureAll(), s.measureAll())
	}
}

func TestContainerNamesThatNoPodHasAreIgnored(t *testing.T) {
	onEveryBackend(t, func(s *scene) {
		usages := []prom.Usage{steady(podOf("api", 0), 0.2, 300)}
		for n := range 4000 {
			u := between(steady(podOf("api", 0), 0.0001, 1), -2*step, 0)
			u.Container, u.Interval = fmt.Sprint("made-up-", n), step
			usages = append(usages, u)
		}
		s.add(usages...)
		s.settings.Metrics.HistoryWindow, s.options.Limits.MaxSeries = time.Hour, 100
		s.subjects()[0].Workload.Template.Spec.Containers = []corev1.Container{{Name: "app"}}
		r := s.measure()
		if s.expect(r, 200, 300); r.Cause != "" {
			s.Errorf("got %+v", r.Measurement)
		}
	})
}

func TestAWorkloadGetsNoContainerOfAnotherInItsBatch(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindDeployment, "api", "web")
	for i, w := range s.workloads {
		w.Template.Spec.Containers = []corev1.Container{{Name: w.Name}}
		for n, container := range []string{"api", "web"} {
			u := steady(podOf(w.Name, 0), float64(1+i), float64(1+n))
			u.Container = container
			s.add(u)
		}
	}
	for i, r := range s.measureAll() {
		s.expect(r, int64(1+i)*size.Core, int64(1+i))
	}
}

// peakHeap returns how far the heap grew while some work ran.
func peakHeap(work func()) (peak uint64) {
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	runtime.GC()
	var before, stats runtime.MemStats
	runtime.ReadMemStats(&before)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for tick := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-done:
			return peak
		case <-tick:
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc-min(stats.HeapAlloc, before.HeapAlloc))
		}
	}
}

// It is not parallel, since it spends the process's budget and measures its heap.
func TestAnswersWithoutEndShareOneBudget(t *testing.T) {
	healthy := sceneAt(t, shared)
	healthy.add(steady(podOf("api", 0), 0.2, 300))
	const result = `{"status":"success","data":{"result":[`
	var scenes []*scene
	for name, parts := range map[string][2]string{
		"points": {result + `{"values":[`, `[1,"1"],`}, "label": {result + `{"metric":{"a":"`, "x"}, "warnings": {`{"warnings":[`, `"",`},
		"gaps":    {result, fmt.Sprintf(`{"metric":{"attune_owner":"0:api-"},"values":[[%d,"1"],[%d,"1"]]},`, now.Add(-6*day).Unix(), now.Unix())},
		"Datadog": {`{"series":[`, "{},"}, "CloudWatch": {"", "x"},
	} {
		for range 2 {
			s := sceneAt(t, shared)
			var asked atomic.Bool
			endless := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				if asked.Swap(true) {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				_, err := fmt.Fprint(w, parts[0])
				for piece := []byte(strings.Repeat(parts[1], 1000)); err == nil; {
					_, err = w.Write(piece)
				}
			}
			if way := authenticated[name]; way != nil {
				way(s).Break(endless)
			} else {
				s.behindProxy().set(endless)
			}
			scenes = append(scenes, s)
		}
	}
	var tooLarge atomic.Int64
	peak := peakHeap(func() {
		var reads sync.WaitGroup
		for _, s := range scenes {
			s.options.Observe = func(_ string, _ time.Duration, err error) {
				if err != nil && usage.AsError(err).Cause == usage.CauseTooLarge {
					tooLarge.Add(1)
				}
			}
			reads.Go(func() { s.measure() })
		}
		var r open.Result
		reads.Go(func() { r = healthy.measure() })
		reads.Wait()
		if r.State != v1alpha1.MeasurementFresh {
			t.Errorf("beside them, a healthy backend gives %+v", r.Measurement)
		}
	})
	if t.Logf("the heap grew by %d MiB", peak>>20); peak > 256<<20 || tooLarge.Load() != int64(len(scenes)) {
		t.Errorf("%d of %d answers were cut off", tooLarge.Load(), len(scenes))
	}
}

func TestLeavingOutOldContainersReadingsChangesNoEvidence(t *testing.T) {
	s := newScene(t)
	s.settings.Metrics.HistoryWindow = 3 * day
	s.declare(v1alpha1.KindDeployment, "api", "idle", "heavy")
	s.add(dailyReleases(3)...)
	restarted, heavy := between(steady(podOf("idle", 0), 0.002, 100), -4*day, 0), between(noisy(podOf("heavy", 0)), -4*day, 0)
	restarted.RestartAt, heavy.RestartAt = now.Add(-day), now.Add(-2*day)
	s.add(restarted, heavy, between(steady(podOf("heavy", 1), 16, 100), -day, -day+12*time.Minute))
	source := s.source()
	for _, subject := range s.subjects() {
		request := subject.Request()
		assess := func(whole bool) *v1alpha1.Evidence {
			q := usage.Query{Sampling: request.Sampling, Range: usage.Window(now, request.History, step), Whole: whole, Workloads: []usage.Workload{request.Workload}}
			answers, err := source.Read(t.Context(), q)
			s.must(err)
			if (q.StartCeiling(answers[0].Series) > 0) != whole {
				t.Errorf("%s has a ceiling of %d", subject.Workload, q.StartCeiling(answers[0].Series))
			}
			_, evidence := usage.Assess(usage.Samples{Range: q.Range, Series: answers[0].Series}, request)
			return evidence
		}
		want := assess(false)
		if diff := cmp.Diff(want, assess(true)); diff != "" || want.Containers[0].CPU.NoStart {
			t.Errorf("%s: %+v\n%s", subject.Workload, want.Containers[0].CPU, diff)
		}
	}
}
