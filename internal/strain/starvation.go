package strain

import (
	"fmt"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// On a busy node, a container that wanted 0.4 cores waited 0.9 times as long as
// it ran with a request of 900m, and 6.9 times as long with one of 20m.
const (
	// MinWaiting is the least pressure that can be starvation. An almost idle
	// container waits longer than it runs, and loses nothing by it.
	MinWaiting = 10 * size.Percent
	// waitsPerRun is how many times as long as it runs a starved container waits.
	waitsPerRun = 3
	// heavyWaiting is the pressure from which a container is held back if its request
	// is all that it gets. A container with an ample request showed 27%.
	heavyWaiting = 30 * size.Percent
	// ownThreadsMargin allows for a node's daemons, and for uneven threads.
	ownThreadsMargin = 75 * size.Percent
	// nearlyAll is the share of a request or a limit that counts as reaching it.
	nearlyAll = 90 * size.Percent
	// busyNode is the load from which a node's pods compete. It is well under all
	// of its CPU, because a rate reads low while the newest samples are on their way.
	busyNode = 80 * size.Percent
	// idle is usage so low that even the least CPU weight is given more.
	idle v1alpha1.Millicores = 10
)

func (c Conditions) starved(s Step) bool {
	switch {
	case s.Usage == nil || !c.lessCPURequest():
		return false
	case s.Waiting != nil:
		return c.keptWaiting(s)
	case !NeedsNodeLoad(s, c.Size) || *s.Usage >= c.Original.CPURequest:
		return false
	case s.NodeLoad != nil:
		return *s.NodeLoad >= busyNode
	}
	return c.NodeBusy
}

// NeedsNodeLoad reports whether only the node's load can tell if a step is
// starvation: there is no pressure series, and the container uses its whole
// request, which is about all that a busy node would give it.
func NeedsNodeLoad(s Step, has v1alpha1.Size) bool {
	return s.Waiting == nil && s.Usage != nil && *s.Usage >= idle &&
		reaches(*s.Usage, has.CPURequest) && (has.CPULimit == 0 || !reaches(*s.Usage, has.CPULimit))
}

func reaches(usage, amount v1alpha1.Millicores) bool {
	return int64(usage) >= nearlyAll.Of(int64(amount))
}

// keptWaiting reports whether other containers kept this one from running.
func (c Conditions) keptWaiting(s Step) bool {
	waiting, usage := *s.Waiting-c.throttledTime(s), int64(*s.Usage)
	if waiting < MinWaiting {
		return false
	}
	if waiting.Of(size.Core) >= waitsPerRun*usage {
		return true
	}
	// A container that uses its whole request needs less proof, since only the request holds
	// it back. Pressure is at most 1, so above a core no ratio to the usage could show that.
	heldBack := waiting >= heavyWaiting || waiting.Of(size.Core) >= usage
	// Threads wait for each other only while they fill the node, which is no smaller
	// than the original request. With less usage, they waited for others.
	filling := ownThreadsMargin.Of(waiting.Of(int64(max(c.NodeCPU, c.Original.CPURequest))))
	return heldBack && reaches(*s.Usage, c.Size.CPURequest) && usage < filling
}

// throttledTime is the most of the pressure that the container's own limit can
// explain. Each throttled period used up a whole quota.
func (c Conditions) throttledTime(s Step) size.Ratio {
	if c.Size.CPULimit == 0 {
		return 0
	}
	most := size.RatioOf(int64(*s.Usage), int64(c.Size.CPULimit))
	if s.Throttled != nil {
		return min(most, *s.Throttled)
	}
	return most
}

func starvationDetail(s Step, request v1alpha1.Millicores) string {
	if s.Waiting == nil {
		return fmt.Sprintf("it used %s under a request of %s, on a node with no CPU to spare", *s.Usage, request)
	}
	return fmt.Sprintf("it waited for CPU %s of the time and used %s, under a request of %s", text.Percent(*s.Waiting), *s.Usage, request)
}
