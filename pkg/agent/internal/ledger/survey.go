package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxClosed bounds the archives of deleted namespaces. Older ones share a page.
	maxClosed = 500
	// absorbedAtOnce keeps that page's list of them short.
	absorbedAtOnce = 50
	// sharedName cannot be a namespace's archive, whose name has dots.
	sharedName = "deleted-namespaces"
)

// surveyIfDue finds the namespaces that have a ledger, at the start and daily. Some have
// no record left to tell of it.
func (k *Keeper) surveyIfDue(ctx context.Context) {
	now := k.Clock.Now()
	if now.Before(k.surveyAt) || !k.Cache.HasSynced() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	k.surveyAt = now.Add(surveyPeriod)
	if err := k.survey(ctx, now); err != nil {
		// With nothing resized, a missing CRD or permission costs nothing. Otherwise the visits report it.
		log.FromContext(ctx).V(1).Info("Cannot survey the ledger's archives; will retry", "error", err.Error())
		k.surveyAt = now.Add(writeInterval)
	}
}

func (k *Keeper) survey(ctx context.Context, now time.Time) error {
	var all metav1.PartialObjectMetadataList
	all.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("AttuneLedgerArchiveList"))
	if err := k.Live.List(ctx, &all); err != nil {
		return fmt.Errorf("list the archives: %w", err)
	}
	closed := 0
	oldest := ledger.Oldest(now).Format(time.DateOnly)
	expired := false
	k.mu.Lock()
	for i := range all.Items {
		labels := all.Items[i].Labels
		if date := labels[v1alpha1.LabelLedgerClosed]; date != "" {
			closed, expired = closed+1, expired || date < oldest
		} else if name := labels[v1alpha1.LabelLedgerNamespace]; name != "" && k.Cache.Stores(name) {
			n := k.named(name)
			n.visitAt = cmp.Or(n.visitAt, now)
		}
	}
	k.mu.Unlock()
	if k.Sweeps && (expired || closed > maxClosed) {
		return sweep(ctx, k.Live, k.Writer, maxClosed, now)
	}
	return nil
}

// sweep deletes the closed archives that have expired, and has one page take over the oldest
// of the others. That page names them, so that they never count twice.
func sweep(ctx context.Context, reader client.Reader, writer client.Writer, most int, now time.Time) error {
	var list v1alpha1.AttuneLedgerArchiveList
	if err := reader.List(ctx, &list, client.HasLabels{v1alpha1.LabelLedgerClosed}); err != nil {
		return fmt.Errorf("list the closed archives: %w", err)
	}
	if _, err := ledger.Books(nil, list.Items); err != nil {
		return err
	}
	shared := v1alpha1.AttuneLedgerArchive{ObjectMeta: metav1.ObjectMeta{Name: sharedName}}
	var absorbed []types.UID
	if i := slices.IndexFunc(list.Items, func(a v1alpha1.AttuneLedgerArchive) bool { return a.Name == sharedName }); i >= 0 {
		absorbed = list.Items[i].Spec.Absorbed
	}
	var spent, rest []v1alpha1.AttuneLedgerArchive
	for _, archive := range list.Items {
		switch {
		case archive.Spec.ObservedAt.Time.Before(ledger.Oldest(now)) || slices.Contains(absorbed, archive.UID):
			spent = append(spent, archive)
		case archive.Name == sharedName:
			shared = archive
		default:
			rest = append(rest, archive)
		}
	}
	slices.SortStableFunc(rest, func(a, b v1alpha1.AttuneLedgerArchive) int { return a.Spec.ObservedAt.Compare(b.Spec.ObservedAt.Time) })
	for {
		for i := range spent {
			if err := put(ctx, writer, &spent[i], &ledger.Page{}); err != nil {
				return err
			}
		}
		if len(rest) < most {
			return nil
		}
		count := min(absorbedAtOnce, len(rest)-most+1)
		spent, rest = rest[:count], rest[count:]
		ledger.Absorb(&shared.Spec, spent, now)
		metav1.SetMetaDataLabel(&shared.ObjectMeta, v1alpha1.LabelLedgerClosed, now.UTC().Format(time.DateOnly))
		if err := put(ctx, writer, &shared, &shared.Spec); err != nil {
			return err
		}
	}
}
