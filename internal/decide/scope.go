package decide

import (
	"maps"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// acts reports whether the policy lets the agent change sizes in any way.
func (p *pass) acts() bool {
	return p.resizes() || p.settings.Update.Type == v1alpha1.UpdateRecommend && p.sizesNewPods()
}

func (p *pass) resizes() bool {
	mode := p.settings.Update.Type
	return mode != v1alpha1.UpdateObserve && mode != v1alpha1.UpdateRecommend
}

// managed returns the containers that the policy sizes.
func (p *pass) managed(sizes v1alpha1.Sizes) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sizes)), func(name string) bool { return !p.manages(name) })
}

func (p *pass) manages(name string) bool {
	_, excluded := p.settings.Excluded(name)
	return !excluded
}

func (p *pass) controlsLimit(name string, r size.Resource) bool {
	return p.settings.For(name).Of(r).ControlsLimit
}

// controlled returns the values of sizes that the policy controls, for the
// resources in keys.
func (p *pass) controlled(sizes, keys v1alpha1.Sizes) v1alpha1.Sizes {
	result := v1alpha1.Sizes{}
	for name, r := range values(keys) {
		limit := sizes[name].Limit(r)
		if !p.controlsLimit(name, r) {
			limit = 0
		}
		set(result, name, r, sizes[name].Request(r), limit)
	}
	return result
}
