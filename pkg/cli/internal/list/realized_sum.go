package list

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// realizedSum adds the ledger's entries up, by group and day.
type realizedSum struct {
	query   ledger.Query
	grouper *grouping.Grouper
	total   daySums
	groups  map[explain.Group]*daySums
	period  explain.Period
}

// daySums has an item for each day of the query.
type daySums struct {
	amounts   []ledger.Amounts
	estimated []bool
}

func newRealizedSum(query ledger.Query, grouper *grouping.Grouper) *realizedSum {
	return &realizedSum{
		query: query, grouper: grouper, groups: map[explain.Group]*daySums{},
		period: explain.Period{Since: metav1.NewTime(query.Since), Until: metav1.NewTime(query.Now)},
	}
}

func (r *realizedSum) add(cluster string, books []*ledger.Book, match func(*v1alpha1.LedgerEntry) bool) {
	var gaps []v1alpha1.Period
	for _, book := range books {
		own := r.query.Gaps(book)
		counted := make([]bool, len(own))
		for line := range r.query.Lines(book, match) {
			group := r.grouper.OfPast(cluster, &line)
			if r.groups[group] == nil {
				r.groups[group] = &daySums{}
			}
			r.total.add(line.Days)
			r.groups[group].add(line.Days)
			for i, gap := range own {
				if line.During(own[i : i+1]) {
					counted[i] = true
					r.total.estimate(r.query, gap)
					r.groups[group].estimate(r.query, gap)
				}
			}
			if before := r.period.EvenedBefore; !line.EvenedBefore.IsZero() && (before == nil || line.EvenedBefore.After(before.Time)) {
				r.period.EvenedBefore = new(metav1.NewTime(line.EvenedBefore))
			}
		}
		for i, gap := range own {
			// An agent that is still down is news even where nothing was counted.
			if counted[i] || gap.To.Time.Equal(r.query.Now) {
				gaps = append(gaps, gap)
			}
		}
	}
	for _, gap := range ledger.Join(gaps) {
		r.period.Gaps = append(r.period.Gaps, explain.Gap{Context: cluster, From: gap.From, To: gap.To})
	}
}

func (d *daySums) add(days []ledger.Amounts) {
	if d.amounts == nil {
		d.amounts, d.estimated = make([]ledger.Amounts, len(days)), make([]bool, len(days))
	}
	for i := range days {
		d.amounts[i].Add(days[i])
	}
}

func (d *daySums) estimate(query ledger.Query, gap v1alpha1.Period) {
	for i := query.Index(gap.From.Time); i <= query.Index(gap.To.Add(-time.Second)); i++ {
		d.estimated[i] = true
	}
}

func (d *daySums) realized(dates []time.Time) *explain.Realized {
	r := &explain.Realized{}
	if d == nil {
		return r
	}
	var total ledger.Amounts
	for i, amounts := range d.amounts {
		if total.Add(amounts); amounts != (ledger.Amounts{}) {
			r.Days = append(r.Days, explain.RealizedDay{Date: dates[i].Format(time.DateOnly), RealizedAmounts: summary.RealizedOf(amounts, d.estimated[i])})
		}
	}
	r.RealizedAmounts = summary.RealizedOf(total, slices.Contains(d.estimated, true))
	return r
}

// fill gives each group its amounts, adds the groups that only the ledger has, and puts the largest first.
func (r *realizedSum) fill(report *explain.Savings) {
	dates, past := r.query.Days(), maps.Clone(r.groups)
	for _, group := range report.Groups {
		delete(past, group.Group)
	}
	for group := range past {
		report.Groups = append(report.Groups, explain.SavingsGroup{Group: group})
	}
	for i := range report.Groups {
		report.Groups[i].Realized = r.groups[report.Groups[i].Group].realized(dates)
	}
	slices.SortFunc(report.Groups, func(a, b explain.SavingsGroup) int {
		return cmp.Or(cmp.Compare(b.Realized.Micros, a.Realized.Micros), cmp.Compare(b.Realized.CPUCoreHours, a.Realized.CPUCoreHours),
			cmp.Compare(a.Context, b.Context), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	report.Total.Realized, report.Period = r.total.realized(dates), &r.period
}
