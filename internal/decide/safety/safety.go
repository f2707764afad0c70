// Package safety follows each pod's trial, observes it, and reverts harm. It cannot
// reach the settings, so it works whatever has become of the policy.
package safety

import (
	"time"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Input is all that a safety step gets.
type Input struct {
	*plan.Draft

	Change *change.Machine
	// PodsUnread says why the pods are unknown, if they are.
	PodsUnread   string
	CheckResults map[string]snapshot.CheckResult
	Strain       strain.Readings

	// Period is how long a new size is observed.
	Period     time.Duration
	AutoRevert bool
	// ThrottleWindow is zero if throttling cannot be checked.
	ThrottleWindow time.Duration
	SLOs           bool
	SLOWindow      time.Duration
	Floors         plan.Floors
	// Legal reports whether the API server would take a size that goes beyond the plain revert.
	Legal func(*plan.Pod, v1alpha1.Sizes) bool
}

type step struct {
	Input
	plan.Result
}

// await asks for a pass at t, and reports whether t is still to come.
func (s *step) await(t time.Time) bool {
	s.WakeAt(t)
	return t.After(s.Now)
}

// markRevertFailed reports a pod that its revert has not reached.
func (s *step) markRevertFailed(pod *plan.Pod, message string, fix verdict.Fix) {
	pod.RevertFailed = true
	s.Note(pod, verdict.Block(v1alpha1.ReasonRevertFailed, message).Fix(fix))
}
