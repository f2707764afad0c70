package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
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
	const now = "2026-03-04T12:00:00Z"
	var all strings.Builder
	for _, c := range []struct {
		args, policy string
		paused       bool
		annotations  map[string]string
	}{
		{args: "pause web", policy: "web", paused: true},
		{args: "pause --all -A", policy: "checkout", paused: true},
		{args: "pause deploy/checkout", policy: "checkout", paused: true},
		{args: "pause web --dry-run", policy: "web"},
		{args: "pause web --dry-run=server", policy: "web"},
		{args: "pause deploy/search", policy: "web"},
		{args: "pause", policy: "web"},
		{args: "resume held", policy: "held"},
		{args: "resume web", policy: "web", annotations: map[string]string{"resume.attune.io/deployment-search": now}},
		{args: "resume checkout", policy: "checkout"},
		{args: "promote deploy/cart", policy: "canary", annotations: map[string]string{"promote.attune.io/deployment-cart": "1@cart-uid"}},
		{args: "promote --all --dry-run", policy: "canary"},
		{args: "promote checkout", policy: "checkout"},
		{args: "undo checkout", policy: "checkout", annotations: map[string]string{"undo.attune.io/deployment-checkout": "previous@" + now}},
		{args: "undo deploy/checkout --dry-run", policy: "checkout"},
		{args: "undo deploy/cart --to template", policy: "canary", annotations: map[string]string{"undo.attune.io/deployment-cart": "template@" + now}},
		{args: "undo deploy/stock", policy: "held", paused: true, annotations: map[string]string{"undo.attune.io/deployment-stock": "template@2026-03-04T09:00:00Z"}},
		{args: "undo deploy/taken", policy: "heavy"},
		{args: "resume deploy/taken", policy: "heavy", annotations: map[string]string{"resume.attune.io/deployment-taken": now}},
		{args: "undo deploy/search", policy: "web"},
		{args: "undo web", policy: "web"},
	} {
		r := goldenCase{args: c.args, objects: objects}.run(t)
		all.WriteString("$ kubectl attune " + c.args + "\n" + r.stdout + r.stderr + "\n")
		var policy v1alpha1.AttunePolicy
		if err := r.cluster.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: c.policy}, &policy); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.annotations, policy.Annotations, cmpopts.EquateEmpty()); diff != "" || policy.Spec.Paused != c.paused {
			t.Errorf("%s: paused is %t, and the annotations differ by %q", c.args, policy.Spec.Paused, diff)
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
