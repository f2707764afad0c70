package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

// visit brings the books of one namespace's name up to date.
type visit struct {
	*Keeper
	*namespace

	name string
	now  time.Time
	// present is nil once the namespace is gone.
	present *corev1.Namespace
	copies  *copies
	wrote   bool
	// next is when a heartbeat is due.
	next time.Time
}

// doubt is a write that failed, and may have been stored all the same.
type doubt struct {
	page     *ledger.Page
	journal  *journal
	accounts []ledger.Account
}

// source is what one book is posted from.
type source struct {
	journal  *journal
	accounts []ledger.Account
	labels   map[string]string
}

func (v *visit) run(ctx context.Context) (err error) {
	v.present = &corev1.Namespace{}
	if err := v.Cache.Get(ctx, client.ObjectKey{Name: v.name}, v.present); apierrors.IsNotFound(err) {
		v.present = nil
	} else if err != nil {
		return fmt.Errorf("read the namespace: %w", err)
	}
	if v.copies, err = readCopies(ctx, &v.Options, v.name, v.present != nil && v.present.DeletionTimestamp == nil); err != nil {
		return err
	}
	books, err := v.copies.books()
	if err != nil {
		return err
	}
	sources := v.sources()
	for uid := range sources {
		if !slices.ContainsFunc(books, func(b *ledger.Book) bool { return b.UID == uid }) {
			books = append(books, &ledger.Book{Namespace: v.name, UID: uid})
		}
	}
	v.noteUnseen(books)
	for _, book := range books {
		if err := v.post(ctx, book, sources[book.UID]); err != nil {
			return err
		}
		if book.Open() {
			v.next = book.ObservedAt().Add(ledger.Heartbeat)
		}
	}
	v.settled = v.now.Sub(v.startedAt) > ledger.Settling
	return nil
}

// current returns the UID of the present namespace's book. A namespace that was restored
// from a backup goes on with the pages that came back with it.
func (v *visit) current() types.UID {
	if v.present == nil {
		return ""
	}
	if len(v.copies.ledgers) > 0 {
		return v.copies.ledgers[0].Spec.NamespaceUID
	}
	return v.present.UID
}

// sources takes what waits in the journals, by book.
func (v *visit) sources() map[types.UID]source {
	v.mu.Lock()
	defer v.mu.Unlock()
	if d := v.doubt; d != nil {
		if stored := v.copies.archiveOf(d.page); stored != nil && stored.Spec.Revision == d.page.Revision && stored.Spec.ObservedAt.Equal(&d.page.ObservedAt) {
			d.journal.Stored(d.accounts)
		}
		v.doubt = nil
	}
	v.now = v.Clock.Now().Truncate(time.Second)
	sources := map[types.UID]source{}
	for uid, j := range v.journals {
		if v.present != nil && uid == v.present.UID {
			uid = v.current()
		} else if uid == v.current() {
			// The restored namespace has taken its book.
			j.Abandon(v.now)
			continue
		}
		sources[uid] = source{j, j.Accounts(v.now), j.labels}
	}
	return sources
}

func (v *visit) noteUnseen(books []*ledger.Book) {
	if v.unseen != nil {
		return
	}
	v.unseen = map[types.UID]v1alpha1.Period{}
	for _, book := range books {
		if last := book.ObservedAt(); book.Open() && last.Before(v.startedAt) {
			v.unseen[book.UID] = v1alpha1.Period{From: metav1.NewTime(last), To: metav1.NewTime(v.startedAt)}
		}
	}
}

func (v *visit) post(ctx context.Context, book *ledger.Book, from source) error {
	current := v.present != nil && book.UID == v.current()
	posting := ledger.Posting{
		Now: v.now, Accounts: from.accounts, Labels: from.labels, Deleted: !current,
		Exists: func(record string) bool {
			// One that cannot be read may well exist.
			return current && !apierrors.IsNotFound(v.Cache.Get(ctx, client.ObjectKey{Namespace: v.name, Name: record}, &v1alpha1.AttuneWorkload{}, client.UnsafeDisableDeepCopy))
		},
	}
	if current {
		posting.Labels = v.present.Labels
	}
	if !v.settled {
		posting.Unseen = v.unseen[book.UID]
	}
	edits := book.Post(posting)
	for _, edit := range edits {
		v.wrote = true
		if edit.Heartbeat {
			if err := v.copies.beat(ctx, edit.Page, current); err != nil {
				return err
			}
			continue
		}
		if err := v.copies.archive(ctx, edit.Page); err != nil {
			if from.journal != nil {
				v.doubt = &doubt{edit.Page, from.journal, edit.Accounts}
			}
			return err
		}
		v.stored(from.journal, edit.Accounts)
	}
	v.stored(from.journal, from.accounts)
	var failed error
	for _, page := range book.Pages {
		failed = cmp.Or(failed, v.copies.mend(ctx, page, current))
	}
	return failed
}

func (v *visit) stored(j *journal, accounts []ledger.Account) {
	if j != nil {
		v.mu.Lock()
		defer v.mu.Unlock()
		j.Stored(accounts)
	}
}
