package ledger_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

func helmLabels(name string, team int) map[string]string {
	return map[string]string{
		"team": fmt.Sprint("team-", team), "app.kubernetes.io/name": name, "app.kubernetes.io/instance": name,
		"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": name + "-1.2.3",
	}
}

// live changes each workload's rate every day, and returns the core-hours freed by day in UTC.
func (o *office) live(workloads, days, storeEvery int, note func(i int, r ledger.Rates), most int64) map[time.Time]float64 {
	random, freed := rand.New(rand.NewPCG(1, 2)), map[time.Time]float64{}
	o.now = start.Truncate(day)
	for d := range days {
		midnight := o.now
		for i := range workloads {
			millicores := 1 + random.Int64N(most)
			r := rate(millicores)
			r.Added = rate(-random.Int64N(most) - 1).Added
			note(i, r)
			freed[midnight] += float64(millicores) / 1000 * 24
		}
		if (d+1)%storeEvery == 0 {
			o.store()
		}
		o.now = midnight.Add(day)
	}
	o.store()
	return freed
}

func TestThirteenMonthsOfAFullPageKeepEachMonthsTotalAndTheLastWeeksByDay(t *testing.T) {
	o := newOffice(t)
	freed := o.live(20, 480, 20, func(i int, r ledger.Rates) { o.note(fmt.Sprint("w", i), r, helmLabels(fmt.Sprint("w", i), i%3)) }, 20_000)
	query := ledger.NewQuery(time.Time{}, o.now)
	got, months, wantMonths := make([]float64, len(query.Days())), map[string]float64{}, map[string]float64{}
	var evenedBefore time.Time
	for line := range query.Lines(o.book(), ledger.All) {
		evenedBefore = line.EvenedBefore
		for i, amounts := range line.Days {
			got[i] += amounts.Freed.CoreHours
		}
	}
	if first := query.Days()[0]; len(o.pages) != 1 || !first.Equal(o.now.AddDate(0, -13, 0).Truncate(day)) || o.now.Sub(evenedBefore) < 31*day {
		t.Errorf("%d pages keep from %s, and single days from %s until %s", len(o.pages), first, evenedBefore, o.now)
	}
	for i, on := range query.Days()[:len(got)-1] {
		months[on.Format("2006-01")] += got[i]
		wantMonths[on.Format("2006-01")] += freed[on]
		if !on.Before(evenedBefore) {
			wantNear(t, on.Format(time.DateOnly), got[i], freed[on], 1e-9)
		}
	}
	// The oldest month is partly expired, and so is a share of its mean.
	delete(wantMonths, query.Days()[0].Format("2006-01"))
	for month, want := range wantMonths {
		wantNear(t, month, months[month], want, 1e-9)
	}
}

func TestTheLongestNamesAndLabelsAndTheLargestAmountsFit(t *testing.T) {
	o, labels := newOffice(t), map[string]string{"team": "pay"}
	for i := range 300 {
		labels[fmt.Sprintf("example.com/%03d", i)] = strings.Repeat("v", 1+i%63)
	}
	long := strings.Repeat("n", 250)
	o.live(20, 420, 140, func(i int, r ledger.Rates) {
		w := ledger.Workload{Record: fmt.Sprint(long[:60], i), Kind: v1alpha1.WorkloadKind(long + long[:60]), Name: fmt.Sprint(long, i), Policy: long, Labels: labels}
		o.exists[w.Record] = true
		o.journal.Note(w, r, o.now)
		o.note(fmt.Sprint(long[:50], o.now.Unix(), i), r, labels)
		o.pass(time.Second)
		o.end(fmt.Sprint(long[:50], o.now.Unix()-1, i))
	}, 50_000_000)
	if line := o.lines(start)[0]; line.Labels["team"] != "pay" {
		t.Errorf("the labels kept are %v", line.Labels)
	}
}

func TestTenThousandWorkloadsInANamespaceTakeAPageFor20(t *testing.T) {
	o := newOffice(t)
	for i := range 10_000 {
		o.note(fmt.Sprint("w", i), rate(100), helmLabels(fmt.Sprint("w", i), i%20))
	}
	o.store()
	o.pass(time.Hour - time.Second)
	o.note("w5000", rate(200), helmLabels("w5000", 0))
	wantAmount(t, "freed", o.total(start).Freed, 1000, 1e-6)
	if o.store(); len(o.pages) != 500 || o.writes != 501 {
		t.Errorf("there are %d pages after %d writes, want 500 and one write more", len(o.pages), o.writes)
	}
}

func TestChurningNamesKeepTheirTeamsTotalsInOnePage(t *testing.T) {
	o, want := newOffice(t), map[string]float64{}
	for i := range 12_000 {
		name, team := fmt.Sprint("job-", i), i%7*(i%3)
		o.note(name, rate(int64(100+team)), helmLabels(name, team))
		o.pass(45 * time.Minute)
		o.end(name)
		want[fmt.Sprint("team-", team)] += float64(100+team) / 1000 * 0.75
		if i%150 == 0 {
			o.store()
		}
	}
	o.store()
	got, named := map[string]float64{}, false
	for _, line := range o.lines(start) {
		got[line.Labels["team"]] += line.Total.Freed.CoreHours
		named = named || line.Name == "job-11999"
		if line.Policy != "all" {
			t.Errorf("an entry lost its policy: %+v", line.Labels)
		}
	}
	for team := range want {
		wantNear(t, team, got[team], want[team], 1e-9)
	}
	if len(o.pages) != 1 || !named || !o.journal.Empty() {
		t.Errorf("%d pages; the newest has its name: %t; the journal is empty: %t", len(o.pages), named, o.journal.Empty())
	}

	o.pass(14 * 31 * day)
	if o.store(); len(o.pages) != 0 {
		t.Errorf("%d pages outlive all their amounts", len(o.pages))
	}
}

func TestOnePageTakesOverAnyNumberOfDeletedNamespaces(t *testing.T) {
	shared, want := &ledger.Page{}, map[string]float64{}
	var now time.Time
	for batch := range 30 {
		var archives []v1alpha1.AttuneLedgerArchive
		for i := batch * 50; i < (batch+1)*50; i++ {
			o := newOffice(t)
			o.pass(time.Duration(i) * 5 * time.Hour)
			o.note("web", rate(1000), map[string]string{"app": "web"})
			o.pass(3 * time.Hour)
			o.end("web")
			o.store()
			page, team := o.book().Pages[0], fmt.Sprint("team-", i%5)
			page.Namespace, page.NamespaceLabels = fmt.Sprint("preview-", i), map[string]string{"team": team, "kubernetes.io/metadata.name": fmt.Sprint("preview-", i)}
			archives = append(archives, v1alpha1.AttuneLedgerArchive{Spec: *page})
			archives[len(archives)-1].UID, want[team], now = types.UID(page.Namespace), want[team]+3, o.now
		}
		ledger.Absorb(shared, archives, now)
		if encoded, _ := json.Marshal(shared); len(encoded) > maxSpecBytes || len(shared.Absorbed) != 50 {
			t.Fatalf("the page has %d bytes, and names %d archives", len(encoded), len(shared.Absorbed))
		}
	}
	got := map[string]float64{}
	for _, line := range slices.Collect(ledger.NewQuery(start, now).Lines(&ledger.Book{Pages: []*ledger.Page{shared}}, ledger.All)) {
		got[line.Labels["team"]] += line.Total.Freed.CoreHours
	}
	for team := range want {
		wantNear(t, team, got[team], want[team], 1e-9)
	}
}

// BenchmarkPost changes every workload of a namespace of 1,000, with 13 months of days.
func BenchmarkPost(b *testing.B) {
	o := newOffice(b)
	note := func(i int, r ledger.Rates) { o.note(fmt.Sprint("w", i), r, helmLabels(fmt.Sprint("w", i), i%20)) }
	o.live(1000, 400, 50, note, 20_000)
	stored := 0
	for _, page := range o.pages {
		stored += len(page)
	}
	for n := int64(1); b.Loop(); n++ {
		for i := range 1000 {
			note(i, rate(n))
		}
		o.store()
	}
	b.ReportMetric(float64(stored)/1000, "stored-B/workload")
}
