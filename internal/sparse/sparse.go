// Package sparse works on sizes that hold only some values, and zero for the rest.
// Sizes are never changed once made, so that plans and snapshots can share them.
package sparse

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Values yields each container and resource that has a request or a limit, in a
// fixed order.
func Values(sizes v1alpha1.Sizes) iter.Seq2[string, size.Resource] {
	return func(yield func(string, size.Resource) bool) {
		// This runs many times for each pod, and the names of most fit on the stack.
		names := make([]string, 0, 4)
		for name := range sizes {
			names = append(names, name)
		}
		slices.Sort(names)
		for _, name := range names {
			for _, r := range size.Resources {
				if s := sizes[name]; s.Request(r)+s.Limit(r) > 0 && !yield(name, r) {
					return
				}
			}
		}
	}
}

// Set writes one resource into sizes that are still being made.
func Set(sizes v1alpha1.Sizes, name string, r size.Resource, request, limit int64) {
	if s := sizes[name].With(r, request, limit); s == (v1alpha1.Size{}) {
		delete(sizes, name)
	} else {
		sizes[name] = s
	}
}

// Overlay returns base with the values that part has for its containers.
func Overlay(base, part v1alpha1.Sizes) v1alpha1.Sizes {
	result := maps.Clone(base)
	for name, top := range part {
		s, present := result[name]
		if !present {
			continue
		}
		for _, r := range size.Resources {
			s = s.With(r, cmp.Or(top.Request(r), s.Request(r)), cmp.Or(top.Limit(r), s.Limit(r)))
		}
		result[name] = s
	}
	return result
}

// ContainsAll reports whether sizes has every value of part.
func ContainsAll(sizes, part v1alpha1.Sizes) bool { return maps.Equal(sizes, Overlay(sizes, part)) }

// Pick returns the values of sizes for which keys has one.
func Pick(sizes, keys v1alpha1.Sizes) v1alpha1.Sizes {
	picked := v1alpha1.Sizes{}
	for name, r := range Values(keys) {
		limit := sizes[name].Limit(r)
		if keys[name].Limit(r) == 0 {
			limit = 0
		}
		Set(picked, name, r, sizes[name].Request(r), limit)
	}
	return picked
}

// Changed returns the resources that differ, as they were and as they will be.
func Changed(from, to v1alpha1.Sizes) (before, after v1alpha1.Sizes) {
	before, after = v1alpha1.Sizes{}, v1alpha1.Sizes{}
	for name, r := range Values(to) {
		a, b := from[name], to[name]
		switch {
		case a.Limit(r) != b.Limit(r):
			Set(before, name, r, a.Request(r), a.Limit(r))
			Set(after, name, r, b.Request(r), b.Limit(r))
		case a.Request(r) != b.Request(r):
			Set(before, name, r, a.Request(r), 0)
			Set(after, name, r, b.Request(r), 0)
		}
	}
	return before, after
}

// Differing is Changed, with the values that go.
func Differing(from, to v1alpha1.Sizes) (before, after v1alpha1.Sizes) {
	before, after = Changed(from, to)
	_, gone := Changed(to, from)
	for name, r := range Values(gone) {
		Set(before, name, r, gone[name].Request(r), gone[name].Limit(r))
	}
	return before, after
}

// WithinThreshold reports whether no value of b is past the change filter from a's.
func WithinThreshold(a, b v1alpha1.Sizes) bool {
	for name, r := range Values(b) {
		if ExceedsThreshold(a[name].Request(r), b[name].Request(r)) || ExceedsThreshold(a[name].Limit(r), b[name].Limit(r)) {
			return false
		}
	}
	return true
}

// ExceedsThreshold reports whether b is past the change filter from a.
func ExceedsThreshold(a, b int64) bool { return a != b && recommend.Significant(a, b) }

// Lowers reports whether a request or limit falls, or a limit appears.
func Lowers(from, to v1alpha1.Size, r size.Resource) bool {
	return to.Request(r) < from.Request(r) || LowersLimit(from, to, r)
}

// LowersLimit reports whether a limit falls or appears.
func LowersLimit(from, to v1alpha1.Size, r size.Resource) bool {
	return to.Limit(r) != 0 && (from.Limit(r) == 0 || to.Limit(r) < from.Limit(r))
}

// Describe words a change: "app cpu 2 to 1, app memory limit 1Gi to 768Mi".
func Describe(from, to v1alpha1.Sizes) string {
	var parts []string
	for name, r := range Values(to) {
		add := func(what string, a, b int64) {
			if a != b && b != 0 {
				parts = append(parts, fmt.Sprintf("%s %s%s %s to %s", name, r, what, size.Format(r, a), size.Format(r, b)))
			}
		}
		add("", from[name].Request(r), to[name].Request(r))
		add(" limit", from[name].Limit(r), to[name].Limit(r))
	}
	return strings.Join(parts, ", ")
}

// Covers reports whether has is near each value that needed sets, or above it.
func Covers(has, needed v1alpha1.Sizes) bool {
	short := func(has, needed int64) bool { return ExceedsThreshold(has, max(has, needed)) }
	for name, r := range Values(needed) {
		if short(has[name].Request(r), needed[name].Request(r)) || has[name].Limit(r) != 0 && short(has[name].Limit(r), needed[name].Limit(r)) {
			return false
		}
	}
	return true
}

// Largest returns each value that a or b has, at the larger of the two.
func Largest(a, b v1alpha1.Sizes) v1alpha1.Sizes {
	result := v1alpha1.Sizes{}
	maps.Copy(result, a)
	for name, r := range Values(b) {
		Set(result, name, r, max(a[name].Request(r), b[name].Request(r)), max(a[name].Limit(r), b[name].Limit(r)))
	}
	return result
}
