package safety

import (
	"cmp"
	"maps"
	"slices"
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
	harmed := s.watch()
	s.noticeHarmAtAdmission()
	if s.State.Revert != nil {
		if pod := s.Pods.First(s.awaitsRevert); pod == nil {
			s.Add(s.Change.FinishRevert())
		} else if pod.In(trial.Reverting) {
			s.WakeAt(s.givenUpAt(pod))
		}
	}
	for _, pod := range s.Pods {
		if pod.Trial != nil && pod.Trial.Harm != "" && s.State.Revert == nil {
			s.noticeHarm(pod)
		}
	}
	for _, h := range harmed {
		s.Add(s.Change.PutBack(h))
	}
	s.Add(s.Change.RaiseHarmed())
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
		if pod.In(trial.Applying, trial.Observing) && pod.Trial.Harm == "" && harms[pod.Trial.Change] != "" && s.revertible(pod) {
			pod.Edit().Harm = harms[pod.Trial.Change]
		}
		switch {
		case !s.needsRevert(pod):
		case pod.Ready() && (pod.Trial == nil || suddenHarm(pod) == "") && workload.RestartedBy(&pod.Spec, pod.StatusResources, s.revertedSize(pod)) != "":
			serving = append(serving, pod)
		default:
			s.revertPod(pod)
		}
	}
	for _, pod := range serving {
		pod.Taken = true
		if other := s.Whole().Pods().First(s.restarting); other != nil {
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
	return s.ofHarmfulChange(pod) || s.needsPutBack(pod) != nil
}

// ofHarmfulChange reports whether a pod's own trial is to be taken back.
func (s *step) ofHarmfulChange(pod *plan.Pod) bool {
	trying, revert := pod.In(trial.Applying, trial.Observing), s.State.Revert
	if trying && pod.Trial.Harm != "" {
		return true
	}
	// Pods that passed long ago stay as they are when a catch-up fails.
	return revert != nil && (trying && pod.Of(revert.Change) && s.revertible(pod) || revert.Open != 0 && pod.Of(revert.Open) && (trying || pod.In(trial.Passed) && pod.Sent()))
}

// awaitsRevert leaves out the pods that only their kubelet or a person can help.
func (s *step) awaitsRevert(pod *plan.Pod) bool {
	if pod.In(trial.Reverting) {
		return !pod.Stalled() && !pod.BeyondRepair() && s.givenUpAt(pod).After(s.Now)
	}
	return s.needsRevert(pod)
}

// givenUpAt returns when the workload stops waiting for a pod's revert. It is still retried.
func (s *step) givenUpAt(pod *plan.Pod) time.Time {
	if pod.Unsent() {
		return s.State.Revert.At.Add(plan.StuckTimeout)
	}
	return pod.Trial.At.Add(plan.StuckTimeout)
}

// needsPutBack returns the harm that rules out a pod's size, unless nothing more can be sent.
func (s *step) needsPutBack(pod *plan.Pod) *v1alpha1.HarmedSize {
	if len(s.State.HarmedSizes) == 0 || !s.Answerable(pod) || pod.TrialUnparseable || pod.In(trial.Withdrawing) {
		return nil
	}
	coming := pod.Size()
	if pod.In(trial.Reverting) {
		// A part must be through before the rest is asked for, which the kubelet may put off.
		if answer, _ := pod.Answer(); pod.Unsent() && s.Legal(pod, pod.Trial.To) || answer == workload.InProgress && pod.Trial.At.Add(restartTimeout).After(s.Now) {
			return nil
		}
		coming = pod.Trial.To
	}
	if raised, cause := s.PutBack(coming, s.Exact(pod)); !maps.Equal(raised, coming) && s.Refusal(pod, raised) == nil {
		return cause
	}
	return nil
}

// revertedSize returns the size that a pod goes back to. Where there is no room for all of
// it, the harmed values go first, as far as they can, and the rest is asked for afterwards.
func (s *step) revertedSize(pod *plan.Pod) v1alpha1.Sizes {
	to, dest := pod.Size(), s.Exact(pod)
	if pod.In(trial.Reverting) {
		to = pod.Trial.To
	} else if s.ofHarmfulChange(pod) {
		to = shape.KeepClass(shape.Fit(s.earlierSize(pod), dest).Sizes, dest)
	}
	if raised, _ := s.PutBack(to, dest); pod.In(trial.Reverting) && pod.Stalled() {
		// A kubelet takes a resize whole or not at all, so what it has put off is left out.
		_, added := sparse.Changed(to, raised)
		to = sparse.Overlay(pod.Size(), added)
	} else if s.Refusal(pod, raised) == nil {
		to = raised
	}
	if len(s.State.HarmedSizes) > 0 && !s.Legal(pod, to) {
		whole, _ := s.PutBack(pod.Size(), dest)
		if part := s.PartThatFits(pod, whole, s.Legal); part != nil {
			return part
		}
	}
	// The OOM floor is left out if the API server would refuse it, since the revert must not fail.
	if raised := s.Floors.Raise(to, dest); !maps.Equal(raised, to) && s.legalAsIs(pod, raised) {
		return raised
	}
	return to
}

// earlierSize returns the size from before a pod's trial. A rise that other pods have
// proved stays, since it cannot be what did the harm.
func (s *step) earlierSize(pod *plan.Pod) v1alpha1.Sizes {
	t, revert := pod.Trial, s.State.Revert
	follows := t.Cause == v1alpha1.CauseInitialSizing || t.Cause == v1alpha1.CauseCatchUp
	if !follows || t.Change == 0 || s.InOpen(pod) || revert != nil && revert.Open == t.Change {
		return t.From
	}
	earlier := maps.Clone(t.From)
	for name, r := range sparse.Values(t.To) {
		earlier[name] = plan.AtLeast(earlier[name], t.To[name], r)
	}
	return earlier
}

// revertible reports whether a pod's trial has anything to take back. An OOM bump, an undo
// and the ways back up are not observed or reverted.
func (s *step) revertible(pod *plan.Pod) bool {
	remedies := []v1alpha1.ChangeCause{v1alpha1.CauseOOMBump, v1alpha1.CauseUndo, v1alpha1.CauseBackUp, v1alpha1.CauseHarm, v1alpha1.CauseUnscheduled, v1alpha1.CauseUnwatched}
	t := pod.Trial
	provenRise := !maps.Equal(t.From, t.To) && maps.Equal(s.earlierSize(pod), t.To)
	return !slices.Contains(remedies, t.Cause) && !provenRise
}

func (s *step) revertPod(pod *plan.Pod) {
	to, neverSent := s.revertedSize(pod), false
	switch {
	case pod.In(trial.Reverting):
	case s.ofHarmfulChange(pod):
		if pod.Trial.Harm == "" {
			pod.Edit().Harm = s.State.Revert.Harm
		}
		neverSent = pod.In(trial.Applying) && pod.Trial.Via == nil && pod.Unsent()
		pod.Advance(trial.RevertChosen)
	default:
		cause := s.needsPutBack(pod)
		pod.Trial = &trial.Trial{Change: cause.Change, Cause: v1alpha1.CauseHarm, Harm: cause.Harm, From: pod.Size(), Earlier: pod.Trial.Refusals()}
		pod.Advance(trial.PutBackChosen)
	}
	if s.Send(pod, plan.Revert, to); neverSent && pod.Sent() {
		pod.Advance(trial.RevertNeedless)
	}
}
