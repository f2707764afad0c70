// Package template notices edits of the pod template, and writes sizes to it. It owns
// State.Template, Raises, ManualRaises and TemplateWrite.
package template

import (
	"cmp"
	"maps"
	"slices"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// NoticeEdits takes a person's edit of the template as the size to step from. First
// sight of a workload is not an edit, and neither is our own write.
func NoticeEdits(s *goal.Scope) (out plan.Result) {
	if s.Workload == nil {
		return out
	}
	before := s.Judge.Workload(plan.FollowRaises)
	out = followEdits(s)
	s.State.ManualRaises = plan.Raises(s.State.ManualRaises).Without(func(raise v1alpha1.ManualRaise) bool {
		_, kept := s.State.Template[raise.Container]
		return !kept || !raise.OfRequest() && !raise.OfLimit() || s.Valid && s.Judge.HoldEnd(raise).IsZero()
	})
	held := s.Judge.Workload(plan.FollowRaises)
	out.Note(nil, held)
	for _, v := range held {
		if !slices.ContainsFunc(before, func(old v1alpha1.Verdict) bool { return old.Message == v.Message }) {
			out.Announce(v.Reason, "%s", v.Message)
		}
	}
	return out
}

func followEdits(s *goal.Scope) (out plan.Result) {
	if s.Valid {
		// Once the whole window follows a raise, it no longer matters.
		s.State.Raises = slices.DeleteFunc(s.State.Raises, func(raise v1alpha1.TemplateRaise) bool {
			return s.Now.Sub(raise.At.Time) > s.Settings.Metrics.HistoryWindow
		})
	}
	was, is := s.State.Template, s.Workload.TemplateSizes()
	s.State.Template = is
	if out = followWrite(s, was, is); was == nil || maps.Equal(was, is) {
		return out
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		before := was[name]
		now, kept := is[name]
		for _, r := range size.Resources {
			if kept && (before.Request(r) != now.Request(r) || before.Limit(r) != now.Limit(r)) && !explainedByWrite(s.State.TemplateWrite, name, r, now) &&
				!writtenByMain(s, name, r, before, now) {
				out.Add(noticeEdit(s, name, r, before, now))
			}
		}
	}
	for name := range was {
		if _, kept := is[name]; !kept {
			out.Add(s.Change.ReleaseContainer(name))
		}
	}
	slices.SortFunc(s.State.Raises, func(a, b v1alpha1.TemplateRaise) int {
		return cmp.Or(cmp.Compare(a.Container, b.Container), cmp.Compare(a.Resource, b.Resource))
	})
	return out
}

func noticeEdit(s *goal.Scope, name string, r size.Resource, before, now v1alpha1.Size) (out plan.Result) {
	out.Log(plan.TemplateEdited{Container: name, Resource: r, From: before, To: now})
	s.State.Raises = slices.DeleteFunc(s.State.Raises, func(raise v1alpha1.TemplateRaise) bool { return raise.Container == name && raise.Resource == r })
	s.Change.Forgive(func(old v1alpha1.Rejection) bool { return old.Container == name && old.Resource == r })
	if now.Request(r) > max(before.Request(r), s.Accepted().Sizes[name].Request(r)) {
		s.State.Raises = append(s.State.Raises, v1alpha1.TemplateRaise{Container: name, Resource: r, At: s.Time()})
	}
	if pods := s.Accepted().Sizes[name].Request(r); pods > 0 && now.Request(r) != before.Request(r) {
		// A new request that is above the pods' raises them, even if the template had more.
		before = before.With(r, min(pods, before.Request(r)), before.Limit(r))
	}
	s.State.ManualRaises, _ = plan.Raises(s.State.ManualRaises).Follow(name, r, before, now, s.Now)
	if s.State.Open != nil {
		out.Add(s.Change.Count())
		out.Add(s.Change.CutShort(change.Superseded))
	}
	_, tried := s.Unproven()
	write := s.State.TemplateWrite
	carried := tried != nil && write != nil && !write.Restore && (s.State.Accepted == nil || s.State.Accepted.Change == write.Change)
	limit := now.Limit(r)
	if !s.ControlsLimit(name, r) {
		limit = 0
	}
	if out.Add(s.Change.Edit(name, r, now.Request(r), limit)); carried {
		// What we wrote beside the edit is still on trial, and harm must find it.
		write.Change = s.State.Accepted.Change
	}
	return out
}
