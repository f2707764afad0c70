package apply

import (
	"slices"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// BackUp returns the step that raises the lowered requests that usage has outgrown, or that an
// HPA has come to count. The new size is accepted at once: it is nearer the original, so it needs no proof, and a
// revert could only do harm. The step runs recommend again when that has happened.
func BackUp(recommend func(*goal.Scope) plan.Result) func(*goal.Scope) plan.Result {
	return func(scope *goal.Scope) plan.Result {
		s := step{Scope: scope}
		s.expireBackUps()
		if !s.Resizes() {
			return s.Result
		}
		if to := s.Recommendation.BackUp; len(to) > 0 {
			verdicts := s.Judge.Workload(plan.BackUp)
			if s.Note(nil, verdicts); verdicts.Allows() {
				s.acceptBackUp(to)
				s.Add(recommend(scope))
			}
		}
		if g := s.backUpGoal(); len(g.Sizes) > 0 {
			s.moveTo(g, func(pod *plan.Pod, _ bool) bool { return !pod.Drifted })
		}
		return s.Result
	}
}

func (s *step) expireBackUps() {
	s.State.BackUps = slices.DeleteFunc(s.State.BackUps, func(b v1alpha1.BackUp) bool { return !b.At.Add(recommend.BackUpHold).After(s.Now) })
	for _, b := range s.State.BackUps {
		s.WakeAt(b.At.Add(recommend.BackUpHold))
	}
}

func (s *step) acceptBackUp(to v1alpha1.Sizes) {
	from := s.Recommendation.From
	if open := s.State.Open; open != nil {
		from = sparse.Overlay(from, open.To)
		s.Add(s.Change.CutShort(change.Superseded))
	}
	from = sparse.Pick(from, to)
	s.Add(s.Change.Adopt(to, from))
	id := s.State.Accepted.Change
	for name, r := range sparse.Values(to) {
		s.State.BackUps = append(slices.DeleteFunc(s.State.BackUps, func(b v1alpha1.BackUp) bool { return b.Container == name && b.Resource == r }),
			v1alpha1.BackUp{Container: name, Resource: r, Change: id, Request: to[name].Request(r), At: s.Time()})
	}
	s.Log(plan.ChangeOpened{Change: v1alpha1.Change{ID: id, Cause: v1alpha1.CauseBackUp, From: from, To: to}, Receipt: s.Receipt})
	s.AnnounceResize(id, "change %d goes back up towards the original size: %s", id, sparse.Describe(from, to))
}

// backUpGoal holds the values that went back up, until a later change moves them.
func (s *step) backUpGoal() goal.Goal {
	g, accepted := goal.Goal{Cause: v1alpha1.CauseBackUp, Action: plan.BackUp, Sizes: v1alpha1.Sizes{}}, s.Accepted().Sizes
	for _, b := range s.State.BackUps {
		has, wanted := accepted[b.Container], s.Wanted().Sizes[b.Container].Request(b.Resource)
		if has.Request(b.Resource) == b.Request && (wanted == 0 || wanted >= b.Request) {
			sparse.Set(g.Sizes, b.Container, b.Resource, b.Request, has.Limit(b.Resource))
			g.Change = max(g.Change, b.Change)
		}
	}
	return g
}
