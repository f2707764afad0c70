package decide

import (
	"cmp"
	"maps"

	"attune.io/attune/internal/size"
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

func showsSide(sizes v1alpha1.Sizes, write *v1alpha1.TemplateWrite, side v1alpha1.Sizes) bool {
	return maps.Equal(sizes, withSide(sizes, write, side))
}

func touches(write *v1alpha1.TemplateWrite, name string, r size.Resource) bool {
	return write.From[name].Request(r)+write.To[name].Request(r) > 0
}

// followTemplateWrite notices that the template shows our write, or no longer does.
func (p *pass) followTemplateWrite(was, is v1alpha1.Sizes) {
	write := p.state.TemplateWrite
	if write == nil {
		return
	}
	switch shown := showsSide(is, write, write.To); {
	case shown && !write.Done:
		write.Done = true
		p.startCooldown()
		p.log(p.templateEntry(write))
		p.announce(v1alpha1.ReasonTemplatePatched, "template: %s", cmp.Or(describe(write.From, write.To), "the added requests are removed"))
		p.contest(v1alpha1.ContestedTemplate, false, "")
	case shown && write.Undone:
		// The other writer has come round to the size.
		write.Undone = false
		p.contest(v1alpha1.ContestedTemplate, false, "")
	case write.Done && !shown && showsSide(was, write, write.To) && showsSide(is, write, write.From) && !write.Restore:
		// Putting back exactly what was there is a sync's doing, not a person's new size.
		p.contest(v1alpha1.ContestedTemplate, true, lastWriter(p.workload.ManagedFields))
		p.startCooldown()
		write.Undone = true
	case write.Undone && !showsSide(is, write, write.From):
		// A person has chosen a third size.
		p.state.TemplateWrite = nil
		p.contest(v1alpha1.ContestedTemplate, false, "")
	}
}

// explainedByWrite reports whether a template value is ours, or ours undone.
func (p *pass) explainedByWrite(name string, r size.Resource, now v1alpha1.Size) bool {
	write := p.state.TemplateWrite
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

// restoreTemplate takes a write back, unless someone has edited its values since.
func (p *pass) restoreTemplate(write *v1alpha1.TemplateWrite) {
	p.state.TemplateWrite = nil
	if !showsSide(p.state.Template, write, write.To) {
		return
	}
	dest := p.templateDestination()
	to := withSide(dest.Present, write, write.From)
	if p.settings != nil {
		to = p.floored(to, dest)
	}
	// Read backwards, so that a value which goes is listed too.
	if sparse, from := changed(to, dest.Present); len(from) > 0 {
		p.state.TemplateWrite = &v1alpha1.TemplateWrite{ID: p.nextID(), Change: write.Change, From: from, To: sparse, Restore: true}
	}
}

// sendRestore plans a restore that is still owed, and reports whether one is. No
// gate holds it, but it gives way to a person's edit.
func (p *pass) sendRestore() bool {
	write := p.state.TemplateWrite
	if p.workload == nil || write == nil || !write.Restore || write.Done {
		return false
	}
	if present := p.workload.TemplateSizes(); showsSide(present, write, write.From) {
		p.plan.Template = withSide(present, write, write.To)
	}
	return p.plan.Template != nil
}

func (p *pass) templateEntry(write *v1alpha1.TemplateWrite) v1alpha1.HistoryEntry {
	entry := v1alpha1.HistoryEntry{
		ID: write.ID, At: p.now(), Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodTemplatePersistence,
		From: write.From, To: write.To, Result: v1alpha1.ResultTemplatePatched, EndedAt: new(p.now()),
	}
	if write.Restore {
		entry.Reason = "restored"
	}
	return entry
}
