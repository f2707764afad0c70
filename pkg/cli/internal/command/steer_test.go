package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/golden"
)

func steeredShop(t *testing.T) *shop {
	t.Helper()
	s := busyShop(t)
	s.policy("canary", `{updateStrategy: {type: Canary, canary: {percentage: 25, observationPeriod: 10m}}}`)
	s.add(app{name: "cart", policy: "canary", replicas: 4}, v1alpha1.State{})
	s.policy("held", `{paused: true}`).Annotations = map[string]string{"undo.attune.io/deployment-stock": "template@2026-03-04T09:00:00Z"}
	s.add(app{name: "stock", policy: "held"}, v1alpha1.State{})
	find[*v1alpha1.AttuneWorkload](s, "deployment-cart").UID = "cart-uid"
	// A heavier policy has taken a workload that an undo holds.
	s.policy("heavy", `{}`)
	s.add(app{name: "taken", policy: "heavy"}, v1alpha1.State{})
	s.record("taken").State.Undo = "previous@2026-03-04T09:00:00Z"
	s.record("search").State.Rejections = []v1alpha1.Rejection{{Container: "app", Count: 3}}
	return s
}

func TestSteering(t *testing.T) {
	t.Parallel()
	objects := steeredShop(t).objects
	var all strings.Builder
	type spec = v1alpha1.AttuneRequestSpec
	now, stockUndo := metav1.NewTime(testNow), map[string]string{"undo.attune.io/deployment-stock": "template@2026-03-04T09:00:00Z"}
	undo := func(to v1alpha1.UndoTarget) spec { return spec{Undo: &v1alpha1.UndoRequest{To: to, At: now}} }
	for _, c := range []struct {
		args, policy string
		paused       bool
		annotations  map[string]string
		requests     map[string]spec
	}{
		{args: "pause web", policy: "web", paused: true},
		{args: "pause --all -A", policy: "checkout", paused: true},
		{args: "pause deploy/checkout", policy: "checkout", paused: true, requests: map[string]spec{"checkout": {Paused: true}}},
		{args: "pause web --dry-run", policy: "web"},
		{args: "pause web --dry-run=server", policy: "web"},
		{args: "pause deploy/search", policy: "web", requests: map[string]spec{"search": {Paused: true}}},
		{args: "pause deploy/search -o json", policy: "web", requests: map[string]spec{"search": {Paused: true}}},
		{args: "pause", policy: "web"},
		{args: "resume held", policy: "held"},
		{args: "resume held --keep-paused", policy: "held", paused: true},
		{args: "resume web", policy: "web", requests: map[string]spec{"search": {Resume: &v1alpha1.ResumeRequest{At: now}}}},
		{args: "resume checkout", policy: "checkout"},
		{args: "promote deploy/cart", policy: "canary", requests: map[string]spec{"cart": {Promote: []v1alpha1.Promotion{{Record: "cart-uid", Change: 1}}}}},
		{args: "promote --all --dry-run", policy: "canary"},
		{args: "promote checkout", policy: "checkout"},
		{args: "undo checkout", policy: "checkout", requests: map[string]spec{"checkout": undo(v1alpha1.UndoPrevious)}},
		{args: "undo deploy/checkout --dry-run", policy: "checkout"},
		{args: "undo deploy/cart --to Original -o json", policy: "canary", requests: map[string]spec{"cart": undo(v1alpha1.UndoOriginal)}},
		{args: "undo deploy/cart --to template", policy: "canary", requests: map[string]spec{"cart": undo(v1alpha1.UndoTemplate)}},
		{args: "undo deploy/stock", policy: "held", paused: true, annotations: stockUndo},
		{args: "undo deploy/stock --to original", policy: "held", paused: true, requests: map[string]spec{"stock": undo(v1alpha1.UndoOriginal)}},
		{args: "undo deploy/taken", policy: "heavy"},
		{args: "resume deploy/taken", policy: "heavy", requests: map[string]spec{"taken": {Resume: &v1alpha1.ResumeRequest{At: now}}}},
		{args: "undo deploy/search", policy: "web"},
		{args: "undo deploy/search --to original", policy: "web"},
		{args: "undo web", policy: "web"},
		{args: "undo deploy/checkout --to orignal", policy: "checkout"},
		{args: "undo deploy/checkout --to 2026-03-05", policy: "checkout"},
		{args: "undo deploy/checkout --timeout 0s", policy: "checkout"},
		{args: "undo deploy/checkout --timeout 1ms", policy: "checkout", requests: map[string]spec{"checkout": undo(v1alpha1.UndoPrevious)}},
		{args: "freeze shop", policy: "web"},
	} {
		r := goldenCase{args: c.args, objects: objects}.run(t)
		fmt.Fprintf(&all, "$ kubectl attune %s\n%s%s--- exit %d\n\n", c.args, r.stdout, r.stderr, r.code)
		var policy v1alpha1.AttunePolicy
		var stored v1alpha1.AttuneRequestList
		if err := errors.Join(r.cluster.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: c.policy}, &policy), r.cluster.List(t.Context(), &stored)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.annotations, policy.Annotations, cmpopts.EquateEmpty()); diff != "" || policy.Spec.Paused != c.paused {
			t.Errorf("%s: paused is %t, and the annotations differ by %q", c.args, policy.Spec.Paused, diff)
		}
		requests := map[string]spec{}
		for _, request := range stored.Items {
			requests[request.Spec.Name] = request.Spec
		}
		if diff := cmp.Diff(c.requests, requests, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(spec{}, "Kind", "Name")); diff != "" {
			t.Errorf("%s: the requests differ by %s", c.args, diff)
		}
	}
	golden.Match(t, "testdata/steering.golden", all.String())
}

func TestInit(t *testing.T) {
	t.Parallel()
	objects := busyShop(t).objects
	runGolden(t, []goldenCase{
		{name: "init/flags", args: "init sts -l tier=db --name db --type canary --profile java --prometheus http://prometheus.monitoring:9090"},
		{name: "init/wizard", args: "init", objects: objects, stdin: "9\r\nsearch\r\n5\r\n\r\nftp://x\r\n\r\n"},
		{name: "init/no-answers", args: "init", objects: objects},
		{name: "init/apply", args: "init deploy/search --apply", objects: objects},
		{name: "init/mistyped", args: "init deploy/serch --apply", objects: objects},
		{name: "init/exists", args: "init deploy/checkout --apply", objects: objects},
		{name: "init/no-kind", args: "init search"},
	})
}

func TestInitNeverOverwritesAFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	codes := []int{
		goldenCase{args: "init deploy/rehearsal --dry-run --file " + path}.run(t).code,
		goldenCase{args: "init deploy/first --file " + path}.run(t).code,
		goldenCase{args: "init deploy/second --file " + path}.run(t).code,
	}
	content, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(content), "name: first") || !cmp.Equal(codes, []int{exitFine, exitFine, exitCouldNotRun}) {
		t.Errorf("exits %v, error %v, file:\n%s", codes, err, content)
	}
}
