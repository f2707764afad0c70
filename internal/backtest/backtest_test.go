package backtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	app         = "app"
	step        = 5 * time.Minute
	stepsPerDay = int(day / step)

	percentile = "memory: {allowDecrease: true}"
	low        = "cpu: {estimator: Adaptive}, memory: {estimator: Adaptive, allowDecrease: true}"
	moderate   = "cpu: {estimator: Adaptive, risk: Moderate}, memory: {estimator: Adaptive, risk: Moderate, allowDecrease: true}"
)

var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// policies covers each kind of setting that changes when or how far a size moves.
var policies = []string{
	percentile, low, moderate,
	"cpu: {estimator: Adaptive, maxChangePercent: 20, controlledValues: RequestsAndLimits}, memory: {memoryFromCpuRatio: '2'}",
	"cpu: {surge: {}, controlledValues: RequestsAndLimits}, memory: {controlledValues: RequestsAndLimits, allowDecrease: true}",
	"updateStrategy: {cooldown: 7m, safetyObservationPeriod: 12m}, metricsSource: {historyWindow: 6h}",
	"updateStrategy: {schedule: {windows: [{start: '09:02', end: '11:00'}]}}",
}

// historyOf samples from the first step after Monday's midnight on.
func historyOf(steps int, cpu, memory func(step int) int64) usage.Samples {
	grid := usage.Window(monday.Add(time.Duration(steps)*step), time.Duration(steps)*step, step)
	history := usage.Samples{Range: grid}
	for signal, level := range []func(int) int64{usage.CPU: cpu, usage.Memory: memory} {
		s := usage.Series{SeriesID: usage.SeriesID{Container: app, Signal: usage.Signal(signal)}, First: grid.First}
		for i := range steps {
			s.Values = append(s.Values, level(i))
		}
		history.Series = append(history.Series, s)
	}
	return history
}

func flat(level int64) func(int) int64 { return func(int) int64 { return level } }

// restless has a daily wave, noise, bursts and outages.
func restless(seed uint64, steps int) usage.Samples {
	r := rand.New(rand.NewPCG(seed, 3))
	around := func(level float64) func(int) int64 {
		factor, until := 1.0, 0
		return func(i int) int64 {
			if i >= until {
				factor, until = []float64{1, 1, 1, 1, 1, 0.4, 3, -1}[r.IntN(8)], i+1+r.IntN(30)
			}
			wave := 1.5 + math.Sin(2*math.Pi*float64(i)/float64(stepsPerDay))
			return max(int64(level*factor*wave*(1+r.Float64()/4)), usage.Gap)
		}
	}
	return historyOf(steps, around(300), around(float64(400*size.Mi)))
}

var burstable = v1alpha1.Size{CPURequest: 2000, CPULimit: 4000, MemoryRequest: 2 << 30, MemoryLimit: 4 << 30}

func inputOf(t testing.TB, spec string, start v1alpha1.Size, history usage.Samples) Input {
	t.Helper()
	var policy v1alpha1.AttunePolicy
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+spec+"}"), &policy.Spec); err != nil {
		t.Fatal(err)
	}
	config, err := settings.Resolve(settings.Inputs{Policy: &policy})
	if err != nil {
		t.Fatal(err)
	}
	return Input{
		Settings: config, History: history, From: history.Range.First, Cluster: workload.Cluster{Minor: 34, Resize: true},
		Request: usage.Subject{Settings: config, Workload: &workload.Workload{}}.Request(), Unsized: start == v1alpha1.Size{},
		Pod: corev1.PodSpec{Containers: []corev1.Container{{Name: app, Resources: workload.Requirements(start)}}},
	}
}

func timelineOf(t testing.TB, in Input) Timeline {
	t.Helper()
	result, err := Run(in)
	if err != nil {
		t.Fatal(err)
	}
	return result.Timeline
}

func formatted(timeline Timeline) []string {
	var lines []string
	for _, entry := range timeline {
		lines = append(lines, fmt.Sprintf("%s %s %s", entry.At.Format("Mon 15:04"), entry.Sizes[app].CPURequest, entry.Sizes[app].MemoryRequest))
	}
	return lines
}

func TestSizesStepDownUnderTheCapsAndTheCooldown(t *testing.T) {
	in := inputOf(t, percentile, burstable, historyOf(8*stepsPerDay, flat(400), flat(1000*size.Mi)))
	in.From += usage.Tick(7*stepsPerDay - 1)
	// The first step comes at once, and the size before it must not be lost.
	want := []string{"Sun 23:59 2 2Gi", "Mon 00:00 1 1434Mi", "Mon 01:00 500m 1434Mi"}
	if diff := cmp.Diff(want, formatted(timelineOf(t, in))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnUnsizedPodStartsWithItsFirstRecommendation(t *testing.T) {
	timeline := timelineOf(t, inputOf(t, percentile, v1alpha1.Size{}, historyOf(50, flat(400), flat(1000*size.Mi))))
	// 48 samples span 235 minutes, which is a margin of 95.4% on 480m and 1300Mi.
	if diff := cmp.Diff([]string{"Mon 04:00 938m 2541Mi"}, formatted(timeline)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAPodThatCannotBeResizedSaysWhy(t *testing.T) {
	in := inputOf(t, percentile, v1alpha1.Size{}, historyOf(60, flat(400), flat(size.Gi)))
	in.Unsized = false
	if result, err := Run(in); err != nil || len(result.Timeline) != 1 || len(result.Blocks) == 0 {
		t.Errorf("a BestEffort pod gives %+v, %v; want one size, and a reason", result, err)
	}
}

func TestLaterSamplesChangeNoEarlierSize(t *testing.T) {
	for seed, spec := range policies {
		const steps = 2 * stepsPerDay
		history, other := restless(uint64(seed), steps), restless(uint64(seed)+100, steps)
		whole := timelineOf(t, inputOf(t, spec, burstable, history))
		if len(whole) < 3 {
			t.Fatalf("%s: only %d sizes, which shows nothing", spec, len(whole))
		}
		// A cut right at a change leaves no room for a peek at even one sample.
		grid, r := history.Range, rand.New(rand.NewPCG(uint64(seed), 5))
		for _, cut := range []usage.Tick{grid.TickAt(whole[1+r.IntN(len(whole)-1)].At), grid.First + usage.Tick(r.IntN(steps))} {
			upToCut := func(timeline Timeline) Timeline {
				return slices.DeleteFunc(slices.Clone(timeline), func(s Sized) bool { return s.At.After(grid.Time(cut)) })
			}
			short, changed := history, usage.Samples{Range: grid}
			short.Range.Last = cut
			for i, s := range history.Series {
				s.Values = slices.Concat(s.Values[:cut-s.First+1], other.Series[i].Values[cut-s.First+1:])
				changed.Series = append(changed.Series, s)
			}
			for _, altered := range []usage.Samples{short, changed} {
				if diff := cmp.Diff(upToCut(whole), upToCut(timelineOf(t, inputOf(t, spec, burstable, altered)))); diff != "" {
					t.Errorf("%s, cut at %s (-whole +altered):\n%s", spec, grid.Time(cut), diff)
				}
			}
		}
	}
}

func TestSkippingSettledStepsChangesNoSize(t *testing.T) {
	for seed, spec := range policies {
		in := inputOf(t, spec, burstable, restless(uint64(seed), 3*stepsPerDay))
		everyStep, err := run(in, func(*standIn, *snapshot.Measured) bool { return false })
		if diff := cmp.Diff(everyStep.Timeline, timelineOf(t, in)); err != nil || diff != "" {
			t.Errorf("%s: %v (-deciding at every step +skipping):\n%s", spec, err, diff)
		}
	}
}

func TestASizeIsScoredOnlyOnLaterSamples(t *testing.T) {
	grid := usage.Window(monday.Add(2*day), 2*day, 12*time.Hour)
	timeline := Timeline{
		{At: monday, Sizes: v1alpha1.Sizes{app: {CPURequest: 100, CPULimit: 250}}},
		{At: monday.Add(day), Sizes: v1alpha1.Sizes{app: {CPURequest: 400}}},
	}
	used := usage.Series{First: grid.First, Values: []int64{150, 300, usage.Gap, 400}}
	want := Tally{Samples: 3, Above: 2, Reserved: 600 * 12, Used: 850 * 12, Unmet: 250 * 12, Days: 2, DaysAboveRequest: 1, DaysAboveLimit: 1}
	if got := Score(used, size.CPU, timeline.InForce(app, grid), grid); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The time per day is the same at each length if the whole grows linearly.
func BenchmarkRun(b *testing.B) {
	for name, spec := range map[string]string{"Percentile": percentile, "Low": low, "Moderate": moderate} {
		for _, days := range []int{30, 60, 120} {
			in := inputOf(b, spec, burstable, restless(1, days*stepsPerDay))
			b.Run(fmt.Sprintf("%s/%dd", name, days), func(b *testing.B) {
				for b.Loop() {
					timelineOf(b, in)
				}
				b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(b.N*days), "ms/day")
			})
		}
	}
}

func TestAGuaranteedPodGetsItsRolloutUnderAllowBurstable(t *testing.T) {
	start, history := v1alpha1.Size{CPURequest: 2000, CPULimit: 2000, MemoryRequest: 1 << 30, MemoryLimit: 1 << 30}, historyOf(8*288, flat(400), flat(500<<20))
	for class, falls := range map[string]bool{"Keep": false, "AllowBurstable": true} {
		sizes := formatted(timelineOf(t, inputOf(t, "updateStrategy: {qosClass: "+class+"}", start, history)))
		if len(sizes) > 2 != falls {
			t.Errorf("%s: got %q", class, sizes)
		}
	}
}

func TestAnUnsizedPodNeedsOnlyItsControlledResourceToStart(t *testing.T) {
	in := inputOf(t, "controlledResources: [memory]", v1alpha1.Size{}, historyOf(288, flat(400), flat(500<<20)))
	if len(timelineOf(t, in)) == 0 {
		t.Error("the pod never starts")
	}
}
