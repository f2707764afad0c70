package usage

import (
	"slices"
	"testing"

	"attune.io/attune/internal/size"
)

func TestALonePeakLeadsAndOneThatRecursDoesNot(t *testing.T) {
	const unsampled = -1
	for name, c := range map[string]struct {
		days []size.Rung
		want float64
	}{
		"one level each day":      {[]size.Rung{90, 90, 90, 90}, 0},
		"three days at the level": {[]size.Rung{90, 20, 90, 90}, 0},
		"a lone peak":             {[]size.Rung{50, 90, 60, 20}, 35},
		"too few days":            {[]size.Rung{50, unsampled, 90}, 0},
	} {
		var h hourly
		for _, peak := range c.days {
			day := slices.Repeat([]hour{{peak: 10, sampled: peak != unsampled}}, hoursPerDay)
			day[5].peak = peak
			h.hours = append(h.hours, day...)
		}
		if got := h.lead(); got != c.want {
			t.Errorf("%s: leads by %v, want %v", name, got, c.want)
		}
	}
}
