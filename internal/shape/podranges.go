package shape

import (
	"fmt"
	"maps"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// fitPodRanges meets the LimitRange rules that span containers, by going only part
// of the way from the present size. Every rule is linear, so a point between
// two sizes breaks no rule that both of them keep.
func (f *Fitted) fitPodRanges(dest *Destination, r size.Resource) {
	violations := func(sizes v1alpha1.Sizes) []Violation {
		return violationsOf(r, dest.Spec, sizes, dest.LimitRanges, dest.Live)
	}
	found := violations(f.Sizes)
	if len(found) == 0 {
		return
	}
	// Holding back one direction lets the containers that go the other way finish.
	for _, held := range []func(from, to v1alpha1.Size) bool{
		func(from, to v1alpha1.Size) bool {
			return to.Request(r) > from.Request(r) || to.Limit(r) > from.Limit(r)
		},
		func(from, to v1alpha1.Size) bool { return to.Request(r) < from.Request(r) },
		func(_, _ v1alpha1.Size) bool { return true },
	} {
		at := func(share size.Ratio) v1alpha1.Sizes {
			sizes := maps.Clone(f.Sizes)
			for name, to := range sizes {
				if from := dest.Present[name]; held(from, to) {
					sizes[name] = between(r, from, to, share)
				}
			}
			return sizes
		}
		if len(violations(at(0))) > 0 {
			continue
		}
		legal, illegal := size.Ratio(0), size.One
		for illegal-legal > 1 {
			if middle := (legal + illegal) / 2; len(violations(at(middle))) == 0 {
				legal = middle
			} else {
				illegal = middle
			}
		}
		f.adopt(at(legal), r, found[0])
		return
	}
}

func (f *Fitted) adopt(sizes v1alpha1.Sizes, r size.Resource, cause Violation) {
	for name, s := range sizes {
		if s == f.Sizes[name] {
			continue
		}
		text := "request " + size.Format(r, s.Request(r))
		if s.Limit(r) > 0 {
			text += " and limit " + size.Format(r, s.Limit(r))
		}
		f.Note(name, v1alpha1.Adjustment{Resource: r, Reason: v1alpha1.ReasonLimitRangeApplied,
			Message: fmt.Sprintf("%s: otherwise %s in LimitRange %s", text, cause.Message, cause.Range)})
	}
	f.Sizes = sizes
}

// between returns to, with one resource only a share of the way from from.
func between(r size.Resource, from, to v1alpha1.Size, share size.Ratio) v1alpha1.Size {
	step := func(a, b int64) int64 {
		if b < a {
			return a - size.RoundDown(r, share.OfDown(a-b))
		}
		return a + size.RoundDown(r, share.OfDown(b-a))
	}
	request, limit := step(from.Request(r), to.Request(r)), step(from.Limit(r), to.Limit(r))
	if limit > 0 {
		request = min(request, limit)
	}
	return to.With(r, request, limit)
}
