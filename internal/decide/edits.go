package decide

import (
	"maps"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// noticeTemplate takes a person's edit of the template as the size to step
// from. First sight of a workload is not an edit, and neither is our own write.
func (p *pass) noticeTemplate() {
	if p.workload == nil {
		return
	}
	was, is := p.state.Template, p.workload.TemplateSizes()
	p.state.Template = is
	p.followTemplateWrite(was, is)
	if was == nil || maps.Equal(was, is) {
		return
	}
	for name, now := range is {
		before, known := was[name]
		for _, r := range size.Resources {
			if known && (before.Request(r) != now.Request(r) || before.Limit(r) != now.Limit(r)) && !p.explainedByWrite(name, r, now) {
				p.noticeEdit(name, r, before, now)
			}
		}
	}
	slices.SortFunc(p.state.Raises, compareRaises)
	if accepted := p.state.Accepted; accepted != nil {
		maps.DeleteFunc(accepted.Sizes, func(name string, _ v1alpha1.Size) bool {
			_, had := was[name]
			_, has := is[name]
			return had && !has
		})
	}
}

func (p *pass) noticeEdit(name string, r size.Resource, before, now v1alpha1.Size) {
	p.state.Raises = slices.DeleteFunc(p.state.Raises, func(raise v1alpha1.TemplateRaise) bool {
		return raise.Container == name && raise.Resource == r
	})
	p.state.Rejections = slices.DeleteFunc(p.state.Rejections, func(old v1alpha1.Rejection) bool {
		return old.Container == name && old.Resource == r
	})
	if now.Request(r) > before.Request(r) && now.Request(r) > p.acceptedRequest(name, r) {
		p.state.Raises = append(p.state.Raises, v1alpha1.TemplateRaise{Container: name, Resource: r, At: p.now()})
	}
	if open := p.state.Open; open != nil {
		p.countProgress()
		p.supersede()
	}
	accepted, write := p.state.Accepted, p.state.TemplateWrite
	_, tried := p.unproven()
	carried := tried != nil && !write.Restore && (accepted == nil || accepted.Change == write.Change)
	if accepted == nil {
		accepted = &v1alpha1.Accepted{}
		p.state.Accepted = accepted
	}
	if accepted.Sizes == nil {
		accepted.Sizes = v1alpha1.Sizes{}
	}
	// A new number, so that pods which passed the old size are looked at again.
	if accepted.Change = p.nextID(); carried {
		// What we wrote beside the edit is still on trial, and harm must find it.
		write.Change = accepted.Change
	}
	limit := now.Limit(r)
	if p.settings == nil || !p.controlsLimit(name, r) {
		limit = 0
	}
	set(accepted.Sizes, name, r, now.Request(r), limit)
}

func (p *pass) acceptedRequest(name string, r size.Resource) int64 {
	if p.state.Accepted == nil {
		return 0
	}
	return p.state.Accepted.Sizes[name].Request(r)
}

func compareRaises(a, b v1alpha1.TemplateRaise) int {
	return slices.Compare([]string{a.Container, string(a.Resource)}, []string{b.Container, string(b.Resource)})
}

// raised returns the resources of a container that someone raised. The chain
// holds them until enough samples have followed.
func (p *pass) raised(name string) []size.Resource {
	var resources []size.Resource
	for _, raise := range p.state.Raises {
		if raise.Container == name {
			resources = append(resources, raise.Resource)
		}
	}
	return resources
}

// forgetOldRaises drops the raises that the whole window now follows.
func (p *pass) forgetOldRaises() {
	p.state.Raises = slices.DeleteFunc(p.state.Raises, func(raise v1alpha1.TemplateRaise) bool {
		return p.Now.Sub(raise.At.Time) > p.settings.Metrics.HistoryWindow
	})
}
