package edit_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(deployment))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean.yaml":            deployment,
		"crlf.yaml":             swap(deployment, "\n", "\r\n"),
		"mark.yaml":             "\ufeff" + deployment,
		"no-final-newline.yml":  strings.TrimSpace(deployment),
		"blank-documents.YAML":  "---\n---\n# nothing\n--- # web\n" + deployment + "---\n",
		"directive.yaml":        "%YAML 1.1\n---\n" + deployment,
		"beside-a-service.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n---\n" + deployment,
		"indented.yaml":         indent(deployment, "  "),
		"list.yaml":             "apiVersion: v1\nkind: List\nitems:\n-\n" + indent(deployment, "  "),
		"flow.yaml":             swap(string(asJSON), `":`, ": ", `"`, ""),
		"minified.json":         string(asJSON),
	} {
		t.Run(name, func(t *testing.T) {
			got := mustApply(t, files{name: text}, ".", web("app", smaller))
			if diff := cmp.Diff(files{name: resized.Replace(text)}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEachKindOfWorkload(t *testing.T) {
	_, spec, _ := strings.Cut(deployment, "spec:")
	spec = "spec:" + spec
	header := func(apiVersion, kind string) string {
		return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: web}\n", apiVersion, kind)
	}
	for kind, text := range map[v1alpha1.WorkloadKind]string{
		"StatefulSet": header("apps/v1", "StatefulSet") + swap(spec, "containers", "initContainers"),
		"DaemonSet":   header("apps/v1", "DaemonSet") + spec,
		"ReplicaSet":  header("apps/v1", "ReplicaSet") + spec,
		"Job":         header("batch/v1", "Job") + spec,
		"CronJob":     header("batch/v1", "CronJob") + "spec:\n  jobTemplate:\n" + indent(spec, "    "),
		"Rollout":     header("argoproj.io/v1alpha1", "Rollout") + "spec:\n  workloadRef: {kind: Deployment, name: web}\n---\n" + deployment,
	} {
		target := web("app", smaller)
		target.Kind = kind
		if diff := cmp.Diff(files{"a.yaml": resized.Replace(text)}, mustApply(t, files{"a.yaml": text}, ".", target)); diff != "" {
			t.Errorf("%s: %s", kind, diff)
		}
	}
}

func TestChoosesAmongManifests(t *testing.T) {
	repository := files{"any/web.yaml": deployment, "shop/web.yaml": inNamespace("shop"), "test/web.yaml": inNamespace("test")}
	for scope, want := range map[string]string{".": "shop/web.yaml", "/any/": "any/web.yaml", "any/web.yaml": "any/web.yaml"} {
		if diff := cmp.Diff(files{want: resized.Replace(repository[want])}, mustApply(t, repository, scope, web("app", smaller))); diff != "" {
			t.Errorf("%s: %s", scope, diff)
		}
	}
}

func TestLeavesValuesThatAreEqualOrClose(t *testing.T) {
	target := web("app", v1alpha1.Size{CPURequest: 500, MemoryRequest: 1000 << 20})
	target.MinChange = size.One / 10
	if got := mustApply(t, files{"a.yaml": swap(deployment, "500m", "0.5")}, ".", target); len(got) > 0 {
		t.Errorf("changed %v", got)
	}
}

func TestRefusals(t *testing.T) {
	overlay := "resources: [../base]\n"
	for _, tc := range []struct {
		name       string
		repository files
		scope      string
		cause      edit.Cause
		files      string
	}{
		{"another namespace", files{"a.yaml": inNamespace("test")}, ".", edit.NotFound, "a.yaml"},
		{"another group's kind", files{"a.yaml": swap(deployment, "apps/v1", "example.com/v1")}, ".", edit.NotFound, ""},
		{"no such container", files{"a.yaml": swap(deployment, "name: app", "name: other")}, ".", edit.NotFound, "a.yaml"},
		{"two manifests", files{"a.yaml": deployment, "b.yaml": deployment}, ".", edit.Ambiguous, "a.yaml b.yaml"},
		{"a variable after a good value", files{"a.yaml": swap(deployment, `"1Gi"`, "${MEMORY}")}, ".", edit.Templated, "a.yaml"},
		{"a template action", files{"a.yaml": swap(deployment, "500m", "{{ .cpu }}")}, ".", edit.Templated, "a.yaml"},
		{"template logic", files{"a.yaml": "{{- if .on }}\n" + deployment + "{{- end }}\n"}, ".", edit.Templated, "a.yaml"},
		{"a chart", files{"c/Chart.yaml": "name: c", "c/templates/d.yaml": deployment}, ".", edit.Templated, "c/templates/d.yaml"},
		{"a typing slip", files{"a.yaml": swap(deployment, "1Gi", "1GB")}, ".", edit.Unreadable, "a.yaml"},
		{"a huge exponent", files{"a.yaml": swap(deployment, "1Gi", "1e999999999")}, ".", edit.Unreadable, "a.yaml"},
		{"broken YAML", files{"a.yaml": deployment + "\t- x\n"}, ".", edit.Unreadable, "a.yaml"},
		{"a large file", files{"a.yaml": deployment + strings.Repeat("#", yamltext.MaxFileSize)}, ".", edit.Unreadable, "a.yaml"},
		{"an alias", files{"a.yaml": swap(deployment, "resources:", "resources: &r") + "        resources: *r\n"}, ".", edit.Shared, "a.yaml"},
		{"a lower limit", files{"a.yaml": swap(deployment, "requests:", "limits: {memory: 200Mi}\n          requests:")}, ".", edit.Unsafe, "a.yaml"},
		{"two overlays", base.with(files{"a/kustomization.yaml": overlay, "b/kustomization.yaml": overlay}), ".", edit.Ambiguous, "a/kustomization.yaml b/kustomization.yaml"},
		{"a shared base", base.with(files{"a/kustomization.yaml": overlay + "namespace: shop", "b/kustomization.yaml": overlay + "namespace: b"}), "base", edit.Shared, "base/kustomization.yaml"},
		{"a broken overlay", base.with(files{"a/kustomization.yaml": overlay + "\t" + "x"}), ".", edit.Unreadable, "a/kustomization.yaml"},
		{"a missing patch", base.with(files{"a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]"}), ".", edit.Unreadable, "a/p.yaml"},
		{"a patch outside the path", base.with(files{"a/kustomization.yaml": overlay + "patches: [{path: p.yaml}]", "a/p.yaml": deployment}), "base", edit.Shared, "a/p.yaml"},
		{"a replacement", base.with(files{"a/kustomization.yaml": overlay + "replacements: [{targets: [{fieldPaths: [spec.template.spec.containers.0.resources]}]}]"}), ".", edit.Templated, "a/kustomization.yaml"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			result, err := edit.Apply(tc.repository.fs(), tc.scope, []edit.Target{web("app", smaller)})
			if err != nil || len(result.Files)+len(result.Changes) > 0 || len(result.Refusals) != 1 {
				t.Fatalf("got %v, changes %v, refusals %+v", err, edited(result), result.Refusals)
			}
			if got := result.Refusals[0]; got.Cause != tc.cause || strings.Join(got.Files, " ") != tc.files || got.Fix == "" {
				t.Errorf("got %+v, want %s in %q", got.Problem, tc.cause, tc.files)
			}
		})
	}
}

func TestOneManifestForTwoNamespacesIsRefused(t *testing.T) {
	other := web("app", v1alpha1.Size{CPURequest: 900})
	other.Namespace = "test"
	result, err := edit.Apply(files{"a.yaml": deployment}.fs(), ".", []edit.Target{web("app", smaller), other})
	if err != nil || len(result.Files) > 0 || len(result.Refusals) != 2 || result.Refusals[0].Cause != edit.Shared {
		t.Errorf("got %v, %+v", err, result)
	}
}

func TestScopeStaysInTheRepository(t *testing.T) {
	repository := files{"a/web.yaml": deployment}.fs()
	repository["link"] = &fstest.MapFile{Data: []byte("a"), Mode: fs.ModeSymlink}
	for _, scope := range []string{"..", "a/../../a", "missing", "link", "link/web.yaml"} {
		if _, err := edit.Apply(repository, scope, nil); !errors.As(err, new(*edit.ScopeError)) {
			t.Errorf("scope %q gave %v", scope, err)
		}
	}
}

func TestBasesThatMultiplyAreRefused(t *testing.T) {
	repository := files{}
	for i := range 40 {
		repository[fmt.Sprintf("%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../%d, ../%[1]d]", i+1)
	}
	if _, err := edit.Apply(repository.fs(), ".", nil); !errors.Is(err, edit.ErrTooMuch) {
		t.Errorf("got %v", err)
	}
}
