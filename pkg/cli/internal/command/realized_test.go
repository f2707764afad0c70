package command

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
)

// account has so many cores freed, each with 2Gi, from so many days ago. Less than none is added.
func account(name, policy, team string, ended bool, daysAndCores ...float64) ledger.Account {
	a := ledger.Account{Workload: ledger.Workload{Record: "deployment-" + name, Kind: v1alpha1.KindDeployment, Name: name, Policy: policy}, Ended: ended}
	if team != "" {
		a.Labels = map[string]string{"team": team}
	}
	for i := 0; i < len(daysAndCores); i += 2 {
		cores := math.Abs(daysAndCores[i+1])
		rate := v1alpha1.LedgerRate{CPU: v1alpha1.Millicores(1000 * cores), Memory: v1alpha1.Bytes(2 * cores * float64(size.Gi)), MonthlyMicros: int64(cores * 39_000 * 730)}
		change := ledger.Change{At: testNow.Add(-time.Duration(daysAndCores[i] * float64(24*time.Hour))), Rate: ledger.Rates{Freed: rate}}
		if daysAndCores[i+1] < 0 {
			change.Rate = ledger.Rates{Added: rate}
		}
		a.Changes = append(a.Changes, change)
	}
	return a
}

func pageOf(namespace, team string, accounts ...ledger.Account) ledger.Page {
	book := &ledger.Book{Namespace: namespace, UID: "1"}
	return *book.Post(ledger.Posting{Now: testNow.Add(-time.Minute), Accounts: accounts, Labels: map[string]string{"team": team}})[0].Page
}

// thriftyShop has a deleted workload under a deleted policy, an outage and a deleted namespace.
func thriftyShop(t *testing.T) (*shop, *v1alpha1.AttuneLedger) {
	t.Helper()
	s := newShop(t)
	s.policy("checkout", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "checkout", policy: "checkout"}, v1alpha1.State{})
	own := &v1alpha1.AttuneLedger{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "ledger-0"}, Spec: pageOf("shop", "storefront",
		account("checkout", "checkout", "payments", false, 40, 10, 20, 30, 6, 20),
		account("legacy", "old", "", true, 25, 4, 15, 0), account("fraud", "checkout", "payments", false, 10, -2))}
	own.Spec.Gaps = []v1alpha1.Period{{From: *ago(8 * 24 * time.Hour), To: *ago(8*24*time.Hour - 5*time.Hour)}}
	archive := func(page ledger.Page) *v1alpha1.AttuneLedgerArchive {
		labels := map[string]string{v1alpha1.LabelLedgerNamespace: page.Namespace}
		return &v1alpha1.AttuneLedgerArchive{ObjectMeta: metav1.ObjectMeta{Name: page.Namespace + ".1.0", Labels: labels}, Spec: page}
	}
	s.objects = append(s.objects, own, archive(own.Spec), archive(pageOf("preview", "search", account("web", "all", "", true, 3, 8, 2, 0))))
	return s, own
}

func TestSavingsSinceReportsWhatWasReallyFreed(t *testing.T) {
	t.Parallel()
	s, _ := thriftyShop(t)
	abandoned, page := thriftyShop(t)
	abandoned.objects = abandoned.objects[:len(abandoned.objects)-2]
	page.Spec.ObservedAt, page.Spec.WeeklyBefore = *ago(3 * 24 * time.Hour), ago(31*24*time.Hour)
	newer, page := thriftyShop(t)
	page.Spec.Format++
	noArchives := interceptor.Funcs{List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
		if _, archives := list.(*v1alpha1.AttuneLedgerArchiveList); archives {
			return apierrors.NewForbidden(schema.GroupResource{Resource: "attuneledgerarchives"}, "", nil)
		}
		return c.List(ctx, list, opts...)
	}}
	runGolden(t, []goldenCase{
		{name: "realized/team", args: "savings -A --since 30d --by label:team", objects: s.objects, env: map[string]string{"COLUMNS": "90", "LANG": "C.UTF-8", "NO_COLOR": "1"}},
		{name: "realized/no-archives", args: "savings -A --since 2026-03-01 --by namespace -o csv", objects: s.objects, intercept: noArchives},
		{name: "realized/json", args: "savings deploy/checkout --since 36h -o json", objects: s.objects, intercept: noArchives},
		{name: "realized/policy", args: "savings checkout --since 30d --by workload -o markdown", objects: s.objects},
		{name: "realized/deleted-policy", args: "savings old --since 30d -o markdown", objects: s.objects},
		{name: "realized/selector", args: "savings -l team=payments --since 7d --by workload -o markdown", objects: s.objects},
		{name: "realized/unknown", args: "savings deploy/legcy --since 30d", objects: s.objects},
		{name: "realized/abandoned", args: "savings --since 500d", objects: abandoned.objects},
		{name: "realized/empty", args: "savings --since 30d", objects: newShop(t).objects},
		{name: "realized/future", args: "savings --since 2026-04-01", objects: s.objects},
		{name: "realized/no-unit", args: "savings --since 30", objects: s.objects},
		{name: "realized/newer-format", args: "savings --since 30d", objects: newer.objects},
	})
	const line = "Realized: in 30 days, the agent's sizes freed 15,360 core-hours and 30,720 GiB-hours ($599.04). Some of that is estimated"
	if said := (goldenCase{args: "explain deploy/checkout", objects: s.objects}).run(t).stdout; !strings.Contains(strings.Join(strings.Fields(said), " "), line) {
		t.Errorf("explain does not say %q:\n%s", line, said)
	}
}

func TestEveryGroupingAndFormatOfRealizedSavingsHasOneTotal(t *testing.T) {
	t.Parallel()
	s, _ := thriftyShop(t)
	// In days times cores: checkout, legacy and preview's web, less fraud.
	const coreHours = 24 * (10*10 + 14*30 + 6*20 + 10*4 + 1*8 - 10*2)
	for _, by := range []string{"namespace", "policy", "workload", "label:team", "label:absent"} {
		var report explain.Savings
		if err := json.Unmarshal([]byte(goldenCase{args: "savings -A --since 30d -o json --by " + by, objects: s.objects}.run(t).stdout), &report); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(goldenCase{args: "savings -A --since 30d -o csv --by " + by, objects: s.objects}.run(t).stdout)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		sums := map[string]float64{"the total": report.Total.Realized.CPUCoreHours, "the groups": 0, "the days": 0, "the rows": 0}
		for _, group := range report.Groups {
			sums["the groups"] += group.Realized.CPUCoreHours
		}
		for _, day := range report.Total.Realized.Days {
			sums["the days"] += float64(day.Micros) / 39_000
		}
		for _, row := range rows[1:] {
			gibHours, _ := strconv.ParseFloat(row[5], 64)
			sums["the rows"] += gibHours / 2
		}
		for what, sum := range sums {
			if math.Abs(sum-coreHours) > 0.01 {
				t.Errorf("by %s, %s come to %v core-hours, want %d", by, what, sum, coreHours)
			}
		}
	}
}

func TestTheRealizedPageHasAColumnForEachDayAndKeepsALabelAsText(t *testing.T) {
	t.Parallel()
	s, page := thriftyShop(t)
	page.Spec.Revision++
	page.Spec.NamespaceLabels = map[string]string{"team": "=<b>x</b>"}
	html := goldenCase{args: "savings --since 12d --by label:team -o html", objects: s.objects}.run(t).stdout
	_, body, _ := strings.Cut(html, "<body>")
	golden.Match(t, "testdata/realized/page.golden", regexp.MustCompile(`(<[^>]*>)+`).ReplaceAllString(body, " "))
	for format, want := range map[string]string{"html": "=&lt;b&gt;x&lt;/b&gt;", "csv": ",'=<b>x</b>,"} {
		if got := (goldenCase{args: "savings --since 30d --by label:team -o " + format, objects: s.objects}).run(t).stdout; !strings.Contains(got, want) {
			t.Errorf("the %s has no %q:\n%s", format, want, got)
		}
	}
}
