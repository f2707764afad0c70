package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attuneledgers;attuneledgerarchives,verbs=list;create;update;delete

// archiveHeartbeat is how often the heartbeat goes to the archive. It bounds what is
// unknown of a namespace that is deleted while the agent is down.
const archiveHeartbeat = 6 * time.Hour

// copies holds the stored objects of one namespace's name. Each page is stored twice: in its
// namespace, for those who may read only that, and as an archive, which outlives it.
type copies struct {
	writer    client.Writer
	namespace string
	// writable is false once the namespace is being deleted.
	writable bool
	ledgers  []v1alpha1.AttuneLedger
	archives []v1alpha1.AttuneLedgerArchive
}

func readCopies(ctx context.Context, o *Options, namespace string, writable bool) (*copies, error) {
	var ledgers v1alpha1.AttuneLedgerList
	var archives v1alpha1.AttuneLedgerArchiveList
	if err := o.Live.List(ctx, &archives, gather.ArchivesOf(namespace)); err != nil {
		return nil, fmt.Errorf("list the archives: %w", err)
	}
	// The agent's Role may have gone with the namespace's other objects.
	if err := o.Live.List(ctx, &ledgers, client.InNamespace(namespace)); err != nil && writable {
		return nil, fmt.Errorf("list the pages: %w", err)
	}
	own, err := dropClones(ctx, o, ledgers.Items)
	return &copies{writer: o.Writer, namespace: namespace, writable: writable, ledgers: own, archives: archives.Items}, err
}

// dropClones deletes the pages whose history would otherwise count twice, and returns the rest.
func dropClones(ctx context.Context, o *Options, pages []v1alpha1.AttuneLedger) (own []v1alpha1.AttuneLedger, err error) {
	for i := range pages {
		var origin v1alpha1.AttuneLedgerArchiveList
		if from := pages[i].Spec.Namespace; from != pages[i].Namespace && from != "" {
			if err := o.Live.List(ctx, &origin, gather.ArchivesOf(from)); err != nil {
				return nil, fmt.Errorf("list the archives: %w", err)
			}
		}
		if !ledger.Cloned(&pages[i], origin.Items) {
			own = append(own, pages[i])
		} else if err := put(ctx, o.Writer, &pages[i], &ledger.Page{}); err != nil {
			return nil, err
		}
	}
	return own, nil
}

// books returns pages that may be changed, and leaves the copies as they are stored.
func (c *copies) books() ([]*ledger.Book, error) {
	books, err := ledger.Books(c.ledgers, c.archives)
	for _, book := range books {
		for i, page := range book.Pages {
			// Posting replaces an entry's lists and labels, and never changes them.
			own := *page
			own.Namespace, own.Entries, own.Gaps = book.Namespace, slices.Clone(page.Entries), slices.Clone(page.Gaps)
			book.Pages[i] = &own
		}
	}
	return books, err
}

func same(a, b *ledger.Page) bool { return a.NamespaceUID == b.NamespaceUID && a.Number == b.Number }

func (c *copies) archiveOf(page *ledger.Page) *v1alpha1.AttuneLedgerArchive {
	if i := slices.IndexFunc(c.archives, func(a v1alpha1.AttuneLedgerArchive) bool { return same(&a.Spec, page) }); i >= 0 {
		return &c.archives[i]
	}
	return nil
}

func (c *copies) ledgerOf(page *ledger.Page) *v1alpha1.AttuneLedger {
	if i := slices.IndexFunc(c.ledgers, func(l v1alpha1.AttuneLedger) bool { return same(&l.Spec, page) }); i >= 0 {
		return &c.ledgers[i]
	}
	return nil
}

// archive stores a page's archive, which is always written first.
func (c *copies) archive(ctx context.Context, page *ledger.Page) error {
	stored := c.archiveOf(page)
	if stored == nil {
		name := fmt.Sprintf("%s.%.8s.%d", c.namespace, page.NamespaceUID, page.Number)
		c.archives = append(c.archives, v1alpha1.AttuneLedgerArchive{ObjectMeta: metav1.ObjectMeta{Name: name}})
		stored = &c.archives[len(c.archives)-1]
	}
	metav1.SetMetaDataLabel(&stored.ObjectMeta, v1alpha1.LabelLedgerNamespace, c.namespace)
	if delete(stored.Labels, v1alpha1.LabelLedgerClosed); ledger.Closed(page) {
		stored.Labels[v1alpha1.LabelLedgerClosed] = page.ObservedAt.UTC().Format(time.DateOnly)
	}
	stored.Spec = *page.DeepCopy()
	return put(ctx, c.writer, stored, page)
}

func (c *copies) ledger(ctx context.Context, page *ledger.Page) error {
	stored := c.ledgerOf(page)
	if stored == nil {
		c.ledgers = append(c.ledgers, v1alpha1.AttuneLedger{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: fmt.Sprint("ledger-", page.Number)}})
		stored = &c.ledgers[len(c.ledgers)-1]
	}
	stored.Spec = *page.DeepCopy()
	return put(ctx, c.writer, stored, page)
}

// beat stores a heartbeat in one of the copies.
func (c *copies) beat(ctx context.Context, page *ledger.Page, current bool) error {
	if stored := c.archiveOf(page); !current || !c.writable || stored == nil || page.ObservedAt.Sub(stored.Spec.ObservedAt.Time) >= archiveHeartbeat {
		return c.archive(ctx, page)
	}
	return c.ledger(ctx, page)
}

// mend writes each copy that is missing or behind.
func (c *copies) mend(ctx context.Context, page *ledger.Page, current bool) error {
	if stored := c.archiveOf(page); stored == nil || stored.Spec.Revision < page.Revision {
		if err := c.archive(ctx, page); err != nil {
			return err
		}
	}
	if stored := c.ledgerOf(page); current && c.writable && (stored == nil || stored.Spec.Revision < page.Revision) {
		return c.ledger(ctx, page)
	}
	return nil
}

// put fails if the object has changed since it was read. A page with no entries is deleted.
func put(ctx context.Context, writer client.Writer, object client.Object, page *ledger.Page) (err error) {
	switch version := object.GetResourceVersion(); {
	case len(page.Entries) == 0 && version == "":
	case len(page.Entries) == 0:
		err = client.IgnoreNotFound(writer.Delete(ctx, object, client.Preconditions{ResourceVersion: &version}))
	case version == "":
		err = writer.Create(ctx, object)
	default:
		err = writer.Update(ctx, object)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", object.GetName(), err)
	}
	return nil
}
