package cache

import (
	"slices"

	"attune.io/attune/internal/usage"
)

// batches splits indexes, which are in order of namespace, into groups of at most
// so many. A namespace that fills half a group shares none: joining two in one
// query costs Prometheus a further pass over the result.
func batches(indexes []int, maxSize int, namespace func(index int) string) [][]int {
	var groups [][]int
	var pooled []int
	for own := range usage.Groups(indexes, func(i, j int) bool { return namespace(i) == namespace(j) }) {
		if 2*len(own) > maxSize {
			groups = slices.AppendSeq(groups, slices.Chunk(own, maxSize))
		} else {
			pooled = append(pooled, own...)
		}
	}
	return slices.AppendSeq(groups, slices.Chunk(pooled, maxSize))
}
