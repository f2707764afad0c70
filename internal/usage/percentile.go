package usage

import "slices"

// offered lists the percentiles that a policy may choose, in rising order.
var offered = [...]int{50, 90, 95, 99}

// levels holds one amount for each offered percentile.
type levels [len(offered)]int64

// levelsOf interpolates each offered percentile at rank p x (n - 1). It
// reorders values, which must not be empty.
func levelsOf(values []int64) levels {
	var out levels
	done := 0
	for i, p := range offered {
		rank, fraction := rankOf(p, len(values))
		// Each selection leaves only larger values to its right, so the next
		// one searches just those.
		selectNth(values[done:], rank-done)
		done = rank
		out[i] = values[rank]
		if fraction > 0 {
			out[i] = between(values[rank], slices.Min(values[rank+1:]), fraction)
		}
	}
	return out
}

// levelsOfSorted is levelsOf for values that are in rising order.
func levelsOfSorted(values []int64) levels {
	var out levels
	for i, p := range offered {
		rank, fraction := rankOf(p, len(values))
		out[i] = between(values[rank], values[min(rank+1, len(values)-1)], fraction)
	}
	return out
}

// rankOf places a percentile among n values, with a fraction in hundredths.
func rankOf(percentile, n int) (rank int, fraction int64) {
	scaled := percentile * (n - 1)
	return scaled / 100, int64(scaled % 100)
}

// between interpolates to the nearest unit. Hundredths of size.Max do not overflow.
func between(low, high, fraction int64) int64 { return low + ((high-low)*fraction+50)/100 }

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
