package settings

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func scheduleOf(t *testing.T, zone, days, start, end string) *Schedule {
	t.Helper()
	return layers{policy: fmt.Sprintf(`updateStrategy: {schedule: {timezone: %s, daysOfWeek: [%s], windows: [{start: %q, end: %q}]}}`,
		zone, days, start, end)}.resolve(t).Update.Schedule
}

func TestNextOpening(t *testing.T) {
	const newYork = "America/New_York"
	// New York skips 02:00-03:00 on 8 March 2026 and repeats 01:00-02:00 on 1 November, both Sundays.
	for _, c := range []struct{ name, zone, days, start, end, now, want string }{
		{"the first minute is open", "UTC", "", "02:00", "06:00", "2026-03-02T02:00:00Z", "2026-03-02T02:00:00Z"},
		{"the end is not", "UTC", "", "02:00", "06:00", "2026-03-02T06:00:00Z", "2026-03-03T02:00:00Z"},
		{"Friday night reaches Saturday", "UTC", "FRIDAY", "22:00", "06:00", "2026-03-07T05:59:59Z", "2026-03-07T05:59:59Z"},
		{"Friday morning is Thursday's", "UTC", "Friday", "22:00", "06:00", "2026-03-06T05:00:00Z", "2026-03-06T22:00:00Z"},
		{"the day is the zone's", "Asia/Kolkata", "Monday", "00:00", "24:00", "2026-03-01T12:00:00Z", "2026-03-02T00:00:00+05:30"},
		{"a skipped start", newYork, "", "02:30", "06:00", "2026-03-08T00:00:00-05:00", "2026-03-08T03:00:00-04:00"},
		{"a skipped window", newYork, "Sunday", "02:00", "02:30", "2026-03-01T03:00:00-05:00", "2026-03-15T02:00:00-04:00"},
		{"a repeated window", newYork, "", "01:00", "01:30", "2026-11-01T01:45:00-04:00", "2026-11-01T01:00:00-05:00"},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			t.Fatal(err)
		}
		s := scheduleOf(t, c.zone, c.days, c.start, c.end)
		check(t, c.name, s.NextOpening(now).Format(time.RFC3339), c.want)
		check(t, c.name+": open", s.Open(now), c.now == c.want)
	}
}

func TestNoScheduleIsAlwaysOpen(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	for _, spec := range []string{"", "updateStrategy: {schedule: {timezone: Europe/Berlin}}"} {
		s := layers{policy: spec}.resolve(t).Update.Schedule
		if _, closes := s.NextClosing(now); closes || !s.Open(now) || !s.NextOpening(now).Equal(now) {
			t.Errorf("%s closes", s)
		}
	}
}

func TestEdgesAgreeWithAMinuteByMinuteSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// Each zone changes its offset on the given day: by an hour, at midnight, or by half an hour.
	shifts := []struct{ zone, day string }{
		{"Europe/Berlin", "2026-03-29"}, {"Europe/Berlin", "2026-10-25"}, {"America/Santiago", "2026-09-06"},
		{"America/Santiago", "2026-04-05"}, {"Australia/Lord_Howe", "2026-10-04"}, {"America/New_York", "2040-12-31"},
	}
	for range 300 {
		shift := shifts[random.IntN(len(shifts))]
		format := func(quarter int) string { return fmt.Sprintf("%02d:%02d", quarter%96/4, quarter%4*15) }
		start := 92 + random.IntN(20)
		s := scheduleOf(t, shift.zone, []string{"", "Saturday", "Sunday"}[random.IntN(3)], format(start), format(start+1+random.IntN(12)))
		midnight, _ := time.Parse(time.DateOnly, shift.day)
		now := midnight.Add(time.Duration(random.IntN(48*60)-36*60) * time.Minute)

		want := now
		for s.Open(want) == s.Open(now) {
			want = want.Add(time.Minute)
		}
		got := s.NextOpening(now)
		if s.Open(now) {
			got, _ = s.NextClosing(now)
		}
		if !got.Equal(want) {
			t.Fatalf("%s from %s: got %s, want %s", s, now, got, want)
		}
	}
}
