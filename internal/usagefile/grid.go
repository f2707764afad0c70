package usagefile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
)

// MaxSteps limits the time from a file's first row to its last. It is over nine
// years of five-minute steps.
const MaxSteps = 1_000_000

// Interval is the usual time between a pod's rows. It is 0 if each pod's all have one time.
func Interval(rows []Row) time.Duration {
	gaps := make([]time.Duration, 0, len(rows))
	for i := range rows {
		if gap := sinceEarlier(rows, i); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

// sinceEarlier is 0 for a pod's first row.
func sinceEarlier(rows []Row, i int) time.Duration {
	if i == 0 || rows[i-1].Pod != rows[i].Pod {
		return 0
	}
	return time.Duration(rows[i].At-rows[i-1].At) * time.Millisecond
}

// Pods counts the pods that the rows are of.
func Pods(rows []Row) int { return int(rows[len(rows)-1].Pod) + 1 }

// Samples lays rows on a grid, as a backend would. A pod's step has the mean of its CPU and
// the largest of its memory, and the busiest pod counts. Of rows with one time, the largest does.
func Samples(rows []Row, container string, step time.Duration) (usage.Samples, error) {
	return lay(rows, container, step, 0)
}

// Covered is Samples with each row in every step that it covers: those since the row before
// or, after a gap, those of the usual interval. It is for scoring, since a decision
// must not see a row before its time.
func Covered(rows []Row, container string, step, interval time.Duration) (usage.Samples, error) {
	return lay(rows, container, step, interval)
}

func lay(rows []Row, container string, step, interval time.Duration) (usage.Samples, error) {
	grid := usage.Range{Step: step}
	// A row joins the step that ends at it or after it, and never an earlier one.
	tickOf := func(at int64) usage.Tick { return grid.TickAt(time.UnixMilli(at-1)) + 1 }
	byTime := func(a, b Row) int { return cmp.Compare(a.At, b.At) }
	first, last := slices.MinFunc(rows, byTime).At, slices.MaxFunc(rows, byTime).At
	if grid.First, grid.Last = tickOf(first), tickOf(last); grid.Len() > MaxSteps {
		return usage.Samples{}, fmt.Errorf("its times run from %s to %s, which is more than %s of %s; check those two rows",
			time.UnixMilli(first).UTC().Format(time.RFC3339), time.UnixMilli(last).UTC().Format(time.RFC3339), text.Plural(MaxSteps, "step"), text.Duration(step))
	}
	blank := func(signal usage.Signal) usage.Series {
		id := usage.SeriesID{Container: container, Signal: signal}
		return usage.Series{SeriesID: id, First: grid.First, Values: slices.Repeat([]int64{usage.Gap}, grid.Len())}
	}
	cpu, memory, index := blank(usage.CPU), blank(usage.Memory), 0
	for own := range usage.Groups(rows, func(a, b Row) bool { return a.Pod == b.Pod && tickOf(a.At) == tickOf(b.At) }) {
		covers := sinceEarlier(rows, index)
		if index += len(own); covers-interval > interval/2 {
			covers = interval
		}
		to := tickOf(own[0].At)
		meanCPU, maxMemory := summarize(own)
		for t := min(to, max(grid.First, tickOf(own[0].At-covers.Milliseconds())+1)); t <= to; t++ {
			i := t - grid.First
			cpu.Values[i], memory.Values[i] = max(cpu.Values[i], meanCPU), max(memory.Values[i], maxMemory)
		}
	}
	return usage.Samples{Range: grid, Series: []usage.Series{cpu, memory}}, nil
}

// summarize takes one pod's rows of one step.
func summarize(rows []Row) (meanCPU, maxMemory int64) {
	var sum, count int64
	meanCPU, maxMemory = usage.Gap, usage.Gap
	for copies := range usage.Groups(rows, func(a, b Row) bool { return a.At == b.At }) {
		cpu := usage.Gap
		for _, row := range copies {
			cpu, maxMemory = max(cpu, int64(row.CPU)), max(maxMemory, row.Memory)
		}
		if cpu != usage.Gap {
			sum, count = sum+cpu, count+1
			meanCPU = (sum + count/2) / count
		}
	}
	return meanCPU, maxMemory
}
