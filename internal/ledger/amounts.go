// Package ledger keeps what the agent's sizes have really freed and added.
//
// A Meter turns a workload's pods into a rate. A Journal holds the changes of rate that
// are not stored yet. A Book is a namespace's stored pages, to which they are posted, and
// which a Query sums.
package ledger

import (
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Format is the version of the pages that this release writes.
const Format = 1

const (
	secondsPerHour  = 3600
	secondsPerDay   = 24 * secondsPerHour
	secondsPerMonth = 730 * secondsPerHour
	monthsKept      = 13
)

// Oldest returns the start of the first day that is kept.
func Oldest(now time.Time) time.Time { return dayOf(now.UTC().AddDate(0, -monthsKept, 0)).start() }

// day counts days in UTC from 1970.
type day int64

func dayOf(t time.Time) day { return day(t.Unix() / secondsPerDay) }

func (d day) start() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// month returns the first day of its month.
func (d day) month() day { return d - day(d.start().Day()-1) }

// week returns the 1st, 8th, 15th or 22nd, so that no week is in two months.
func (d day) week() day { return d.month() + min((d-d.month())/7, 3)*7 }

// Rates is what a workload's pods have less, and more, than their original size.
type Rates = v1alpha1.LedgerRates

// figures holds CPU, memory and money freed, then the same added. For an amount, they are
// millicore-seconds, MiB-seconds and millionths of a dollar.
type figures [6]int64

// divisors turn a rate, times seconds, into an amount.
var divisors = figures{1, size.Mi, secondsPerMonth, 1, size.Mi, secondsPerMonth}

func figuresOf(r Rates) figures {
	return figures{int64(r.Freed.CPU), int64(r.Freed.Memory), r.Freed.MonthlyMicros, int64(r.Added.CPU), int64(r.Added.Memory), r.Added.MonthlyMicros}
}

func (f figures) rates() Rates {
	return Rates{
		Freed: v1alpha1.LedgerRate{CPU: v1alpha1.Millicores(f[0]), Memory: v1alpha1.Bytes(f[1]), MonthlyMicros: f[2]},
		Added: v1alpha1.LedgerRate{CPU: v1alpha1.Millicores(f[3]), Memory: v1alpha1.Bytes(f[4]), MonthlyMicros: f[5]},
	}
}

func (f figures) plus(other figures) figures {
	for i := range f {
		f[i] += other[i]
	}
	return f
}

// between returns the amounts at a rate between two seconds of one day. Rounding the
// ends, and not the length, keeps many short periods from adding up to an error.
func between(rate figures, from, to int64) (amounts figures) {
	for i := range rate {
		amounts[i] = size.MulDivDown(rate[i], to, divisors[i]) - size.MulDivDown(rate[i], from, divisors[i])
	}
	return amounts
}

// Amount is requests over time, and their price.
type Amount struct {
	CoreHours, GiBHours float64
	// Micros is in millionths of a dollar.
	Micros float64
}

// Amounts is what was freed, and what was added.
type Amounts struct{ Freed, Added Amount }

// Add adds other amounts.
func (a *Amounts) Add(other Amounts) {
	a.Freed.add(other.Freed)
	a.Added.add(other.Added)
}

func (a *Amount) add(other Amount) {
	a.CoreHours, a.GiBHours, a.Micros = a.CoreHours+other.CoreHours, a.GiBHours+other.GiBHours, a.Micros+other.Micros
}

// Net returns what was freed less what was added.
func (a Amounts) Net() Amount {
	return Amount{a.Freed.CoreHours - a.Added.CoreHours, a.Freed.GiBHours - a.Added.GiBHours, a.Freed.Micros - a.Added.Micros}
}

// Over returns the amounts at a rate for a time.
func Over(rate Rates, length time.Duration) Amounts {
	hours := length.Hours()
	over := func(r v1alpha1.LedgerRate) Amount {
		return Amount{float64(r.CPU) / float64(size.Core) * hours, float64(r.Memory) / float64(size.Gi) * hours, float64(r.MonthlyMicros) * hours * secondsPerHour / secondsPerMonth}
	}
	return Amounts{over(rate.Freed), over(rate.Added)}
}

// share returns a part of stored amounts, in the units of a report.
func (f figures) share(part float64) Amounts {
	amount := func(f []int64) Amount {
		return Amount{
			part * float64(f[0]) / float64(size.Core*secondsPerHour), part * float64(f[1]) / float64(size.Gi/size.Mi*secondsPerHour), part * float64(f[2]),
		}
	}
	return Amounts{amount(f[:3]), amount(f[3:])}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
