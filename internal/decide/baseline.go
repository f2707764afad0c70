package decide

import (
	"slices"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// currentPods leaves out the pods of an old revision, unless there are no others.
func (p *pass) currentPods() []*pod {
	live := slices.Collect(p.livePods())
	if current := slices.DeleteFunc(slices.Clone(live), func(pod *pod) bool { return pod.Outdated != "" }); len(current) > 0 {
		return current
	}
	return live
}

// typicalDestination stands for all the pods. It has the newest one's
// containers, injected ones included, each at the largest size that any pod has.
func (p *pass) typicalDestination() shape.Destination {
	pods := p.currentPods()
	if len(pods) == 0 {
		return p.templateDestination()
	}
	newest := slices.MaxFunc(pods, func(a, b *pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	dest := p.destination(newest)
	dest.Present = largest(dest.Present, pods, (*pod).held)
	return dest
}

// largest returns, for each of the containers, the largest request among the
// pods with the limit that goes with it.
func largest(containers v1alpha1.Sizes, pods []*pod, of func(*pod) v1alpha1.Sizes) v1alpha1.Sizes {
	result := make(v1alpha1.Sizes, len(containers))
	for name := range containers {
		var most v1alpha1.Size
		for _, pod := range pods {
			s := of(pod)[name]
			for _, r := range size.Resources {
				if s.Request(r) > most.Request(r) || s.Request(r) == most.Request(r) && s.Limit(r) > most.Limit(r) {
					most = most.With(r, s.Request(r), s.Limit(r))
				}
			}
		}
		result[name] = most
	}
	return result
}

// baselineSizes returns the size that the step cap starts from.
func (p *pass) baselineSizes(present v1alpha1.Sizes) v1alpha1.Sizes {
	if accepted := p.state.Accepted; accepted != nil {
		present = overlay(present, accepted.Sizes)
	}
	if open := p.state.Open; open != nil {
		present = overlay(present, open.From)
	}
	return present
}
