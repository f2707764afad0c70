package gather

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ArchivesOf selects the ledger's archives of a namespace, or all for "".
func ArchivesOf(namespace string) client.ListOption {
	if namespace == "" {
		return &client.ListOptions{}
	}
	return client.MatchingLabels{v1alpha1.LabelLedgerNamespace: namespace}
}

// Ledger is the books of a namespace, or of all.
type Ledger struct {
	Books []*ledger.Book
	// Unarchived says why the archives are left out, and with them the deleted namespaces.
	// It is the usual case for someone who may read only their own namespace.
	Unarchived error
}

// ReadLedger reads both copies of the ledger of a namespace, or of all for "".
func ReadLedger(ctx context.Context, reader client.Reader, namespace string) (read Ledger, err error) {
	var ledgers v1alpha1.AttuneLedgerList
	var archives v1alpha1.AttuneLedgerArchiveList
	g := &Gatherer{Reader: reader}
	g.together(
		func() { err = g.list(ctx, "AttuneLedgers", &ledgers, client.InNamespace(namespace)) },
		func() { read.Unarchived = g.list(ctx, "AttuneLedgerArchives", &archives, ArchivesOf(namespace)) },
	)
	if err == nil {
		read.Books, err = ledger.Books(ledgers.Items, archives.Items)
	}
	return read, err
}
