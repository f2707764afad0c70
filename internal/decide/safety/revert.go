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
	harmed := s.watch()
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
	for _, h := range harmed {
		s.Add(s.Change.PutBack(h))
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
		case pod.Ready() && (pod.Trial == nil || suddenHarm(pod) == "") && workload.RestartedBy(&pod.Spec, pod.StatusResources, s.revertedSize(pod)) != "":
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
	return s.ofHarmfulChange(pod) || s.needsPutBack(pod) != nil
}

// ofHarmfulChange reports whether a pod's own trial is to be taken back.
func (s *step) ofHarmfulChange(pod *plan.Pod) bool {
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

// needsPutBack returns the harm that rules out a pod's size, unless nothing more can be sent.
func (s *step) needsPutBack(pod *plan.Pod) *v1alpha1.HarmedSize {
	if len(s.State.HarmedSizes) == 0 || !s.Answerable(pod) || pod.TrialUnparseable || pod.In(trial.Withdrawing) {
		return nil
	}
	coming := pod.Size()
	if pod.In(trial.Reverting) {
		coming = pod.Trial.To
	}
	if raised, cause := s.PutBack(coming, s.Exact(pod)); !maps.Equal(raised, coming) && s.Refusal(pod, raised) == nil {
		return cause
	}
	return nil
}

// revertedSize returns the size that a pod goes back to.
func (s *step) revertedSize(pod *plan.Pod) v1alpha1.Sizes {
	to, dest := pod.Size(), s.Exact(pod)
	if pod.In(trial.Reverting) {
		to = pod.Trial.To
	} else if s.ofHarmfulChange(pod) {
		to = shape.KeepClass(shape.Fit(pod.Trial.From, dest).Sizes, dest)
	}
	if raised, _ := s.PutBack(to, dest); s.Refusal(pod, raised) == nil {
		to = raised
	}
	if !pod.In(trial.Reverting) && len(s.State.HarmedSizes) > 0 && !s.Legal(pod, to) {
		if part := s.partThatFits(pod); part != nil {
			return part
		}
	}
	// The OOM floor is left out if the API server would refuse it, since the revert must not fail.
	if raised := s.Floors.Raise(to, dest); !maps.Equal(raised, to) && s.legalAsIs(pod, raised) {
		return raised
	}
	return to
}

// partThatFits is for when others have taken the room that a change gave up. The harmed
// resource then goes back alone, as far as it can now. The rest is asked for afterwards.
func (s *step) partThatFits(pod *plan.Pod) v1alpha1.Sizes {
	const parts = 8
	has := pod.Size()
	whole, _ := s.PutBack(has, s.Exact(pod))
	for part := int64(parts); part > 0; part-- {
		to := maps.Clone(has)
		for name, r := range sparse.Values(whole) {
			towards := func(from, to int64) int64 {
				return to - size.RoundDown(r, size.MulDivDown(max(0, to-from), parts-part, parts))
			}
			to[name] = to[name].With(r, towards(has[name].Request(r), whole[name].Request(r)), towards(has[name].Limit(r), whole[name].Limit(r)))
		}
		if !sparse.WithinThreshold(has, to) && s.legalAsIs(pod, to) {
			return to
		}
	}
	return nil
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
