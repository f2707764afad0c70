package plan

import (
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Cuts reports whether a move takes a request or a limit down, to below the original
// size. Taking back a rise is no cut.
func Cuts(original, from, to v1alpha1.Sizes) bool {
	for name, r := range sparse.Values(to) {
		if CutsValue(original, name, r, from[name], to[name]) {
			return true
		}
	}
	return false
}

// CutsValue is Cuts for one resource of one container. With no original size, any decrease is a cut.
func CutsValue(original v1alpha1.Sizes, name string, r size.Resource, from, to v1alpha1.Size) bool {
	owners, known := original[name]
	if !known {
		owners = from
	}
	return to.Request(r) != 0 && to.Request(r) < min(from.Request(r), owners.Request(r)) ||
		sparse.LowersLimit(from, to, r) && sparse.LowersLimit(owners, to, r)
}

// OpenCut reports whether the open change is a cut.
func OpenCut(state *v1alpha1.State) bool {
	return state.Open != nil && Cuts(state.Original, state.Open.From, state.Open.To)
}

// Lowered reports whether a pod has less than the original size. With no pods, the accepted size stands for them.
func (d *Draft) Lowered() bool {
	original := d.State.Original
	if accepted := d.State.Accepted; len(d.Pods) == 0 && accepted != nil {
		return Cuts(original, original, accepted.Sizes)
	}
	return d.Pods.Any(func(pod *Pod) bool { return Cuts(original, original, pod.Base) })
}
