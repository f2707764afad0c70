package main

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

func TestMain(m *testing.M) {
	beAgentIfAsked()
	log.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// This checks counts only. Times need a quiet machine, and make bench.
func TestASmallClusterCostsNoMoreThanItsShare(t *testing.T) {
	const size = 100
	p := &plan{layouts: []layout{perWorkload}, parts: []part{partPlugin, partSteady, partRestart, partBaselines, partRevert}, generatedFrom: largeSize, progress: io.Discard}
	results, err := p.measureSize(t.Context(), size, &report{out: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	cold, steady := results[0].cold, results[0].steady
	// Two pods, two signals, and three samples in the range of each point.
	const samples = size * 2 * 2 * 3 * int64(window/step)
	if cold.queries > size/4 || cold.samples < samples || cold.samples > samples*11/10 {
		t.Errorf("a cold start took %s, want each of %d samples read once, in few queries", cold.traffic, samples)
	}
	if cold.writes < 4*size || cold.writes >= 5*size || cold.requests-cold.writes >= size {
		t.Errorf("a cold start took %+v, want four writes per workload and no read", cold.apiUse)
	}
	if c := results[0].plugin; c.preview.queries > 0 || c.doctor.queries == 0 || c.preview.requests >= size {
		t.Errorf("a preview took %+v, want no query and no request per workload; doctor, which does query, took %+v", c.preview, c.doctor)
	}
	if steady.samples == 0 || 20*steady.samples > cold.samples {
		t.Errorf("a steady hour took %s, and a cold start %s", steady.traffic, cold.traffic)
	}
	if c := results[0].restart; c.samples == 0 || 20*c.samples > cold.samples || c.records == 0 || 20*c.records > size || c.writes > 2*c.records {
		t.Errorf("the first minute of a restart took %s and %+v, and a cold start %s", c.traffic, c.apiUse, cold.traffic)
	}
	if steady.requests > 3*size || steady.lists > 0 {
		t.Errorf("a steady hour took %+v", steady.apiUse)
	}
}

func TestEachCommandOnFilesDoesItsWholeJob(t *testing.T) {
	var out strings.Builder
	p := &plan{generatedFrom: namespaces, progress: io.Discard}
	if err := p.measureFiles(t.Context(), namespaces, &report{out: &out}); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(out.String(), ": memory"); got != 2*len(fileCommands) || strings.Contains(out.String(), " 0 MiB") {
		t.Errorf("got:\n%s", &out)
	}
}

func TestAMissedTargetIsMarkedAndFailsTheRun(t *testing.T) {
	var out strings.Builder
	r := &report{out: &out}
	for _, size := range []int{100, targetSize} {
		r.print((&result{size: size, backend: &backend{}, peakRSS: 141 << 20}).table())
	}
	if err := r.conclude(); err == nil || strings.Count(out.String(), "| 141 MiB | at most 140 MiB | **missed** |") != 1 || r.missed != 1 {
		t.Errorf("got %v after:\n%s", err, &out)
	}
}

func TestBadFlagsSayWhatIsAllowed(t *testing.T) {
	for arg, want := range map[string]string{"-sizes=1,000": "no thousands separator", "-layouts=flat": "per-namespace", "1000": "-sizes=100,1000"} {
		if _, err := parse([]string{arg}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %s", arg, err, want)
		}
	}
}

func TestAComparisonTakesOnlyWhatItCanMeasure(t *testing.T) {
	for args, want := range map[string]string{
		"-against=.": "root of another checkout", "-against=../.. -parts=plugin": "steady or none", "-against=../.. -rounds=0": "at least 1",
	} {
		if _, err := parse(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %s", args, err, want)
		}
	}
	if p, err := parse([]string{"-against=../.."}); err != nil || !slices.Equal(p.parts, []part{partSteady}) {
		t.Errorf("got %+v, %v, want only the steady hour", p, err)
	}
}

func TestTwoBuildsAlternateAndStandSideBySide(t *testing.T) {
	other, own := build{checkout: "/old"}, build{}
	if got := alternate(other, own, 2); !slices.Equal(got, []build{other, own, own, other}) {
		t.Errorf("the order is %v", got)
	}
	run := func(b build, wall time.Duration) *result {
		return &result{size: 10, layout: perWorkload, backend: &backend{}, build: b, cold: coldCost{cost: cost{wall: wall}}}
	}
	got := sideBySide([]*result{run(other, 3*time.Second), run(other, 5*time.Second)}, []*result{run(own, 2*time.Second), run(own, 2*time.Second)})
	for _, want := range []string{"| Measure | /old | This build | Ratio |", "| Cold start: time | 4.00 s (3.00 s to 5.00 s) | 2.00 s | 0.50x |"} {
		if !strings.Contains(got, want) || strings.Contains(got, "Steady") {
			t.Errorf("want %s, and no steady hour, in:\n%s", want, got)
		}
	}
}
