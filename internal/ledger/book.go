package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// Heartbeat is the time between the writes of a namespace in which nothing changes.
	Heartbeat = time.Hour
	// Settling is how long a new agent may take to see every workload.
	Settling = 10 * time.Minute
	// lateness is what a heartbeat may take beyond that.
	lateness = 10 * time.Minute
	// staleAfter allows for a reader of one copy, which misses the other's heartbeats.
	staleAfter = 2*Heartbeat + lateness
	maxGaps    = 48
)

// Page is one stored object's content.
type Page = v1alpha1.LedgerPage

// Book is the ledger of one namespace. A deleted one's namesake has another.
type Book struct {
	Namespace string
	UID       types.UID
	// Pages holds the newer copy of each page, by number.
	Pages []*Page
}

// FormatError is a page that a later release wrote.
type FormatError struct {
	Namespace string
	Format    int32
}

func (e *FormatError) Error() string {
	return fmt.Sprintf("the ledger of namespace %q has format %d, and this release knows only format %d", e.Namespace, e.Format, Format)
}

// Cloned reports whether a page came with a backup that was restored under another name, beside the book that it is from.
func Cloned(page *v1alpha1.AttuneLedger, archives []v1alpha1.AttuneLedgerArchive) bool {
	return page.Spec.Namespace != page.Namespace && slices.ContainsFunc(archives, func(a v1alpha1.AttuneLedgerArchive) bool {
		return a.Spec.Namespace == page.Spec.Namespace && a.Spec.NamespaceUID == page.Spec.NamespaceUID
	})
}

// Books sorts both copies of the pages into books, by namespace. They share memory with the objects.
func Books(ledgers []v1alpha1.AttuneLedger, archives []v1alpha1.AttuneLedgerArchive) ([]*Book, error) {
	absorbed := sets.New[types.UID]()
	for i := range archives {
		absorbed.Insert(archives[i].Spec.Absorbed...)
	}
	type owned struct {
		namespace string
		*Page
	}
	var pages []owned
	for i := range ledgers {
		// Whatever it says, a page speaks only for the namespace that it is in.
		if !Cloned(&ledgers[i], archives) {
			pages = append(pages, owned{ledgers[i].Namespace, &ledgers[i].Spec})
		}
	}
	for i := range archives {
		if !absorbed.Has(archives[i].UID) {
			pages = append(pages, owned{archives[i].Spec.Namespace, &archives[i].Spec})
		}
	}
	slices.SortStableFunc(pages, func(a, b owned) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.NamespaceUID, b.NamespaceUID), cmp.Compare(a.Number, b.Number),
			cmp.Compare(b.Revision, a.Revision), b.ObservedAt.Compare(a.ObservedAt.Time))
	})
	var books []*Book
	for i, page := range pages {
		switch {
		case page.Format > Format:
			return nil, &FormatError{page.namespace, page.Format}
		case i == 0 || pages[i-1].namespace != page.namespace || pages[i-1].NamespaceUID != page.NamespaceUID:
			books = append(books, &Book{Namespace: page.namespace, UID: page.NamespaceUID, Pages: []*Page{page.Page}})
		case pages[i-1].Number != page.Number:
			books[len(books)-1].Pages = append(books[len(books)-1].Pages, page.Page)
		}
	}
	return books, nil
}

// newest returns the page that was written last, or an empty one.
func (b *Book) newest() *Page {
	if len(b.Pages) == 0 {
		return &Page{}
	}
	return slices.MaxFunc(b.Pages, func(a, b *Page) int { return a.ObservedAt.Compare(b.ObservedAt.Time) })
}

// ObservedAt returns when an agent last found the rates to hold.
func (b *Book) ObservedAt() time.Time { return b.newest().ObservedAt.Time }

// Open reports whether one of its workloads still exists, so that its amounts can grow.
func (b *Book) Open() bool {
	return slices.ContainsFunc(b.Pages, func(p *Page) bool { return present(p) > 0 })
}

// Stale reports whether no agent keeps it any more.
func (b *Book) Stale(now time.Time) bool { return b.Open() && now.Sub(b.ObservedAt()) > staleAfter }

// Closed reports whether nothing more can be added to a page.
func Closed(page *Page) bool { return page.NamespaceDeleted && present(page) == 0 }

// present counts the entries whose record exists.
func present(page *Page) (count int) {
	for i := range page.Entries {
		if !page.Entries[i].Ended {
			count++
		}
	}
	return count
}

// Join sorts periods, and joins those that overlap.
func Join(periods []v1alpha1.Period) (joined []v1alpha1.Period) {
	for _, p := range slices.SortedFunc(slices.Values(periods), func(a, b v1alpha1.Period) int { return a.From.Compare(b.From.Time) }) {
		if last := len(joined) - 1; last >= 0 && !p.From.After(joined[last].To.Time) {
			joined[last].To = metav1.NewTime(later(joined[last].To.Time, p.To.Time))
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

// keptGaps drops the gaps that have expired. Of too many it joins the nearest, so that none is hidden.
func keptGaps(gaps []v1alpha1.Period, now time.Time) []v1alpha1.Period {
	gaps = slices.DeleteFunc(Join(gaps), func(p v1alpha1.Period) bool { return p.To.Time.Before(Oldest(now)) })
	apart := func(i int) time.Duration { return gaps[i+1].From.Sub(gaps[i].To.Time) }
	for len(gaps) > maxGaps {
		at := 0
		for i := range len(gaps) - 1 {
			if apart(i) < apart(at) {
				at = i
			}
		}
		gaps[at].To = gaps[at+1].To
		gaps = slices.Delete(gaps, at+1, at+2)
	}
	return gaps
}
