package summary

import (
	"fmt"
	"math"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/explain"
)

// RealizedOf rounds the ledger's amounts for a report.
func RealizedOf(amounts ledger.Amounts, estimated bool) explain.RealizedAmounts {
	round := func(a ledger.Amount) explain.RealizedAmount {
		// Adding zero turns a negative zero into a plain one.
		hours := func(value float64) float64 { return math.Round(value*1e6)/1e6 + 0 }
		return explain.RealizedAmount{CPUCoreHours: hours(a.CoreHours), MemoryGiBHours: hours(a.GiBHours), Micros: int64(math.Round(a.Micros))}
	}
	r := explain.RealizedAmounts{RealizedAmount: round(amounts.Net()), Freed: round(amounts.Freed), Added: round(amounts.Added), Estimated: estimated}
	r.Micros = r.Freed.Micros - r.Added.Micros
	return r
}

// Hours writes core-hours or GiB-hours: 1,204, or 3.5 where they are few.
func Hours(value float64) string {
	switch rounded := math.Round(math.Abs(value)*10) / 10; {
	case rounded == 0:
		return "0"
	case value < 0:
		return "-" + Hours(-value)
	case rounded < 100:
		return fmt.Sprintf("%.1f", rounded)
	default:
		return text.Count(int64(math.Round(value)))
	}
}

// RealizedWords words an amount, as in "120 core-hours and 3.5 GiB-hours ($3.73)".
func RealizedWords(a explain.RealizedAmount) string {
	return fmt.Sprintf("%s core-hours and %s GiB-hours (%s)", Hours(a.CPUCoreHours), Hours(a.MemoryGiBHours), text.Dollars(a.Micros))
}

// FreedAndAdded words both sides, and leaves out one that is nothing.
func FreedAndAdded(r explain.RealizedAmounts) string {
	switch none := (explain.RealizedAmount{}); {
	case r.Added == none:
		return "freed " + RealizedWords(r.Freed)
	case r.Freed == none:
		return "added " + RealizedWords(r.Added)
	default:
		return "freed " + RealizedWords(r.Freed) + ", and added " + RealizedWords(r.Added)
	}
}
