package template

import (
	"maps"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Persist brings the template to the wanted size, from stored state alone, so that a
// failed write is simply made again.
func Persist(s *goal.Scope) (out plan.Result) {
	if s.Workload == nil {
		return out
	}
	if s.Valid && s.Settings.Update.TemplatePersistence != "" && !s.Mode(v1alpha1.UpdateObserve) {
		out.Note(nil, s.Judge.Workload(plan.FollowTemplate))
	}
	if write, revert := s.State.TemplateWrite, s.State.Revert; write != nil && !write.Restore &&
		(revert != nil && (write.Change == revert.Change || write.Change == revert.Open) || revertedInPool(s, write)) {
		takeBack(s, write)
	}
	putBack(s)
	if out.Add(Restore(s)); out.TemplateSize != nil {
		return out
	}
	g, write := wanted(s), s.State.TemplateWrite
	p := s.ForTemplate(g.Sizes)
	written := write != nil && write.Done && !write.Undone && write.Change == g.Change
	if maps.Equal(p.To, p.From) || written && !s.UnderFloor(s.Template()) || !s.Report(p, &out).Allows() {
		if write != nil && !write.Done {
			s.State.TemplateWrite = nil
		}
		return out
	}
	from, to := sparse.Differing(p.From, p.To)
	if write == nil || write.Done || write.Restore || !maps.Equal(write.To, to) {
		s.State.TemplateWrite = &v1alpha1.TemplateWrite{ID: s.Change.NextID(), Change: g.Change, From: from, To: to}
	}
	out.TemplateSize = p.To
	// The next size's adjustments explain the requests that equal it.
	for _, c := range s.Recommendation.Containers {
		for _, adjustment := range c.Adjustments {
			if r := adjustment.Resource; c.Next != nil && to[c.Name].Request(r) == c.Next.Request(r) {
				out.TemplateAdjustments = append(out.TemplateAdjustments, adjustment)
			}
		}
	}
	return out
}

// wanted returns no sizes while a change has yet to earn its place in the template.
func wanted(s *goal.Scope) goal.Goal {
	phase := change.PhaseOf(s.State)
	if s.Undo().HasSize() {
		return s.Accepted()
	}
	if s.Divided() && !s.PoolsInStep() {
		return goal.Goal{}
	}
	if s.Persists() && s.Acts() && (phase == change.Idle || phase == change.Spreading && s.PersistsEarly()) {
		return s.Wanted()
	}
	return goal.Goal{}
}
