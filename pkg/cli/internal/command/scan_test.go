package command

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
)

// noSamples is the flag for a backend that holds nothing. Scans of real usage are in test/plugin.
func noSamples(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"success","data":{"resultType":"matrix","result":[]}}`)
	}))
	t.Cleanup(server.Close)
	return " --prometheus-url " + server.URL
}

func TestScanMistakes(t *testing.T) {
	objects := busyShop(t).objects
	objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "empty"}})
	var all strings.Builder
	for _, args := range []string{
		"--set cpu.percentile=3", "--set costPricing.cpu=1", "--set costPricing.cpuPerCoreHour=cheap", "--set targetRef.name=web",
		"--top -1", "--emit-policies -o csv", "--emit-policies --write .", "--write . -o md", "--dry-run",
		"--emit-policies --set metricsSource.datadog.site=datadoghq.eu",
		"ap/web", "sts/checkout", "-n empty", "-n empty -o json",
	} {
		r := goldenCase{args: "scan " + args, objects: objects}.run(t)
		if (r.code == exitCouldNotRun) == strings.Contains(args, "empty") {
			t.Errorf("%s: exit %d", args, r.code)
		}
		all.WriteString("$ kubectl attune scan " + args + "\n" + r.stderr + r.stdout)
	}
	golden.Match(t, "testdata/scan/mistakes.golden", all.String())
}

func TestEmittedPoliciesTakeNoOthersName(t *testing.T) {
	s := newShop(t)
	s.policy("db", `{}`)
	s.policy("web", `{}`)
	s.deploy(app{name: "web", policy: "web", sizes: v1alpha1.Sizes{"app": sized(100, 100)}})
	template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app"}}}}
	for _, name := range []string{"db", "cache", strings.Repeat("long", 17)} {
		meta := metav1.ObjectMeta{Namespace: "shop", Name: name}
		s.objects = append(s.objects, &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Template: template}})
	}
	s.objects = append(s.objects, &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "cache"}, Spec: appsv1.DaemonSetSpec{Template: template},
	})
	r := goldenCase{args: "scan --emit-policies --set runtimeProfile=java" + noSamples(t), objects: s.objects}.run(t)
	golden.Match(t, "testdata/scan/policies.golden", r.stdout+r.stderr)
}

func TestScanCoversEachKindOnce(t *testing.T) {
	objects := readObjects(t, "testdata/diff/kinds.yaml")
	// A Deployment that only lends its template to a Rollout runs no pods.
	holder := objects[len(objects)-1].(*unstructured.Unstructured)
	if err := unstructured.SetNestedField(holder.Object, int64(0), "spec", "replicas"); err != nil {
		t.Fatal(err)
	}
	r := goldenCase{args: "scan" + noSamples(t), objects: objects}.run(t)
	golden.Match(t, "testdata/scan/kinds.golden", r.stdout+r.stderr)

	var scan explain.Scan
	r = goldenCase{args: "scan -o json" + noSamples(t), objects: objects}.run(t)
	if err := json.Unmarshal([]byte(r.stdout), &scan); err != nil || scan.Waste.CPUTotal != 2200 {
		t.Errorf("the total is %s (%v), want the Rollouts' 2200m and nothing for the idle runs", scan.Waste.CPUTotal, err)
	}
}

func TestNamesStayTextInEveryFormOfAScan(t *testing.T) {
	const hostile = "=1<script>\x1b[2J\u202e\nkind: Secret"
	s := newShop(t)
	s.policy("web", `{}`).Spec.TargetRef.Kind = v1alpha1.KindJob
	s.deploy(app{name: "web", policy: "web", replicas: 1, history: time.Hour, sizes: v1alpha1.Sizes{hostile: sized(100, 100)}})
	find[*corev1.Pod](s, "web-7d9f8c6b5-x4k20").Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason: "OOMKilled", FinishedAt: *ago(time.Hour),
	}
	for args, forbidden := range map[string]string{
		"-o wide": "", "-o json": "", "-o yaml": "", "-o csv": ",=1", "-o markdown": "1<script>", "-o html": "<script>", "--emit-policies": "",
	} {
		r := goldenCase{args: "scan " + args + noSamples(t), objects: s.objects}.run(t)
		unsafe := strings.ContainsFunc(r.stdout+r.stderr, func(r rune) bool { return r != '\n' && text.Unsafe(r) })
		injected := strings.Contains(r.stdout, "\nkind: Secret") || forbidden != "" && strings.Contains(r.stdout, forbidden)
		if r.code != 0 || unsafe || injected || !strings.Contains(r.stdout, "script") || !strings.Contains(r.stdout, "OOM") {
			t.Errorf("%s gave exit %d and %q %q", args, r.code, r.stdout, r.stderr)
		}
	}
}

func TestAScanKeepsWhatOneBackendsFailureLeaves(t *testing.T) {
	s := newShop(t)
	s.policy("web", `{}`)
	s.deploy(app{name: "web", policy: "web", sizes: v1alpha1.Sizes{"app": sized(100, 100)}})
	other := find[*appsv1.Deployment](s, "web").DeepCopy()
	other.Namespace = "other"
	defaults := &v1alpha1.AttuneNamespaceDefaults{ObjectMeta: metav1.ObjectMeta{Namespace: "other", Name: "vpa"}}
	defaults.Spec.MetricsSource.VPA = &v1alpha1.VPASource{Name: "absent"}
	r := goldenCase{args: "scan -A" + noSamples(t), objects: append(s.objects, other, defaults)}.run(t)
	if r.code != exitCouldNotRun || strings.Count(r.stdout, "deploy/web  app") != 2 || !strings.Contains(r.stderr, "cannot read the usage of 1 workload") {
		t.Errorf("exit %d:\n%s%s", r.code, r.stdout, r.stderr)
	}
}
