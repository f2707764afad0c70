package shape

import (
	"cmp"
	"fmt"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// MinMemoryLimit leaves room for the container runtime, which runs inside the
// container's cgroup while it starts the container.
const MinMemoryLimit = 32 * size.Mi

const (
	// nearLimit is the share of a limit from which usage counts as reaching it.
	nearLimit = 90 * size.Percent
	// cpuPeakMargin is what a CPU limit keeps above the peak. A sample is the mean of
	// minutes, and a limit acts within 100 ms.
	cpuPeakMargin = 50 * size.Percent
	// minCPULimit lets a mostly idle container start, and serve a request, without
	// a long wait in every period.
	minCPULimit = size.Core / 2
	// throttleRelief is what a limit that throttles is multiplied by.
	throttleRelief = 150 * size.Percent
)

// floor stops a limit from being lowered below a minimum. It never raises one.
func (f *fitting) floor(minimum int64, reason v1alpha1.Reason, why string) {
	if minimum = min(size.RoundUp(f.r, minimum), f.oldLimit); f.limit < minimum {
		f.setLimit(minimum, reason, why)
	}
}

// tuning reports whether the limit of r follows usage. A revert's does not.
func (f *fitting) tuning(r size.Resource) bool { return f.r == r && f.dest.Settings != nil }

// usage is zero without evidence.
func (f *fitting) usage() *v1alpha1.Usage {
	return cmp.Or(recommend.UsageOf(f.dest.Evidence, f.container.Name, f.r), &noUsage)
}

var noUsage v1alpha1.Usage

// peak is the busiest pod's, however the pods' usage is aggregated.
func (f *fitting) peak() int64 { return f.usage().AnyPodPeak() }

func (f *fitting) reachesLimit() bool {
	return f.oldLimit > 0 && f.peak() >= nearLimit.Of(f.oldLimit)
}

// floorWhileHeld keeps the limit of a resource whose samples may understate its need.
func (f *fitting) floorWhileHeld() {
	if d := f.dest.Receipt.Derivation(f.container.Name, f.r); f.derived && d != nil && len(d.Holds) > 0 && f.request >= d.Baseline {
		f.floor(f.oldLimit, verdict.ReasonLimitHeld, recommend.DescribeHold(d.Holds[0]))
	}
}

// floorWithoutStart lets a limit that was raised return to the template's, under
// which containers have started.
func (f *fitting) floorWithoutStart() {
	if u := f.usage(); f.derived && f.dest.Evidence != nil && (u.NoStart || u == &noUsage) {
		f.floor(cmp.Or(f.dest.Template[f.container.Name].Limit(f.r), f.oldLimit), verdict.ReasonLimitNeedsStart,
			"no sample shows the container's first minutes, in which it may need more; the limit can fall after its next start")
	}
}

func (f *fitting) floorAtCPUPeak() {
	if !f.tuning(size.CPU) || f.limit >= f.oldLimit {
		return
	}
	if room := (size.One + cpuPeakMargin).Of(f.peak()); room > minCPULimit {
		f.floor(room, v1alpha1.ReasonCPULimitPeakFloor, "it leaves room to burst above the peak of "+f.format(f.peak()))
	} else {
		f.floor(minCPULimit, v1alpha1.ReasonCPULimitPeakFloor, "it leaves room to start and to burst")
	}
}

func (f *fitting) floorAtMemoryPeak() {
	if peak := f.peak(); f.tuning(size.Memory) && f.limit < f.oldLimit {
		f.floor((size.One + f.rule.DecreaseUsageMargin).Of(peak), v1alpha1.ReasonMemoryLimitUsageFloor,
			fmt.Sprintf("it stays above the peak of %s, with memory.decreaseUsageMarginPercent to spare", f.format(size.RoundUp(f.r, peak))))
	}
}

func (f *fitting) floorAtHeap() {
	if !f.tuning(size.Memory) || f.limit >= f.oldLimit {
		return
	}
	heap := heapOf(f.container)
	if heap.fixed > 0 {
		f.floor((size.One + f.rule.DecreaseUsageMargin).Of(heap.fixed), v1alpha1.ReasonHeapCeiling,
			fmt.Sprintf("%s lets the heap grow to %s", heap.fixedBy, f.format(heap.fixed)))
	}
	// The limit that the process started with is not recorded anywhere.
	if heap.followsLimit != "" && f.dest.Live && !workload.RestartsOnResize(f.container, f.r) {
		f.floor(f.oldLimit, v1alpha1.ReasonHeapCeiling,
			heap.followsLimit+" sized the heap from the limit at start; lower the limit in the pod template")
	}
}

// leaveRoomToScale also raises a limit that was lowered before the HPA came.
func (f *fitting) leaveRoomToScale() {
	if least := f.dest.LeastLimits[f.container.Name].Limit(f.r); f.dest.Settings != nil && f.limit < least {
		f.setLimit(least, v1alpha1.ReasonHPALimitFloor, "an HPA scales out only if usage can pass its target")
	}
}

func (f *fitting) floorAtRuntime() {
	if f.tuning(size.Memory) {
		f.floor(MinMemoryLimit, v1alpha1.ReasonMemoryLimitMinimum, "the container runtime needs room to start the container")
	}
}

func (f *fitting) floorAtPlatform() {
	if f.r == size.Memory && f.dest.Live && !f.dest.Cluster.LowersMemoryLimits() && !workload.RestartsOnResize(f.container, f.r) {
		f.floor(f.oldLimit, v1alpha1.ReasonMemoryLimitPlatform,
			"with "+f.dest.Cluster.Name()+" a memory limit falls only under resizePolicy RestartContainer; from 1.34 it falls in place")
	}
}

// holdFilledLimit stops raising a limit that page cache fills at any size.
// One raise is allowed, since until then it looks like real need.
func (f *fitting) holdFilledLimit() {
	if f.r != size.Memory || !f.derived || f.limit <= f.oldLimit || !f.reachesLimit() {
		return
	}
	for _, earlier := range []v1alpha1.Sizes{f.dest.Template, f.dest.Previous} {
		if limit := earlier[f.container.Name].Limit(f.r); limit > 0 && limit < min(f.oldLimit, f.peak()) {
			f.setLimit(f.oldLimit, v1alpha1.ReasonMemoryLimitFilled, "the working set filled the limit again after a raise, "+
				"as page cache does; if the need is real, set memory.minLimit or memory.oomBump")
			return
		}
	}
}

func (f *fitting) throttled() bool {
	return f.tuning(size.CPU) && recommend.Throttled(f.usage()) && f.reachesLimit()
}

func (f *fitting) throttling() string {
	return fmt.Sprintf("the limit of %s throttles %d%% of CPU periods", f.format(f.oldLimit), f.usage().Throttled/int64(size.Percent))
}

// liftThrottledLimit leaves a Guaranteed pod's limit to rise with its request,
// and a multiplied one to the policy.
func (f *fitting) liftThrottledLimit() {
	if f.derived && !f.guaranteed && f.rule.LimitMultiplier == 0 && f.limit <= f.oldLimit && f.throttled() {
		f.setLimit(throttleRelief.Of(f.oldLimit), v1alpha1.ReasonCPULimitThrottled, f.throttling())
	}
}

func (f *fitting) noteThrottlingLimit() {
	if f.throttled() {
		f.note(v1alpha1.ReasonCPULimitThrottled,
			"%s, which no request can change; raise it, or set cpu.controlledValues: RequestsAndLimits", f.throttling())
	}
}
