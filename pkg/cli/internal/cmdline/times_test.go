package cmdline

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestAMomentIsReadInTheReportsZone(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// The clocks went forward at two that morning.
	now := time.Date(2026, 3, 29, 12, 0, 0, 0, berlin)
	for _, c := range []struct{ since, until, wantSince, wantUntil string }{
		{"03:00", "3:30", "2026-03-29T01:00:00Z", "2026-03-29T01:30:00Z"},
		{"23:00", "01:00", "2026-03-28T22:00:00Z", "2026-03-29T00:00:00Z"},
		{"11:00", "13:00:30", "2026-03-29T09:00:00Z", "2026-03-29T11:00:30Z"},
		{" 2h ", "30m", "2026-03-29T08:00:00Z", "2026-03-29T09:30:00Z"},
		{"2026-03-01", "2026-03-02 09:00", "2026-02-28T23:00:00Z", "2026-03-02T08:00:00Z"},
		{"2026-03-01T09:00:00-05:00", "", "2026-03-01T14:00:00Z", "0001-01-01T00:00:00Z"},
		{"", "13:00", "0001-01-01T00:00:00Z", "2026-03-28T12:00:00Z"},
	} {
		since, sinceErr := ParseMoment("since", c.since)
		until, untilErr := ParseMoment("until", c.until)
		from := since.At(now, time.Time{})
		gotSince, gotUntil := from.UTC().Format(time.RFC3339), until.At(now, from).UTC().Format(time.RFC3339)
		if sinceErr != nil || untilErr != nil || gotSince != c.wantSince || gotUntil != c.wantUntil {
			t.Errorf("%+v: got %s to %s (%v, %v)", c, gotSince, gotUntil, sinceErr, untilErr)
		}
	}
	for _, typed := range []string{"25:00", "yesterday", "3"} {
		if _, err := ParseMoment("until", typed); err == nil {
			t.Errorf("%q was taken", typed)
		}
	}
}
