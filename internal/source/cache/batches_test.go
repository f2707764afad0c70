package cache

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestBatchesHoldEachWorkloadOnceAndKeepLargeNamespacesApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maxSize := rapid.IntRange(1, 64).Draw(t, "most")
		sizes := rapid.SliceOfN(rapid.IntRange(1, 150), 0, 12).Draw(t, "namespaces")
		var indexes, namespaces []int
		for namespace, size := range sizes {
			for range size {
				indexes, namespaces = append(indexes, len(indexes)), append(namespaces, namespace)
			}
		}
		groups := batches(indexes, maxSize, func(i int) string { return strconv.Itoa(namespaces[i]) })
		if got := slices.Sorted(slices.Values(slices.Concat(groups...))); !slices.Equal(got, indexes) {
			t.Fatalf("the groups hold %v", got)
		}
		if fewest := (len(indexes) + maxSize - 1) / maxSize; len(groups) > 2*fewest {
			t.Errorf("%d groups, where %d would do", len(groups), fewest)
		}
		for _, group := range groups {
			mixed := namespaces[group[0]] != namespaces[group[len(group)-1]]
			hasLarge := slices.ContainsFunc(group, func(i int) bool { return 2*sizes[namespaces[i]] > maxSize })
			if len(group) > maxSize || mixed && hasLarge {
				t.Errorf("a group of %d is %v", len(group), group)
			}
		}
	})
}
