package template

import (
	"cmp"
	"maps"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// withSide returns sizes with the values that a write touches taken from one of
// its sides, From or To. Unlike an overlay it can remove a value, since a
// template may have had none.
func withSide(sizes v1alpha1.Sizes, write *v1alpha1.TemplateWrite, side v1alpha1.Sizes) v1alpha1.Sizes {
	result := maps.Clone(sizes)
	for name, s := range result {
		for _, r := range size.Resources {
			if !touches(write, name, r) {
				continue
			}
			limit := s.Limit(r)
			if write.From[name].Limit(r)+write.To[name].Limit(r) > 0 {
				limit = side[name].Limit(r)
			}
			s = s.With(r, side[name].Request(r), limit)
		}
		result[name] = s
	}
	return result
}

func containsSide(sizes v1alpha1.Sizes, write *v1alpha1.TemplateWrite, side v1alpha1.Sizes) bool {
	return maps.Equal(sizes, withSide(sizes, write, side))
}

func touches(write *v1alpha1.TemplateWrite, name string, r size.Resource) bool {
	return write.From[name].Request(r)+write.To[name].Request(r) > 0
}

// followWrite notices that the template shows our write, or no longer does.
func followWrite(s *goal.Scope, was, is v1alpha1.Sizes) (out plan.Result) {
	write := s.State.TemplateWrite
	if write == nil {
		return out
	}
	undone := false
	switch shown := containsSide(is, write, write.To); {
	case shown && !write.Done:
		write.Done, out = true, s.Change.StartCooldown()
		out.Log(plan.Done(s.TemplateEntry(write)))
		out.Announce(v1alpha1.ReasonTemplatePatched, "template: %s", cmp.Or(sparse.Describe(write.From, write.To), "the added requests are removed"))
	case shown && write.Undone:
		// The other writer has adopted the size.
		write.Undone = false
	case write.Done && !shown && containsSide(was, write, write.To) && containsSide(is, write, write.From) && !write.Restore:
		// A sync puts back exactly what was there; a person would choose a new size.
		write.Undone, undone, out = true, true, s.Change.StartCooldown()
	case write.Undone && !containsSide(is, write, write.From):
		// A person has chosen a third size.
		s.State.TemplateWrite = nil
	default:
		return out
	}
	conflict, _ := s.Change.Conflict(v1alpha1.ConflictTemplate, undone, workload.LastWriter(s.Workload.ManagedFields))
	out.Add(conflict)
	return out
}

// explainedByWrite reports whether a template value is ours, or ours undone.
func explainedByWrite(write *v1alpha1.TemplateWrite, name string, r size.Resource, now v1alpha1.Size) bool {
	if write == nil || !touches(write, name, r) {
		return false
	}
	side := write.To
	if write.Undone {
		side = write.From
	}
	ours := withSide(v1alpha1.Sizes{name: now}, write, side)[name]
	return ours.Request(r) == now.Request(r) && ours.Limit(r) == now.Limit(r)
}

// takeBack replaces a write by its restore, unless someone has edited its values since.
func takeBack(s *goal.Scope, write *v1alpha1.TemplateWrite) {
	s.State.TemplateWrite = nil
	if dest := s.Template(); containsSide(dest.Present, write, write.To) {
		// Read backwards, so that a value which goes is listed too.
		if to, from := sparse.Changed(s.ExactFloors().Raise(withSide(dest.Present, write, write.From), dest), dest.Present); len(from) > 0 {
			s.State.TemplateWrite = &v1alpha1.TemplateWrite{ID: s.Change.NextID(), Change: write.Change, From: from, To: to, Restore: true}
		}
	}
}

// putBack owes a restore wherever the template, or the restore under way, has a size of ours that harm rules out.
func putBack(s *goal.Scope) {
	dest, write := s.ExactTemplate(), s.State.TemplateWrite
	coming := dest.Present
	if owesRestore(write) && containsSide(coming, write, write.From) {
		coming = withSide(coming, write, write.To)
	}
	if raised, cause := s.PutBack(coming, dest); !maps.Equal(raised, coming) {
		to, from := sparse.Changed(raised, dest.Present)
		s.State.TemplateWrite = &v1alpha1.TemplateWrite{ID: s.Change.NextID(), Change: cause.Change, From: from, To: to, Restore: true}
	}
}

func owesRestore(write *v1alpha1.TemplateWrite) bool {
	return write != nil && write.Restore && !write.Done
}

// Restore plans a restore that is still owed. No gate holds it, but it gives way to a person's edit.
func Restore(s *goal.Scope) (out plan.Result) {
	if write := s.State.TemplateWrite; s.Workload != nil && owesRestore(write) {
		if present := s.Workload.TemplateSizes(); containsSide(present, write, write.From) {
			out.TemplateSize = withSide(present, write, write.To)
		}
	}
	return out
}

// Release is Restore for a record that is being deleted.
func Release(s *goal.Scope) plan.Result {
	const what = "a harmful size to be taken out of the pod template"
	out, object := Restore(s), string(s.Ref.Kind)+"/"+s.Ref.Name
	out.Pending = out.TemplateSize != nil
	if message, refused := s.Snapshot.RefusedWrites[object]; refused && out.Pending {
		out.BlockCleanup(nil, object, what, message, "patch "+object)
	} else if unread := s.Snapshot.Workload.Why(); unread != "" && owesRestore(s.State.TemplateWrite) {
		out.BlockCleanup(nil, object, what, unread, "read "+object)
	}
	return out
}
