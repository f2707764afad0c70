package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/size"
)

const day = 24 * time.Hour

// Duration gives a length of time in at most two units: 45s, 12m, 3h20m, 2d4h.
func Duration(d time.Duration) string {
	d = d.Abs().Round(time.Second)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < 10*time.Minute:
		return twoUnits(d, time.Minute, "m", time.Second, "s")
	case d.Round(time.Minute) < time.Hour:
		return fmt.Sprintf("%dm", d.Round(time.Minute)/time.Minute)
	case d.Round(time.Minute) < day:
		return twoUnits(d.Round(time.Minute), time.Hour, "h", time.Minute, "m")
	}
	return twoUnits(d.Round(time.Hour), day, "d", time.Hour, "h")
}

func twoUnits(d, large time.Duration, largeName string, small time.Duration, smallName string) string {
	if d%large == 0 {
		return fmt.Sprintf("%d%s", d/large, largeName)
	}
	return fmt.Sprintf("%d%s%d%s", d/large, largeName, d%large/small, smallName)
}

// Relative places a time from now: "in 12m", "3h ago", "just now".
func Relative(t, now time.Time) string {
	switch d := t.Sub(now); {
	case d.Abs() < time.Second:
		return "just now"
	case d > 0:
		return "in " + Duration(d)
	default:
		return Duration(d) + " ago"
	}
}

// Clock gives a time in UTC, with its date unless that is today's.
func Clock(t, now time.Time) string { return ClockIn(t, now.UTC()) }

// ClockIn is Clock in now's time zone.
func ClockIn(t, now time.Time) string {
	switch t = t.In(now.Location()); {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006 15:04 MST")
	case t.YearDay() != now.YearDay():
		return t.Format("Mon 2 Jan 15:04 MST")
	}
	return t.Format("15:04 MST")
}

// Size writes millicores or bytes for reading. Round amounts are exact (480m,
// 2, 650Mi, 1G); a measured number of bytes gets one decimal (499.7Mi).
func Size(r size.Resource, amount int64) string {
	if amount < 0 {
		return "-" + Size(r, -max(amount, -size.Max))
	}
	if r == size.CPU || amount%size.Mi == 0 || amount%1_000_000 == 0 || amount < 1024 {
		return size.Format(r, amount)
	}
	return Rough(r, amount)
}

// Rough writes a total or an axis label briefly: 480m, 12.5, 650Mi, 3.2Gi.
func Rough(r size.Resource, amount int64) string {
	switch {
	case amount < 0:
		return "-" + Rough(r, -max(amount, -size.Max))
	case r == size.CPU && amount >= size.Core:
		return decimal(amount, size.Core, 2)
	case r == size.CPU || amount < 1024:
		return size.Format(r, amount)
	case amount >= 1024*size.Gi:
		return decimal(amount, 1024*size.Gi, 1) + "Ti"
	case amount >= size.Gi:
		return decimal(amount, size.Gi, 1) + "Gi"
	case amount >= size.Mi:
		return decimal(amount, size.Mi, 1) + "Mi"
	}
	return decimal(amount, 1024, 1) + "Ki"
}

func decimal(amount, unit int64, places int) string {
	digits := strconv.FormatFloat(float64(amount)/float64(unit), 'f', places, 64)
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// Percent writes a ratio as the nearest whole percentage.
func Percent(ratio size.Ratio) string {
	return fmt.Sprintf("%d%%", (ratio+size.Percent/2)/size.Percent)
}

// Dollars writes millionths of a dollar: $1,204.50, -$0.31.
func Dollars(micros int64) string {
	const microsPerCent = 10_000
	sign := ""
	if micros <= -microsPerCent/2 {
		sign = "-"
	}
	cents := (max(micros, -micros) + microsPerCent/2) / microsPerCent
	return fmt.Sprintf("%s$%s.%02d", sign, Count(cents/100), cents%100)
}
