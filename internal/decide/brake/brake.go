// Package brake keeps a workload's part in the bounds on decreases. It owns State.Brake,
// from which the agent counts and the gates hold.
package brake

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Read takes in what the agent has counted, and a request to resume. Outside the agent, the stored counts stand.
func Read(s *goal.Scope) (out plan.Result) {
	b := &s.State.Brake
	if counted := s.Snapshot.Brake; counted != nil {
		b.Stop, b.Waiting = counted.Stop, counted.Waiting
	}
	if s.Snapshot.Orphaned {
		// It starts no decrease, and has no policy through which to resume.
		b.Stop = v1alpha1.Stop{}
	}
	onPolicy, _ := time.Parse(time.RFC3339, s.Policy.ResumeDecreases)
	for _, at := range []time.Time{onPolicy, ptr.Deref(s.Snapshot.Request.Value.ResumeDecreases, metav1.Time{}).Time} {
		// A time yet to come would switch the brake off until then.
		if at.After(s.Now) {
			out.WakeAt(at)
		} else if !at.IsZero() && (b.ResumedAt == nil || at.After(b.ResumedAt.Time)) {
			b.ResumedAt = new(metav1.NewTime(at.UTC().Truncate(time.Second)))
		}
	}
	for _, since := range []**metav1.Time{&b.Stop.Namespace, &b.Stop.Everywhere, &b.ResumedAt} {
		if *since != nil && !(*since).Add(v1alpha1.StopDuration).After(s.Now) {
			*since = nil
		} else if *since != nil {
			out.WakeAt((*since).Add(v1alpha1.StopDuration))
		}
	}
	return out
}

// Count says what the workload adds to the counts, once all else is decided.
func Count(s *goal.Scope) (out plan.Result) {
	b := &s.State.Brake
	b.Lowered = s.Lowered()
	for _, harmed := range s.State.HarmedSizes {
		if b.HarmedAt == nil || harmed.At.After(b.HarmedAt.Time) {
			b.HarmedAt = &harmed.At
		}
	}
	taken, offered := busyUntil(s)
	switch {
	case taken.After(s.Now):
		b.Place = v1alpha1.PlaceTaken
		out.WakeAt(taken)
	case offered.After(s.Now):
		b.Place = v1alpha1.PlaceOffered
		out.WakeAt(offered)
	case offers(s):
		b.Place = v1alpha1.PlaceOffered
	default:
		b.Place = ""
	}
	out.Pending = slices.ContainsFunc(s.Recommendation.Containers, func(c v1alpha1.ContainerSizes) bool {
		return slices.ContainsFunc(c.Adjustments, func(a v1alpha1.Adjustment) bool {
			return a.Reason == v1alpha1.ReasonDecreasesStopped || a.Reason == v1alpha1.ReasonDecreaseQueued
		})
	})
	return out
}

// busyUntil returns how long an open cut may keep a place, for the pods that it was
// sent to and for those that started with it. Each has an end, so that a stuck one starves nobody.
func busyUntil(s *goal.Scope) (sent, admitted time.Time) {
	if !plan.OpenCut(s.State) {
		return sent, admitted
	}
	open := s.State.Open
	for pod := range s.Pods.Live() {
		// A pass counts once it is stored, as it does for the change.
		tried := pod.In(trial.Applying, trial.Observing) && !pod.Stalled() || pod.In(trial.Passed) && pod.Pod.Trial.Active()
		if !tried || !s.InOpen(pod) {
			continue
		}
		end := later(pod.Trial.At, pod.Trial.Since).Add(observation(s) + plan.StuckTimeout)
		if _, refused := s.Failures[pod.Name]; refused && pod.Unsent() {
			// Each retry renews the trial's time.
			end = open.OpenedAt.Add(plan.StuckTimeout)
		}
		if pod.Trial.Cause != v1alpha1.CauseInitialSizing {
			sent = later(sent, end)
		} else if open.Passed == 0 {
			admitted = later(admitted, end)
		}
	}
	if canary := s.Canary(); canary != nil && open.Passed > 0 {
		sent = later(sent, canary.StartedAt.Add(s.Settings.Update.Canary.ObservationPeriod))
	}
	if write := s.State.TemplateWrite; write != nil && write.Change == open.ID && s.Workload != nil {
		if _, refused := s.Snapshot.RefusedWrites[s.Workload.String()]; !write.Done && !refused {
			sent = later(sent, s.Now.Add(plan.StuckTimeout))
		} else if s.State.LastChangeAt != nil {
			// The write may yet succeed, or the rollout's first pods are yet to come.
			sent = later(sent, s.State.LastChangeAt.Add(plan.StuckTimeout))
		}
	}
	return sent, admitted
}

func observation(s *goal.Scope) time.Duration {
	longest := s.Settings.Update.SafetyObservationPeriod
	for _, slo := range s.Settings.Update.SLOGuardrails {
		longest = max(longest, slo.EvaluationWindow)
	}
	return longest
}

// offers reports whether the next pod would start with a cut that no pod has proved.
func offers(s *goal.Scope) bool {
	if !s.Sizing() || !s.Judge.SizesAtCreation() || !plan.OpenCut(s.State) {
		return false
	}
	g, verdicts, _ := s.ForNewPod("", s.Template())
	// The webhook goes by the stored measurement while the agent has none of its own.
	stood := s.Snapshot.Measured == nil && s.State.Brake.Place == v1alpha1.PlaceOffered
	return s.UnprovenCut(g) && (verdicts.Allows() || stood)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
