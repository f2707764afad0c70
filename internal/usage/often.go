package usage

import (
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Often is the amount that usage often reaches: CPU's p95 and memory's p99. As in the
// chain, that of the busiest hour counts too, so that a daily peak does.
func Often(u *v1alpha1.Usage, r size.Resource) int64 {
	if r == size.CPU {
		return max(u.Window.P95, u.BusiestHour.P95)
	}
	return max(u.Window.P99, u.BusiestHour.P99)
}
