package cache

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
)

func TestPackingLosesNothing(t *testing.T) {
	var used scratch
	rapid.Check(t, func(t *rapid.T) {
		used.reset()
		shift := rapid.IntRange(0, 30).Draw(t, "shift")
		amount := rapid.Map(rapid.Int64Range(0, size.Max>>shift), func(v int64) int64 { return v << shift })
		s := usage.Series{First: 7, Values: rapid.SliceOfN(rapid.OneOf(amount, rapid.Just(usage.Gap)), 1, 50).Draw(t, "values")}
		if diff := cmp.Diff(s, pack(s).unpack(s.Last(), &used)); diff != "" {
			t.Fatal(diff)
		}
	})
}

// BenchmarkTenThousandWindows reports the heap that holds a week of noisy usage:
// CPU anywhere in 0 to 2 cores, memory anywhere in a 256 MiB band, in pages.
func BenchmarkTenThousandWindows(b *testing.B) {
	now, random := time.Now(), rand.New(rand.NewPCG(1, 1))
	spec := usage.Spec{Sampling: usage.Sampling{Step: 5 * time.Minute}, History: 7 * 24 * time.Hour}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / float64(size.Mi)
	}
	for b.Loop() {
		before, windows := heap(), make([]*Window, 10_000)
		for i := range windows {
			windows[i] = NewWindow(spec)
			r := windows[i].missing(now)
			cpu, memory := make([]int64, r.Len()), make([]int64, r.Len())
			for t := range cpu {
				cpu[t], memory[t] = random.Int64N(2000), size.Gi+4096*random.Int64N(65536)
			}
			windows[i].update(now, r, usage.Answer{Series: []usage.Series{
				{SeriesID: usage.SeriesID{Signal: usage.CPU}, First: r.First, Values: cpu},
				{SeriesID: usage.SeriesID{Signal: usage.Memory}, First: r.First, Values: memory},
			}}, nil, 0, new(scratch))
		}
		b.ReportMetric(heap()-before, "MiB-held")
		runtime.KeepAlive(windows)
	}
}
