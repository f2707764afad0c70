package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestASweepThatKeepsFailingNeverChangesTheTotal(t *testing.T) {
	const namespaces, most = 130, 10
	now, scheme := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	builder := fake.NewClientBuilder().WithScheme(scheme)
	for i := range namespaces + 1 {
		at := metav1.NewTime(now.Add(-time.Duration(i+1) * 24 * time.Hour))
		if i == namespaces {
			at.Time = now.AddDate(0, -14, 0)
		}
		name := fmt.Sprint("preview-", i)
		builder.WithObjects(&v1alpha1.AttuneLedgerArchive{
			ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Labels: map[string]string{v1alpha1.LabelLedgerClosed: at.Format(time.DateOnly)}},
			Spec: ledger.Page{Format: 1, Namespace: name, NamespaceDeleted: true, ObservedAt: at, Entries: []v1alpha1.LedgerEntry{{
				Record: "web", Ended: true, Start: at, Since: at, Days: []int64{1}, Freed: v1alpha1.LedgerAmounts{MillicoreSeconds: []int64{3_600_000}},
			}}},
		})
	}
	deletes := 0
	api := builder.WithInterceptorFuncs(interceptor.Funcs{Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
		if deletes++; deletes%17 == 0 {
			return errors.New("injected failure")
		}
		return c.Delete(ctx, o, opts...)
	}}).Build()

	for failure := errors.New("not swept yet"); failure != nil; {
		failure = sweep(t.Context(), api, api, most, now)
		read, err := gather.ReadLedger(t.Context(), api, "")
		var total ledger.Amounts
		for _, book := range read.Books {
			for line := range ledger.NewQuery(time.Time{}, now).Lines(book, ledger.All) {
				total.Add(line.Total)
			}
		}
		if err != nil || math.Abs(total.Freed.CoreHours-namespaces) > 1e-9 {
			t.Fatalf("after %d deletes there are %v core-hours (%v), want %d", deletes, total.Freed.CoreHours, err, namespaces)
		}
	}
	var left v1alpha1.AttuneLedgerArchiveList
	if err := api.List(t.Context(), &left); err != nil || len(left.Items) != most {
		t.Errorf("%d archives are left (%v), want %d", len(left.Items), err, most)
	}
}
