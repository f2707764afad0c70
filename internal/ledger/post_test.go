package ledger_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestARateCountsByDayFromWhenItChanged(t *testing.T) {
	o := newOffice(t)
	o.note("web", rate(2000), nil)
	o.pass(day)
	o.note("web", rate(-1000), nil)
	o.pass(day - time.Second)
	o.store()

	days := o.lines(start.Add(-day))[0].Days
	for i, want := range []struct{ freed, added float64 }{{0, 0}, {29, 0}, {19, 14.5}, {0, 9.5}} {
		wantAmount(t, fmt.Sprint("freed on day ", i), days[i].Freed, want.freed, 0)
		wantAmount(t, fmt.Sprint("added on day ", i), days[i].Added, want.added, 0)
	}
	wantAmount(t, "from within the first day", o.total(start.Add(4*time.Hour)).Freed, 40, 0)
	wantAmount(t, "the last hour", o.total(o.now.Add(-time.Hour)).Added, 1, 0)
}

func TestAWorkloadThatGoesBeforeItsFirstWriteKeepsItsLabels(t *testing.T) {
	o := newOffice(t)
	o.note("run", rate(6000), map[string]string{"team": "data"})
	o.pass(5 * time.Minute)
	o.note("run", ledger.Rates{}, nil)
	o.end("run")
	o.store()
	line := o.lines(start)[0]
	if wantAmount(t, "freed", line.Total.Freed, 0.5, 0); line.Labels["team"] != "data" {
		t.Errorf("its labels are %v", line.Labels)
	}
}

func TestAQuietNamespaceCostsAWriteAnHourAndAnUntouchedOneNone(t *testing.T) {
	quiet, untouched := newOffice(t), newOffice(t)
	for i := range 100 {
		quiet.note(fmt.Sprint("w", i), rate(500), nil)
		untouched.note(fmt.Sprint("w", i), ledger.Rates{}, nil)
	}
	quiet.store()
	quiet.writes = 0
	for range 48 {
		for _, o := range []*office{quiet, untouched} {
			o.pass(30*time.Minute - time.Second)
			o.store()
		}
	}
	if quiet.writes != 24 || untouched.writes != 0 || untouched.journal.Unstored() {
		t.Errorf("a day cost %d and %d writes, want 24 and 0", quiet.writes, untouched.writes)
	}
}

func TestWhatChangedWhileTheAgentWasDownIsEstimatedAndSaidToBe(t *testing.T) {
	for name, c := range map[string]struct {
		down      time.Duration
		found     func(*office)
		coreHours float64
		gaps      int
	}{
		"a restart that finds the same":     {20 * time.Minute, func(o *office) { o.note("web", rate(3000), nil) }, 1, 0},
		"a restart that finds another rate": {20 * time.Minute, func(o *office) { o.note("web", rate(6000), nil) }, 1.5, 1},
		"a long outage that finds the same": {10 * time.Hour, func(o *office) { o.note("web", rate(3000), nil) }, 30, 1},
		"the pods are back at the original": {10 * time.Hour, func(o *office) { o.note("web", ledger.Rates{}, nil) }, 15, 1},
		"the workload is gone":              {10 * time.Hour, func(o *office) { o.end("web") }, 15, 1},
		"its record is not read yet":        {10 * time.Hour, func(*office) {}, 30, 1},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			o.note("web", rate(3000), nil)
			o.store()
			o.restart(c.down)
			c.found(o)
			o.store()
			wantAmount(t, "freed", o.total(start).Freed, c.coreHours, 0.005)
			if gaps := ledger.NewQuery(start, o.now).Gaps(o.book()); len(gaps) != c.gaps || c.gaps == 0 && o.writes != 1 {
				t.Errorf("got the gaps %v after %d writes, want %d", gaps, o.writes, c.gaps)
			}
		})
	}
}

func TestARateThatNoAgentConfirmsCountsForADay(t *testing.T) {
	o := newOffice(t)
	o.note("web", rate(1000), nil)
	o.store()
	o.pass(2 * time.Hour)
	if gaps := ledger.NewQuery(start, o.now).Gaps(o.book()); len(gaps) != 0 {
		t.Errorf("one missed heartbeat gives the gaps %v", gaps)
	}
	o.pass(90 * day)
	wantAmount(t, "freed", o.total(start).Freed, 24, 0.001)
	if gaps := ledger.NewQuery(start, o.now).Gaps(o.book()); len(gaps) != 1 || !gaps[0].To.Time.Equal(o.now) {
		t.Errorf("got the gaps %v, want one until now", gaps)
	}
}

// The reference is a sum of rate times length, which shares no code with the ledger.
func TestRandomHistoriesAddUpWhicheverWritesFail(t *testing.T) {
	for seed := range uint64(12) {
		random, o := rand.New(rand.NewPCG(seed, 1)), newOffice(t)
		o.fail = func() (bool, bool) { return random.IntN(6) == 0, random.IntN(6) == 0 }
		rates, freed, added := map[string]int64{}, map[string]float64{}, map[string]float64{}
		pass := func(d time.Duration) {
			for name, r := range rates {
				freed[name] += float64(max(r, 0)) / 1000 * d.Hours()
				added[name] += float64(max(-r, 0)) / 1000 * d.Hours()
			}
			o.pass(d)
		}
		store := func() { pass(time.Second); o.pass(-time.Second); o.store() }
		for range 1500 {
			switch name := fmt.Sprint("w", random.IntN(1+int(seed)*6)); random.IntN(40) {
			case 0:
				store()
			case 1, 2, 3, 4, 5, 6:
				delete(rates, name)
				o.end(name)
			default:
				rates[name] = []int64{0, 10, 250, 4000, -700}[random.IntN(5)]
				o.note(name, rate(rates[name]), map[string]string{"app": name})
			}
			pass([]time.Duration{0, time.Second, time.Minute, 2 * time.Hour}[random.IntN(4)])
		}
		o.fail = func() (bool, bool) { return false, false }
		store()

		got := map[string]ledger.Amounts{}
		for _, line := range o.lines(start) {
			sum := got[line.Name]
			sum.Add(line.Total)
			got[line.Name] = sum
		}
		var all float64
		for name := range freed {
			wantAmount(t, fmt.Sprint("seed ", seed, ": freed by ", name), got[name].Freed, freed[name], 1e-3)
			wantAmount(t, fmt.Sprint("seed ", seed, ": added by ", name), got[name].Added, added[name], 1e-3)
			all += freed[name]
		}
		wantAmount(t, "the counters", o.journal.Counted(o.now).Freed, all, 1e-6)
		if o.journal.Unstored() {
			t.Errorf("seed %d: changes still wait", seed)
		}
	}
}

func TestChangesThatCannotBeStoredTakeBoundedMemoryAndKeepTheirTotal(t *testing.T) {
	o := newOffice(t)
	for i := range 6000 {
		o.note("web", rate(int64(1000+i%2*2000)), nil)
		o.pass(6 * time.Second)
	}
	if kept := len(o.journal.Accounts(o.now)[0].Changes); kept > 64 {
		t.Errorf("%d changes are kept", kept)
	}
	o.store()
	wantAmount(t, "freed", o.total(start).Freed, 20, 0.001)
}

func TestBooksTakeTheNewerCopyAndKeepNamesakesApart(t *testing.T) {
	page := func(namespace string, uid types.UID, revision int64) ledger.Page {
		return ledger.Page{Format: 1, Namespace: namespace, NamespaceUID: uid, Revision: revision}
	}
	books, err := ledger.Books([]v1alpha1.AttuneLedger{
		{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, Spec: page("shop", "new", 3)},
		{ObjectMeta: metav1.ObjectMeta{Namespace: "tenant"}, Spec: page("shop", "new", 9)},
	}, []v1alpha1.AttuneLedgerArchive{
		{Spec: page("shop", "new", 4)}, {Spec: page("shop", "old", 7)},
		{ObjectMeta: metav1.ObjectMeta{UID: "taken"}, Spec: page("preview", "gone", 1)}, {Spec: ledger.Page{Absorbed: []types.UID{"taken"}}},
	})
	var got []string
	for _, book := range books {
		for _, p := range book.Pages {
			got = append(got, fmt.Sprint(book.Namespace, "/", book.UID, "/", p.Revision))
		}
	}
	if want := []string{"//0", "shop/new/4", "shop/old/7"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestAPageOfFormat1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1.json")
	var stored v1alpha1.AttuneLedger
	if err = errors.Join(err, json.Unmarshal(data, &stored)); err != nil {
		t.Fatal(err)
	}
	books, err := ledger.Books([]v1alpha1.AttuneLedger{stored}, nil)
	if err != nil {
		t.Fatal(err)
	}
	query := ledger.NewQuery(start.Add(-day), time.Date(2026, 1, 9, 1, 0, 0, 0, time.UTC))
	lines := slices.Collect(query.Lines(books[0], ledger.All))
	wantAmount(t, "freed by web", lines[0].Total.Freed, 29+2*48+25, 0)
	wantAmount(t, "added by the deleted ones", lines[1].Total.Added, 2, 0)
	if len(query.Gaps(books[0])) != 1 || lines[0].Labels["team"] != "pay" || lines[1].NamespaceLabels["team"] != "shop" {
		t.Errorf("got %+v", lines)
	}

	stored.Spec.Format++
	if _, err := ledger.Books([]v1alpha1.AttuneLedger{stored}, nil); err == nil {
		t.Error("a page of a later format was read")
	}
}

func TestADamagedEntryCostsNeitherAPanicNorTime(t *testing.T) {
	for _, days := range [][]int64{{-3, 1}, {0}, {1 << 62, 1 << 62}, {1, 1, 1}} {
		entry := v1alpha1.LedgerEntry{Record: "web", Start: metav1.NewTime(start), Days: days, Rate: rate(1000), Freed: v1alpha1.LedgerAmounts{Micros: []int64{-5}}}
		book := &ledger.Book{Pages: []*ledger.Page{{Entries: []v1alpha1.LedgerEntry{entry}}}}
		book.Post(ledger.Posting{Now: start, Exists: func(string) bool { return false }})
		if lines := slices.Collect(ledger.NewQuery(time.Time{}, start).Lines(book, ledger.All)); len(lines) > 0 {
			t.Errorf("days %v give %+v", days, lines[0].Total)
		}
	}
}

func TestANamespaceThatIsRestoredBesideItselfCountsOnce(t *testing.T) {
	page := ledger.Page{Namespace: "shop", NamespaceUID: "first"}
	restored := []v1alpha1.AttuneLedger{{ObjectMeta: metav1.ObjectMeta{Namespace: "shop-copy"}, Spec: page}}
	for want, archives := range map[string][]v1alpha1.AttuneLedgerArchive{"shop": {{Spec: page}}, "shop-copy": nil} {
		if books, err := ledger.Books(restored, archives); err != nil || len(books) != 1 || books[0].Namespace != want {
			t.Errorf("got %d books (%v), want only that of %s", len(books), err, want)
		}
	}
}

func FuzzAStoredPageIsPostedToAndRead(f *testing.F) {
	data, err := os.ReadFile("testdata/format-1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var stored v1alpha1.AttuneLedger
		if json.Unmarshal(data, &stored) != nil {
			return
		}
		books, _ := ledger.Books([]v1alpha1.AttuneLedger{stored}, nil)
		for _, book := range books {
			book.Post(ledger.Posting{Now: start, Exists: func(string) bool { return true }})
			if lines := slices.Collect(ledger.NewQuery(time.Time{}, start).Lines(book, ledger.All)); len(lines) > len(stored.Spec.Entries) {
				t.Errorf("%d entries give %d lines", len(stored.Spec.Entries), len(lines))
			}
		}
	})
}
