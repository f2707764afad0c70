package decide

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

// Sizes are never changed once made, so that plans and snapshots can share
// them. A sparse one holds only some values, and zero for the rest.

// values yields each container and resource that has a request or a limit, in a
// fixed order.
func values(sizes v1alpha1.Sizes) iter.Seq2[string, size.Resource] {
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

// set writes one resource into sizes that are still being made.
func set(sizes v1alpha1.Sizes, name string, r size.Resource, request, limit int64) {
	if s := sizes[name].With(r, request, limit); s == (v1alpha1.Size{}) {
		delete(sizes, name)
	} else {
		sizes[name] = s
	}
}

// overlay returns base with the values that sparse has for its containers.
func overlay(base, sparse v1alpha1.Sizes) v1alpha1.Sizes {
	result := maps.Clone(base)
	for name, top := range sparse {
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

// shows reports whether sizes has every value of sparse.
func shows(sizes, sparse v1alpha1.Sizes) bool { return maps.Equal(sizes, overlay(sizes, sparse)) }

// pick returns the values of sizes for which keys has one.
func pick(sizes, keys v1alpha1.Sizes) v1alpha1.Sizes {
	picked := v1alpha1.Sizes{}
	for name, r := range values(keys) {
		limit := sizes[name].Limit(r)
		if keys[name].Limit(r) == 0 {
			limit = 0
		}
		set(picked, name, r, sizes[name].Request(r), limit)
	}
	return picked
}

// changed returns the resources that differ, as they were and as they will be.
func changed(from, to v1alpha1.Sizes) (before, after v1alpha1.Sizes) {
	before, after = v1alpha1.Sizes{}, v1alpha1.Sizes{}
	for name, r := range values(to) {
		a, b := from[name], to[name]
		switch {
		case a.Limit(r) != b.Limit(r):
			set(before, name, r, a.Request(r), a.Limit(r))
			set(after, name, r, b.Request(r), b.Limit(r))
		case a.Request(r) != b.Request(r):
			set(before, name, r, a.Request(r), 0)
			set(after, name, r, b.Request(r), 0)
		}
	}
	return before, after
}

// near reports whether no value of b is past the change filter from a's.
func near(a, b v1alpha1.Sizes) bool {
	for name, r := range values(b) {
		if far(a[name].Request(r), b[name].Request(r)) || far(a[name].Limit(r), b[name].Limit(r)) {
			return false
		}
	}
	return true
}

func far(a, b int64) bool { return a != b && recommend.Significant(a, b) }

// lowers reports whether a request or limit falls, or a limit appears.
func lowers(from, to v1alpha1.Size, r size.Resource) bool {
	return to.Request(r) < from.Request(r) || lowersLimit(from, to, r)
}

func lowersLimit(from, to v1alpha1.Size, r size.Resource) bool {
	return to.Limit(r) != 0 && (from.Limit(r) == 0 || to.Limit(r) < from.Limit(r))
}

// describe spells a change: "app cpu 2 to 1, app memory limit 1Gi to 768Mi".
func describe(from, to v1alpha1.Sizes) string {
	var parts []string
	for name, r := range values(to) {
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
