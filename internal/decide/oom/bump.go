package oom

import (
	"fmt"
	"maps"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Bump raises every pod that is under a floor, with no wait for a cooldown.
func Bump(s *goal.Scope) (out plan.Result) {
	floors := s.Floors()
	if floors.Latest().Change == 0 {
		return out
	}
	for pod := range s.Pods.Live() {
		for _, floor := range floors {
			if limit := pod.Base[floor.Container].MemoryLimit; limit > 0 && !s.ControlsLimit(floor.Container, size.Memory) {
				out.Note(nil, verdict.Warn(v1alpha1.ReasonOOMBumpCannotHelp,
					fmt.Sprintf("Container %s was OOM-killed with a memory limit of %s. A larger request alone cannot prevent that.", floor.Container, limit)).
					Advise("Raise the limit in the pod template, or set memory.controlledValues to RequestsAndLimits."))
			}
		}
		if !s.Resizes() || pod.Taken || pod.In(trial.Reverting, trial.Withdrawing) || s.State.Undo != "" {
			continue
		}
		dest := s.Destination(pod)
		to := s.WithinClass(floors.Raise(pod.Size(), dest), dest)
		if !pod.Has(to) && !maps.Equal(to, pod.Base) && !(pod.In(trial.Applying) && pod.Sent() && !pod.Stalled()) {
			pod.Lacking = true
			out.Add(bumpPod(s, floors, gate.Propose(plan.Bump, pod, to)))
		}
	}
	return out
}

func bumpPod(s *goal.Scope, floors plan.Floors, p gate.Proposal) (out plan.Result) {
	pod := p.Pod
	if !s.Report(p, &out).Allows() {
		return out
	}
	s.Judge.Commit(p)
	switch {
	case pod.In(trial.Observing), s.InOpen(pod) && pod.In(trial.Passed) && pod.Sent():
		// The change that the pod is trying still has to be observed, and perhaps reverted.
		pod.Advance(trial.SizeBumped)
		s.Send(pod, plan.Bump, p.To)
	case pod.In(trial.Applying) && maps.Equal(pod.Trial.To, p.To):
		s.Send(pod, plan.Bump, p.To)
	default:
		s.Begin(pod, floors.Latest().Change, v1alpha1.CauseOOMBump, plan.Bump, p.To)
	}
	for _, floor := range floors {
		if pod.Edited() {
			pod.Action.Metadata.SetOOMBump(floor)
		}
	}
	return out
}
