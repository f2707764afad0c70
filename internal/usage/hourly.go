package usage

import (
	"slices"

	"attune.io/attune/internal/size"
)

// hour holds the rungs of one clock hour's samples.
type hour struct {
	peak, mean size.Rung
	sampled    bool
}

// hourly is a series by the hour.
type hourly struct {
	// hours starts with the last whole hour, and goes back in time. What has
	// happened since then can only raise that hour's peak.
	hours []hour
	// breakout is the newest sample, if it is above the last whole hour's peak.
	breakout    size.Rung
	hasBreakout bool
}

func hourlyOf(s Series, resource size.Resource, r Range) hourly {
	step := r.Step.Milliseconds()
	// A sample covers the step before its tick, so the one at 10:00 ends an hour.
	firstAfter := func(hours int64) int { return min(max(int(Tick(hours*hourMillis/step)+1-s.First), 0), len(s.Values)) }
	ended := int64(r.Last) * step / hourMillis
	h := hourly{hours: make([]hour, 0, int64(r.Len())*step/hourMillis+2)}
	for end, to := ended, firstAfter(ended); to > 0 || len(h.hours) == 0; end-- {
		from := firstAfter(end - 1)
		h.hours, to = append(h.hours, hourOf(s.Values[from:to], resource)), from
	}
	since, latest := s.Values[firstAfter(ended):], &h.hours[0]
	if len(since) == 0 {
		return h
	}
	if newest := rungOf(resource, since[len(since)-1]); s.Last() == r.Last && (!latest.sampled || newest > latest.peak) {
		h.breakout, h.hasBreakout = newest, true
	}
	peak := rungOf(resource, slices.Max(since))
	if !latest.sampled {
		*latest = hour{mean: peak, sampled: true}
	}
	latest.peak = max(latest.peak, peak)
	return h
}

func hourOf(values []int64, resource size.Resource) hour {
	var peak, sum, count int64
	for _, v := range values {
		if v != Gap {
			peak, sum, count = max(peak, v), sum+v, count+1
		}
	}
	if count == 0 {
		return hour{}
	}
	h := hour{peak: rungOf(resource, peak), sampled: true}
	// Memory uses the peak only, because one sample above the request does the harm.
	if h.mean = h.peak; resource == size.CPU {
		h.mean = (size.FineOf(resource, sum) / size.Fine(count)).RungAbove()
	}
	return h
}

func rungOf(resource size.Resource, amount int64) size.Rung {
	return size.FineOf(resource, amount).RungAbove()
}

// newest returns the latest hour that has samples.
func (h hourly) newest() hour {
	return h.hours[slices.IndexFunc(h.hours, func(one hour) bool { return one.sampled })]
}

// lead is the mean number of rungs by which the highest day's peak is above the next two
// days'. Peaks that recur at one level are a ceiling, and a lone one says that more may come.
func (h hourly) lead() float64 {
	peaks := make([]size.Rung, 0, oldestAge/hoursPerDay+1)
	for day := range slices.Chunk(h.hours, hoursPerDay) {
		peak := size.Rung(-1)
		for _, one := range day {
			if one.sampled {
				peak = max(peak, one.peak)
			}
		}
		if peak >= 0 {
			peaks = append(peaks, peak)
		}
	}
	slices.Sort(peaks)
	if n := len(peaks); n >= 3 {
		return float64(2*peaks[n-1]-peaks[n-2]-peaks[n-3]) / 2
	}
	return 0
}
