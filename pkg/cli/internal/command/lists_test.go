package command

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

func TestListReports(t *testing.T) {
	t.Parallel()
	s := busyShop(t)
	s.policy("typo", `{}`).Status.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1alpha1.ReadyNoWorkloadsFound, Message: "no Deployment has the labels policy=typo",
	}}
	cases := []goldenCase{
		{name: "recommendations/terminal", args: "recommendations", env: narrow},
		{name: "recommendations/piped", args: "recs -A --sort-by savings -o wide"},
		{name: "recommendations/json", args: "recommendations -l app=search -o json"},
		{name: "recommendations/contexts", args: "recommendations checkout --contexts eu,dead,us", env: narrow},
		{name: "recommendations/all-dead", args: "recommendations --contexts dead"},
		{name: "recommendations/none", args: "recommendations -n empty"},
		{name: "recommendations/none-json", args: "recommendations -n empty -o json"},
		{name: "recommendations/forbidden", args: "recommendations -A", intercept: tenant},
		{name: "savings/terminal", args: "savings", env: narrow},
		{name: "savings/json", args: "savings -A --by namespaces -o json"},
		{name: "history/terminal", args: "history", env: narrow},
		{name: "history/wide", args: "history deploy/checkout -o wide"},
		{name: "history/json", args: "history checkout --since 1d -o json"},
		{name: "history/none", args: "history --since 5m"},
		{name: "history/bad-since", args: "history --since yesterday"},
		{name: "status/terminal", args: "status", env: narrow},
		{name: "status/yaml", args: "status deploy/checkout -o yaml"},
		{name: "status/typo", args: "explain typo"},
		{name: "diff/text", args: "diff --exit-code"},
		{name: "diff/yaml", args: "diff web -o yaml"},
		{name: "diff/json", args: "diff checkout -o json"},
		{name: "diff/none", args: "diff deploy/new --exit-code"},
		{name: "version/text", args: "version"},
	}
	for i := range cases {
		cases[i].objects = s.objects
	}
	runGolden(t, cases)
}

func TestDiffFollowsTheLiveTemplate(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("api", `{}`)
	s.add(app{name: "edited", policy: "api"}, v1alpha1.State{})
	s.add(app{name: "bare", policy: "api", sizes: v1alpha1.Sizes{"app": {}}}, v1alpha1.State{})
	s.add(app{name: "done", policy: "api"}, v1alpha1.State{})
	requests := func(name string) corev1.ResourceList {
		template := &find[*appsv1.Deployment](s, name).Spec.Template
		template.Spec = *template.Spec.DeepCopy()
		return template.Spec.Containers[0].Resources.Requests
	}
	requests("edited")[corev1.ResourceMemory] = resource.MustParse("1.5G")
	requests("done")[corev1.ResourceCPU] = resource.MustParse(s.record("done").Containers[0].Suggested.CPURequest.String())
	find[*corev1.Node](s, "node-1").Status.Allocatable[corev1.ResourceMemory] = resource.MustParse("1Gi")
	runGolden(t, []goldenCase{
		{name: "diff/live-template", args: "diff", objects: s.objects},
		{name: "diff/settled", args: "diff deploy/done --exit-code", objects: s.objects},
	})
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	objects := busyShop(t).objects
	for args, want := range map[string]string{
		"explain c":                "checkout",
		"explain deploy/s":         "deploy/search",
		"history deployment/f":     "deployment/frontend",
		"undo deploy n":            "new",
		"init dep":                 "deploy/checkout deploy/frontend deploy/new deploy/search",
		"status -n s":              "shop",
		"recommendations -o w":     "json yaml wide",
		"explain --context dead x": "",
	} {
		r := goldenCase{args: "__complete " + args, objects: objects}.run(t)
		if got, _, _ := strings.Cut(r.stdout, ":4"); strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestDiffFindsTheTemplateOfEachKind(t *testing.T) {
	t.Parallel()
	all := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "all"}}
	all.Spec.TargetRef = v1alpha1.TargetRef{Kind: v1alpha1.KindJob, Name: "once"}
	records := []client.Object{all, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}}
	for name, kind := range map[string]v1alpha1.WorkloadKind{
		"nightly": v1alpha1.KindCronJob, "once": v1alpha1.KindJob, "inline": v1alpha1.KindRollout, "referring": v1alpha1.KindRollout,
	} {
		records = append(records, &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
			Spec:       v1alpha1.AttuneWorkloadSpec{Policy: "all", Kind: kind, Name: name},
			Status: v1alpha1.AttuneWorkloadStatus{
				Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementFresh},
				Containers:  []v1alpha1.ContainerSizes{{Name: "app", Suggested: new(sized(480, 0))}},
			},
		})
	}
	runGolden(t, []goldenCase{{name: "diff/kinds", args: "diff -o yaml --force", objects: records, file: "diff/kinds.yaml"}})
}

func TestNoTotalCountsAStaleWorkload(t *testing.T) {
	t.Parallel()
	s := busyShop(t)
	s.record("search").Measurement.State = v1alpha1.MeasurementStale
	fresh := s.record("frontend").Savings
	if s.record("search").Savings.MonthlySavingsMicros == 0 || fresh.MonthlySavingsMicros == 0 {
		t.Fatal("both workloads must have a saving")
	}
	for _, command := range []string{"savings", "recommendations", "status", "explain"} {
		type totalled struct{ Total explain.Total }
		var report struct {
			totalled
			Policy   totalled
			Policies []totalled
		}
		if err := json.Unmarshal([]byte(goldenCase{args: command + " web -o json", objects: s.objects}.run(t).stdout), &report); err != nil {
			t.Fatal(err)
		}
		total := cmp.Or(append(report.Policies, report.Policy, report.totalled)...).Total
		if total.Workloads != 3 || total.MonthlySavingsMicros != fresh.MonthlySavingsMicros || total.CPUReduction != fresh.CPUReduction {
			t.Errorf("%s totals %+v, want the saving of %+v", command, total, fresh)
		}
	}
}
