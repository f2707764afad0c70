package open_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox/programs"
	"attune.io/attune/test/sandbox/prom"
)

// sizing is a workload of one container, from its samples to the size that Git would get.
type sizing struct {
	*scene

	spec    *corev1.PodSpec
	pods    []*workload.Pod
	node    v1alpha1.Size
	result  open.Result
	receipt v1alpha1.Receipt
}

func newSizing(t *testing.T, template string) *sizing {
	t.Helper()
	s := &sizing{scene: newScene(t), spec: podspec.Spec(template)}
	s.settings.Memory.AllowDecrease = true
	return s
}

// running gives the workload a pod that started some time ago.
func (s *sizing) running(name string, age time.Duration) {
	at := metav1.NewTime(now.Add(-age))
	s.pods = append(s.pods, workload.NewPod(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: at}, Spec: *s.spec,
		Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
			Name: "app", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at}},
		}}},
	}))
}

// suggest measures, and fits the uncapped requests to the template.
func (s *sizing) suggest() v1alpha1.Size {
	s.Helper()
	subject := s.subjects()[0]
	subject.Pods, subject.LargestNode, subject.Workload.Template.Spec = s.pods, s.node, *s.spec
	if s.result = open.Measure(s.Context(), now, []usage.Subject{subject}, s.options)[0]; s.result.Err != nil {
		s.Fatal(s.result.Err, detail(s.result.Err))
	}
	present := workload.SpecSizes(s.spec)
	s.receipt = recommend.Draft(recommend.Input{
		Evidence: s.result.Evidence, Settings: s.settings,
		Containers: []recommend.Container{{Name: "app", Baseline: present["app"], Original: present["app"]}},
	})
	var want v1alpha1.Size
	for _, r := range size.Resources {
		if d := s.receipt.Derivation("app", r); d != nil {
			want = want.With(r, d.Uncapped, 0)
		}
	}
	return shape.Fit(v1alpha1.Sizes{"app": want}, shape.Destination{
		Spec: s.spec, Present: present, Template: present, Settings: s.settings, Evidence: s.result.Evidence, Receipt: &s.receipt,
	}).Sizes["app"]
}

// suggests checks the size, and the holds of CPU and of memory.
func (s *sizing) suggests(want, holds string) {
	s.Helper()
	got := s.suggest()
	var held []string
	for _, r := range size.Resources {
		if d := s.receipt.Derivation("app", r); d != nil {
			for _, hold := range d.Holds {
				held = append(held, fmt.Sprint(r, ":", hold))
			}
		}
	}
	if got != podspec.Size(want) || strings.Join(held, " ") != holds {
		s.Errorf("got %+v with holds %q, want %s with %q\n%+v\n%+v", got, held, want, holds,
			recommend.UsageOf(s.result.Evidence, "app", size.CPU), recommend.UsageOf(s.result.Evidence, "app", size.Memory))
	}
}

// aWeekOf is a pod that has run since before the window.
func aWeekOf(cores, mebibytes float64) prom.Usage {
	return between(steady(podOf("api", 0), cores, mebibytes), -8*day, 0)
}

// during has another value from one time until another.
func during(usual, other float64, from, until time.Duration) prom.Curve {
	return func(at time.Time) float64 {
		if since := at.Sub(now); since >= from && since < until {
			return other
		}
		return usual
	}
}

// scrapedAtNight writes only the last six hours of each day.
func (s *sizing) scrapedAtNight(u prom.Usage) {
	u.Namespace, u.Container = s.namespace, "app"
	for _, series := range u.Series() {
		all := series.Samples
		series.Samples = nil
		for _, sample := range all {
			if at := sample.Time.UTC(); at.Hour() >= 18 || at.Equal(at.Truncate(day)) {
				series.Samples = append(series.Samples, sample)
			}
		}
		s.server.Add(s, series)
	}
}

const bothShort = "cpu:ShortHistory memory:ShortHistory"

func TestSixHoursJustifyNoDecrease(t *testing.T) {
	s := newSizing(t, "3 4Gi")
	s.add(steady(podOf("api", 0), 0.02, 100))
	s.running(podOf("api", 0), 9*day)
	s.suggests("3 4Gi", bothShort)
}

func TestTwoDaysJustifyHalf(t *testing.T) {
	s := newSizing(t, "3 4Gi")
	s.add(between(steady(podOf("api", 0), 0.02, 100), -2*day, 0))
	s.suggests("1500m 2Gi", "")
}

func TestTheNightsOfAPodThatRanAllWeekJustifyNoDecrease(t *testing.T) {
	for _, known := range []string{"from the pod", "from its counter"} {
		t.Run(known, func(t *testing.T) {
			s := newSizing(t, "3 4Gi")
			s.scrapedAtNight(aWeekOf(0.02, 100))
			if known == "from the pod" {
				s.running(podOf("api", 0), 8*day)
			}
			s.suggests("3 4Gi", bothShort)
		})
	}
}

func TestAWorkloadThatRunsOnlyAtNightIsSizedFromItsNights(t *testing.T) {
	s := newSizing(t, "3 4Gi")
	for n := range 8 {
		end := -time.Duration(n) * day
		s.add(between(steady(podOf("api", n), 0.5, 1000), end-6*time.Hour, end))
	}
	s.running(podOf("api", 0), 6*time.Hour)
	// Seven nights leave a margin of about an eighth.
	if got := s.suggest(); got.CPURequest < 600 || got.CPURequest > 700 || got.MemoryRequest > 1500<<20 {
		t.Errorf("got %+v from %+v", got, s.receipt.Containers[0].CPU)
	}
}

func TestADailyGapInTheScrapesHoldsNothing(t *testing.T) {
	s := newSizing(t, "3 4Gi")
	for n := range 8 {
		s.add(between(steady(podOf("api", 0), 0.5, 1000), -time.Duration(n)*day-21*time.Hour, -time.Duration(n)*day))
	}
	s.running(podOf("api", 0), 9*day)
	// Prometheus 3 leaves the sample on a step's first instant out of it, so each gap is a step longer.
	major, _ := programs.PrometheusMajor()
	s.suggests(map[int]string{2: "601m 1300Mi", 3: "601m 1301Mi"}[major], "")
}

func TestRunsStandForAJobsHistory(t *testing.T) {
	for runs, want := range map[int]v1alpha1.Restraint{2: v1alpha1.RestraintHold, 3: v1alpha1.RestraintFirstWeek, 6: v1alpha1.RestraintMaxDecrease} {
		t.Run(fmt.Sprint(runs), func(t *testing.T) {
			s := newSizing(t, "8 4Gi")
			s.declare(v1alpha1.KindCronJob, "api")
			for n := range runs {
				end := -time.Duration(n)*day - 3*time.Hour
				s.add(between(steady(fmt.Sprint("api-2900000", n, "-", random(n)), 0.5, 1000), end-3*time.Hour, end))
			}
			s.suggest()
			if d := s.receipt.Containers[0].CPU; d == nil || d.Restraint != want {
				t.Errorf("got %+v, want %s", d, want)
			}
		})
	}
}

func TestZeroNegativeAndImpossibleSamplesAreNoData(t *testing.T) {
	for name, values := range map[string][2]float64{"zero": {0, 0}, "negative": {-1, -100}, "impossible": {1e9, 1e12}} {
		t.Run(name, func(t *testing.T) {
			s := newSizing(t, "3 4Gi")
			// Prometheus takes a counter that falls for one that was reset.
			s.settings.Metrics.CPURecordingMetric = "cores"
			s.add(prom.Usage{Pod: podOf("api", 0), Memory: prom.Flat(values[1] * prom.Mi), From: now.Add(-8 * day)})
			s.server.Add(t, prom.Series{
				Name: "cores", Labels: prom.Labels{"namespace": s.namespace, "pod": podOf("api", 0), "container": "app"},
				Samples: prom.Sampled(now.Add(-8*day), now, time.Minute, prom.Flat(values[0])),
			})
			if s.suggests("3 4Gi", ""); s.result.State != v1alpha1.MeasurementEmpty || s.result.Cause != usage.CauseImplausible {
				t.Errorf("got %+v", s.result.Measurement)
			}
		})
	}
}

func TestAContainerThatSleepsHoldsOnlyItsCPU(t *testing.T) {
	s := newSizing(t, "3 4Gi")
	s.add(aWeekOf(0, 1000))
	s.suggests("3 1300Mi", "")
	if p := recommend.Progress(s.result.Evidence, s.settings, []string{"app"}); p.Collected < p.Required {
		t.Errorf("the workload waits for CPU samples: %+v", p)
	}
}

func TestAResourceWhoseSamplesStoppedIsStale(t *testing.T) {
	s := newSizing(t, "3 4Gi")
	cpu, memory := aWeekOf(0.5, 1000), between(aWeekOf(0.5, 1000), -8*day, -2*day)
	cpu.Memory, memory.CPU = nil, nil
	s.add(cpu, memory)
	if s.suggests("600m 4Gi", "memory:Stale"); s.result.Cause != usage.CauseStale {
		t.Errorf("got %+v", s.result.Measurement)
	}
}

func TestASampleAboveTheLargestNodeIsDropped(t *testing.T) {
	s := newSizing(t, "600m 1300Mi")
	u := aWeekOf(0.5, 1000)
	u.Memory = during(1000*prom.Mi, 900*prom.Gi, -day+time.Minute, -day+2*time.Minute)
	s.add(u)
	if got := s.suggest(); got.MemoryRequest <= 1300<<20 {
		t.Fatalf("with unknown nodes, the sample gives %+v", got)
	}
	s.node = podspec.Size("16 64Gi")
	if s.suggests("600m 1300Mi", ""); s.app(s.result).Memory.Impossible != 1 {
		t.Errorf("got %+v", s.app(s.result).Memory)
	}
}

func TestAKillOfAChildProcessHoldsMemoryForAWindow(t *testing.T) {
	for ago, want := range map[time.Duration][2]string{day: {"600m 4Gi/8Gi", "memory:OOMKilled"}, 7*day + time.Hour: {"600m 1300Mi/8Gi", ""}} {
		t.Run(ago.String(), func(t *testing.T) {
			s := newSizing(t, "3 4Gi/8Gi")
			u := aWeekOf(0.5, 1000)
			u.OOMEvents = prom.Switch(0, now.Add(-ago), 1)
			s.add(u)
			s.suggests(want[0], want[1])
		})
	}
}

func TestSamplesUnderStrainJustifyNoDecrease(t *testing.T) {
	from, until := -2*day-20*time.Minute, -2*day+2*time.Hour
	for name, c := range map[string]struct {
		cpu, waiting, throttled float64
		want, holds             string
	}{
		"starved":               {0.07, 0.47, 0, "3 1300Mi", "cpu:Starved"},
		"throttled":             {0.3, 0.6, 0.9, "3 1300Mi", "cpu:Throttled"},
		"ample, on a busy node": {0.32, 0.27, 0.1, "480m 1300Mi", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSizing(t, "3 4Gi")
			u := aWeekOf(0.4, 1000)
			u.CPU, u.Waiting, u.Throttled = during(0.4, c.cpu, from, until), during(0.05, c.waiting, from, until), during(0, c.throttled, from, until)
			s.add(u)
			s.suggests(c.want, c.holds)
		})
	}
}

func TestAStarvedRunOfAJobIsSeen(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindCronJob, "api")
	run := between(steady("api-29000000-"+random(0), 0.07, 100), -110*time.Minute, -80*time.Minute)
	run.Waiting = prom.Flat(0.47)
	s.add(run)
	if cpu := s.app(s.measure()).CPU; cpu.StarvedAt == nil {
		t.Errorf("got %+v", cpu)
	}
}

// dailyReleases is steady at 100m, with 2.5 cores for four minutes after each start.
func dailyReleases(replicas int) (usages []prom.Usage) {
	for n := range 8 * replicas {
		start := -time.Duration(n/replicas)*day - 14*time.Hour + time.Duration(2+n%replicas*4)*time.Minute
		u := between(steady(podOf("api", n), 0.1, 1000), start, min(start+day, 0))
		u.CPU = during(0.1, 2.5, start, start+4*time.Minute)
		usages = append(usages, u)
	}
	return usages
}

func TestAContainersFirstMinutesDoNotRaiseItsRequest(t *testing.T) {
	for _, aggregation := range aggregations {
		for _, replicas := range []int{1, 5} {
			t.Run(fmt.Sprint(aggregation, replicas), func(t *testing.T) {
				s := newSizing(t, "500m/8 1300Mi")
				s.settings.Metrics.PodAggregation, s.settings.CPU.ControlsLimit = aggregation, true
				s.add(dailyReleases(replicas)...)
				got := s.suggest()
				if starts := recommend.HeavyStarts(&s.receipt); got.CPURequest != 120 || got.CPULimit < 1900 || len(starts) != 1 {
					t.Errorf("got %+v, and the starts %+v", got, starts)
				}
			})
		}
	}
}

func TestEveryBackendSeesStarts(t *testing.T) {
	for name, way := range authenticated {
		t.Run(name, func(t *testing.T) {
			s := newSizing(t, "500m 1300Mi")
			way(s.scene)
			s.add(dailyReleases(1)...)
			s.suggests("120m 1300Mi", "")
		})
	}
}

func TestFirstMinutesThatAreAWholeRunCount(t *testing.T) {
	s := newSizing(t, "500m 1300Mi")
	s.declare(v1alpha1.KindCronJob, "api")
	for n := range 24 {
		start := -time.Duration(n+1) * time.Hour
		u := between(steady(fmt.Sprint("api-290000", 10+n, "-", random(n)), 0, 1000), start, start+25*time.Minute)
		u.CPU = during(0.1, 2.5, start, start+10*time.Minute)
		s.add(u)
	}
	if got := s.suggest(); got.CPURequest < 2500 {
		t.Errorf("got %+v", got)
	}
}

func TestALimitFallsOnlyOnEvidenceThatIncludesAStart(t *testing.T) {
	for name, c := range map[string]struct {
		kept      time.Duration
		gibibytes float64
		want      string
	}{
		"a heavy start before the window": {10 * day, 6, "- 2663Mi/6759Mi"},
		"a light one":                     {10 * day, 1, "- 2663Mi/2663Mi"},
		"one that the store has dropped":  {9 * day, 6, "- 2663Mi/8Gi"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSizing(t, "- 8191Mi/8Gi")
			s.settings.Memory.ControlsLimit, s.settings.Memory.LimitMultiplier = true, size.One
			u := between(steady(podOf("api", 0), 0.5, 0), -c.kept, 0)
			u.Memory = during(2*prom.Gi, c.gibibytes*prom.Gi, -10*day, -10*day+7*time.Minute)
			s.add(u)
			s.running(u.Pod, 10*day)
			if got, want := s.suggest(), podspec.Size(c.want); got.MemoryRequest != want.MemoryRequest || got.MemoryLimit != want.MemoryLimit {
				t.Errorf("got %+v, want %s", got, c.want)
			}
		})
	}
}

func TestAWokenStandbyGoesBackUpAfterTwoSteps(t *testing.T) {
	for woke, want := range map[time.Duration]int64{step: 0, 2 * step: 1800} {
		t.Run(woke.String(), func(t *testing.T) {
			s := newScene(t)
			u := aWeekOf(0, 100)
			u.CPU = during(0.001, 1.5, -woke, math.MaxInt64)
			s.add(u)
			receipt := recommend.Draft(recommend.Input{Evidence: s.measure().Evidence, Settings: s.settings, Containers: []recommend.Container{
				{Name: "app", Baseline: podspec.Size("2m"), Original: podspec.Size("2")},
			}})
			if d := receipt.Containers[0].CPU; d.BackUp != want || d.Next < want {
				t.Errorf("got %+v", d)
			}
		})
	}
}

func TestMarksReadInPiecesEqualThoseOfOneRead(t *testing.T) {
	s := newScene(t)
	s.settings.Metrics.HistoryWindow = 3 * time.Hour
	first, second := between(noisy(podOf("api", 0)), -9*time.Hour, -4*time.Hour), between(steady(podOf("api", 1), 0.07, 100), -3*time.Hour-17*time.Minute, 0)
	first.OOMEvents, second.Waiting, second.Throttled = prom.Switch(0, now.Add(-5*time.Hour), 2), prom.Flat(0.47), during(0, 1, -2*time.Hour, 0)
	s.add(first, second)
	f := &follower{source: s.source()}
	f.join(s.subjects()...)
	seen := map[usage.Signal]bool{}
	for at := now.Add(-6 * time.Hour); !at.After(now); at = at.Add(step) {
		held := f.refresh(s, at)
		f.expectFresh(s, at, held)
		for _, track := range held[0].Tracks() {
			seen[track.Signal] = true
		}
	}
	if len(seen) != 9 {
		t.Errorf("saw only %v", seen)
	}
}
