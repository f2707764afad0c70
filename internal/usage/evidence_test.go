package usage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func flat(signal Signal, pod string, r Range, value int64) Series {
	return curve(SeriesID{Container: "app", Signal: signal, Pod: pod}, r, func(time.Time) int64 { return value })
}

func TestTheOrderOfSeriesAndTheirPiecesDoesNotMatter(t *testing.T) {
	r := week.From(week.Last - 40)
	series := rapid.Custom(func(t *rapid.T) Series {
		return Series{
			SeriesID: SeriesID{
				Container: rapid.SampledFrom([]string{"app", "proxy"}).Draw(t, "container"),
				Signal:    rapid.SampledFrom([]Signal{CPU, Memory, Scrapes, BusiestMemory}).Draw(t, "signal"),
				Pod:       rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "pod"),
				Cluster:   rapid.SampledFrom([]Cluster{{}, {"cluster", "eu"}}).Draw(t, "cluster"),
			},
			First:  r.First + Tick(rapid.IntRange(-10, 45).Draw(t, "offset")),
			Values: rapid.SliceOfN(rapid.Int64Range(Gap, 900), 1, 30).Draw(t, "values"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.SliceOfN(series, 1, 12).Draw(t, "series")
		request := Request{CPUSurge: time.Hour, Startups: map[string]Interval{"b": {r.Time(r.First + 5), r.Time(r.First + 9)}}}
		request.Aggregation = rapid.SampledFrom([]v1alpha1.PodAggregation{"Max", "Avg", "None"}).Draw(t, "aggregation")

		// Each sample arrives alone, and the first series twice.
		pieces := []Series{whole[0]}
		for _, s := range whole {
			for i, v := range s.Values {
				pieces = append(pieces, Series{SeriesID: s.SeriesID, First: s.First + Tick(i), Values: []int64{v}})
			}
		}
		pieces = rapid.Permutation(pieces).Draw(t, "order")
		want := summarized(Samples{Range: r, Series: whole, Recent: whole}, request)
		if diff := cmp.Diff(want, summarized(Samples{Range: r, Series: pieces, Recent: pieces}, request)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestStateFollowsTheNewestSample(t *testing.T) {
	for _, test := range []struct {
		name   string
		silent Tick
		batch  bool
		want   v1alpha1.MeasurementState
	}{
		{"two steps without a sample", 2, false, v1alpha1.MeasurementFresh},
		{"three steps without a sample", 3, false, v1alpha1.MeasurementStale},
		{"a job between runs", 1000, true, v1alpha1.MeasurementFresh},
		{"a job whose last run left the window", 2016, true, v1alpha1.MeasurementEmpty},
	} {
		past := Range{First: week.Last - test.silent - 50, Last: week.Last - test.silent, Step: week.Step}
		var request Request
		request.Batch = test.batch
		got, evidence := Assess(Samples{Range: week, Series: []Series{flat(CPU, "", past, 5), flat(Memory, "", past, 5)}}, request)
		if got.State != test.want || (evidence == nil) != (test.want == v1alpha1.MeasurementEmpty) {
			t.Errorf("%s: got %+v with evidence %v, want %s", test.name, got, evidence != nil, test.want)
		}
	}
}

func TestCPUThatStopsWhileMemoryGoesOnIsReported(t *testing.T) {
	got, _ := Assess(Samples{Range: week, Series: []Series{flat(CPU, "", week.Through(week.Last-4), 5), flat(Memory, "", week, 5)}}, Request{})
	if got.Cause != CauseStale || !strings.Contains(got.Message, "the cpu samples") {
		t.Errorf("got %+v", got)
	}
}

func TestOnlySamplesAfterAnEditAreCountedForIt(t *testing.T) {
	request := Request{Raises: []v1alpha1.TemplateRaise{
		{Container: "app", Resource: size.CPU, At: metav1.NewTime(midnight.Add(-time.Hour))},
		{Container: "other", Resource: size.Memory, At: metav1.NewTime(midnight.Add(-time.Hour))},
	}}
	c := summarized(Samples{Range: week, Series: []Series{flat(CPU, "", week, 5), flat(Memory, "", week, 5)}}, request).Containers[0]
	if c.CPU.PointsSinceEdit != 12 || c.Memory.PointsSinceEdit != 0 {
		t.Errorf("got %d for CPU and %d for memory, want 12 and 0", c.CPU.PointsSinceEdit, c.Memory.PointsSinceEdit)
	}
}

func TestStartupIsLeftOutFromTheBoostUntilJustBeforeTheCutoff(t *testing.T) {
	r := week.From(week.Last - 11)
	created := r.Time(r.First + 2)
	for stamp, want := range map[string][]Tick{
		"":         {2, 3, 4},
		"tomorrow": {2, 3, 4},
		created.Add(-time.Hour).Format(time.RFC3339):       {2, 3, 4},
		created.Add(11 * time.Minute).Format(time.RFC3339): {5, 6, 7},
	} {
		s := settings.BuiltIn()
		s.StartupBoost = &settings.StartupBoost{Duration: 10 * time.Minute, ExcludeFromHistory: true}
		pod := workload.NewPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Name: "a", CreationTimestamp: metav1.NewTime(created), Annotations: map[string]string{v1alpha1.AnnotationStartupBoostAt: stamp},
		}})
		request := Subject{Settings: s, Workload: &workload.Workload{}, Pods: []*workload.Pod{pod}}.Request()
		tracks := Tracks(Samples{Range: r, Series: []Series{flat(CPU, "a", r, 2000), flat(CPU, "deleted", r, 100), flat(Memory, "a", r, 7)}}, request)

		var left []Tick
		for i, v := range tracks[0].Highest().Values {
			if v == 100 {
				left = append(left, Tick(i))
			}
		}
		if !slices.Equal(left, want) || tracks[0].Excluded != 3 || slices.Contains(tracks[1].Highest().Values, Gap) {
			t.Errorf("stamp %q: left out %v, want %v of CPU and no memory: %+v", stamp, left, want, tracks)
		}
	}
}

func TestTheCapSharesSeriesAmongContainersAndPrefersLivePods(t *testing.T) {
	var series []Series
	for i := range 5 {
		series = append(series, flat(CPU, fmt.Sprint("pod-", i), week.Through(week.Last-Tick(5-i)), 1))
	}
	series = append(series, Series{SeriesID: SeriesID{Container: "proxy", Pod: "pod-0"}, First: week.First, Values: []int64{1}}, flat(Memory, "", week, 1))
	kept, capped := Cap(Join(series, week), 3)
	var names []string
	for _, s := range kept {
		names = append(names, fmt.Sprint(s.Container, "/", s.Signal, "/", s.Pod))
	}
	if want := "app/cpu/pod-3 app/cpu/pod-4 app/memory/ proxy/cpu/pod-0"; !capped || strings.Join(names, " ") != want {
		t.Errorf("kept %v (capped %v), want %s", names, capped, want)
	}
	if _, capped := Cap(Join(series, week), 6); capped {
		t.Error("six CPU series and one of memory are within a cap of six")
	}
}

func summarized(samples Samples, request Request) *v1alpha1.Evidence {
	return evidenceOf(samples, request, summarizeTrack)
}
