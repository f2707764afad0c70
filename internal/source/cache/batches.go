package cache

import "slices"

// batches splits indexes, which are in order of namespace, into groups of at most
// so many. A namespace that fills half a group shares none: joining two in one
// query costs Prometheus a further pass over the result.
func batches(indexes []int, most int, namespace func(index int) string) [][]int {
	var groups [][]int
	var pooled []int
	for len(indexes) > 0 {
		count := slices.IndexFunc(indexes, func(i int) bool { return namespace(i) != namespace(indexes[0]) })
		if count < 0 {
			count = len(indexes)
		}
		if own := indexes[:count]; 2*count > most {
			groups = slices.AppendSeq(groups, slices.Chunk(own, most))
		} else {
			pooled = append(pooled, own...)
		}
		indexes = indexes[count:]
	}
	return slices.AppendSeq(groups, slices.Chunk(pooled, most))
}
