package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// pageWorkloads is how many existing workloads share a page. Deleted ones take no
// place, so a namespace's pages are bounded by the most workloads that it has had at once.
const pageWorkloads = 20

// Posting is what the agent knows of a namespace.
type Posting struct {
	Now      time.Time
	Accounts []Account
	// Exists reports whether there is a record of that name.
	Exists func(record string) bool
	// Labels are the namespace's. Nil keeps the stored ones.
	Labels  map[string]string
	Deleted bool
	// Unseen runs from the book's last write by an earlier agent to this one's start.
	// It is zero for a book that was not open then, and once this agent has stored all that it found.
	Unseen v1alpha1.Period
}

// Edit is a page to store. One with no entries is to be deleted.
type Edit struct {
	Page *Page
	// Accounts are those whose changes it has taken in.
	Accounts []Account
	// Heartbeat is set if no entry has changed, so that one copy will do.
	Heartbeat bool
}

// poster posts to one book.
type poster struct {
	*Posting

	book *Book
	// places holds each record's entry: the one that has not ended, or else the newest.
	places map[string]place
	counts map[*Page]int
	edits  map[*Page]*Edit
	// estimated is set once the time of a change had to be guessed.
	estimated bool
}

type place struct {
	page  *Page
	index int
}

func (at place) entry() *v1alpha1.LedgerEntry { return &at.page.Entries[at.index] }

// Post takes changes into the book, and returns the pages to store. Each is whole in itself,
// so any of the writes may fail. To post the same changes again does nothing.
func (b *Book) Post(posting Posting) (edits []Edit) {
	posting.Now = posting.Now.Truncate(time.Second)
	p := &poster{Posting: &posting, book: b, places: map[string]place{}, counts: map[*Page]int{}, edits: map[*Page]*Edit{}}
	observedAt, labels := b.ObservedAt(), b.newest().NamespaceLabels
	if posting.Labels != nil {
		labels = shortest(posting.Labels)
	}
	p.index()
	p.postAccounts(observedAt)
	for _, page := range b.Pages {
		if page.NamespaceDeleted != p.Deleted || p.counts[page] == 0 && expired(page, p.Now) {
			p.edit(page)
		}
	}
	if len(p.edits) == 0 && b.Open() && p.Now.Sub(observedAt) >= Heartbeat {
		p.edit(b.Pages[0]).Heartbeat = true
	}
	for _, page := range b.Pages {
		if edit := p.edits[page]; edit != nil {
			page.NamespaceLabels = labels
			p.finish(edit)
			edits = append(edits, *edit)
		}
	}
	return edits
}

func (p *poster) index() {
	for _, page := range p.book.Pages {
		p.counts[page] = present(page)
		for i := range page.Entries {
			e := &page.Entries[i]
			if other, found := p.places[e.Record]; e.Merged == 0 && (!found || other.entry().Ended && (!e.Ended || e.Since.After(other.entry().Since.Time))) {
				p.places[e.Record] = place{page, i}
			}
		}
	}
}

// postAccounts ends entries first, so that new ones can have their places.
func (p *poster) postAccounts(observedAt time.Time) {
	known := map[string]bool{}
	for i := range p.Accounts {
		known[p.Accounts[i].Record] = true
	}
	for record, at := range p.places {
		if e := at.entry(); !e.Ended && !known[record] && !p.Exists(record) {
			// It went while no agent ran, or had no rate.
			gone := Account{Ended: true, Changes: []Change{{At: later(observedAt, p.Unseen.To.Time), Found: true}}}
			p.apply(at, &gone)
		}
	}
	for _, ended := range []bool{true, false} {
		for i := range p.Accounts {
			if a := &p.Accounts[i]; a.Ended == ended {
				p.post(a)
			}
		}
	}
}

func (p *poster) post(a *Account) {
	at, found := p.places[a.Record]
	if !found || at.entry().Ended && !a.Ended && p.counts[at.page] >= pageWorkloads {
		var since metav1.Time
		if found {
			since = at.entry().Since
		}
		if !slices.ContainsFunc(a.Changes, func(c Change) bool { return c.Rate != Rates{} }) {
			return
		}
		page := p.pageFor(a)
		page.Entries = append(page.Entries, v1alpha1.LedgerEntry{Record: a.Record, Ended: true, Since: since})
		at = place{page, len(page.Entries) - 1}
		p.edit(page)
	}
	e := at.entry()
	p.apply(at, a)
	policy, labels := cmp.Or(a.Policy, e.Policy), e.Labels
	if a.Labels != nil {
		labels = shortest(a.Labels)
	}
	if e.Kind != a.Kind || e.Name != a.Name || e.Policy != policy || !maps.Equal(e.Labels, labels) {
		e.Kind, e.Name, e.Policy, e.Labels = a.Kind, a.Name, policy, labels
		p.edit(at.page)
	}
	if edit := p.edits[at.page]; edit != nil {
		edit.Accounts = append(edit.Accounts, *a)
	}
}

// pageFor returns the first page with room, or a new one.
func (p *poster) pageFor(a *Account) *Page {
	b, number := p.book, int32(0)
	for _, page := range b.Pages {
		if a.Ended || p.counts[page] < pageWorkloads {
			return page
		}
		number = page.Number + 1
	}
	page := &Page{Namespace: b.Namespace, NamespaceUID: b.UID, Number: number}
	b.Pages = append(b.Pages, page)
	return page
}

// apply settles the entry's old rate up to each change.
func (p *poster) apply(at place, a *Account) {
	e := at.entry()
	var accrued days
	changed := e.Ended != a.Ended
	for i, c := range a.Changes {
		if c.Rate == e.Rate || c.At.Before(e.Since.Time) && i < len(a.Changes)-1 {
			continue
		}
		if c.Found && !p.Unseen.From.IsZero() && c.At.Sub(p.Unseen.To.Time) <= Settling {
			// The middle is off by the least.
			c.At, p.estimated = earlier(c.At, p.Unseen.From.Add(p.Unseen.To.Sub(p.Unseen.From.Time)/2).Truncate(time.Second)), true
		}
		c.At = later(c.At, e.Since.Time)
		if e.Start.IsZero() {
			e.Start = metav1.NewTime(c.At)
		}
		accrued.accrue(e.Rate, later(e.Since.Time, Oldest(p.Now)), c.At)
		e.Rate, e.Since, changed = c.Rate, metav1.NewTime(c.At), true
	}
	if !changed {
		return
	}
	if e.Start.IsZero() {
		e.Start = e.Since
	}
	accrued.addAll(kept(e, p.Now))
	accrued.store(e, grainOf(at.page))
	if e.Ended != a.Ended {
		if e.Ended = a.Ended; e.Ended {
			p.counts[at.page]--
		} else {
			p.counts[at.page]++
		}
	}
	p.edit(at.page)
}

func (p *poster) edit(page *Page) *Edit {
	if p.edits[page] == nil {
		p.edits[page] = &Edit{Page: page}
	}
	return p.edits[page]
}

func (p *poster) finish(edit *Edit) {
	page := edit.Page
	// A restart between two heartbeats that finds nothing changed leaves no doubt.
	if unseen := p.Unseen.To.Sub(p.Unseen.From.Time); unseen > Heartbeat+lateness || unseen > 0 && p.estimated {
		page.Gaps = append(page.Gaps, p.Unseen)
	}
	page.Format, page.NamespaceDeleted, page.ObservedAt, page.Gaps = Format, p.Deleted, metav1.NewTime(p.Now), keptGaps(page.Gaps, p.Now)
	if !edit.Heartbeat {
		page.Revision++
		fit(page, p.Now)
	}
}

func expired(page *Page, now time.Time) bool {
	return !slices.ContainsFunc(page.Entries, func(e v1alpha1.LedgerEntry) bool { return e.Since.After(Oldest(now)) })
}

// Absorb moves the closed pages of deleted namespaces into one page that has no namespace.
func Absorb(into *Page, archives []v1alpha1.AttuneLedgerArchive, now time.Time) {
	into.Format, into.NamespaceDeleted, into.Absorbed = Format, true, nil
	into.Revision, into.ObservedAt = into.Revision+1, metav1.NewTime(now.Truncate(time.Second))
	for i := range archives {
		page := &archives[i].Spec
		for _, e := range page.Entries {
			labels := map[string]string{}
			maps.Copy(labels, page.NamespaceLabels)
			maps.Copy(labels, e.Labels)
			e.Namespace, e.Labels = page.Namespace, shortest(labels)
			into.Entries = append(into.Entries, e)
		}
		into.Absorbed, into.Gaps = append(into.Absorbed, archives[i].UID), append(into.Gaps, page.Gaps...)
		coarsen(into, grainOf(page))
	}
	into.Gaps = keptGaps(into.Gaps, now)
	fit(into, now)
}
