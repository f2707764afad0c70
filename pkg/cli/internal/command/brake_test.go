package command

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/golden"
)

func TestExplainNamesTheBrakeAndResumeAllEndsItsStop(t *testing.T) {
	t.Parallel()
	s := steeredShop(t)
	ago := func(d time.Duration) *metav1.Time { return new(metav1.NewTime(testNow.Add(-d))) }
	s.policy("braked", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "queued", policy: "braked"}, v1alpha1.State{Brake: v1alpha1.Brake{Waiting: true, HarmedAt: ago(time.Hour)}})
	s.add(app{name: "stopped", policy: "braked"}, v1alpha1.State{Brake: v1alpha1.Brake{Stop: v1alpha1.Stop{Namespace: ago(2 * time.Hour)}}})
	s.add(app{name: "all-stopped", policy: "braked"}, v1alpha1.State{Brake: v1alpha1.Brake{Stop: v1alpha1.Stop{Everywhere: ago(3 * time.Hour)}}})

	// It is the time of the last harm, which would otherwise count towards the next stop.
	const upTo = "2026-03-04T11:00:00Z"
	var all strings.Builder
	for _, c := range []struct{ args, request string }{
		{"explain deploy/queued", ""},
		{"explain deploy/stopped", ""},
		{"explain deploy/all-stopped", ""},
		{"resume deploy/stopped", ""},
		{"resume braked", ""},
		{"resume --all --dry-run", ""},
		{"resume --all", upTo},
		{"resume --all -A", upTo},
	} {
		r := goldenCase{args: c.args, objects: s.objects}.run(t)
		head, _, _ := strings.Cut(r.stdout, "\nData\n")
		all.WriteString("$ kubectl attune " + c.args + "\n" + head + r.stderr + "\n")
		var policy v1alpha1.AttunePolicy
		if err := r.cluster.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "braked"}, &policy); err != nil {
			t.Fatal(err)
		}
		if got := policy.Annotations[v1alpha1.AnnotationResumeDecreases]; got != c.request {
			t.Errorf("%s: the request is %q, want %q", c.args, got, c.request)
		}
	}
	golden.Match(t, "testdata/brake.golden", all.String())
}
