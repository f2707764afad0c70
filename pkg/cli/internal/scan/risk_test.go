package scan

import (
	"slices"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

func TestAResourceGetsItsGravestRisk(t *testing.T) {
	used := func(r size.Resource, typical, peak, request, limit int64) exposure {
		usage := v1alpha1.Usage{BusiestHour: v1alpha1.Percentiles{P95: typical, P99: typical}, Peak: peak}
		return exposure{Usage: usage, resource: r, request: request, limit: limit}
	}
	const mi = size.Mi
	killed, throttled, averaged := used(size.Memory, mi, mi, 100*mi, 100*mi), used(size.CPU, 100, 500, 200, 500), used(size.Memory, mi, mi, 100*mi, 100*mi)
	killed.killed, throttled.Throttled, averaged.PodPeak = new(time.Hour), int64(60*size.Percent), 99*mi
	for want, e := range map[string]exposure{
		"OOM-killed 1h ago; its limit is now 100Mi":             killed,
		"memory peak 90Mi is 90% of the 100Mi limit":            used(size.Memory, 80*mi, 90*mi, 50*mi, 100*mi),
		"memory peak 99Mi is 99% of the 100Mi limit":            averaged,
		"memory p99 80Mi is 160% of the 50Mi request":           used(size.Memory, 80*mi, 89*mi, 50*mi, 100*mi),
		"60% of CPU periods are throttled at the limit of 500m": throttled,
		"cpu p95 450m is 90% of the 500m limit":                 used(size.CPU, 450, 500, 100, 500),
		"cpu p95 101m is 101% of the 100m request":              used(size.CPU, 101, 500, 100, 500),
		"no cpu request, so nothing is reserved":                used(size.CPU, 50, 50, 0, 0),
		"":                                                      used(size.CPU, 100, 500, 100, 500),
	} {
		if risk, found := e.risk(); risk.Message != want || found != (want != "") {
			t.Errorf("got %+v, want %q", risk, want)
		}
	}
}

func TestRisksRankByKindThenByDegree(t *testing.T) {
	with := func(name string, waste int64, risks ...explain.Risk) (w explain.ScannedWorkload) {
		w.Name, w.Waste.MonthlySavingsMicros, w.Risks = name, waste*1e6, risks
		return w
	}
	want := []explain.ScannedWorkload{
		with("killed", 0, explain.Risk{Reason: explain.RiskOOMKilled}),
		with("nearer", 0, explain.Risk{Reason: explain.RiskMemoryNearLimit, Ratio: 990_000}),
		with("near", 0, explain.Risk{Reason: explain.RiskMemoryNearLimit, Ratio: 910_000}),
		with("far above", 0, explain.Risk{Reason: explain.RiskCPUAboveRequest, Ratio: 9_000_000}),
		with("wasteful", 9), with("fine", 0),
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, byRisk)
	for i := range want {
		if got[i].Name != want[i].Name {
			t.Errorf("place %d has %s, want %s", i, got[i].Name, want[i].Name)
		}
	}
}
