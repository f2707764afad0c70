package command

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
)

var narrow = map[string]string{"COLUMNS": "80"}

func TestExplain(t *testing.T) {
	t.Parallel()
	objects := busyShop(t).objects
	runGolden(t, []goldenCase{
		{name: "explain/waiting", args: "explain checkout", objects: objects},
		{name: "explain/json", args: "explain deploy/checkout -o json", objects: objects},
		{name: "explain/short-history", args: "explain deployment frontend", objects: objects},
		{name: "explain/peak-ascii", args: "explain search --ascii", objects: objects},
		{name: "explain/collecting", args: "explain pod/new-7d9f8c6b5-x4k20", objects: objects},
		{name: "explain/summary", args: "explain web", objects: objects},
		{name: "explain/change", args: "explain deploy/checkout --change 2", objects: objects},
		{name: "explain/tenant", args: "explain checkout", objects: objects, intercept: tenant},
		{name: "explain/set", args: "explain checkout --set cpu.overhead=100 --set containerPolicies[app].memory.allowDecrease=true", objects: objects},
		{name: "explain/set-summary", args: "explain web --set spec.cpu.overhead=0", objects: objects},
		{name: "explain/file", args: "explain -f -", objects: objects, stdin: "\ufeffkind: ConfigMap\r\n---\r\n" +
			"kind: AttunePolicy\r\nmetadata: {name: lean}\r\nspec: {targetRef: {kind: Deployment, name: checkout}, cpu: {maxAllowed: 300m}}\r\n"},
	})
}

func TestExplainMistakes(t *testing.T) {
	t.Parallel()
	s := busyShop(t)
	s.objects = append(s.objects, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "unsized"}})
	var all strings.Builder
	for _, args := range []string{
		"explain", "explain chekout", "explain deploy/serach", "explain deplyo/search", "explain svc/search", "explain deploy/unsized",
		"explain rs/search-7d9f8c6b5", "explain checkout -n default", "explain payments", "explain deploy/", "explain nothing -A",
		"explain checkout --short --live", "explain checkout --change 9", "explain web --change 1", "explain checkout --change 2 --live",
		"explain checkout --set cpu.overhed=5", "explain checkout --set cpu.percentile=high", "explain checkout --set cpu.percentile=42",
		"explain checkout --set cpu.overhead", "explain checkout --set cpu.overhead.x=1", "explain -f missing.yaml", "explain -f -",
	} {
		r := goldenCase{args: args, objects: s.objects, stdin: "kind: AttunePolicy\nmetadata: {name: a}\nspec: {cpu: {Overhead: 5}}"}.run(t)
		if r.code != exitCouldNotRun || r.stdout != "" {
			t.Errorf("%s: exit %d, and output %q", args, r.code, r.stdout)
		}
		all.WriteString("$ kubectl attune " + args + "\n" + r.stderr + "\n")
	}
	golden.Match(t, "testdata/explain/mistakes.golden", all.String())
}

// tenant may read the shop's objects, and nothing else.
var tenant = interceptor.Funcs{
	Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
		if key.Namespace != "shop" {
			return apierrors.NewForbidden(schema.GroupResource{}, key.Name, errors.New("no role"))
		}
		return c.Get(ctx, key, object, options...)
	},
	List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
		if new(client.ListOptions).ApplyOptions(options).Namespace != "shop" {
			return apierrors.NewForbidden(schema.GroupResource{Resource: "objects"}, "", errors.New("no role"))
		}
		return c.List(ctx, list, options...)
	},
}

func TestExplainShowsEveryBlockerFromTheClusterAsItIsNow(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("api", `{updateStrategy: {type: Auto, schedule: {windows: [{start: "22:00", end: "04:00"}]}}}`)
	s.add(app{name: "api", policy: "api", replicas: 4, sizes: v1alpha1.Sizes{"app": sized(200, 1024)}}, v1alpha1.State{})

	// None of this is in the record.
	find[*corev1.Namespace](s, "shop").Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
	node := find[*corev1.Node](s, "node-1")
	node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue})
	cpu := func(millicores int64) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceRequestsCPU: size.ToQuantity(size.CPU, millicores)}
	}
	s.objects = append(s.objects, &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "compute"},
		Spec:       corev1.ResourceQuotaSpec{Hard: cpu(850)}, Status: corev1.ResourceQuotaStatus{Hard: cpu(850), Used: cpu(800)},
	})
	find[*appsv1.Deployment](s, "api").OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Gateway", Name: "edge", Controller: new(true)}}
	s.heartbeat(testNow.Add(-time.Hour))
	runGolden(t, []goldenCase{{name: "explain/blocked", args: "explain api", objects: s.objects}})
}

func explained(t *testing.T, c goldenCase) (explain.Report, result) {
	t.Helper()
	c.args += " -o json"
	r := c.run(t)
	var report explain.Report
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
		t.Fatalf("%v\n%s", err, r.stderr)
	}
	return report, r
}

func TestExplainKeepsWhatOnlyTheAgentKnows(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("api", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "api", policy: "api"}, v1alpha1.State{})
	status := s.record("api")
	status.Activity = v1alpha1.ActivityBlocked
	status.Verdicts = []v1alpha1.VerdictSummary{
		{Verdict: v1alpha1.Verdict{Effect: v1alpha1.EffectBlock, Reason: v1alpha1.ReasonResizeFailed}},
		{Verdict: v1alpha1.Verdict{Effect: v1alpha1.EffectBlock, Reason: v1alpha1.ReasonNamespaceFrozen}},
	}
	report, _ := explained(t, goldenCase{args: "explain api", objects: s.objects})
	w := report.Workloads[0]
	if w.Activity != v1alpha1.ActivityBlocked || w.Outlook.Due != 0 || w.Outlook.Verdicts[0].Reason != v1alpha1.ReasonResizeFailed {
		t.Errorf("the failed write is lost: %s %+v", w.Activity, w.Outlook)
	}
	for _, verdict := range w.Outlook.Verdicts {
		if verdict.Reason == v1alpha1.ReasonNamespaceFrozen {
			t.Error("a freeze that has been lifted is still shown")
		}
	}
}

func TestAnEditedRecordIsNotReproduced(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string]func(*v1alpha1.AttuneWorkloadStatus){
		"stored 100m, computed":   func(s *v1alpha1.AttuneWorkloadStatus) { s.Receipt.Containers[0].CPU.Target = 100 },
		"do not match its digest": func(s *v1alpha1.AttuneWorkloadStatus) { s.Receipt.Evidence.Containers[0].CPU.Window.P50++ },
		"upgrade the plugin":      func(s *v1alpha1.AttuneWorkloadStatus) { s.Receipt.Algorithm++ },
		"next: the record shows":  func(s *v1alpha1.AttuneWorkloadStatus) { s.Containers[0].Next.CPURequest++ },
		"suggested: the record":   func(s *v1alpha1.AttuneWorkloadStatus) { s.Containers[0].Suggested.CPURequest++ },
	} {
		s := busyShop(t)
		edit(s.record("search"))
		for _, args := range []string{"explain deploy/search", "explain web"} {
			c := goldenCase{args: args, objects: s.objects}
			report, r := explained(t, c)
			shown := strings.Join(strings.Fields(c.run(t).stdout), " ")
			if report.Reproduced || r.code != exitFinding || !strings.Contains(shown, "Not reproduced") || !strings.Contains(shown, want) {
				t.Errorf("%s: reproduced %t, exit %d, and no %q in:\n%s", args, report.Reproduced, r.code, want, shown)
			}
		}
	}
}

func TestARequestThatFitMovedIsStillReproduced(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("api", `{}`)
	s.objects = append(s.objects, &corev1.LimitRange{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "floor"},
		Spec:       corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Min: workload.Requirements(sized(600, 0)).Requests}}},
	})
	s.add(app{name: "api", policy: "api"}, v1alpha1.State{})
	s.add(app{name: "other", policy: "api"}, v1alpha1.State{})
	if target := s.record("api").Containers[0].Target.CPURequest; target != 600 {
		t.Fatalf("the target is %s, not the LimitRange's least", target)
	}
	for _, c := range []goldenCase{{args: "explain deploy/api"}, {args: "explain api"}, {args: "explain api", intercept: tenant}} {
		c.objects = s.objects
		if report, r := explained(t, c); !report.Reproduced || r.code != exitFine {
			t.Errorf("%s: %+v", c.args, report.Workloads[0].Replay)
		}
	}
}

func TestRequestsDoNotGrowWithTheWorkloads(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("web", `{}`)
	count := func(args string) int32 {
		var requests atomic.Int32
		r := goldenCase{args: args, objects: s.objects, intercept: interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
				requests.Add(1)
				return c.Get(ctx, key, object, options...)
			},
			List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
				requests.Add(1)
				return c.List(ctx, list, options...)
			},
		}}.run(t)
		if r.code != exitFine {
			t.Fatalf("%s: %s", args, r.stderr)
		}
		return requests.Load()
	}
	before := map[string]int32{}
	for _, names := range [][]string{{"a", "b"}, {"c", "d", "e"}} {
		for _, name := range names {
			s.add(app{name: name, policy: "web", replicas: 1}, v1alpha1.State{})
		}
		for _, args := range []string{"recommendations -l policy=web", "history", "savings -A", "status", "diff", "explain web"} {
			if requests := count(args); before[args] == 0 {
				before[args] = requests
			} else if requests != before[args] {
				t.Errorf("%s made %d requests for 2 workloads, and %d for 5", args, before[args], requests)
			}
		}
	}
}

func TestClusterTextCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "x\x1b]0;title\a\x1b[2J\u009b31m\u202e\r"
	s := busyShop(t)
	status := s.record("checkout")
	status.Measurement = v1alpha1.Measurement{State: v1alpha1.MeasurementUnavailable, Message: hostile}
	status.Receipt.Evidence.Warnings, status.Receipt.Evidence.Query.CPU = []string{hostile}, hostile
	status.History[0].Reason, status.Savings.Note = hostile, hostile
	status.Verdicts[0].Reason = hostile
	for _, args := range []string{"explain checkout", "recommendations", "history", "diff", "status"} {
		for _, format := range []string{"", " -o json", " -o yaml"} {
			r := goldenCase{args: args + format, objects: s.objects, env: narrow}.run(t)
			output := strings.ReplaceAll(r.stdout+r.stderr, "\n", "")
			if strings.ContainsFunc(output, text.Unsafe) || !strings.Contains(output, "title") {
				t.Errorf("%s%s does not spell the text out:\n%.300q", args, format, output)
			}
		}
	}
}
