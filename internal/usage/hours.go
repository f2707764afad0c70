package usage

import "attune.io/attune/pkg/api/v1alpha1"

// ByHour returns the percentiles of each hour of the day (UTC), or nil for an
// hour without samples. A summary's BusiestHour holds the highest of them.
func ByHour(series []Series, r Range) (hours [24]*v1alpha1.Percentiles) {
	var work scratch
	work.load(series, r)
	for hour, values := range work.hours {
		if len(values) > 0 {
			hours[hour] = new(levelsOf(values).percentiles())
		}
	}
	return hours
}
