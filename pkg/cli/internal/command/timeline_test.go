package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/shape"
	"attune.io/attune/pkg/api/v1alpha1"
)

// play has the agent, and a kubelet that applies everything at once, work at a time before testNow.
func (s *shop) play(a app, before time.Duration) {
	s.t.Helper()
	record := find[*v1alpha1.AttuneWorkload](s, "deployment-"+a.name)
	for range 10 {
		p := s.decide(a, record, testNow.Add(-before))
		if record.Status = p.Status; len(p.Pods) == 0 {
			return
		}
		for _, action := range p.Pods {
			pod := find[*corev1.Pod](s, action.Pod.Name)
			*pod = *pod.DeepCopy()
			action.Metadata.ApplyTo(&pod.ObjectMeta)
			if action.Resize != nil {
				shape.Apply(&pod.Spec, action.Resize)
				pod.Status.ContainerStatuses[0].Resources = &pod.Spec.Containers[0].Resources
			}
		}
	}
	s.t.Fatal("the agent never stops writing")
}

// night has a workload that is resized at 03:00 after an edit of its policy, and one that is
// OOM-killed and reverted at 11:02.
func night(t *testing.T, names ...string) *shop {
	t.Helper()
	s := newShop(t)
	var apps []app
	for _, name := range names {
		s.policy(name, `{updateStrategy: {type: Auto}}`)
		a := app{name: name, policy: name, replicas: 2, sizes: v1alpha1.Sizes{"app": sized(480, 1024)}, history: 7 * 24 * time.Hour, cpu: busyAtTwo}
		s.add(a, v1alpha1.State{})
		apps = append(apps, a)
	}
	edit := func(a app, fields string) *v1alpha1.AttunePolicySpec {
		policy := find[*v1alpha1.AttunePolicy](s, a.policy)
		policy.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "argocd-controller", Operation: metav1.ManagedFieldsOperationApply, FieldsType: "FieldsV1", APIVersion: v1alpha1.GroupVersion.String(), FieldsV1: metav1.NewFieldsV1(fields)}}
		return &policy.Spec
	}
	edit(apps[0], `{"f:spec":{"f:cpu":{"f:overhead":{}}}}`).CPU.Overhead = "70"
	s.play(apps[0], 9*time.Hour)
	s.play(apps[0], 9*time.Hour-5*time.Minute)

	edit(apps[1], `{"f:spec":{"f:memory":{"f:allowDecrease":{}}}}`).Memory.AllowDecrease = new(true)
	s.play(apps[1], time.Hour)
	killed := &find[*corev1.Pod](s, names[1]+"-7d9f8c6b5-x4k21").Status.ContainerStatuses[0]
	killed.RestartCount, killed.LastTerminationState.Terminated = 1, &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, FinishedAt: *ago(58 * time.Minute)}
	s.play(apps[1], 58*time.Minute)
	s.play(apps[1], 57*time.Minute)
	return s
}

// atBothWidths runs each case at 80 and at 120 columns, and fails on a line that is wider.
func atBothWidths(t *testing.T, dir string, s *shop, cases ...goldenCase) {
	t.Helper()
	var all []goldenCase
	for _, width := range []int{80, 120} {
		for _, c := range cases {
			c.name, c.objects, c.env = fmt.Sprintf("%s/%s-%d", dir, c.name, width), s.objects, map[string]string{"COLUMNS": strconv.Itoa(width)}
			wantWithin(t, c, width)
			all = append(all, c)
		}
	}
	runGolden(t, all)
}

func wantWithin(t *testing.T, c goldenCase, width int) {
	t.Helper()
	r := c.run(t)
	lines := slices.Collect(strings.Lines(r.stdout + r.stderr))
	for _, line := range lines {
		if (&runewidth.Condition{}).StringWidth(line) > width {
			t.Errorf("%s is wider than %d columns:\n%s", c.args, width, line)
		}
	}
	if r.code != 0 || strings.Contains(c.args, "--short") && len(lines) > 24 {
		t.Errorf("%s: exit %d, and %d lines:\n%s", c.args, r.code, len(lines), r.stdout+r.stderr)
	}
}

func TestReportsOpenWithWhatHappened(t *testing.T) {
	t.Parallel()
	s := night(t, "web", "cart")
	atBothWidths(t, "timeline", s,
		goldenCase{name: "revert", args: "explain deploy/cart"},
		goldenCase{name: "setting", args: "explain deploy/web --short"},
		goldenCase{name: "change", args: "explain deploy/cart --change 1 --short"},
		goldenCase{name: "pod", args: "explain pod/web-7d9f8c6b5-x4k20 --short"},
		goldenCase{name: "history", args: "history"},
		goldenCase{name: "at-three", args: "history --local --since 03:30 --until 04:30", zone: time.FixedZone("CET", 3600)},
	)
	runGolden(t, []goldenCase{
		{name: "timeline/piped", args: "history --until 11:01", objects: s.objects},
		{name: "timeline/csv", args: "history -o csv", objects: s.objects},
		{name: "timeline/json", args: "history deploy/cart --since 11:01 -o json", objects: s.objects},
		{name: "timeline/event", args: "explain deploy/cart --change 1.2", objects: s.objects},
		{name: "timeline/backwards", args: "history --since 1h --until 2h", objects: s.objects},
	})
}

func TestAChangeWithNoReceiptShowsWhatIsKnown(t *testing.T) {
	t.Parallel()
	atBothWidths(t, "timeline", busyShop(t), goldenCase{name: "no-receipt", args: "explain deploy/checkout --change 1"})
}

func TestEveryReportSaysThatTheAgentIsDown(t *testing.T) {
	t.Parallel()
	s := night(t, "web", "cart")
	reports := []string{
		"explain deploy/web", "explain web --short", "explain deploy/web --change 1", "explain web --set cpu.overhead=5", "history", "history -o json", "history --contexts eu,us",
		"status", "recommendations", "savings", "diff", "pause web", "undo deploy/web --dry-run",
	}
	for _, down := range []bool{false, true} {
		if down {
			s.heartbeat(testNow.Add(-time.Hour))
		}
		for _, args := range reports {
			r := goldenCase{args: args, objects: s.objects}.run(t)
			want := 0
			if down {
				want = 1 + strings.Count(args, "eu,us")
			}
			if said := strings.Join(strings.Fields(r.stdout+r.stderr), " "); strings.Count(said, "has been silent since 11:00 UTC") != want {
				t.Errorf("%s should say %d times that the agent is down:\n%s", args, want, said)
			}
		}
	}
	gone := slices.DeleteFunc(slices.Clone(s.objects), func(o client.Object) bool { return o.GetName() == agentinfo.LeaseName })
	for _, args := range reports {
		if r := (goldenCase{args: args, objects: gone}).run(t); !strings.Contains(r.stdout+r.stderr, "No agent") {
			t.Errorf("%s does not say that the agent is gone:\n%s", args, r.stdout+r.stderr)
		}
	}
	atBothWidths(t, "timeline", s, goldenCase{name: "down-explain", args: "explain deploy/web --short"}, goldenCase{name: "down-history", args: "history deploy/web"})
}

func TestATenantLearnsFromTheRecordsThatTheAgentIsDown(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		policy string
		age    time.Duration
		want   int
	}{
		"renewed within the cooldown": {`{updateStrategy: {type: Recommend}}`, 70 * time.Minute, 0},
		"overdue":                     {`{updateStrategy: {type: Recommend}}`, 2 * time.Hour, 1},
		"a long cooldown":             {`{updateStrategy: {cooldown: 1d}}`, 5 * time.Hour, 0},
		"paused":                      {`{paused: true}`, 5 * time.Hour, 0},
	} {
		s := newShop(t)
		s.policy("web", tc.policy)
		s.add(app{name: "web", policy: "web", replicas: 2, sizes: v1alpha1.Sizes{"app": sized(2000, 1024)}, history: 7 * 24 * time.Hour, cpu: busyAtTwo}, v1alpha1.State{})
		find[*v1alpha1.AttuneWorkload](s, "deployment-web").Status.Receipt.Evidence.Query.End = *ago(tc.age)
		for _, args := range []string{"explain deploy/web --short", "explain web --set cpu.overhead=5", "history", "status", "recommendations", "savings", "diff"} {
			r := goldenCase{args: args, objects: s.objects, intercept: tenant}.run(t)
			if said := strings.Join(strings.Fields(r.stdout+r.stderr), " "); strings.Count(said, "seems to be down") != tc.want {
				t.Errorf("%s: %s should say %d times that the agent is down:\n%s", name, args, tc.want, said)
			}
		}
	}
}

func TestShortFitsAScreenAndNamesEveryHold(t *testing.T) {
	t.Parallel()
	long := "cart-" + strings.Repeat("of-the-storefront-", 2) + "eu"
	s := night(t, "web", long)
	s.heartbeat(testNow.Add(-time.Hour))
	find[*corev1.Namespace](s, "shop").Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
	policy := find[*v1alpha1.AttunePolicy](s, long)
	policy.Spec.Paused, policy.Spec.CPU.Overhead = true, "200"
	for _, width := range []int{80, 120} {
		env := map[string]string{"COLUMNS": strconv.Itoa(width)}
		for _, args := range []string{"explain deploy/%s", "explain deploy/%s --short", "explain pod/%s-7d9f8c6b5-x4k21 --short", "history deploy/%s -A -o wide"} {
			wantWithin(t, goldenCase{args: fmt.Sprintf(args, long), objects: s.objects, env: env}, width)
		}
		said := goldenCase{args: "explain --short deploy/" + long, objects: s.objects, env: env}.run(t).stdout
		for _, want := range []string{"silent", "OOM kill", "Paused", "NamespaceFrozen", "CooldownActive"} {
			if !strings.Contains(said, want) {
				t.Errorf("at %d columns there is no %q in:\n%s", width, want, said)
			}
		}
	}
}
