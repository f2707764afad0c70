// Package strain judges, from a container's newest metrics, whether it suffers
// from having less than its original size. It finds the harms that a pod's
// status does not show: a child process's OOM kill, throttling and starvation.
package strain

import (
	"cmp"
	"slices"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Readings holds a Reading by pod, then by container. A container without one
// has not been read yet.
type Readings map[string]map[string]Reading

// Blank returns a reading without values for each container of some pods.
func Blank(sizes map[string]v1alpha1.Sizes, steps []Step) Readings {
	readings := make(Readings, len(sizes))
	for pod, containers := range sizes {
		readings[pod] = make(map[string]Reading, len(containers))
		for name := range containers {
			readings[pod][name] = Reading{Steps: slices.Clone(steps)}
		}
	}
	return readings
}

// Reading is what the metrics backend holds about one container of one pod.
type Reading struct {
	// Steps holds the last few steps, oldest first.
	Steps []Step
	// Missed holds what Steps was at earlier times when nobody read it, oldest first.
	Missed [][]Step
	// OOMEvents is set if the backend counts the container's OOM kills.
	OOMEvents bool
	// LastOOMKill is when that count last rose, or zero.
	LastOOMKill time.Time
}

// Step holds averages over the time from Start to End. A value is nil if the
// backend lacks it, or if the others already rule out the harm that it would show.
type Step struct {
	Start, End time.Time
	// Usage is the CPU that the container used.
	Usage *v1alpha1.Millicores
	// Waiting is its CPU pressure: the share of the time in which one of its
	// threads could have run, and did not.
	Waiting *size.Ratio
	// Throttled is the share of its CPU periods in which it reached its limit.
	Throttled *size.Ratio
	// NodeLoad is the share of its node's CPU that was in use.
	NodeLoad *size.Ratio
}

// Conditions is what a Reading is judged against.
type Conditions struct {
	// Size is what the container has, and Original what its owner gave it.
	Size, Original v1alpha1.Size
	// Since is when it got that size, and Before what it had until then. Older samples
	// count against that, or not at all if it is zero.
	Since  time.Time
	Before v1alpha1.Size
	// StartedAt is when the container first started.
	StartedAt time.Time
	// NodeBusy says that its node has no CPU to spare, as Full tells from the
	// node's requests. It counts only for a step with neither Waiting nor NodeLoad.
	NodeBusy bool
	// NodeCPU is the node's allocatable, or zero if that is unknown.
	NodeCPU v1alpha1.Millicores
}

// SizeAt returns what the container had just before a time.
func (c Conditions) SizeAt(at time.Time) v1alpha1.Size {
	if at.After(c.Since) {
		return c.Size
	}
	return c.Before
}

// from returns the conditions of what began at a time. Where the size is not known,
// the original stands in, under which nothing is a harm.
func (c Conditions) from(start time.Time) Conditions {
	if start.Before(c.Since) {
		c.Size = cmp.Or(c.Before, c.Original)
	}
	return c
}

// Full reports whether the CPU requests of a node's pods leave it none to spare.
func Full(requested, allocatable int64) bool {
	return size.RatioOf(requested, allocatable) >= nearlyAll
}

// lessMemory includes the request, by which the kernel picks a victim when the
// node itself runs out.
func (c Conditions) lessMemory() bool {
	return c.Size.MemoryRequest < c.Original.MemoryRequest || tighter(c.Size.MemoryLimit, c.Original.MemoryLimit)
}

func (c Conditions) lessCPULimit() bool { return tighter(c.Size.CPULimit, c.Original.CPULimit) }

func (c Conditions) lessCPURequest() bool { return c.Size.CPURequest < c.Original.CPURequest }

// tighter compares two limits, of which zero means none.
func tighter[T ~int64](limit, original T) bool {
	return limit > 0 && (original == 0 || limit < original)
}
