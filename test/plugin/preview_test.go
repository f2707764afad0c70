package plugin_test

import (
	"encoding/json"
	"testing"

	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
)

func TestAPreviewQueriesOnlyWhatIsNotStored(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	for set, want := range map[string]struct {
		queried int
		after   int64
	}{"cpu.overhead=100": {0, 800}, "cpu.overhead=50 --set metricsSource.historyWindow=8d": {1, 600}} {
		var list explain.Recommendations
		must(t, json.Unmarshal([]byte(s.run(0, "recommendations -o json --set "+set).Stdout), &list))
		if p := list.Preview; p.Queried != want.queried || len(p.Workloads) != 1 || p.MonthlyCostChangeMicros <= 0 ||
			p.Workloads[0].Containers[0].Before.CPURequest != 480 || int64(p.Workloads[0].Containers[0].After.CPURequest) != want.after {
			t.Errorf("%s gives %+v", set, p)
		}
	}
}
