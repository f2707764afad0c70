package usage

import (
	"math"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// forecastsOf weighs a track's past hours once for each risk. The track must have
// a sample in the range.
func forecastsOf(track Track, resource size.Resource, r Range, risks []v1alpha1.Risk) []v1alpha1.Forecast {
	if len(risks) == 0 {
		return nil
	}
	past := hourlyOf(track.Highest().Within(r), resource, r)
	forecasts := make([]v1alpha1.Forecast, len(risks))
	for i, risk := range risks {
		forecasts[i] = weightTables[weightKey{resource, risk}]().forecast(past, resource)
		forecasts[i].Risk, forecasts[i].Fit = risk, Fit
	}
	return forecasts
}

func (w *weightTable) forecast(past hourly, resource size.Resource) v1alpha1.Forecast {
	var weights [size.TopRung + 1]float64
	var total, likeness float64
	var peaks, count size.Fine
	lowest, highest, present := size.TopRung, size.Rung(0), past.newest().peak
	for age, h := range slices.Backward(past.hours) {
		if !h.sampled {
			likeness *= w.lingering
			continue
		}
		age = min(age, oldestAge)
		weight := w.byCalendar[age]*(1+w.alike*likeness) + w.byRecency[age]
		weights[h.peak] += weight * w.peakShare
		weights[h.mean] += weight * (1 - w.peakShare)
		total += weight
		// What makes an hour alike is the usage before it, and not its own.
		likeness = likeness*w.lingering + (1-w.lingering)*w.byDistance[size.TopRung+h.peak-present]
		lowest, highest = min(lowest, h.mean), max(highest, h.peak)
		peaks, count = peaks+h.peak.Height(), count+1
	}
	if past.hasBreakout {
		weights[past.breakout] += w.breakout * total
		total, lowest = total*(1+w.breakout), min(lowest, past.breakout)
	}
	usual := peaks / count
	tailRungs := w.tailRungs + w.tailPerSpread*float64(highest-usual.RungAbove()) + w.tailPerLead*past.lead()
	f := v1alpha1.Forecast{
		Lowest: int32(lowest), Weights: make([]int32, highest-lowest+1),
		Usual: usual.Amount(resource), Tail: int64(float64(size.One) * halved(1, tailRungs)),
	}
	for i := range f.Weights {
		// Rounding up keeps every level that was seen.
		f.Weights[i] = int32(math.Ceil(weights[int(lowest)+i] / total * float64(size.One)))
	}
	return f
}
