package chart

import "time"

const day = 24 * time.Hour

// TimeLabels names round times, in UTC, along count values that begin at start.
func TimeLabels(start time.Time, step time.Duration, count int) []Label {
	const limit = 7
	span := step * time.Duration(count)
	every := max(7*day, (span / limit).Truncate(7*day))
	for _, round := range []time.Duration{3 * day, 2 * day, day, 12 * time.Hour, 6 * time.Hour, 3 * time.Hour, time.Hour, 30 * time.Minute, 10 * time.Minute, time.Minute} {
		if span <= limit*round {
			every = round
		}
	}
	var labels []Label
	for at := start.Truncate(min(every, day)).Add(min(every, day)); step > 0 && at.Sub(start) < span; at = at.Add(every) {
		layout := "15:04"
		if at.Equal(at.Truncate(day)) {
			layout = "2 Jan"
		}
		labels = append(labels, Label{Index: int(at.Sub(start) / step), Text: at.UTC().Format(layout)})
	}
	return labels
}
