package apply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// AdvanceCanary keeps the cohort to pods that can prove the size, and promotes the
// change when they have.
func AdvanceCanary(scope *goal.Scope) plan.Result {
	s, canary := step{Scope: scope}, scope.Canary()
	if canary == nil || !s.Acts() {
		return s.Result
	}
	s.Add(s.Change.Count())
	if canary.PolicyGeneration != s.Policy.Generation {
		canary.PolicyGeneration, canary.StartedAt = s.Policy.Generation, s.Time()
	}
	canary.Pods = nil
	for _, pod := range s.Pods {
		if pod.Live() && s.trying(pod) || s.InOpen(pod) && pod.In(trial.Passed) {
			canary.Pods = append(canary.Pods, pod.Name)
			if since := pod.Trial.Since; since.After(canary.StartedAt.Time) && !s.createdAfterValidation(pod) {
				canary.StartedAt.Time = since
			}
		}
	}
	if s.Mode(v1alpha1.UpdateCanary) && s.cohortPassed() {
		s.WakeAt(s.canaryEnd())
	}
	if s.promoted(s.State.Open.ID) || !s.Mode(v1alpha1.UpdateCanary) || s.Settings.Update.Canary.AutoPromote && s.canaryPassed() {
		s.Add(s.Change.Promote())
	}
	return s.Result
}

// promoted reports whether a person's request names a change of this record.
func (s *step) promoted(id int64) bool {
	if slices.Contains(s.Snapshot.Request.Value.Promote, v1alpha1.Promotion{Record: s.Snapshot.Record.UID, Change: id}) {
		return true
	}
	number, record, named := strings.Cut(strings.TrimSpace(s.Policy.Promote), "@")
	return number == strconv.FormatInt(id, 10) && (!named || record != "" && record == string(s.Snapshot.Record.UID))
}

func (s *step) cohortPassed() bool {
	return s.State.Open.Passed > 0 && !s.Pods.Any(s.proving) && !s.awaitsPods()
}

func (s *step) canaryPassed() bool {
	return !s.canaryEnd().After(s.Now) && s.cohortPassed() && !s.Pods.Any(s.canaryNotReady)
}

// canaryNotReady reports whether a pod passed the open change, and is not ready now.
func (s *step) canaryNotReady(pod *plan.Pod) bool {
	return s.InOpen(pod) && pod.In(trial.Passed) && !pod.Ready()
}

func (s *step) canaryEnd() time.Time {
	return s.Canary().StartedAt.Add(s.Settings.Update.Canary.ObservationPeriod)
}

// inCohort reports whether a pod may have the open change's size yet. The cohort's
// size is rounded up, and at least one.
func (s *step) inCohort(pod *plan.Pod) bool {
	canary := s.Canary()
	return canary == nil || slices.Contains(canary.Pods, pod.Name) ||
		int64(len(canary.Pods)) < max(1, size.MulDivUp(int64(s.Pods.Count((*plan.Pod).Live)), int64(s.Settings.Update.Canary.Percentage), 100))
}

// enlist gives a free place in the cohort to a pod that is able to take it.
func (s *step) enlist(pod *plan.Pod, able bool) bool {
	if !s.inCohort(pod) {
		return false
	}
	if canary := s.Canary(); canary != nil && able && !slices.Contains(canary.Pods, pod.Name) {
		canary.Pods = append(canary.Pods, pod.Name)
		slices.Sort(canary.Pods)
	}
	return true
}

// canaryProgress says what the pods outside the cohort wait for.
func (s *step) canaryProgress() verdict.List {
	waiting := verdict.Wait(v1alpha1.ReasonCanaryInProgress, "The other pods wait for the canary.")
	switch {
	case s.canaryPassed():
		return verdict.Block(v1alpha1.ReasonAwaitingPromotion, fmt.Sprintf("The canary of change %d has passed, and autoPromote is off.", s.State.Open.ID)).Fix(s.Attune("", "promote"))
	case s.Pods.Any(s.canaryNotReady):
		return verdict.Wait(v1alpha1.ReasonCanaryInProgress, "A pod of the canary is not ready, so the other pods wait.").Fix(s.Attune("If the size is the cause", "undo"))
	case s.State.Open.Passed > 0 && !s.Pods.Any(s.proving):
		return waiting.Until(s.canaryEnd())
	default:
		return waiting
	}
}
