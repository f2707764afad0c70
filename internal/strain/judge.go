package strain

import (
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// SustainedSteps is how many steps in a row make throttling or starvation a harm.
	SustainedSteps = 2
	// Startup is how long a new container may take all the CPU that it can get.
	// Strain is a harm only if it goes on for a whole step after that.
	Startup = 5 * time.Minute
	// HarmfulThrottle is the share of throttled periods above which a limit harms.
	HarmfulThrottle = 50 * size.Percent
)

// Judge returns the harm that a reading shows for one resource, when it was last seen,
// and the figures behind it as a clause. The harm is empty if there is none that the
// original size could have avoided. That is not proof of health: see Unseen.
func Judge(r Reading, c Conditions, resource size.Resource) (harm v1alpha1.Harm, at time.Time, detail string) {
	switch {
	case resource == size.CPU:
		return judgeCPU(r, c)
	case !r.LastOOMKill.IsZero() && c.from(r.LastOOMKill.Add(-time.Nanosecond)).lessMemory():
		return v1alpha1.HarmOOMKill, r.LastOOMKill, "one of its processes was OOM-killed"
	}
	return "", time.Time{}, ""
}

func judgeCPU(r Reading, c Conditions) (harm v1alpha1.Harm, at time.Time, detail string) {
	for _, steps := range slices.Backward(append(slices.Clip(r.Missed), r.Steps)) {
		if s, found := c.sustained(steps, Conditions.throttled); found {
			return v1alpha1.HarmThrottle, s.End, fmt.Sprintf("%s of its CPU periods were throttled under a limit of %s", text.Percent(*s.Throttled), c.SizeAt(s.End).CPULimit)
		}
		if s, found := c.sustained(steps, Conditions.starved); found {
			return v1alpha1.HarmStarvation, s.End, starvationDetail(s, c.SizeAt(s.End).CPURequest)
		}
	}
	return "", time.Time{}, ""
}

// sustained returns the last step of the latest run in which a sign shows. A step
// without data neither extends a run nor ends it, and nor does a resize: strain often
// begins with a rise that is too small.
func (c Conditions) sustained(steps []Step, shows func(Conditions, Step) bool) (last Step, found bool) {
	run := 0
	for _, s := range slices.Backward(steps) {
		switch {
		case s.Start.Before(c.StartedAt):
			return Step{}, false
		case s.empty():
		case !shows(c.from(s.Start), s):
			run = 0
		case run > 0:
			run++
		case !s.Start.Before(c.StartedAt.Add(Startup)):
			last, run = s, 1
		}
		if run == SustainedSteps {
			return last, true
		}
	}
	return Step{}, false
}

func (s Step) empty() bool { return s.Usage == nil && s.Waiting == nil && s.Throttled == nil }

func (c Conditions) throttled(s Step) bool {
	return c.lessCPULimit() && s.Throttled != nil && *s.Throttled > HarmfulThrottle
}

// MayHarm reports whether Judge could find a harm in a container of this size,
// under some other conditions.
func MayHarm(r Reading, has v1alpha1.Size) bool {
	harm, _, _ := judgeCPU(r, worstCase(has))
	return harm != "" || !r.LastOOMKill.IsZero()
}

// Worsening reports whether the newest step shows strain that is not sustained
// yet, so that it is worth reading again before a whole step has passed.
func Worsening(r Reading, has v1alpha1.Size) bool {
	if len(r.Steps) == 0 {
		return false
	}
	c, newest := worstCase(has), r.Steps[len(r.Steps)-1]
	return slices.ContainsFunc([]func(Conditions, Step) bool{Conditions.throttled, Conditions.starved}, func(shows func(Conditions, Step) bool) bool {
		_, sustained := c.sustained(r.Steps, shows)
		return shows(c, newest) && !sustained
	})
}

// worstCase is a container that has long had less of everything, on a full node.
func worstCase(has v1alpha1.Size) Conditions {
	const cores = 1 << 20
	return Conditions{
		Size: has, NodeBusy: true,
		Original: v1alpha1.Size{CPURequest: v1alpha1.Millicores(cores * size.Core), MemoryRequest: v1alpha1.Bytes(size.Max)},
	}
}
