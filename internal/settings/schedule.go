package settings

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // the agent's image has no zone database

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

const minutesPerDay = 24 * 60

// Schedule says when changes may start. It follows the wall clock of its zone:
// an hour that daylight saving skips is never open, and one that it repeats is
// open twice. A nil Schedule is always open.
type Schedule struct {
	zone    *time.Location
	days    [7]bool
	windows []window
	text    string
}

// window counts minutes from midnight. The end is exclusive.
type window struct{ start, end int }

// Open reports whether changes may start.
func (s *Schedule) Open(now time.Time) bool {
	if s == nil {
		return true
	}
	local := now.In(s.zone)
	minute := local.Hour()*60 + local.Minute()
	today, yesterday := s.days[local.Weekday()], s.days[(local.Weekday()+6)%7]
	return slices.ContainsFunc(s.windows, func(w window) bool {
		if w.start < w.end {
			return today && minute >= w.start && minute < w.end
		}
		return today && minute >= w.start || yesterday && minute < w.end
	})
}

// NextOpening returns the first moment from now on at which the schedule is
// open, in its zone.
func (s *Schedule) NextOpening(now time.Time) time.Time {
	opening, _ := s.next(now, true)
	return opening
}

// NextClosing returns the first moment from now on at which the schedule is
// closed, if it ever is.
func (s *Schedule) NextClosing(now time.Time) (time.Time, bool) { return s.next(now, false) }

// next walks over the moments at which the answer can change: the edges of
// windows, midnight, and changes of the zone's offset.
func (s *Schedule) next(now time.Time, open bool) (time.Time, bool) {
	if s == nil {
		return now, open
	}
	// A weekly window that daylight saving skips returns in the week after.
	const horizon = 16 * day
	for at := now.In(s.zone); at.Sub(now) < horizon; {
		if s.Open(at) == open {
			return at, true
		}
		minute, edge := at.Hour()*60+at.Minute(), minutesPerDay
		for _, w := range s.windows {
			for _, candidate := range []int{w.start, w.end} {
				if candidate > minute {
					edge = min(edge, candidate)
				}
			}
		}
		following := at.Truncate(time.Minute).Add(time.Duration(edge-minute) * time.Minute)
		if _, shift := at.ZoneBounds(); shift.After(at) && shift.Before(following) {
			following = shift
		}
		at = following
	}
	return time.Time{}, false
}

// String describes the schedule: 22:00-06:00 on Friday, Saturday (Europe/Berlin).
func (s *Schedule) String() string {
	if s == nil {
		return "always"
	}
	return s.text
}

func resolveSchedule(s stack[v1alpha1.Schedule]) *Schedule {
	type block = v1alpha1.Schedule
	if !s.present() {
		return nil
	}
	written, windows := whole(s, "windows", func(b *block) []v1alpha1.TimeWindow { return b.Windows }, formatWindows)
	names, days := whole(s, "daysOfWeek", func(b *block) []string { return b.DaysOfWeek }, formatList)
	schedule := &Schedule{
		windows: readWindows(written, windows),
		days:    readDays(names, days),
		zone:    readZone(scalar(s, "timezone", func(b *block) string { return b.Timezone }).or("UTC")),
		text:    "all day",
	}
	if windows.set() {
		schedule.text = windows.text
	}
	if days.set() {
		schedule.text += " on " + days.text
	}
	schedule.text += " (" + schedule.zone.String() + ")"
	return schedule
}

func formatWindows(windows []v1alpha1.TimeWindow) string {
	return text.Join(windows, ", ", func(w v1alpha1.TimeWindow) string { return w.Start + "-" + w.End })
}

func readWindows(written []v1alpha1.TimeWindow, list setting) []window {
	const example = `{start: "22:00", end: "06:00"}`
	var windows []window
	for i, w := range written {
		entry := list
		entry.field, entry.text = fmt.Sprintf("%s[%d]", list.field, i), formatWindows(written[i:i+1])
		start, startValid := readMinute(w.Start)
		end, endValid := readMinute(w.End)
		switch {
		case !startValid || !endValid || start == minutesPerDay:
			entry.reject("needs a start and an end as HH:MM", example)
		case start == end:
			entry.reject("never opens, because its start equals its end", example)
		default:
			windows = append(windows, window{start, end})
		}
	}
	if len(windows) == 0 {
		return []window{{0, minutesPerDay}}
	}
	return windows
}

func readMinute(text string) (minute int, valid bool) {
	if text = strings.TrimSpace(text); text == "24:00" {
		return minutesPerDay, true
	}
	at, err := time.Parse("15:04", text)
	return at.Hour()*60 + at.Minute(), err == nil
}

func readDays(names []string, list setting) (days [7]bool) {
	for _, name := range names {
		known := false
		for d := time.Sunday; d <= time.Saturday; d++ {
			if strings.EqualFold(strings.TrimSpace(name), d.String()) {
				days[d], known = true, true
			}
		}
		if list.text = name; !known {
			list.reject(fmt.Sprintf("contains invalid day %q; use full English names", name), "[Monday, Wednesday]")
		}
	}
	if days == [7]bool{} {
		return [7]bool{true, true, true, true, true, true, true}
	}
	return days
}

// zones saves parsing the zone database on every pass over every workload.
var zones sync.Map

func readZone(f setting) *time.Location {
	return parsed(f, "America/Los_Angeles", func(name string) (*time.Location, string) {
		cached, _ := zones.Load(name)
		if zone, ok := cached.(*time.Location); ok {
			return zone, ""
		}
		zone, err := time.LoadLocation(name)
		// These two mean one thing to the agent and another to the plugin.
		if err != nil || name == "Local" || name == "localtime" {
			return nil, fmt.Sprintf("%q is not a valid IANA timezone", name)
		}
		zones.Store(name, zone)
		return zone, ""
	})
}
