package nodes

import (
	"fmt"
	"testing"

	"attune.io/attune/internal/packing"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAMovedPodAsksForWhatIsSafeInEveryPool(t *testing.T) {
	cpu := func(m v1alpha1.Millicores) v1alpha1.Sizes { return v1alpha1.Sizes{"app": {CPURequest: m}} }
	quiet := packing.Workload{Suggested: cpu(48), Targets: cpu(40)}
	for want, busy := range map[string]packing.Workload{
		"500m 444m 400m": {Suggested: cpu(444), Targets: cpu(400)},
		// Nothing is suggested for it, so it keeps what it has.
		"500m 500m 500m": {},
		"2 444m 400m":    {Suggested: cpu(444), Targets: cpu(400), Replacement: cpu(2000)},
	} {
		moveAtSafeSize([]pool{{&quiet, cpu(100)}, {&busy, cpu(500)}})
		if m := quiet.Moved; fmt.Sprint(m.Replacement["app"].CPURequest, m.Suggested["app"].CPURequest, m.Targets["app"].CPURequest) != want {
			t.Errorf("a moved pod has %+v, want %s", m, want)
		}
	}
}
