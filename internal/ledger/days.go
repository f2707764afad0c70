package ledger

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// days is an entry's amounts while they are worked on, with an item for each day.
type days struct {
	first   day
	amounts []figures
}

func columnsOf(e *v1alpha1.LedgerEntry) [6]*[]int64 {
	return [...]*[]int64{
		&e.Freed.MillicoreSeconds, &e.Freed.MebibyteSeconds, &e.Freed.Micros,
		&e.Added.MillicoreSeconds, &e.Added.MebibyteSeconds, &e.Added.Micros,
	}
}

// daysOf reads an entry's amounts from one day to another. A span's total is spread
// evenly over its days.
func daysOf(e *v1alpha1.LedgerEntry, from, to day) (d days) {
	at, columns := dayOf(e.Start.Time), columnsOf(e)
	for span, length := range e.Days {
		if at > to || length < 1 {
			break
		}
		end := at + day(min(length, int64(to-at)+1))
		for on := max(at, from); on < end; on++ {
			var amounts figures
			for i, column := range columns {
				if n := int64(on - at); span < len(*column) {
					amounts[i] = size.MulDivDown((*column)[span], n+1, length) - size.MulDivDown((*column)[span], n, length)
				}
			}
			d.add(on, amounts)
		}
		at = end
	}
	return d
}

func (d *days) add(on day, amounts figures) {
	switch {
	case amounts == figures{}:
		return
	case len(d.amounts) == 0:
		d.first = on
	case on < d.first:
		d.first, d.amounts = on, slices.Concat(make([]figures, d.first-on), d.amounts)
	}
	for int(on-d.first) >= len(d.amounts) {
		d.amounts = append(d.amounts, figures{})
	}
	d.amounts[on-d.first] = d.amounts[on-d.first].plus(amounts)
}

func (d *days) addAll(other days) {
	for i, amounts := range other.amounts {
		d.add(other.first+day(i), amounts)
	}
}

// accrue adds a rate from one time to another.
func (d *days) accrue(rate Rates, from, to time.Time) {
	if rate == (Rates{}) || !from.Before(to) {
		return
	}
	for on := dayOf(from); on <= dayOf(to); on++ {
		midnight := int64(on) * secondsPerDay
		d.add(on, between(figuresOf(rate), max(from.Unix()-midnight, 0), min(to.Unix()-midnight, secondsPerDay)))
	}
}

// grain says from which days on a page keeps weeks, and single days.
type grain struct{ weeklyBefore, monthlyBefore day }

func grainOf(page *v1alpha1.LedgerPage) (g grain) {
	if page.WeeklyBefore != nil {
		g.weeklyBefore = dayOf(page.WeeklyBefore.Time)
	}
	if page.MonthlyBefore != nil {
		g.monthlyBefore = dayOf(page.MonthlyBefore.Time)
	}
	return g
}

// bucket returns the first of the days that are kept as one.
func (g grain) bucket(on day) day {
	switch {
	case on < g.monthlyBefore:
		return on.month()
	case on < g.weeklyBefore:
		return on.week()
	default:
		return on
	}
}

// span is the total of some days.
type span struct {
	length int64
	total  figures
}

// even reports whether all days of two spans read the same, so that joining them loses nothing.
func even(a, b span) bool {
	for i := range a.total {
		if a.total[i]%a.length != 0 || b.total[i]%b.length != 0 || a.total[i]/a.length != b.total[i]/b.length {
			return false
		}
	}
	return true
}

func (d *days) spans(g grain) (spans []span) {
	for i := 0; i < len(d.amounts); {
		var next span
		for bucket := g.bucket(d.first + day(i)); i < len(d.amounts) && g.bucket(d.first+day(i)) == bucket; i++ {
			next = span{next.length + 1, next.total.plus(d.amounts[i])}
		}
		if last := len(spans) - 1; last >= 0 && even(spans[last], next) {
			spans[last] = span{spans[last].length + next.length, spans[last].total.plus(next.total)}
		} else {
			spans = append(spans, next)
		}
	}
	return spans
}

// store replaces an entry's amounts.
func (d *days) store(e *v1alpha1.LedgerEntry, g grain) {
	spans := d.spans(g)
	if len(spans) > 0 && d.first != dayOf(e.Start.Time) {
		e.Start = metav1.NewTime(d.first.start())
	}
	e.Days, e.Freed, e.Added = nil, v1alpha1.LedgerAmounts{}, v1alpha1.LedgerAmounts{}
	for at, s := range spans {
		e.Days = append(e.Days, s.length)
		for i, column := range columnsOf(e) {
			if s.total[i] == 0 {
				continue
			}
			if *column == nil {
				*column = make([]int64, len(spans))
			}
			(*column)[at] = s.total[i]
		}
	}
}

// kept reads the amounts of an entry that have not expired. Its Since may be ahead of
// now, if another agent's clock was.
func kept(e *v1alpha1.LedgerEntry, now time.Time) days {
	return daysOf(e, dayOf(Oldest(now)), dayOf(now)+1)
}
