package decide

import (
	"slices"
	"strings"

	"attune.io/attune/pkg/api/v1alpha1"
)

// noticeResume forgets the reverts and edit wars that a person has looked at,
// by resuming the workload or by editing the policy.
func (p *pass) noticeResume() {
	p.state.Rejections = slices.DeleteFunc(p.state.Rejections, func(old v1alpha1.Rejection) bool {
		return old.PolicyGeneration != p.policyGeneration()
	})
	request := p.request(v1alpha1.AnnotationPrefixResume)
	if request == "" || request == p.state.Resumed {
		return
	}
	p.state.Resumed = request
	p.state.Rejections, p.state.Eviction = nil, nil
	for i := range p.state.Contests {
		p.state.Contests[i].Rounds = 0
	}
}

// noticeUndo makes the size that a person asked for the accepted one. The pods
// then catch up with it, and no change opens until the request is withdrawn.
func (p *pass) noticeUndo() {
	request := p.request(v1alpha1.AnnotationPrefixUndo)
	if request == p.state.Undo {
		return
	}
	if p.state.Undo = request; request == "" {
		p.startCooldown()
		return
	}
	current := p.baselineSizes(p.typicalDestination().Present)
	var target v1alpha1.Sizes
	open, accepted := p.state.Open, p.state.Accepted
	switch to, _, _ := strings.Cut(request, "@"); {
	case to == "template":
		target = v1alpha1.Sizes{}
		for _, name := range p.managed(p.state.Template) {
			target[name] = p.state.Template[name]
		}
	case open != nil:
		target = open.From
	case accepted != nil:
		target = accepted.Previous
	}
	if open != nil {
		current = overlay(current, open.To)
		p.countProgress()
		p.endChange(v1alpha1.ResultReverted, "undo")
	}
	if len(target) > 0 {
		p.accept(p.nextID(), target, pick(current, target))
		p.announce(v1alpha1.ReasonUndoHeld, "undo: %s", describe(current, target))
	}
}
