package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/golden"
)

const checkoutManifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout}
spec:
  template:
    spec:
      containers:
      - name: app
        resources:
          requests: {cpu: 2, memory: 1Gi}
`

// gitOpsShop has checkout in a manifest and search in a chart. Both should go to 480m.
func gitOpsShop(t *testing.T) *shop {
	t.Helper()
	s := newShop(t)
	s.policy("web", `{updateStrategy: {export: {helmValues: [{workload: search, container: app, file: values.yaml, path: search.resources}]}}}`)
	s.add(app{name: "checkout", policy: "web"}, v1alpha1.State{})
	s.add(app{name: "search", policy: "web"}, v1alpha1.State{})
	return s
}

func dirWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestWriteReports(t *testing.T) {
	t.Parallel()
	objects := gitOpsShop(t).objects
	whole := map[string]string{"checkout.yaml": checkoutManifest, "values.yaml": "", "typed.yaml": "resources: {}\n"}
	for name, tc := range map[string]struct {
		flags string
		files map[string]string
	}{
		"text":        {"", whole},
		"patch":       {"--dry-run --exit-code --helm-values deploy/search/app=typed.yaml:resources", whole},
		"json":        {"-o json", map[string]string{"checkout.yaml": checkoutManifest}},
		"ambiguous":   {"deploy/checkout", map[string]string{"a.yaml": checkoutManifest, "b/\x1b[2J.yaml": checkoutManifest}},
		"done":        {"deploy/checkout", map[string]string{"a.yaml": strings.Replace(checkoutManifest, "cpu: 2", "cpu: 0.48", 1)}},
		"bad-mapping": {"--helm-values search/app=../values.yaml:resources", whole},
	} {
		r := goldenCase{args: "diff " + tc.flags + " --write " + dirWith(t, tc.files), objects: objects}.run(t)
		golden.Match(t, filepath.Join("testdata", "write", name+".golden"), r.stdout+"--- stderr\n"+r.stderr+"--- exit "+strconv.Itoa(r.code)+"\n")
	}
}

func TestGitAppliesADryRunToTheSameFilesAsAWrite(t *testing.T) {
	t.Parallel()
	objects := gitOpsShop(t).objects
	for name, overlay := range map[string]string{
		"clean":            "resources:\n- ../base\n",
		"saved on Windows": "\ufeffresources:\r\n- ../base",
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split("resources: [../base]\r\n", ""), "\x00") + "\x00",
	} {
		files := map[string]string{
			"my apps/base/kustomization.yaml": "resources: [checkout.yaml]", "my apps/base/checkout.yaml": checkoutManifest,
			"my apps/é/kustomization.yaml": overlay, "values.yaml": "",
		}
		patched, written := dirWith(t, files), dirWith(t, files)
		git := func(dir, stdin string, args ...string) string {
			cmd := exec.CommandContext(t.Context(), "git", args...)
			cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(stdin), []string{"GIT_CONFIG_NOSYSTEM=1"}
			out, err := cmd.Output()
			if err != nil {
				t.Fatalf("%s: git %v: %v\n%s", name, args, err, stdin)
			}
			return string(out)
		}
		tree := func(dir string) string { return git(dir, "", "add", "--all") + git(dir, "", "write-tree") }
		git(patched, "", "init")
		git(written, "", "init")
		before := tree(patched)

		dry := goldenCase{args: "diff --dry-run --write " + patched, objects: objects}.run(t)
		if tree(patched) != before {
			t.Errorf("%s: the dry run wrote", name)
		}
		git(patched, dry.stdout, "apply")
		if r := (goldenCase{args: "diff --write " + written, objects: objects}).run(t); r.code != 0 || tree(written) == before || tree(written) != tree(patched) {
			t.Errorf("%s: the write gave %s%s, and the patch was\n%s", name, r.stdout, r.stderr, dry.stdout)
		}
	}
}

func TestExportAndPullRequestReports(t *testing.T) {
	t.Parallel()
	s := gitOpsShop(t)
	for _, name := range []string{"checkout", "search"} {
		record := find[*v1alpha1.AttuneWorkload](s, "deployment-"+name)
		facts, _ := (&gather.Gatherer{Reader: goldenCase{objects: s.objects}.cluster(t)}).Snapshot(t.Context(), record, testNow)
		subject := proposal.Subject{Snapshot: facts}
		s.objects = append(s.objects, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: proposal.ConfigMapNames(record)[0], Labels: map[string]string{v1alpha1.LabelExport: "v1"}},
			Data:       subject.ConfigMapData(nil, testNow.Add(-3*time.Hour)),
		})
	}
	s.record("search").Measurement.State = v1alpha1.MeasurementStale
	status := &find[*v1alpha1.AttunePolicy](s, "web").Status
	status.Conditions = append(status.Conditions, metav1.Condition{
		Type: v1alpha1.ConditionGitOpsPullRequest, Status: metav1.ConditionTrue, Reason: v1alpha1.GitOpsPullRequestOpen, Message: "https://git.example.com/pulls/7 is open",
	})
	status.GitOpsPR = &v1alpha1.GitOpsPRStatus{Skipped: []v1alpha1.SkippedContainer{{Kind: "Deployment", Workload: "search", Container: "app", Message: "it is a template"}}}
	runGolden(t, []goldenCase{
		{name: "export/terminal", args: "export", env: narrow, objects: s.objects},
		{name: "export/json", args: "export deploy/checkout -o json", objects: s.objects},
		{name: "export/none", args: "export -n empty", objects: s.objects},
	})
	for target, leftOut := range map[string]bool{"web": true, "deploy/search": true, "deploy/checkout": false} {
		out := goldenCase{args: "explain " + target, objects: s.objects}.run(t).stdout
		if !strings.Contains(out, "Pull request: https://git.example.com/pulls/7 is open") || strings.Contains(out, "Left out: deploy/search") != leftOut {
			t.Errorf("explain %s:\n%s", target, out)
		}
		if n := strings.Count(out, "pulls/7"); n != 1 {
			t.Errorf("explain %s names the request %d times:\n%s", target, n, out)
		}
	}
}
