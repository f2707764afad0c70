package usagefile

import (
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
)

// MaxSteps limits the time from a file's first row to its last. It is over nine
// years of five-minute steps.
const MaxSteps = 1_000_000

// Interval is the usual time between rows, which must be in order. It is 0 if
// they all have one time.
func Interval(rows []Row) time.Duration {
	var gaps []time.Duration
	for i := 1; i < len(rows); i++ {
		if gap := rows[i].At.Sub(rows[i-1].At); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

// Samples lays ordered rows on a grid, as a backend would: a step has the mean
// of its CPU and the largest of its memory. Rows of one time are copies or pods,
// and their largest counts.
func Samples(rows []Row, container string, step time.Duration) (usage.Samples, error) {
	grid := usage.Range{Step: step}
	// A row joins the step that ends at it or after it, and never an earlier one.
	tickOf := func(row Row) usage.Tick { return grid.TickAt(row.At.Add(-time.Millisecond)) + 1 }
	first, last := rows[0], rows[len(rows)-1]
	if grid.First, grid.Last = tickOf(first), tickOf(last); grid.Len() > MaxSteps {
		return usage.Samples{}, fmt.Errorf("its times run from %s to %s, which is more than %s of %s; check those two rows",
			first.At.Format(time.RFC3339), last.At.Format(time.RFC3339), text.Plural(MaxSteps, "step"), text.Duration(step))
	}
	blank := func(signal usage.Signal) usage.Series {
		id := usage.SeriesID{Container: container, Signal: signal}
		return usage.Series{SeriesID: id, First: grid.First, Values: slices.Repeat([]int64{usage.Gap}, grid.Len())}
	}
	cpu, memory := blank(usage.CPU), blank(usage.Memory)
	sums, counts := make([]int64, grid.Len()), make([]int64, grid.Len())
	for copies := range usage.Groups(rows, func(a, b Row) bool { return a.At.Equal(b.At) }) {
		row := copies[0]
		for _, other := range copies[1:] {
			row.CPU, row.Memory = max(row.CPU, other.CPU), max(row.Memory, other.Memory)
		}
		i := tickOf(row) - grid.First
		memory.Values[i] = max(memory.Values[i], row.Memory)
		if row.CPU != usage.Gap {
			sums[i], counts[i] = sums[i]+row.CPU, counts[i]+1
			cpu.Values[i] = (sums[i] + counts[i]/2) / counts[i]
		}
	}
	return usage.Samples{Range: grid, Series: []usage.Series{cpu, memory}}, nil
}
