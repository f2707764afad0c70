package ledger

import (
	"cmp"
	"iter"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// carriedFor is how long a rate that no agent confirms still counts.
const carriedFor = 24 * time.Hour

// Query is a period that ends now.
type Query struct{ Since, Now time.Time }

// NewQuery returns the part of a period that is kept.
func NewQuery(since, now time.Time) Query {
	return Query{later(since, Oldest(now)).UTC().Truncate(time.Second), now.UTC().Truncate(time.Second)}
}

// Days returns the start of each day in the period, in UTC.
func (q Query) Days() (starts []time.Time) {
	for on := dayOf(q.Since); on <= dayOf(q.Now); on++ {
		starts = append(starts, on.start())
	}
	return starts
}

// Line is one entry's part of a period.
type Line struct {
	*v1alpha1.LedgerEntry

	// Namespace is empty for workloads of several deleted namespaces.
	Namespace       string
	NamespaceLabels map[string]string
	// Days has an item for each of the query's days.
	Days  []Amounts
	Total Amounts
	// EvenedBefore is set if the days before it show their week's or month's mean.
	EvenedBefore time.Time
}

// During reports whether the workload had an entry during one of some gaps.
func (l *Line) During(gaps []v1alpha1.Period) bool {
	return slices.ContainsFunc(gaps, func(gap v1alpha1.Period) bool {
		return l.Start.Before(&gap.To) && (!l.Ended || gap.From.Before(&l.Since))
	})
}

// All is the filter of Lines that takes every entry.
func All(*v1alpha1.LedgerEntry) bool { return true }

// Lines yields the entries that match, and have amounts in the period.
func (q Query) Lines(b *Book, match func(*v1alpha1.LedgerEntry) bool) iter.Seq[Line] {
	until, labels := q.Now, b.newest().NamespaceLabels
	if b.Stale(q.Now) {
		until = earlier(q.Now, b.ObservedAt().Add(carriedFor))
	}
	return func(yield func(Line) bool) {
		for _, page := range b.Pages {
			for i := range page.Entries {
				e := &page.Entries[i]
				if !match(e) {
					continue
				}
				line := Line{LedgerEntry: e, Namespace: cmp.Or(b.Namespace, e.Namespace), NamespaceLabels: labels, Days: q.days(e, until)}
				for _, amounts := range line.Days {
					line.Total.Add(amounts)
				}
				if before := page.WeeklyBefore; before != nil && before.After(later(q.Since, e.Start.Time)) {
					line.EvenedBefore = before.UTC()
				}
				if line.Total != (Amounts{}) && !yield(line) {
					return
				}
			}
		}
	}
}

func (q Query) days(e *v1alpha1.LedgerEntry, until time.Time) []Amounts {
	first, last := dayOf(q.Since), dayOf(q.Now)
	result := make([]Amounts, max(last-first+1, 0))
	settled := daysOf(e, first, last)
	for i, amounts := range settled.amounts {
		on, part := settled.first+day(i), 1.0
		// Where the period takes only part of a day, that day counts in proportion.
		if from, to := later(on.start(), e.Start.Time), earlier((on+1).start(), e.Since.Time); q.Since.After(from) && to.After(from) {
			part = max(to.Sub(q.Since).Seconds(), 0) / to.Sub(from).Seconds()
		}
		result[on-first] = amounts.share(part)
	}
	for from := later(e.Since.Time, q.Since); from.Before(until) && e.Rate != (Rates{}); {
		on := dayOf(from)
		to := earlier((on + 1).start(), until)
		result[on-first].Add(Over(e.Rate, to.Sub(from)))
		from = to
	}
	return result
}

// Gaps returns the parts of the period in which no agent saw a book's namespace.
func (q Query) Gaps(b *Book) (gaps []v1alpha1.Period) {
	add := func(from, to time.Time) {
		if from, to = later(from, q.Since), earlier(to, q.Now); from.Before(to) {
			gaps = append(gaps, v1alpha1.Period{From: metav1.NewTime(from), To: metav1.NewTime(to)})
		}
	}
	for _, page := range b.Pages {
		for _, gap := range page.Gaps {
			add(gap.From.Time, gap.To.Time)
		}
	}
	if b.Stale(q.Now) {
		add(b.ObservedAt(), q.Now)
	}
	return Join(gaps)
}

// Index returns the place of a time's day among Days.
func (q Query) Index(t time.Time) int { return int(dayOf(t) - dayOf(q.Since)) }
