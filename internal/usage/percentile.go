package usage

import (
	"slices"

	"attune.io/attune/internal/size"
)

// offered lists the percentiles that a policy may choose, in rising order.
var offered = [...]int{50, 90, 95, 99}

// levels holds one amount for each offered percentile.
type levels [len(offered)]int64

// levelsOf interpolates each offered percentile at rank p x (n - 1). It
// reorders values, which must not be empty.
func levelsOf(values []int64) levels {
	var out levels
	settled := 0
	for i, p := range offered {
		scaled := p * (len(values) - 1)
		rank, fraction := scaled/100, int64(scaled%100)
		// Each selection leaves only larger values to its right, so the next
		// one searches just those.
		selectNth(values[settled:], rank-settled)
		settled = rank
		out[i] = values[rank]
		if fraction > 0 {
			rise := slices.Min(values[rank+1:]) - values[rank]
			out[i] += (size.MulDivDown(rise, fraction, 50) + 1) / 2
		}
	}
	return out
}

// selectNth moves the nth smallest value to index n, with nothing larger before
// it and nothing smaller after it.
func selectNth(values []int64, n int) {
	// The budget bounds the cost of an input that defeats the pivot choice.
	for budget := 64; len(values) > 8 && budget > 0; budget-- {
		a, b, c := values[len(values)/4], values[len(values)/2], values[len(values)*3/4]
		pivot := max(min(a, b), min(max(a, b), c))
		split := moveBelow(values, pivot)
		if split == 0 {
			// The pivot is the minimum. Flat usage is common, so all its
			// copies are set aside at once.
			if split = moveBelow(values, pivot+1); n < split {
				return
			}
		}
		if n < split {
			values = values[:split]
		} else {
			values, n = values[split:], n-split
		}
	}
	slices.Sort(values)
}

// moveBelow moves the values under a bound to the front and counts them. It
// has no branch on the data, which a processor could not predict.
func moveBelow(values []int64, bound int64) int {
	below := 0
	for i, v := range values {
		values[i] = values[below]
		values[below] = v
		below -= int((v - bound) >> 63)
	}
	return below
}
