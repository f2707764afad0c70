package usage

import (
	"math"
	"slices"
)

// Point is a backend's value, in its own unit, at a time in Unix seconds.
type Point struct{ At, Value float64 }

// OnGrid puts each point at its nearest tick, and drops those outside the range.
// It overwrites the points.
func OnGrid(id SeriesID, points []Point, ticks Range) (series Series, nonFinite bool) {
	perSecond := 1000 / float64(ticks.Step.Milliseconds())
	first, last := ticks.Last+1, ticks.First-1
	kept := points[:0]
	for _, p := range points {
		tick := math.Round(p.At * perSecond)
		switch {
		case math.IsNaN(tick) || tick < float64(ticks.First) || tick > float64(ticks.Last):
		case math.IsNaN(p.Value) || math.IsInf(p.Value, 0):
			nonFinite = true
		default:
			first, last = min(first, Tick(tick)), max(last, Tick(tick))
			kept = append(kept, Point{tick, p.Value})
		}
	}
	series = Series{SeriesID: id, First: first, Values: slices.Repeat([]int64{Gap}, int(max(0, last-first+1)))}
	for _, p := range kept {
		value := &series.Values[Tick(p.At)-first]
		*value = max(*value, id.Signal.Amount(p.Value))
	}
	return series, nonFinite
}
