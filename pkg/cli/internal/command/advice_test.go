package command

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
	"attune.io/attune/test/podspec"
)

const scaledCheckout = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: checkout, namespace: shop}
spec:
  scaleTargetRef: {kind: Deployment, name: checkout}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
`

// heldShop has a workload under an HPA, a free one with limits, one that was undone, and the largest with no policy.
func heldShop(t *testing.T) *shop {
	t.Helper()
	s := newShop(t)
	s.policy("web", `{}`)
	s.policy("api", `{updateStrategy: {type: Auto}}`).Annotations = map[string]string{v1alpha1.AnnotationPrefixUndo + "deployment-cart": "previous@2026-03-04T11:00:00Z"}
	scaler := &autoscalingv2.HorizontalPodAutoscaler{}
	if err := yaml.Unmarshal([]byte(scaledCheckout), scaler); err != nil {
		t.Fatal(err)
	}
	s.objects = append(s.objects, scaler)
	s.add(app{name: "checkout", policy: "web"}, v1alpha1.State{})
	s.add(app{name: "search", policy: "web", replicas: 2, sizes: podspec.Sizes("1/2 1Gi/2Gi")}, v1alpha1.State{})
	// A limit falls only on evidence that includes a start.
	for i := range 2 {
		find[*corev1.Pod](s, fmt.Sprint("search-7d9f8c6b5-x4k2", i)).Status.ContainerStatuses[0].State.Running.StartedAt = *ago(24 * time.Hour)
	}
	started := s.record("search").Receipt.Evidence.Containers[0]
	started.CPU.NoStart, started.Memory.NoStart = false, false
	recommend.Seal(s.record("search").Receipt, nil)
	s.add(app{name: "cart", policy: "api"}, v1alpha1.State{})
	s.deploy(app{name: "warehouse", policy: "web", replicas: 2, history: time.Hour, sizes: podspec.Sizes("8 16Gi")})
	find[*appsv1.Deployment](s, "warehouse").Labels = map[string]string{"app": "warehouse"}
	return s
}

func report[T any](t *testing.T, c goldenCase) (decoded T) {
	t.Helper()
	r := c.run(t)
	if err := json.Unmarshal([]byte(r.stdout), &decoded); err != nil {
		t.Fatalf("%s: %v in %s%s", c.args, err, r.stdout, r.stderr)
	}
	return decoded
}

func TestReportsTellWhatIsReachableFromWhatIsHeld(t *testing.T) {
	t.Parallel()
	s := heldShop(t)
	atBothWidths(t, "advice", s, goldenCase{name: "recommendations", args: "recommendations"}, goldenCase{name: "diff", args: "diff"})

	list := report[explain.Recommendations](t, goldenCase{args: "recommendations -o json", objects: s.objects})
	var states []string
	for _, w := range list.Workloads {
		states = append(states, w.Name+" "+string(w.AdviceState))
	}
	for _, h := range list.Held {
		states = append(states, string(h.Reason)+" "+h.CPUReduction.String())
	}
	if want := []string{"cart Held", "checkout Held", "search Ready", "UndoHeld 4560m", "HPAConflict 4560m", "MemoryDecreaseOff 0"}; !slices.Equal(states, want) || list.Total.CPUReduction != 1040 {
		t.Errorf("got %q, and a total of %+v", states, list.Total)
	}
	// Of 30 cores and 40Gi, warehouse has 16 and 32Gi.
	if *list.Coverage != (explain.Coverage{CPUPercent: 46.6, MemoryPercent: 20}) || list.Uncovered.CPU != 16_000 || list.Uncovered.Largest[0].Name != "warehouse" {
		t.Errorf("got %+v, and %+v outside", list.Coverage, list.Uncovered)
	}
}

func TestDiffOpensWithARevertAndOffersNothingSmaller(t *testing.T) {
	t.Parallel()
	s := night(t, "checkout", "cart")
	atBothWidths(t, "advice", s, goldenCase{name: "diff-reverted", args: "diff deploy/cart"})
	diff := report[explain.Diff](t, goldenCase{args: "diff deploy/cart -o json", objects: s.objects})
	if len(diff.Workloads) > 0 || len(diff.Harms) != 1 || !strings.Contains(diff.Harms[0].Why, "cart-7d9f8c6b5-x4k21") {
		t.Errorf("got %+v", diff)
	}
}

func TestADeadAgentsRecordIsHeld(t *testing.T) {
	t.Parallel()
	s := gitOpsShop(t)
	s.heartbeat(testNow.Add(-time.Hour))
	atBothWidths(t, "advice", s, goldenCase{name: "silent-diff", args: "diff deploy/checkout"}, goldenCase{name: "silent-recommendations", args: "recommendations"})

	// With no heartbeat to go by, the age of the evidence tells.
	s = gitOpsShop(t)
	s.objects = slices.DeleteFunc(s.objects, func(o client.Object) bool { return o.GetName() == agentinfo.LeaseName })
	s.record("search").Receipt.Evidence.Query.End = *ago(26 * time.Hour)
	diff := report[explain.Diff](t, goldenCase{args: "diff -o json", objects: s.objects})
	if len(diff.Workloads) != 1 || len(diff.Held) != 1 || diff.Held[0].Name != "search" || diff.Held[0].Reason != "AgentSilent" {
		t.Errorf("got %+v", diff)
	}
}

func TestWriteJudgesTheHPAsOfTheTree(t *testing.T) {
	t.Parallel()
	objects := gitOpsShop(t).objects
	tuned := strings.Replace(scaledCheckout, "namespace: shop", `annotations: {attune.io/auto-tune: "true"}`, 1)
	for name, c := range map[string]struct{ flags, hpa, cpu, target string }{
		"held": {"", scaledCheckout, "cpu: 2,", ": 60}"}, "forced": {"--force", scaledCheckout, "cpu: 480m,", ": 60}"}, "tuned": {"", tuned, "cpu: 480m,", ": 250}"},
	} {
		dir := dirWith(t, map[string]string{"app.yaml": checkoutManifest + "---\n" + c.hpa})
		r := goldenCase{args: "diff deploy/checkout " + c.flags + " --write " + dir, objects: objects}.run(t)
		golden.Match(t, filepath.Join("testdata", "write", name+".golden"), r.stdout+"--- stderr\n"+r.stderr)
		if got, _ := os.ReadFile(filepath.Join(dir, "app.yaml")); r.code != 0 || !strings.Contains(string(got), c.cpu) || !strings.Contains(string(got), c.target) {
			t.Errorf("%s: exit %d, and the file is\n%s", name, r.code, got)
		}
	}
}

const leanDefaults = `apiVersion: attune.io/v1alpha1
kind: AttuneDefaults
metadata: {name: cluster}
spec:
  cpu: {overhead: "0"}
  memory: {allowDecrease: true, controlledValues: RequestsAndLimits}
`

// These have no metrics backend, so a query would fail them.
func TestAnEditIsPreviewedOverAllThatItReaches(t *testing.T) {
	t.Parallel()
	s := heldShop(t)
	atBothWidths(t, "preview", s,
		goldenCase{name: "defaults", args: "explain -A -f -", stdin: leanDefaults},
		goldenCase{name: "policy", args: "explain web --set cpu.controlledValues=RequestsAndLimits --set cpu.overhead=0"},
		goldenCase{name: "type", args: "recommendations --set updateStrategy.type=Auto"},
		goldenCase{name: "diff", args: "diff deploy/search --set memory.allowDecrease=true"},
	)
	for _, command := range []string{"explain", "explain -A", "recommendations -A", "diff"} {
		p := report[struct{ Preview explain.Preview }](t, goldenCase{args: command + " -f - -o json", stdin: leanDefaults, objects: s.objects}).Preview
		first := p.Workloads[0]
		if c := first.Containers[0]; first.Name != "search" || !first.Risk.Limit || c.Before != podspec.Size("480m/2 1Gi/2Gi") || c.After != podspec.Size("400m/2 650Mi/1300Mi") ||
			len(p.Workloads) != 3 || p.Queried != 0 || p.MonthlyCostChangeMicros >= 0 {
			t.Errorf("%s gives %+v", command, p)
		}
	}
	one := report[explain.Report](t, goldenCase{args: "explain deploy/search -f - -o json", stdin: leanDefaults, objects: s.objects})
	if got := one.Workloads[0].Containers[0].Suggested; *got != podspec.Size("400m/2 650Mi/1300Mi") {
		t.Errorf("one workload under the defaults gets %+v", got)
	}
}

func TestAPreviewFollowsWorkloadsBetweenPolicies(t *testing.T) {
	t.Parallel()
	const policies = `{kind: AttunePolicy, metadata: {name: web}, spec: {targetRef: {kind: Deployment, name: search}}}
---
{kind: AttunePolicy, metadata: {name: store}, spec: {targetRef: {kind: Deployment, name: warehouse}}}
---
{kind: AttuneNamespaceDefaults, metadata: {name: other, namespace: elsewhere}, spec: {cpu: {overhead: "90"}}}
`
	p := report[explain.Report](t, goldenCase{args: "explain -o json -f -" + noSamples(t), stdin: policies, objects: heldShop(t).objects}).Preview
	var moves []string
	for _, w := range p.Workloads {
		moves = append(moves, w.Name+":"+w.PolicyBefore+">"+w.Policy)
	}
	if !slices.Equal(moves, []string{"checkout:web>", "warehouse:>store"}) || p.Unchanged != 2 || p.Queried != 1 {
		t.Errorf("got %q in %+v", moves, p)
	}
}

func TestPreviewMistakes(t *testing.T) {
	t.Parallel()
	objects := heldShop(t).objects
	var all strings.Builder
	for _, args := range []string{
		"recommendations --set cpu.percentile=42", "recommendations --set cpu.overhed=1", "recommendations --set cpu.overhead=1 --contexts eu,us",
		"diff --set cpu.overhead=1 --write .", "diff -f -", "explain -A --set cpu.overhead=1 --live",
	} {
		r := goldenCase{args: args, objects: objects, stdin: "{kind: AttunePolicy, metadata: {name: a, namespace: other}, spec: {targetRef: {kind: Job, name: a}}}"}.run(t)
		if r.code != exitCouldNotRun {
			t.Errorf("%s: exit %d", args, r.code)
		}
		all.WriteString("$ kubectl attune " + args + "\n" + r.stderr + r.stdout)
	}
	golden.Match(t, "testdata/preview/mistakes.golden", all.String())
}

func TestAScanShowsAnExcludedContainersKillAndWhatItDoesNotCover(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("web", `{}`)
	s.deploy(app{name: "web", policy: "web", replicas: 1, history: time.Hour, sizes: podspec.Sizes("app: 900m 896Mi, istio-proxy: 100m 128Mi/128Mi")})
	find[*corev1.Pod](s, "web-7d9f8c6b5-x4k20").Status.ContainerStatuses[1].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason: "OOMKilled", FinishedAt: *ago(time.Hour),
	}
	bare := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "bare"}, Spec: *podspec.Spec("3 1Gi")}
	bare.Spec.NodeName = "node-1"
	scan := report[explain.Scan](t, goldenCase{args: "scan -o json" + noSamples(t), objects: append(s.objects, bare)})
	if risks := scan.Workloads[0].Risks; len(risks) != 1 || risks[0].Container != "istio-proxy" || risks[0].Reason != explain.RiskOOMKilled {
		t.Errorf("the risks are %+v", risks)
	}
	if *scan.Coverage != (explain.Coverage{CPUPercent: 25, MemoryPercent: 50}) {
		t.Errorf("the coverage is %+v", scan.Coverage)
	}

	s.deploy(app{name: "pooled", policy: "web", replicas: 1, history: time.Hour, sizes: v1alpha1.Sizes{"app": {}}})
	own := new(podspec.Resources("2 1Gi"))
	find[*appsv1.Deployment](s, "pooled").Spec.Template.Spec.Resources, find[*corev1.Pod](s, "pooled-7d9f8c6b5-x4k20").Spec.Resources = own, own
	for _, width := range []int{80, 120} {
		c := goldenCase{args: "scan" + noSamples(t), objects: s.objects, env: map[string]string{"COLUMNS": strconv.Itoa(width)}}
		wantWithin(t, c, width)
		golden.Match(t, fmt.Sprintf("testdata/advice/scan-risks-%d.golden", width), c.run(t).stdout)
	}
}
