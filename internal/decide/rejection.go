package decide

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// reject counts a revert against each request that could have caused it.
func (p *pass) reject(pod *pod, from, to v1alpha1.Sizes) {
	harm := pod.trial.Harm
	_, moved := changed(from, to)
	for name, r := range values(moved) {
		innocent := harm == v1alpha1.HarmOOMKill && (r != size.Memory || !lowers(from[name], to[name], r)) ||
			harm == v1alpha1.HarmThrottle && r != size.CPU
		if innocent {
			continue
		}
		rejection := v1alpha1.Rejection{
			Container: name, Resource: r, Request: to[name].Request(r),
			Count: 1, Harm: harm, At: p.now(), PolicyGeneration: p.policyGeneration(),
		}
		p.state.Rejections = slices.DeleteFunc(p.state.Rejections, func(old v1alpha1.Rejection) bool {
			same := old.Container == name && old.Resource == r
			if same && !far(old.Request, rejection.Request) {
				rejection.Count += old.Count
			}
			return same
		})
		p.state.Rejections = append(p.state.Rejections, rejection)
	}
}

// rejected returns the rejection that rules a request out, if any. One revert
// may be chance, so a size gets another try; an OOM kill leaves less doubt.
func (p *pass) rejected(name string, r size.Resource, baseline, request int64) *v1alpha1.Rejection {
	for i, old := range p.state.Rejections {
		tries := int32(3)
		if old.Harm == v1alpha1.HarmOOMKill {
			tries = 2
		}
		lower := old.Request < baseline && request < old.Request
		if old.Container == name && old.Resource == r && old.Count >= tries && (lower || !far(old.Request, request)) {
			return &p.state.Rejections[i]
		}
	}
	return nil
}
