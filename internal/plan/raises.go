package plan

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Raises is the manual raises of one pod or template. It is never changed in place.
type Raises []v1alpha1.ManualRaise

// Index returns the place of a resource's raise, or -1.
func (raises Raises) Index(name string, r size.Resource) int {
	return slices.IndexFunc(raises, func(raise v1alpha1.ManualRaise) bool { return raise.Container == name && raise.Resource == r })
}

// Follow brings one resource's raise up to date with the size that a container has,
// given the size that it would have if nobody had touched it. A further raise starts
// the hold again, and is reported as news.
func (raises Raises) Follow(name string, r size.Resource, untouched, has v1alpha1.Size, at time.Time) (next Raises, news bool) {
	only := func(request, limit int64) v1alpha1.Size { return v1alpha1.Size{}.With(r, request, limit) }
	raise := v1alpha1.ManualRaise{Container: name, Resource: r, From: only(untouched.Request(r), untouched.Limit(r))}
	i := raises.Index(name, r)
	if i >= 0 {
		raise = raises[i]
	}
	request, limit := max(untouched.Request(r), raise.To.Request(r)), max(untouched.Limit(r), raise.To.Limit(r))
	switch news = has.Request(r) > request || limit > 0 && has.Limit(r) > limit; {
	case news:
		raise.To, raise.At = only(has.Request(r), has.Limit(r)), metav1.NewTime(at)
	case i < 0:
		return raises, false
	default:
		raise.To = only(min(has.Request(r), raise.To.Request(r)), min(has.Limit(r), raise.To.Limit(r)))
	}
	if next = slices.Clone(raises); i < 0 {
		return append(next, raise), news
	}
	next[i] = raise
	return next, news
}

// Without returns the raises that do not match.
func (raises Raises) Without(match func(v1alpha1.ManualRaise) bool) Raises {
	return slices.DeleteFunc(slices.Clone(raises), match)
}

// Unraised is Size without the pod's manual raises, which say nothing of other replicas.
func (pod *Pod) Unraised() v1alpha1.Sizes {
	if len(pod.Raises) == 0 {
		return pod.Size()
	}
	sizes := maps.Clone(pod.Size())
	for _, raise := range pod.Raises {
		has, r := sizes[raise.Container], raise.Resource
		limit := has.Limit(r)
		if before := raise.From.Limit(r); before > 0 {
			limit = min(limit, before)
		}
		sizes[raise.Container] = has.With(r, min(has.Request(r), raise.From.Request(r)), limit)
	}
	return sizes
}
