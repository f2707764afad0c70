package cmdline

import (
	"slices"
	"strings"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// Moment is a time as someone typed it. Its zero value is no time.
type Moment struct {
	ago           *time.Duration
	layout, typed string
}

var (
	timesOfDay = []string{"15:04", time.TimeOnly}
	dates      = []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05"}
)

// ParseMoment reads a flag as a duration before now, a time of day, or a date with or without a time.
func ParseMoment(flag, typed string) (Moment, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return Moment{}, nil
	}
	if length, err := v1alpha1.Duration(typed).Parse(); err == nil {
		return Moment{ago: &length}, nil
	}
	for _, layout := range slices.Concat(timesOfDay, dates) {
		if _, err := time.Parse(layout, typed); err == nil {
			return Moment{layout: layout, typed: typed}, nil
		}
	}
	return Moment{}, session.Problemf("--%s %q is neither a duration nor a time", flag, typed).
		Fixf("Write 90m, 36h, 7d, 03:00, 2026-03-01 or 2026-03-01T09:00:00+01:00.")
}

// At returns the time, in now's zone unless it has its own. A time of day is the last such
// time, or the next if the last is not after notBefore.
func (m Moment) At(now, notBefore time.Time) time.Time {
	if m.ago != nil {
		return now.Add(-*m.ago)
	}
	at, err := time.ParseInLocation(m.layout, m.typed, now.Location())
	if m.typed == "" || err != nil {
		return time.Time{}
	} else if !slices.Contains(timesOfDay, m.layout) {
		return at
	}
	on := func(days int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()+days, at.Hour(), at.Minute(), at.Second(), 0, now.Location())
	}
	days := 0
	if on(days).After(now) {
		days--
	}
	if !on(days).After(notBefore) {
		days++
	}
	return on(days)
}
