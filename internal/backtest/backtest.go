// Package backtest replays a history through the agent's own rules, and scores
// the sizes that they choose against the usage that followed.
package backtest

import (
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Input is one workload's history, and the settings to try on it.
type Input struct {
	// Settings are replayed as if their mode were Auto.
	Settings *settings.Settings
	// Pod stands for every replica, and has the sizes to start from.
	Pod corev1.PodSpec
	// Unsized makes the pod start with its first recommendation.
	Unsized bool

	// History reaches back before From, as far as there is any.
	History usage.Samples
	// Request is what the agent would ask for under the settings.
	Request usage.Request
	// From is the tick of the first decision.
	From usage.Tick

	Cluster     workload.Cluster
	LimitRanges []corev1.LimitRange
}

// Result is what the agent would have done.
type Result struct {
	// Timeline is empty if an unsized pod never got a recommendation.
	Timeline Timeline
	// Blocks holds the first verdict of each reason that stopped or altered a change.
	Blocks []v1alpha1.Verdict
}

// Timeline lists a pod's sizes in the order in which it had them.
type Timeline []Sized

// Sized is the size from a time on. It was chosen with the samples up to then.
type Sized struct {
	At    time.Time
	Sizes v1alpha1.Sizes
}

// Of returns the part of the timeline in which one container changes.
func (t Timeline) Of(container string) Timeline {
	var own Timeline
	for _, entry := range t {
		if len(own) == 0 || own[len(own)-1].Sizes[container] != entry.Sizes[container] {
			own = append(own, entry)
		}
	}
	return own
}

func (t Timeline) with(at time.Time, sizes v1alpha1.Sizes) Timeline {
	if len(t) > 0 && t[len(t)-1].At.Equal(at) {
		t = t[:len(t)-1]
	}
	if len(t) > 0 && maps.Equal(t[len(t)-1].Sizes, sizes) {
		return t
	}
	return append(t, Sized{At: at, Sizes: sizes})
}

// Run replays the history step by step. Each decision sees only the window that
// ends at its own step.
func Run(in Input) (Result, error) { return run(in, (*standIn).settled) }

// run leaves out the decisions that settled foresees to change nothing.
func run(in Input, settled func(*standIn, *snapshot.Measured) bool) (Result, error) {
	grid, slider := in.History.Range, usage.NewSlider(in.History, in.Request)
	s := newStandIn(in, grid.Time(in.From))
	for tick := in.From; tick <= grid.Last; tick++ {
		now := grid.Time(tick)
		for s.dueBefore(now) {
			if err := s.decideAt(s.wake); err != nil {
				return Result{}, err
			}
		}
		measured := &snapshot.Measured{}
		measured.Measurement, measured.Evidence = slider.Assess(tick)
		idle := !s.wake.Equal(now) && settled(s, measured)
		if s.snapshot.Measured = measured; idle {
			continue
		}
		if err := s.decideAt(now); err != nil {
			return Result{}, err
		}
	}
	return s.result, nil
}

func errUnsettled(at time.Time) error {
	return fmt.Errorf("the replay does not come to rest at %s; please report this, with the settings", at.Format(time.RFC3339))
}
