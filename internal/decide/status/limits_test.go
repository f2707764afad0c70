package status

import (
	"slices"
	"testing"
)

func TestThePastIsCutByItemsAndByContainers(t *testing.T) {
	for _, c := range []struct{ containers, want []int }{
		{nil, nil},
		{[]int{1, 2, 3, 4}, []int{2, 3, 4}},
		{[]int{1, 6, 4}, []int{6, 4}},
		{[]int{1, 7, 4}, []int{4}},
		{[]int{1, 50}, []int{50}},
	} {
		if got := newest(c.containers, 3, 10, func(n *int) int { return *n }); !slices.Equal(got, c.want) {
			t.Errorf("of %v, kept %v, want %v", c.containers, got, c.want)
		}
	}
}
