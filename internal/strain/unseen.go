package strain

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Signal is one of the series by which harm is seen.
type Signal string

// The signals.
const (
	Usage      Signal = "usage"
	Pressure   Signal = "pressure"
	Throttling Signal = "throttling"
	OOMEvents  Signal = "oom-events"
)

// Loss says, as a clause, what goes unseen without a signal.
func (s Signal) Loss() string {
	return map[Signal]string{
		Usage:      "starvation is not seen, for want of CPU usage and pressure",
		Pressure:   "starvation is only inferred from usage and the node's load, for want of CPU pressure",
		Throttling: "throttling is not seen",
		OOMEvents:  "the OOM kill of a child process is not seen",
	}[s]
}

// Unseen lists the signals that could show a harm under these conditions, and
// that the reading lacks. A container that is too new for its series lacks none.
func Unseen(r Reading, c Conditions) []Signal {
	if len(r.Steps) == 0 || r.Steps[0].Start.Before(c.StartedAt) {
		return nil
	}
	has := func(present func(Step) bool) bool { return slices.ContainsFunc(r.Steps, present) }
	var unseen []Signal
	switch {
	case !c.lessCPURequest():
	case has(func(s Step) bool { return s.Waiting != nil && (s.Usage != nil || *s.Waiting < MinWaiting) }):
	case has(func(s Step) bool { return s.Usage != nil }):
		unseen = append(unseen, Pressure)
	default:
		unseen = append(unseen, Usage)
	}
	// The series appear only with the limit.
	if c.lessCPULimit() && !r.Steps[0].Start.Before(c.Since) && !has(func(s Step) bool { return s.Throttled != nil }) {
		unseen = append(unseen, Throttling)
	}
	if c.lessMemory() && !r.OOMEvents {
		unseen = append(unseen, OOMEvents)
	}
	return unseen
}

// Lacks lists the signals that a container of this size could need, and lacks.
func Lacks(r Reading, has v1alpha1.Size) []Signal { return Unseen(r, worstCase(has)) }
