package v1alpha1

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// Duration is a length of time such as 90s, 5m, 1h30m, 7d, 2w or 1d12h. It
// stays text until it is parsed, so that a bad value cannot break a list.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule="self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')",message="must be a duration such as 90s, 5m, 1h30m, 7d or 2w"
type Duration string

const day = 24 * time.Hour

var (
	durationText = regexp.MustCompile(`^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$`)
	durationPart = regexp.MustCompile(`([0-9.]+)([a-z]+)`)
	hoursPerUnit = map[string]int64{"d": 24, "w": 7 * 24}
)

// UnmarshalJSON accepts any value.
func (d *Duration) UnmarshalJSON(data []byte) error { return readText(data, d) }

// Parse reads the duration. A day is 24 hours and a week is 7 days.
func (d Duration) Parse() (time.Duration, error) {
	text := strings.TrimSpace(string(d))
	if !durationText.MatchString(text) {
		return 0, errors.New("not a duration")
	}
	if length, err := time.ParseDuration(text); err == nil {
		return length, nil
	}
	var total time.Duration
	for _, part := range durationPart.FindAllStringSubmatch(text, -1) {
		number, unit, scale := part[1], part[2], int64(1)
		if hours, ok := hoursPerUnit[unit]; ok {
			unit, scale = "h", hours
		}
		length, err := time.ParseDuration(number + unit)
		if err != nil || length > (math.MaxInt64-total)/time.Duration(scale) {
			return 0, errors.New("too long a duration")
		}
		total += length * time.Duration(scale)
	}
	return total, nil
}

// DurationOf formats a length of time without empty units: 5m, 1h30m, 24h, 7d.
// It counts in days from two days up.
func DurationOf(length time.Duration) Duration {
	var text strings.Builder
	write := func(unit time.Duration, name string) {
		if length >= unit {
			fmt.Fprintf(&text, "%d%s", int64(length/unit), name)
			length %= unit
		}
	}
	if length >= 2*day {
		write(day, "d")
	}
	write(time.Hour, "h")
	write(time.Minute, "m")
	write(time.Second, "s")
	write(time.Millisecond, "ms")
	if text.Len() == 0 {
		return "0s"
	}
	return Duration(text.String())
}
