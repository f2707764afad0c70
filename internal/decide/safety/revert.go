package safety

import (
	"cmp"
	"maps"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// restartTimeout bounds the wait for one pod's restart before the next is reverted.
const restartTimeout = 2 * time.Minute

// Revert takes harmful changes back. The harm is written on the pod, and the record
// follows from it, so a revert goes ahead even if the record cannot be written.
func Revert(in Input) plan.Result {
	s := step{Input: in}
	s.noticeHarmAtAdmission()
	if s.State.Revert != nil {
		if pod := s.Pods.First(s.awaitsRevert); pod == nil {
			s.Add(s.Change.FinishRevert())
		} else if pod.In(trial.Reverting) && !pod.Unsent() {
			s.WakeAt(pod.Trial.At.Add(plan.StuckTimeout))
		}
	}
	for _, pod := range s.Pods {
		if pod.Trial != nil && pod.Trial.Harm != "" && s.State.Revert == nil {
			s.noticeHarm(pod)
		}
	}
	s.revertPods()
	return s.Result
}

// noticeHarmAtAdmission counts the revert of a size that new pods got before any
// change had carried it. That stops later pods from getting it.
func (s *step) noticeHarmAtAdmission() {
	for _, pod := range s.Pods {
		if t := pod.Trial; pod.Of(0) && t.Harm != "" && pod.Pod.Trial.Harm == "" && s.State.ConsecutiveReverts == 0 {
			s.Change.Reject(t.Harm, t.From, t.To)
			s.Add(s.Change.CountRevert(t.Harm))
			s.Alarm(v1alpha1.ReasonReverted, string(t.Harm), "reverting the initial size: pod %s shows harm (%s)", pod.Name, t.Harm)
		}
	}
}

// noticeHarm stops the change that a pod was harmed by, if it still stands. An
// open change goes with an accepted one, since it was built on it.
func (s *step) noticeHarm(pod *plan.Pod) {
	t, open, accepted := pod.Trial, s.State.Open, s.State.Accepted
	// A change that only brings pods into line gives them the accepted size.
	aligning := s.InOpen(pod) && sparse.ContainsAll(open.From, open.To)
	withdraws := accepted != nil && (accepted.Change == t.Change || aligning || s.InOpen(pod) && s.killedAboveAccepted(pod))
	switch {
	case withdraws:
		s.Change.Reject(t.Harm, sparse.Pick(t.From, accepted.Sizes), accepted.Sizes)
	case aligning:
		s.Change.Reject(t.Harm, sparse.Pick(t.From, open.To), open.To)
	case s.InOpen(pod):
		s.Change.Reject(t.Harm, open.From, open.To)
	default:
		return
	}
	s.Add(s.Change.Harm(pod, withdraws))
}

// killedAboveAccepted reports whether a pod ran out of memory under an open change
// that gives no less than the accepted size. Its catch-up would kill it again.
func (s *step) killedAboveAccepted(pod *plan.Pod) bool {
	for name, accepted := range s.State.Accepted.Sizes {
		if _, killed := pod.LastOOMKill(name); killed && pod.Trial.Harm == v1alpha1.HarmOOMKill && accepted.MemoryRequest > 0 &&
			sparse.Lowers(pod.Trial.From[name], accepted, size.Memory) && !sparse.Lowers(accepted, s.State.Open.To[name], size.Memory) {
			return true
		}
	}
	return false
}

// revertPods sends every revert at once, except those that would restart a pod
// that is serving. These take turns, or the revert would be an outage.
func (s *step) revertPods() {
	harms := map[int64]v1alpha1.Harm{}
	for _, pod := range s.Pods {
		if t := pod.Trial; t != nil && t.Harm != "" {
			harms[t.Change] = cmp.Or(harms[t.Change], t.Harm)
		}
	}
	var serving plan.Pods
	for pod := range s.Pods.Live() {
		// The record may no longer hold the change, so harm is also taken from its other pods.
		if pod.In(trial.Applying, trial.Observing) && pod.Trial.Harm == "" && harms[pod.Trial.Change] != "" {
			pod.Edit().Harm = harms[pod.Trial.Change]
		}
		switch {
		case !s.needsRevert(pod):
		case pod.Ready() && suddenHarm(pod) == "" && workload.RestartedBy(&pod.Spec, pod.StatusResources, pod.Trial.From) != "":
			serving = append(serving, pod)
		default:
			s.revertPod(pod)
		}
	}
	for _, pod := range serving {
		pod.Taken = true
		if other := s.Pods.First(s.restarting); other != nil {
			s.WakeAt(other.Trial.At.Add(restartTimeout))
			s.Note(pod, verdict.Wait(v1alpha1.ReasonOneAtATime, "The revert restarts the pod, and another pod is not back yet."))
		} else {
			s.revertPod(pod)
		}
	}
}

// restarting reports whether a revert has lately restarted a pod, or is about to.
func (s *step) restarting(pod *plan.Pod) bool {
	t := pod.Trial
	return pod.In(trial.Reverting, trial.Reverted) && t.At.Add(restartTimeout).After(s.Now) &&
		(pod.Unsent() && workload.RestartedBy(&pod.Spec, t.Before(), t.To) != "" || pod.Restarting(t))
}

func (s *step) needsRevert(pod *plan.Pod) bool {
	trying, revert := pod.In(trial.Applying, trial.Observing), s.State.Revert
	if trying && pod.Trial.Harm != "" {
		return true
	}
	// Pods that passed long ago stay as they are when a catch-up fails.
	return revert != nil && (trying && pod.Of(revert.Change) || revert.Open != 0 && pod.Of(revert.Open) && (trying || pod.In(trial.Passed) && pod.Sent()))
}

// awaitsRevert leaves out the pods that only their kubelet or a person can help.
func (s *step) awaitsRevert(pod *plan.Pod) bool {
	return s.needsRevert(pod) ||
		pod.In(trial.Reverting) && !pod.Stalled() && !pod.BeyondRepair() && (pod.Unsent() || pod.Trial.At.Add(plan.StuckTimeout).After(s.Now))
}

func (s *step) revertPod(pod *plan.Pod) {
	t, dest := pod.Edit(), s.Exact(pod)
	if t.Harm == "" {
		t.Harm = s.State.Revert.Harm
	}
	neverSent := pod.In(trial.Applying) && t.Via == nil && pod.Unsent()
	pod.Advance(trial.RevertChosen)
	to := shape.KeepClass(shape.Fit(t.From, dest).Sizes, dest)
	// The floor is left out if the API server would refuse it, since the revert must not fail.
	if raised := s.Floors.Raise(to, dest); !maps.Equal(raised, to) && s.legalAsIs(pod, raised) {
		to = raised
	}
	if s.Send(pod, plan.Revert, to); neverSent && pod.Sent() {
		pod.Advance(trial.RevertNeedless)
	}
}
