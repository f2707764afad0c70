package strain

import (
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Loss says, as a clause, what goes unseen without a signal.
func Loss(signal v1alpha1.WatchSignal) string {
	switch signal {
	case v1alpha1.SignalUsage:
		return "the store has no CPU usage for its pods, so starvation is not seen"
	case v1alpha1.SignalPressure:
		return "the store has no CPU pressure, so starvation is only inferred from usage and the node's load"
	case v1alpha1.SignalThrottling:
		return "the store has no CPU periods, so throttling is not seen"
	case v1alpha1.SignalOOMEvents:
		return "the store has no OOM events, so the kill of a child process is not seen"
	}
	return "the store lacks " + string(signal)
}

// Unseen lists the signals that a reading lacks, for a container of this size. It
// cannot tell if the container started too lately to have its series.
func Unseen(r Reading, has v1alpha1.Size, startedAt time.Time) (unseen []v1alpha1.WatchSignal, told bool) {
	if len(r.Steps) == 0 || r.Steps[0].Start.Before(startedAt) {
		return nil, false
	}
	some := func(present func(Step) bool) bool { return slices.ContainsFunc(r.Steps, present) }
	switch {
	case some(func(s Step) bool { return s.Waiting != nil && (s.Usage != nil || *s.Waiting < MinWaiting) }):
	case some(func(s Step) bool { return s.Usage != nil }):
		unseen = append(unseen, v1alpha1.SignalPressure)
	default:
		unseen = append(unseen, v1alpha1.SignalUsage)
	}
	// These series exist only under a limit.
	if has.CPULimit > 0 && !some(func(s Step) bool { return s.Throttled != nil }) {
		unseen = append(unseen, v1alpha1.SignalThrottling)
	}
	if !r.OOMEvents {
		unseen = append(unseen, v1alpha1.SignalOOMEvents)
	}
	return unseen, true
}
