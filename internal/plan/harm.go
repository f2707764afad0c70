package plan

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// PutBackHold is how long a resource stays at its original size after harm.
const PutBackHold = 48 * time.Hour

// Below returns the request and the limit of has that are under the original's, and
// zero for one that is not. A few units do not count: a nudge, or keeping a QoS class,
// can leave a pod that far short.
func Below(has, original v1alpha1.Size, r size.Resource) (request, limit int64) {
	under := func(has, original int64) int64 {
		if has+MaxNudges*size.Unit(r) < original {
			return has
		}
		return 0
	}
	return under(has.Request(r), original.Request(r)), under(has.Limit(r), original.Limit(r))
}

// IsBelow reports whether Below finds anything.
func IsBelow(has, original v1alpha1.Size, r size.Resource) bool {
	request, limit := Below(has, original, r)
	return request+limit > 0
}

// AtLeast raises one resource of has to the original. It adds no limit.
func AtLeast(has, original v1alpha1.Size, r size.Resource) v1alpha1.Size {
	limit := has.Limit(r)
	if limit > 0 {
		limit = max(limit, original.Limit(r))
	}
	return has.With(r, max(has.Request(r), original.Request(r)), limit)
}

// AnyBelow reports whether any container has less than its original size.
func (d *Draft) AnyBelow(sizes v1alpha1.Sizes) bool {
	for name, has := range sizes {
		if original := d.State.Original[name]; IsBelow(has, original, size.CPU) || IsBelow(has, original, size.Memory) {
			return true
		}
	}
	return false
}

// Answerable reports whether a pod's size may be the agent's doing: by a resize, at
// admission, or through the template.
func (d *Draft) Answerable(pod *Pod) bool {
	return pod.Trial != nil || d.Whole().LastWrite() != nil || d.AnyBelow(d.State.Template)
}

// Repeats reports whether a size is no better than one that did harm, or less than was then needed.
func Repeats(h v1alpha1.HarmedSize, has v1alpha1.Size) bool {
	near := func(harmed, has int64) bool {
		return harmed > 0 && has > 0 && (has < max(harmed, h.Needed) || !sparse.ExceedsThreshold(harmed, has))
	}
	return !h.Lifted && (near(h.Request, has.Request(h.Resource)) || near(h.Limit, has.Limit(h.Resource)))
}

// Holding reports whether a harm still keeps its resource at the original size.
func (d *Draft) Holding(h v1alpha1.HarmedSize) bool {
	return !h.Lifted && d.Now.Before(h.At.Add(PutBackHold))
}

// PutBack raises a size that is legal for dest to the original, wherever harm rules it
// out, and returns the last such harm. No setting bounds that: the owner chose the original.
func (d *Draft) PutBack(sizes v1alpha1.Sizes, dest shape.Destination) (_ v1alpha1.Sizes, cause *v1alpha1.HarmedSize) {
	dest.Settings, dest.Evidence, dest.Receipt = nil, nil, nil
	for i, h := range d.State.HarmedSizes {
		has, original, r := sizes[h.Container], d.State.Original[h.Container], h.Resource
		if !IsBelow(has, original, r) || !d.Holding(h) && !Repeats(h, has) {
			continue
		}
		raised := AtLeast(has, original, r)
		dest.Present, cause = sizes, &d.State.HarmedSizes[i]
		if sizes = shape.Fit(v1alpha1.Sizes{h.Container: v1alpha1.Size{}.With(r, raised.Request(r), raised.Limit(r))}, dest).Sizes; dest.Live {
			sizes = shape.KeepClass(sizes, dest)
		}
	}
	return sizes, cause
}

// PartThatFits is for when others have taken the room that a cut gave up. It raises each of a
// pod's values as far towards whole as is legal now, and returns nil if none can rise.
func (d *Draft) PartThatFits(pod *Pod, whole v1alpha1.Sizes, legal func(*Pod, v1alpha1.Sizes) bool) (best v1alpha1.Sizes) {
	const parts = 8
	has := pod.Size()
	for name, r := range sparse.Values(whole) {
		for part := int64(parts); part > 0; part-- {
			towards := func(from, to int64) int64 {
				return max(from, to-size.RoundDown(r, size.MulDivDown(max(0, to-from), parts-part, parts)))
			}
			to := maps.Clone(has)
			to[name] = to[name].With(r, towards(has[name].Request(r), whole[name].Request(r)), towards(has[name].Limit(r), whole[name].Limit(r)))
			if !sparse.WithinThreshold(has, to) && maps.Equal(shape.Fit(to, d.Exact(pod)).Sizes, to) && legal(pod, to) {
				has, best = to, to
				break
			}
		}
	}
	return best
}

// Harmed says in a sentence what happened at a harmed size.
func Harmed(h v1alpha1.HarmedSize) string {
	var values []string
	if h.Request > 0 {
		values = append(values, "request of "+size.Format(h.Resource, h.Request))
	}
	if h.Limit > 0 {
		values = append(values, "limit of "+size.Format(h.Resource, h.Limit))
	}
	return fmt.Sprintf("Container %s of pod %s came to harm (%s) with a %s %s, at %s: %s.",
		h.Container, h.Pod, h.Harm, h.Resource, strings.Join(values, " and a "), h.At.UTC().Format(time.RFC3339), h.Detail)
}
