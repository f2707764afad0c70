package recommend

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const mi = size.Mi

var end = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func flat(level int64) v1alpha1.Percentiles {
	return v1alpha1.Percentiles{P50: level, P90: level, P95: level, P99: level}
}

// steady is usage at one level, sampled every five minutes.
func steady(level int64, span time.Duration) *v1alpha1.Usage {
	return &v1alpha1.Usage{
		Points: int64(span/(5*time.Minute)) + 1, Oldest: metav1.NewTime(end.Add(-span)), Newest: metav1.NewTime(end),
		Window: flat(level), BusiestHour: flat(level), Peak: level,
	}
}

// scene is one container with a week at 200m, 400m in one hour of each day, and 500Mi.
type scene struct {
	Container
	evidence    v1alpha1.Evidence
	cpu, memory *v1alpha1.Usage
	watched     time.Duration
}

func newScene() *scene {
	const week = 7*24*time.Hour - 5*time.Minute
	s := &scene{
		Container: Container{Name: "app", Baseline: v1alpha1.Size{CPURequest: 2000, MemoryRequest: 1 << 30}},
		cpu:       steady(200, week), memory: steady(500*mi, week),
	}
	s.cpu.BusiestHour, s.cpu.Peak = flat(400), 400
	return s
}

func resolve(t testing.TB, spec string) *settings.Settings {
	t.Helper()
	var policy v1alpha1.AttunePolicy
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+spec+"}"), &policy.Spec); err != nil {
		t.Fatal(err)
	}
	s, err := settings.Resolve(settings.Inputs{Policy: &policy})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *scene) compute(config *settings.Settings) v1alpha1.Receipt {
	s.evidence.Containers = []v1alpha1.ContainerEvidence{{Name: s.Name, CPU: s.cpu, Memory: s.memory}}
	receipt := Draft(Input{Evidence: &s.evidence, Settings: config, Containers: []Container{s.Container}, Watched: s.watched})
	Seal(&receipt, nil)
	return receipt
}

func fromCPUOf(request int64) func(*scene) {
	return func(s *scene) { s.Baseline.CPURequest = v1alpha1.Millicores(request) }
}

func fromMemoryOf(request int64) func(*scene) {
	return func(s *scene) { s.Baseline.MemoryRequest = v1alpha1.Bytes(request) }
}

func surging(points, steps, level int64) func(*scene) {
	return func(s *scene) {
		s.cpu.Surge = &v1alpha1.SurgeUsage{Points: points, Steps: steps, Percentiles: flat(level)}
	}
}

// young gives 3.5 days of history: a confidence of 0.5, and a margin of 25%.
func young(memoryRequest int64) func(*scene) {
	return func(s *scene) {
		s.cpu, s.memory = steady(400, 84*time.Hour), steady(800*mi, 84*time.Hour)
		fromMemoryOf(memoryRequest)(s)
	}
}

// covering gives CPU a coverage, and an original of 2 cores.
func covering(hours int64, edits ...func(*scene)) func(*scene) {
	return func(s *scene) {
		s.cpu.Coverage, s.Original.CPURequest = &v1alpha1.Coverage{Seconds: hours * 3600}, 2000
		for _, edit := range edits {
			edit(s)
		}
	}
}

func runs(n int64) func(*scene) { return func(s *scene) { s.cpu.Coverage.Runs = &n } }

// woken is a request that was lowered from 2 cores, and its last two samples.
func woken(request, low, high int64) func(*scene) {
	return covering(168, fromCPUOf(request), func(s *scene) { s.cpu.Latest = &v1alpha1.LatestUsage{Low: low, High: high} })
}

// risen is memory that the agent raised to 1Gi.
func risen(original int64) func(*scene) {
	return func(s *scene) {
		s.Original.MemoryRequest, s.RisenFrom.MemoryRequest = v1alpha1.Bytes(original), 512<<20
	}
}

func backedUp(s *scene) { s.BackedUp = []size.Resource{size.CPU} }

// cases are worked out from the documented rules. They are also the inputs of
// the golden corpus. want is target, uncapped and next, then bound and restraint.
var cases = []struct {
	name, spec string
	edit       func(*scene)
	resource   size.Resource
	want       string
}{
	{"the busiest hour, half a step down", "", nil, size.CPU, "480m 480m 1 MaxDecrease"},
	{"memory does not fall by default", "", nil, size.Memory, "650Mi 1Gi 1Gi NoDecrease"},
	{"memory falls when allowed", "memory: {allowDecrease: true}", nil, size.Memory, "650Mi 650Mi 717Mi MaxDecrease"},
	{"no baseline", "", fromCPUOf(0), size.CPU, "480m 480m 480m"},
	{"just under ten percent", "", fromCPUOf(533), size.CPU, "480m 533m 533m MinChange"},
	{"just over ten percent", "", fromCPUOf(534), size.CPU, "480m 480m 480m"},
	{"a small change that a bound demands", "cpu: {minAllowed: 500m}", fromCPUOf(490), size.CPU, "500m 500m 500m min"},
	{"a cap rounds towards the baseline", "", fromMemoryOf(256 * mi), size.Memory, "650Mi 650Mi 332Mi MaxIncrease"},
	{"a tiny request still rises", "", fromCPUOf(1), size.CPU, "480m 480m 2m MaxIncrease"},
	{"one direction's cap", "cpu: {maxChangePercent: 10, maxDecreasePercent: 70}", nil, size.CPU, "480m 480m 600m MaxDecrease"},
	{"a bound is applied after rounding", "memory: {maxAllowed: 600M}", fromMemoryOf(500 * mi), size.Memory, "600M 600M 600M max"},
	{"a container's own settings", "containerPolicies: [{containerName: app, cpu: {overhead: 0}}]", fromCPUOf(500), size.CPU, "400m 400m 400m"},
	{"a peak of three times p95", "", func(s *scene) { s.cpu.Peak = 600 }, size.CPU, "480m 480m 1 MaxDecrease"},
	{"a peak of eight times p95", "", func(s *scene) { s.cpu.Peak = 1600 }, size.CPU, "624m 624m 1 MaxDecrease"},
	{"idle with one spike", "", func(s *scene) { s.cpu.Window, s.cpu.BusiestHour, s.Baseline.CPURequest = flat(0), flat(0), 2 },
		size.CPU, "1m 1m 1m min"},
	{"fractions are carried", "", func(s *scene) { s.cpu = steady(1, 84*time.Hour); s.Baseline.CPURequest = 0 }, size.CPU, "2m 2m 2m"},
	{"a short history", "", young(0), size.CPU, "600m 600m 1 MaxDecrease"},
	{"few samples over a long span", "", func(s *scene) { s.cpu.Points = 294 }, size.CPU, "600m 600m 1 MaxDecrease"},
	{"a margin that could not be taken back", "", young(900 * mi), size.Memory, "1300Mi 1040Mi 1040Mi ConfidenceMargin"},
	{"only the margin is missing", "", young(1100 * mi), size.Memory, "1300Mi 1100Mi 1100Mi ConfidenceMargin"},
	{"a margin that can be taken back", "memory: {allowDecrease: true}", young(1100 * mi), size.Memory, "1300Mi 1300Mi 1300Mi"},
	{"too few samples", "", func(s *scene) { s.cpu.Points = 47 }, size.CPU, "none"},
	{"observing", "updateStrategy: {type: Observe}", nil, size.CPU, "none"},
	{"excluded", "excludedContainers: [app]", nil, size.CPU, "none"},
	{"an OOM floor ignores the cap", "", func(s *scene) { s.OOMFloor = 2048 * mi }, size.Memory, "2Gi 2Gi 2Gi oomFloor"},
	{"an OOM floor ignores the filter", "", func(s *scene) { s.OOMFloor = 1050 * mi }, size.Memory, "1050Mi 1050Mi 1050Mi oomFloor"},
	{"an OOM floor obeys the ceiling", "memory: {maxAllowed: 1500Mi}", func(s *scene) { s.OOMFloor = 2048 * mi },
		size.Memory, "1500Mi 1500Mi 1500Mi max"},
	{"no decrease even to the ceiling", "memory: {maxAllowed: 600Mi}", nil, size.Memory, "600Mi 1Gi 1Gi max NoDecrease"},
	{"a partial answer", "", func(s *scene) { s.evidence.Partial = true }, size.CPU, "480m 2 2 Hold"},
	{"capped series", "", func(s *scene) { s.evidence.Capped = true }, size.CPU, "480m 2 2 Hold"},
	{"runs too short", "", func(s *scene) { s.cpu.TooShort = true }, size.CPU, "480m 2 2 Hold"},
	{"usage capped by throttling", "", func(s *scene) { s.cpu.Throttled = 800_000 }, size.CPU, "480m 2 2 Hold"},
	{"a hold allows a rise", "", func(s *scene) { s.cpu.Throttled, s.Baseline.CPURequest = 800_000, 400 }, size.CPU, "480m 480m 480m"},
	{"a raised template", "", func(s *scene) { s.Raised, s.cpu.PointsSinceEdit = []size.Resource{size.CPU}, 47 }, size.CPU, "480m 2 2 Hold"},
	{"enough samples after a raise", "", func(s *scene) { s.Raised, s.cpu.PointsSinceEdit = []size.Resource{size.CPU}, 48 },
		size.CPU, "480m 480m 1 MaxDecrease"},
	{"a surge", "cpu: {surge: {}}", surging(3, 6, 600), size.CPU, "720m 720m 1 MaxDecrease"},
	{"a rise below the trigger", "cpu: {surge: {}}", surging(6, 6, 599), size.CPU, "480m 480m 1 MaxDecrease"},
	{"a surge of two samples", "cpu: {surge: {}}", surging(2, 3, 900), size.CPU, "480m 480m 1 MaxDecrease"},
	{"a surge with gaps", "cpu: {surge: {}}", surging(3, 7, 900), size.CPU, "480m 480m 1 MaxDecrease"},
	{"surge off", "", surging(6, 6, 900), size.CPU, "480m 480m 1 MaxDecrease"},
	{"a VPA's target", "", func(s *scene) { s.cpu = &v1alpha1.Usage{Given: 1000} }, size.CPU, "1200m 1200m 1200m"},
	{"memory follows CPU's target", `memory: {memoryFromCpuRatio: "2.5"}`, func(s *scene) { s.memory = nil }, size.Memory, "1229Mi 1229Mi 1229Mi"},
	{"memory waits for CPU", "memory: {memoryFromCpuRatio: 2}", func(s *scene) { s.cpu = nil }, size.Memory, "none"},
	{"memory does not keep CPU's margin", `memory: {memoryFromCpuRatio: "2.5"}`, young(1024 * mi), size.Memory, "1536Mi 1229Mi 1229Mi ConfidenceMargin"},

	{"under a day of history", "", covering(23), size.CPU, "480m 2 2 Hold"},
	{"which still allows a rise", "", covering(6, fromCPUOf(400)), size.CPU, "480m 480m 480m"},
	{"a day allows half", "", covering(24), size.CPU, "480m 1 1 FirstWeek"},
	{"and no second step", "", covering(143, fromCPUOf(1000)), size.CPU, "480m 1 1 FirstWeek"},
	{"the first week raises nothing", "", covering(48, fromCPUOf(700)), size.CPU, "480m 700m 700m FirstWeek"},
	{"six days allow all", "", covering(144), size.CPU, "480m 480m 1 MaxDecrease"},
	{"as does the whole window", "", covering(2, func(s *scene) { s.cpu.Coverage.WholeWindow = true }), size.CPU, "480m 480m 1 MaxDecrease"},
	{"or a week of watching", "", covering(24, func(s *scene) { s.watched = 168 * time.Hour }), size.CPU, "480m 480m 1 MaxDecrease"},
	{"which is no history", "", covering(6, func(s *scene) { s.watched = 168 * time.Hour }), size.CPU, "480m 2 2 Hold"},
	{"a longer minimumHistory", "metricsSource: {minimumHistory: 3d}", covering(71), size.CPU, "480m 2 2 Hold"},
	{"no minimumHistory", "metricsSource: {minimumHistory: 0s}", covering(4), size.CPU, "480m 480m 1 MaxDecrease"},
	{"two runs of a Job", "", covering(5, runs(2)), size.CPU, "480m 2 2 Hold"},
	{"three runs", "", covering(5, runs(3)), size.CPU, "480m 1 1 FirstWeek"},
	{"a nightly Job for a week", "", job(7, 40*time.Minute, 24*time.Hour), size.CPU, "480m 480m 1 MaxDecrease"},
	{"a nightly Job for three nights", "metricsSource: {minimumDataPoints: 6}", job(3, 40*time.Minute, 24*time.Hour), size.CPU, "600m 600m 1 MaxDecrease"},
	{"six runs", "", covering(5, runs(6)), size.CPU, "480m 480m 1 MaxDecrease"},
	{"a VPA needs no history", "", covering(0, func(s *scene) { s.cpu = &v1alpha1.Usage{Given: 100} }), size.CPU, "120m 120m 1 MaxDecrease"},
	{"stale samples", "", covering(144, func(s *scene) { s.cpu.Coverage.Stale = true }), size.CPU, "480m 2 2 Hold"},
	{"hold only their own resource", "memory: {allowDecrease: true}", covering(2, func(s *scene) { s.cpu.Coverage.Stale = true }),
		size.Memory, "650Mi 650Mi 717Mi MaxDecrease"},
	{"starved within the window", "", func(s *scene) { s.cpu.StarvedAt = &s.cpu.Oldest }, size.CPU, "480m 2 2 Hold"},
	{"throttled within the window", "", func(s *scene) { s.cpu.ThrottledAt = &s.cpu.Oldest }, size.CPU, "480m 2 2 Hold"},
	{"a kill in a pod's status", "memory: {allowDecrease: true}", func(s *scene) { s.Killed = true }, size.Memory, "650Mi 1Gi 1Gi Hold"},
	{"a kill in the metrics", "memory: {allowDecrease: true}", func(s *scene) { s.memory.KilledAt = &s.memory.Oldest }, size.Memory, "650Mi 1Gi 1Gi Hold"},
	{"a kill leaves CPU free", "", func(s *scene) { s.Killed = true }, size.CPU, "480m 480m 1 MaxDecrease"},
	{"a burst stops at the peak with its overhead", "", func(s *scene) { s.cpu.BusiestHour, s.cpu.Peak = flat(1500), 1600 }, size.CPU, "1920m 2 2 MinChange"},

	{"back up in one move", "", woken(2, 1400, 1500), size.CPU, "1800m 1800m 1800m"},
	{"as far as the original", "", woken(2, 2500, 2500), size.CPU, "2 2 2"},
	{"or the ceiling", "cpu: {maxAllowed: 1}", woken(2, 2500, 2500), size.CPU, "1 1 1"},
	{"even by a little", "", woken(1900, 1950, 1950), size.CPU, "2 2 2"},
	{"and past a hold", "", covering(1, woken(2, 1400, 1500), func(s *scene) { s.evidence.Partial = true }), size.CPU, "1800m 1800m 1800m"},
	{"one step above is not enough", "", woken(480, 400, 1500), size.CPU, "480m 480m 480m"},
	{"nor usage above the original", "", woken(2000, 2500, 2500), size.CPU, "480m 2 2 LatestUsage"},
	{"no request falls under what is used now", "", woken(2000, 900, 1000), size.CPU, "480m 1200m 1200m LatestUsage"},
	{"what went back up is not lowered", "", backedUp, size.CPU, "480m 2 2 Hold"},
	{"but by Adaptive", adaptiveCPU, foreseeing(0, backedUp), size.CPU, "442m 442m 442m"},
	{"our own rise is taken back", "", risen(512 * mi), size.Memory, "650Mi 650Mi 717Mi MaxDecrease"},
	{"no further than the original", "", risen(800 * mi), size.Memory, "650Mi 800Mi 800Mi NoDecrease"},
	{"someone else's rise stays", "", func(s *scene) { s.Original.MemoryRequest = 512 << 20 }, size.Memory, "650Mi 1Gi 1Gi NoDecrease"},

	// Each target is the least of the documented cost, which a test of its own checks.
	{"Adaptive falls in one move", adaptiveCPU, foreseeing(0), size.CPU, "442m 442m 442m"},
	{"Adaptive rises in one move", adaptiveCPU, foreseeing(0, fromCPUOf(50)), size.CPU, "442m 442m 442m"},
	{"Low covers a level of one in twenty", adaptiveCPU, foreseeing(50_000), size.CPU, "871m 871m 871m"},
	{"Moderate does not", "cpu: {estimator: Adaptive, risk: Moderate}", foreseeing(50_000), size.CPU, "429m 429m 429m"},
	{"a gain too small for a resize", adaptiveCPU, foreseeing(0, fromCPUOf(470)), size.CPU, "442m 470m 470m SmallGain"},
	{"Adaptive under a cap that was set", "cpu: {estimator: Adaptive, maxDecreasePercent: 20}", foreseeing(0), size.CPU, "442m 442m 1600m MaxDecrease"},
	{"Adaptive under a ceiling", "cpu: {estimator: Adaptive, maxAllowed: 100m}", foreseeing(0, fromCPUOf(50)), size.CPU, "100m 100m 100m max"},
	{"Adaptive under a hold", adaptiveCPU, foreseeing(0, func(s *scene) { s.evidence.Partial = true }), size.CPU, "442m 2 2 Hold"},
	{"Adaptive with a short history", adaptiveCPU, foreseeing(0, young(0)), size.CPU, "553m 553m 553m"},
	{"Adaptive waits for a forecast", adaptiveCPU, nil, size.CPU, "none"},
	{"Adaptive memory", adaptiveMemory, foreseeing(0), size.Memory, "559Mi 559Mi 559Mi"},
	{"steady memory gives back a small excess", adaptiveMemory, foreseeing(0, fromMemoryOf(620*mi)), size.Memory, "559Mi 559Mi 559Mi"},
	{"Adaptive memory does not fall by default", "memory: {estimator: Adaptive, risk: Moderate}", foreseeing(0), size.Memory, "559Mi 1Gi 1Gi NoDecrease"},
	{"Adaptive keeps an OOM floor", adaptiveMemory, foreseeing(0, func(s *scene) { s.OOMFloor = 1050 * mi }),
		size.Memory, "1050Mi 1050Mi 1050Mi oomFloor"},
	{"Low CPU by the second fit", adaptiveCPU, refitted(20_000), size.CPU, "871m 871m 871m"},
	{"Low memory by the second fit", adaptiveMemory, refitted(20_000), size.Memory, "1071Mi 1071Mi 1071Mi"},
	{"Moderate memory by the second fit", "memory: {estimator: Adaptive, risk: Moderate, allowDecrease: true}", refitted(10_000), size.Memory, "559Mi 559Mi 559Mi"},
}

func computeCase(t *testing.T, spec string, edit func(*scene)) v1alpha1.Receipt {
	t.Helper()
	s := newScene()
	if edit != nil {
		edit(s)
	}
	return s.compute(resolve(t, spec))
}

func TestChain(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			receipt := computeCase(t, c.spec, c.edit)
			got := "none"
			if d := receipt.Derivation("app", c.resource); d != nil {
				got = strings.Join(slices.DeleteFunc([]string{
					size.Format(c.resource, d.Target), size.Format(c.resource, d.Uncapped), size.Format(c.resource, d.Next),
					string(d.Bound), string(d.Restraint),
				}, func(word string) bool { return word == "" }), " ")
				if gap := Gap(c.resource, d); (gap == "") != (d.Next == d.Target) {
					t.Errorf("the gap is described as %q", gap)
				}
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestProgressCountsTheScarcestResourceThatIsNeeded(t *testing.T) {
	evidence := &v1alpha1.Evidence{Containers: []v1alpha1.ContainerEvidence{
		{Name: "app", CPU: &v1alpha1.Usage{Points: 30}, Memory: &v1alpha1.Usage{Points: 20}},
		{Name: "given", CPU: &v1alpha1.Usage{Given: 5}, Memory: &v1alpha1.Usage{Given: 5}},
	}}
	for _, c := range []struct {
		spec, containers string
		want             int64
	}{
		{"", "app istio-proxy", 20},
		{"memory: {memoryFromCpuRatio: 2}", "app", 30},
		{"", "app renamed", 0},
		{"", "given", 48},
	} {
		if got := Progress(evidence, resolve(t, c.spec), strings.Fields(c.containers)); got != (v1alpha1.Progress{Collected: c.want, Required: 48}) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestExplanationShowsEachStep(t *testing.T) {
	receipt := computeCase(t, "cpu: {surge: {}, maxAllowed: 900m}", func(s *scene) { surging(6, 6, 600)(s); s.cpu.Peak = 1600 })
	got := Explanation(receipt.Containers[0])
	want := &v1alpha1.ResourceExplanation{
		RawPercentile: "600m", AfterOverhead: "720m", BurstFactor: "1.3", AfterBurst: "936m", ConfidenceFactor: "1", AfterConfidence: "936m",
		BoundsApplied: "max", AfterBounds: "900m", ChangeFilterApplied: "MaxDecrease", AfterChangeFilter: "1", Final: "1",
		FinalAdjustment: "surge: recent p99; the long p95 is 400m",
	}
	if diff := cmp.Diff(want, got.CPU); diff != "" {
		t.Errorf("CPU (-want +got):\n%s", diff)
	}
	if got.Memory.FinalAdjustment != "allowDecrease=false keeps 1Gi" {
		t.Errorf("memory's adjustment is %q", got.Memory.FinalAdjustment)
	}
}

func TestAHoldAfterARaiseNamesTheSettingThatKeepsIt(t *testing.T) {
	receipt := computeCase(t, "", func(s *scene) { s.Raised = []size.Resource{size.CPU} })
	if gap := Gap(size.CPU, receipt.Containers[0].CPU); !strings.Contains(gap, "raised the template") || !strings.Contains(gap, "minAllowed") {
		t.Errorf("got %q", gap)
	}
}

func TestAnUncoveredPeakComesWithSettingsThatCoverIt(t *testing.T) {
	rare := func(s *scene) { s.cpu = steady(100, 30*24*time.Hour); s.cpu.Peak, s.cpu.BusiestHour.P99 = 2000, 2000 }
	fix := func(field, value string) Fix { return Fix{"cpu." + field, value} }
	for _, c := range []struct {
		name, spec string
		edit       func(*scene)
		want       *UncoveredPeak
	}{
		{"covered", "", nil, nil},
		{"six hours in a month", "", rare, &UncoveredPeak{Peak: 2000,
			Fixes: []Fix{fix("percentile", "99"), fix("minAllowed", "2")}}},
		{"a little above", "", func(s *scene) { s.cpu.Peak = 600 }, &UncoveredPeak{Peak: 600,
			Fixes: []Fix{fix("overhead", `"50"`), fix("minAllowed", "600m")}}},
		{"only the ceiling", "cpu: {maxAllowed: 300m}", nil, &UncoveredPeak{Peak: 400, Ceiling: new(fix("maxAllowed", "400m"))}},
	} {
		receipt := computeCase(t, c.spec, c.edit)
		if diff := cmp.Diff(c.want, PeakNotCovered(&receipt, "app", size.CPU)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestIntegerMathAgreesWithFloats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		a := 1 + random.Int64N(size.Max>>random.IntN(53))
		b := 1 + random.Int64N(a)>>random.IntN(53)
		if got, want := log2(a, b), math.Log2(float64(a)/float64(b))*1e6; math.Abs(float64(got)+0.5-want) > 0.51 {
			t.Fatalf("log2(%d/%d) = %d, want %f", a, b, got, want)
		}
		if got, want := sqrt(a%2000, 24), math.Sqrt(float64(a%2000)/24)*1e6; math.Abs(float64(got)+0.5-want) > 0.51 {
			t.Fatalf("sqrt(%d/24) = %d, want %f", a%2000, got, want)
		}
	}
}
