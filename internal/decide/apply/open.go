package apply

import (
	"maps"
	"slices"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Open returns the step that starts a change if the recommendation calls for one and
// some pod can take it. It runs recommend again when the size to step from has moved.
func Open(recommend func(*goal.Scope) plan.Result) func(*goal.Scope) plan.Result {
	return func(scope *goal.Scope) plan.Result {
		s := step{Scope: scope}
		if s.State.Open != nil {
			if !s.outdated() {
				return s.Result
			}
			s.Add(s.Change.CutShort(change.Superseded))
			s.Add(recommend(scope))
		}
		stepping := !maps.Equal(s.Recommendation.To, s.Recommendation.From)
		lacking := s.lacking(goal.Goal{Sizes: s.Recommendation.To, Action: plan.Resize})
		if stepping && len(lacking) == 0 && s.mayAdopt() {
			// The pods have it already, as after an OOM bump.
			s.Add(s.Change.Adopt(s.Recommendation.To, s.Recommendation.From))
			s.Add(recommend(scope))
			stepping = false
		}
		if !stepping && s.State.Accepted != nil {
			// Other pods catch up with no change of their own.
			lacking = slices.DeleteFunc(lacking, func(m move) bool { return !m.pod.Drifted })
		}
		s.consider(stepping, lacking)
		return s.Result
	}
}

// mayAdopt reports whether a size that no pod lacks can be accepted with no change.
func (s *step) mayAdopt() bool {
	return s.Acts() && !s.PersistsEarly() && s.State.Undo == "" && s.State.Revert == nil &&
		!s.Pods.None() && !s.Pods.Any(func(pod *plan.Pod) bool { return pod.Taken || pod.Trial.Active() })
}

// consider runs every gate, also after one has held the change, so that all that
// holds it is known at once.
func (s *step) consider(stepping bool, lacking []move) {
	action := plan.Open
	if s.SizesNewPods() && (s.Workload.Batch || s.PersistsEarly()) {
		action = plan.OpenForNewPods
	}
	verdicts := s.Judge.Workload(action)
	if !stepping && len(lacking) == 0 {
		// Nothing is proposed, so nothing waits, unless that is for want of data.
		if len(s.Recommendation.To) > 0 && s.Measurement.State == v1alpha1.MeasurementFresh {
			verdicts = verdicts.Lasting()
		}
		s.Note(nil, verdicts)
		return
	}
	s.Note(nil, verdicts)
	someone := action == plan.OpenForNewPods && s.reachesNewPods()
	if action == plan.OpenForNewPods && !s.Resizes() {
		lacking = nil
	}
	awaitsRollout := false
	for _, m := range lacking {
		m.pod.Lacking = true
		own := s.Judge.Pod(m.as(plan.Open))
		s.note(m, own, v1alpha1.CauseRecommendation)
		someone = s.replaceable(m) || someone || own.Allows()
		awaitsRollout = awaitsRollout || own.Has(verdict.ReasonAwaitingRollout)
	}
	someone = someone || awaitsRollout && action == plan.Open && s.reachesNewPods()
	if action == plan.Open && verdicts.Allows() && s.Pods.None() {
		s.Note(nil, verdict.Wait(v1alpha1.ReasonAwaitingNewPod, "No pod is running. The next one is resized once it is ready."))
	}
	if s.Pending = !someone || !verdicts.Allows(); !s.Pending {
		s.open(stepping)
	}
}

// reachesNewPods reports what the gates say to new pods having the next size, and whether they allow it.
func (s *step) reachesNewPods() bool {
	if s.PersistsEarly() {
		p := s.ForTemplate(s.Recommendation.To)
		return !maps.Equal(p.To, p.From) && s.Report(p, &s.Result).Allows()
	}
	to := s.Fit(goal.Goal{Action: plan.Admit, Sizes: s.Recommendation.To}, s.Template()).Sizes
	return s.Report(gate.Proposal{Action: plan.Admit, From: s.State.Template, To: to}, &s.Result).Allows()
}

func (s *step) open(stepping bool) {
	c := &v1alpha1.Change{ID: s.Change.NextID(), Cause: v1alpha1.CauseRecommendation, From: s.Recommendation.From, To: s.Recommendation.To, OpenedAt: s.Time()}
	if !stepping && s.Pods.Any(func(pod *plan.Pod) bool { return pod.Drifted }) {
		c.Cause = v1alpha1.CauseDrift
	}
	if s.Mode(v1alpha1.UpdateCanary) {
		c.Canary = &v1alpha1.CanaryState{StartedAt: s.Time(), PolicyGeneration: s.Policy.Generation}
		// A promotion that is there already was meant for an earlier record's change.
		if s.promoted(c.ID) {
			c.ID = s.Change.NextID()
		}
	}
	// OneShot's cooldown starts with each pod, and its gate would hold the first.
	s.Add(s.Change.Open(c, !s.Mode(v1alpha1.UpdateOneShot)))
}

// outdated reports whether an open change that no pod is trying should give way:
// one that waits for room, a turn or a promotion can outlive its reasons.
func (s *step) outdated() bool {
	open, write, measured := s.State.Open, s.State.TemplateWrite, s.Snapshot.Measured
	// A pod whose bump is still to be sent has the change's size already.
	untouched := func(pod *plan.Pod) bool { return pod.In(trial.Applying) && pod.Unsent() && pod.Trial.Via == nil }
	switch {
	case s.Pods.Any(func(pod *plan.Pod) bool { return s.trying(pod) && !untouched(pod) }):
		return false
	case !s.Acts():
		return true
	default:
		return (write == nil || write.Change != open.ID) &&
			measured != nil && measured.State == v1alpha1.MeasurementFresh && !sparse.WithinThreshold(open.To, s.Recommendation.To)
	}
}
