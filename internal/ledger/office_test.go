package ledger_test

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

var start = time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)

const (
	day = 24 * time.Hour
	// maxSpecBytes leaves 3 KiB of the 100 for an object's metadata.
	maxSpecBytes = 97 << 10
)

// office stands for an agent and the API server, in one namespace. Pages go through JSON.
type office struct {
	t       testing.TB
	now     time.Time
	journal *ledger.Journal
	pages   map[int32][]byte
	exists  map[string]bool
	unseen  v1alpha1.Period
	writes  int
	// fail says whether a write is lost, or only its answer.
	fail func() (request, answer bool)
}

func newOffice(t testing.TB) *office {
	return &office{
		t: t, now: start, journal: &ledger.Journal{}, pages: map[int32][]byte{}, exists: map[string]bool{},
		fail: func() (bool, bool) { return false, false },
	}
}

// rate is so many millicores freed, or added if negative, each with 4Mi and 23 cents a month.
func rate(millicores int64) ledger.Rates {
	amount := max(millicores, -millicores)
	r := v1alpha1.LedgerRate{CPU: v1alpha1.Millicores(amount), Memory: v1alpha1.Bytes(4 * size.Mi * amount), MonthlyMicros: 23_000 * amount}
	if millicores < 0 {
		return ledger.Rates{Added: r}
	}
	return ledger.Rates{Freed: r}
}

func (o *office) note(name string, r ledger.Rates, labels map[string]string) {
	o.exists[name] = true
	o.journal.Note(ledger.Workload{Record: name, Kind: v1alpha1.KindDeployment, Name: name, Policy: "all", Labels: labels}, r, o.now)
}

func (o *office) end(name string) {
	delete(o.exists, name)
	o.journal.End(name, o.now)
}

func (o *office) pass(d time.Duration) { o.now = o.now.Add(d) }

func (o *office) book() *ledger.Book {
	o.t.Helper()
	book := &ledger.Book{Namespace: "shop", UID: "1"}
	for _, number := range slices.Sorted(maps.Keys(o.pages)) {
		page := &ledger.Page{}
		if err := json.Unmarshal(o.pages[number], page); err != nil {
			o.t.Fatal(err)
		}
		book.Pages = append(book.Pages, page)
	}
	return book
}

func (o *office) store() {
	o.t.Helper()
	o.pass(time.Second)
	accounts := o.journal.Accounts(o.now)
	posting := ledger.Posting{Now: o.now, Accounts: accounts, Unseen: o.unseen, Exists: func(name string) bool { return o.exists[name] }}
	for _, edit := range o.book().Post(posting) {
		request, answer := o.fail()
		if request {
			return
		}
		o.writes++
		encoded, err := json.Marshal(edit.Page)
		if err != nil || len(encoded) > maxSpecBytes {
			o.t.Fatalf("page %d has %d bytes: %v", edit.Page.Number, len(encoded), err)
		}
		if o.pages[edit.Page.Number] = encoded; len(edit.Page.Entries) == 0 {
			delete(o.pages, edit.Page.Number)
		}
		if answer {
			return
		}
		o.journal.Stored(edit.Accounts)
	}
	o.journal.Stored(accounts)
	o.unseen = v1alpha1.Period{}
}

// restart loses the journal, and lets time pass.
func (o *office) restart(down time.Duration) {
	o.pass(down)
	o.journal = &ledger.Journal{}
	o.unseen = v1alpha1.Period{From: metav1.NewTime(o.book().ObservedAt()), To: metav1.NewTime(o.now)}
}

func (o *office) lines(since time.Time) []ledger.Line {
	return slices.Collect(ledger.NewQuery(since, o.now).Lines(o.book(), ledger.All))
}

func (o *office) total(since time.Time) (total ledger.Amounts) {
	for _, line := range o.lines(since) {
		total.Add(line.Total)
	}
	return total
}

func wantNear(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance*math.Abs(want)+1e-6 {
		t.Errorf("%s: got %.4f, want %.4f", what, got, want)
	}
}

// wantAmount checks all three figures of so many core-hours at rate.
func wantAmount(t testing.TB, what string, got ledger.Amount, coreHours, tolerance float64) {
	t.Helper()
	wantNear(t, what+", core-hours", got.CoreHours, coreHours, tolerance)
	wantNear(t, what+", GiB-hours", got.GiBHours, coreHours*4000/1024, tolerance)
	wantNear(t, what+", micros", got.Micros, coreHours*23_000_000/730, max(tolerance, 1e-4))
}
