package backtest

import (
	"maps"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/backtest"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// period is the time after from, up to and including to.
type period struct{ from, to time.Time }

// sums holds what a score is made of.
type sums struct {
	cpu, memory backtest.Tally
	resizes     int
}

func (s *sums) of(r size.Resource) *backtest.Tally {
	if r == size.CPU {
		return &s.cpu
	}
	return &s.memory
}

// scoreRun scores the containers that the first run manages, so that runs compare.
func (p period) scoreRun(name string, run, first []*replayed) explain.BacktestRun {
	scored := explain.BacktestRun{Name: name, Containers: []explain.BacktestContainer{}}
	var total sums
	for i, r := range run {
		tracks := usage.Tracks(r.scored, r.Request)
		for _, container := range slices.Sorted(maps.Keys(r.Timeline[0].Sizes)) {
			if _, excluded := first[i].Settings.Excluded(container); !excluded {
				scored.Containers = append(scored.Containers, p.scoreContainer(r, container, tracks, &total))
			}
		}
		total.resizes += p.resizesIn(r.Timeline)
		for _, block := range r.Blocks {
			if !slices.ContainsFunc(scored.Blocks, func(v v1alpha1.Verdict) bool { return v.Reason == block.Reason }) {
				block.Object = r.workload
				scored.Blocks = append(scored.Blocks, block)
			}
		}
	}
	scored.Score = total.score(run[0].Settings.Prices)
	return scored
}

func (p period) scoreContainer(r *replayed, name string, tracks []usage.Track, total *sums) explain.BacktestContainer {
	grid, timeline := r.History.Range, r.Timeline.Of(name)
	grid = grid.From(grid.TickAt(p.from) + 1).Through(grid.TickAt(p.to))
	inForce := timeline.InForce(name, grid)
	c := explain.BacktestContainer{Workload: r.workload, Container: name, Replicas: r.replicas}
	own := sums{resizes: p.resizesIn(timeline)}
	for _, resource := range size.Resources {
		var used usage.Series
		for _, track := range tracks {
			if track.Container == name && track.Signal == usage.SignalOf(resource) {
				used = track.Highest().Within(grid)
			}
		}
		tally := backtest.Score(used, resource, inForce, grid)
		own.of(resource).Add(tally, r.replicas)
		total.of(resource).Add(tally, r.replicas)
		c.Curves = append(c.Curves, curveOf(used, resource, inForce, grid))
	}
	c.Score = own.score(r.Settings.Prices)
	for _, entry := range timeline {
		c.Sizes = append(c.Sizes, backtestSize(entry.At, entry.Sizes[name]))
	}
	return c
}

// resizesIn leaves out a change at the very end, which met no sample.
func (p period) resizesIn(timeline backtest.Timeline) (resizes int) {
	for _, entry := range timeline[1:] {
		if !entry.At.Before(p.from) && entry.At.Before(p.to) {
			resizes++
		}
	}
	return resizes
}

func curveOf(used usage.Series, r size.Resource, inForce []v1alpha1.Size, grid usage.Range) explain.BacktestCurve {
	curve := explain.BacktestCurve{
		Resource: r, Start: metav1.NewTime(grid.Time(grid.First)), StepSeconds: int64(grid.Step / time.Second),
		Usage: slices.Repeat([]int64{usage.Gap}, grid.Len()), Requests: make([]int64, grid.Len()),
	}
	if len(used.Values) > 0 {
		copy(curve.Usage[used.First-grid.First:], used.Values)
	}
	for i, s := range inForce {
		curve.Requests[i], curve.Limit = s.Request(r), s.Limit(r)
	}
	return curve
}

func backtestSize(at time.Time, s v1alpha1.Size) explain.BacktestSize {
	format := func(r size.Resource, amount int64) v1alpha1.Quantity {
		return v1alpha1.Quantity(size.Format(r, amount))
	}
	formatted := explain.BacktestSize{
		Time: metav1.NewTime(at), CPURequest: format(size.CPU, s.Request(size.CPU)), MemoryRequest: format(size.Memory, s.Request(size.Memory)),
	}
	if limit := s.Limit(size.CPU); limit > 0 {
		formatted.CPULimit = format(size.CPU, limit)
	}
	if limit := s.Limit(size.Memory); limit > 0 {
		formatted.MemoryLimit = format(size.Memory, limit)
	}
	return formatted
}

func (s *sums) score(prices settings.Prices) explain.BacktestScore {
	cost := s.cpu.Reserved/float64(size.Core)*float64(prices.CPUPerCoreHour) + s.memory.Reserved/float64(size.Gi)*float64(prices.MemoryPerGiBHour)
	return explain.BacktestScore{
		CPUReservedOverUsed:    quotient(s.cpu.Reserved, s.cpu.Used),
		MemoryReservedOverUsed: quotient(s.memory.Reserved, s.memory.Used),
		CostMicros:             int64(min(math.Round(cost), float64(size.Max))),
		CPUAbovePercent:        quotient(100*float64(s.cpu.Above), float64(s.cpu.Samples)),
		CPUUnmetPercent:        quotient(100*s.cpu.Unmet, s.cpu.Used),
		Days:                   s.memory.Days,
		DaysAboveMemoryRequest: s.memory.DaysAboveRequest,
		DaysAboveMemoryLimit:   s.memory.DaysAboveLimit,
		Resizes:                s.resizes,
	}
}

// quotient keeps four decimal places, on which processors agree.
func quotient(above, below float64) float64 {
	if below == 0 {
		return 0
	}
	return math.Round(above/below*1e4) / 1e4
}
