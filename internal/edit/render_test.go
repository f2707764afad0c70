package edit_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/programs"
)

func decode(t testing.TB, text string) (objects []map[string]any) {
	t.Helper()
	for document := range strings.SplitSeq(text, "\n---") {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		objects = append(objects, object)
	}
	return objects
}

// kustomize runs Kustomize's own build.
func kustomize(t testing.TB, repository files, dir string) []map[string]any {
	t.Helper()
	memory := filesys.MakeFsInMemory()
	for name, content := range repository {
		if err := memory.WriteFile("/"+name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(memory, "/"+dir)
	if err != nil {
		t.Fatalf("kustomize build %s: %v\n%v", dir, err, repository)
	}
	text, err := built.AsYaml()
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, string(text))
}

func helmTemplate(t *testing.T, repository files, values string) []map[string]any {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, repository.fs()); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), programs.MustPath(t, programs.Helm), "template", "web", "chart", "--values", values)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("helm template: %v\n%s", err, out)
	}
	return decode(t, string(out))
}

// withSizes sets a target's sizes in rendered objects, with no help from the editor.
func withSizes(t testing.TB, objects []map[string]any, target edit.Target) []map[string]any {
	t.Helper()
	found := 0
	for _, object := range objects {
		if u := (unstructured.Unstructured{Object: object}); u.GetName() != target.Name || u.GetKind() != string(target.Kind) {
			continue
		}
		list, _, _ := unstructured.NestedFieldNoCopy(object, "spec", "template", "spec", "containers")
		containers, _ := list.([]any)
		for _, item := range containers {
			container, _ := item.(map[string]any)
			if want, ok := target.Sizes[fmt.Sprint(container["name"])]; ok {
				found++
				setSize(t, container, want)
			}
		}
	}
	if found != len(target.Sizes) {
		t.Fatalf("found %d of the containers of %+v in %v", found, target, objects)
	}
	return objects
}

func setSize(t testing.TB, container map[string]any, want v1alpha1.Size) {
	t.Helper()
	if container["resources"] == nil {
		delete(container, "resources")
	}
	for _, f := range edit.Fields {
		for _, r := range size.Resources {
			if amount := f.Of(want, r); amount > 0 {
				if err := unstructured.SetNestedField(container, size.Format(r, amount), "resources", string(f), string(r)); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

var base = files{"base/kustomization.yaml": "resources:\n- web.yaml\n", "base/web.yaml": deployment}

const (
	prod = "resources:\n- ../base\nnamespace: shop\n"

	sizesPatch = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - name: app
        resources:
          requests: {cpu: 900m}
`
	jsonPatch = "- op: replace\n  path: /spec/template/spec/containers/0/resources/requests/cpu\n  value: 900m\n"
	newPatch  = "prod/attune-deployment-web.yaml prod/kustomization.yaml"
)

type overlayCase struct {
	name, scope, root string
	more              files
	kind              v1alpha1.WorkloadKind
	workload, changed string
}

func overlayCases() []overlayCase {
	overlay := func(text string, more ...string) files {
		all := files{"prod/kustomization.yaml": prod + text}
		for pair := range slices.Chunk(more, 2) {
			all[pair[0]] = pair[1]
		}
		return all
	}
	rollout := swap(deployment, "apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout")
	two := deployment + "---\n" + swap(deployment, "name: web", "name: api")
	return []overlayCase{
		{name: "no patch yet", changed: newPatch},
		{name: "only the overlay in scope", scope: "prod", changed: newPatch},
		{name: "CRLF", more: files{"prod/kustomization.yaml": strings.TrimSpace(swap(prod, "\n", "\r\n"))}, changed: newPatch},
		{name: "a base with a namespace", more: files{"base/web.yaml": inNamespace("old")}, changed: newPatch},
		{name: "prefix and suffix", workload: "p-b-web-s", changed: "prod/attune-deployment-b-web.yaml prod/kustomization.yaml",
			more: overlay("namePrefix: p-\nnameSuffix: -s\n", "base/kustomization.yaml", "namePrefix: b-\nresources: [web.yaml]")},
		{name: "a patch file", more: overlay("patches:\n- path: p.yaml\n", "prod/p.yaml", sizesPatch), changed: "prod/p.yaml"},
		{name: "the older field", more: overlay("patchesStrategicMerge: [p.yaml]\n", "prod/p.yaml", sizesPatch), changed: "prod/p.yaml"},
		{name: "a patch that reorders", more: overlay("patches: [{path: p.yaml}]\n", "prod/p.yaml", swap(sizesPatch, "name: app", "name: cache")), changed: "prod/p.yaml"},
		{name: "an inline patch", more: overlay("patches:\n- patch: |-\n" + indent(sizesPatch, "    ")), changed: "prod/kustomization.yaml"},
		{name: "an inline JSON patch", more: overlay("patches:\n- target: {kind: Deployment, name: web}\n  patch: |\n" + indent(jsonPatch, "    ")), changed: "prod/kustomization.yaml"},
		{name: "a late JSON patch", changed: "prod/j.yaml prod/p.yaml",
			more: overlay("patches: [{path: p.yaml}]\npatchesJson6902: [{path: j.yaml, target: {kind: Deployment, name: web}}]", "prod/j.yaml", jsonPatch, "prod/p.yaml", sizesPatch)},
		{name: "a patch for two workloads", changed: newPatch,
			more: overlay("patches:\n  - path: p.yaml\n    target:\n      labelSelector: tier=front\n", "prod/p.yaml", sizesPatch, "base/web.yaml", two)},
		{name: "a component", changed: newPatch, more: overlay("components: [../big]\n",
			"big/kustomization.yaml", "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\npatches: [{path: p.yaml}]", "big/p.yaml", sizesPatch)},
		{name: "a Rollout", kind: "Rollout", more: files{"base/web.yaml": rollout}, changed: "prod/attune-rollout-web.yaml prod/kustomization.yaml"},
		{name: "the overlay's own manifest", changed: "prod/web.yaml",
			more: files{"prod/kustomization.yaml": "resources: [web.yaml]\nnamespace: shop", "prod/web.yaml": deployment}},
		{name: "gathered by a cluster", root: "cluster", more: files{"cluster/kustomization.yaml": "resources: [../prod]"}, changed: newPatch},
		{name: "patched by a cluster", root: "cluster", changed: "cluster/p.yaml",
			more: files{"cluster/kustomization.yaml": "resources: [../prod]\npatches: [{path: p.yaml}]", "cluster/p.yaml": sizesPatch}},
	}
}

func TestKustomizeBuildsOnlyTheNewSizes(t *testing.T) {
	for _, tc := range overlayCases() {
		t.Run(tc.name, func(t *testing.T) {
			before := base.with(files{"prod/kustomization.yaml": prod, "test/kustomization.yaml": swap(prod, "shop", "test")}).with(tc.more)
			target := web("app", smaller)
			target.Sizes["proxy"] = v1alpha1.Size{CPURequest: 1000, CPULimit: 2000, MemoryRequest: 64 << 20}
			target.Kind, target.Name = or(tc.kind, target.Kind), or(tc.workload, target.Name)

			changed := mustApply(t, before, tc.scope, target)

			if got := strings.Join(slices.Sorted(maps.Keys(changed)), " "); got != tc.changed {
				t.Errorf("changed %s, want %s", got, tc.changed)
			}
			root, after := or(tc.root, "prod"), before.with(changed)
			if diff := cmp.Diff(withSizes(t, kustomize(t, before, root), target), kustomize(t, after, root)); diff != "" {
				t.Errorf("%s\n%v", diff, changed)
			}
			if diff := cmp.Diff(kustomize(t, before, "test"), kustomize(t, after, "test")); diff != "" {
				t.Errorf("the other overlay changed: %s", diff)
			}
		})
	}
}

func or[S ~string](value, fallback S) S {
	if value == "" {
		return fallback
	}
	return value
}

func TestPatchOfARemoteBase(t *testing.T) {
	repository := files{"kustomization.yaml": "resources: [https://example.invalid/base]\npatches: [{path: p.yaml}]", "p.yaml": sizesPatch}
	want := files{"p.yaml": swap(sizesPatch, "900m", "120m, memory: 300Mi")}
	if diff := cmp.Diff(want, mustApply(t, repository, ".", web("app", smaller))); diff != "" {
		t.Error(diff)
	}
}

var chart = files{
	"chart/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"chart/values.yaml": "resources: {}\n  # limits:\n  #   cpu: 100m\nproxy:\n  resources:\n    requests: {cpu: 10m}\n    limits: {memory: 1Gi}\n",
	"chart/templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  template:
    spec:
      containers:
      - name: app
        resources: {{- toYaml .Values.resources | nindent 10 }}
      - name: proxy
        resources: {{- toYaml .Values.proxy.resources | nindent 10 }}
`,
}

func mapped(file, release string) edit.Target {
	target := web("app", smaller)
	target.Sizes["proxy"] = v1alpha1.Size{CPURequest: 25}
	target.Helm = []v1alpha1.HelmValues{
		{Workload: "web", Container: "app", File: file, Release: release, Path: "resources"},
		{Workload: "deploy/web", Container: "proxy", File: file, Release: release, Path: "proxy.resources"},
	}
	return target
}

func TestHelmRendersOnlyTheNewSizes(t *testing.T) {
	for file, content := range map[string]string{
		"chart/values.yaml": chart["chart/values.yaml"],
		"empty.yaml":        "",
		"prod.yaml":         "\ufeff# prod\r\nreplicas: 3\r\nresources:\r\n    requests:\r\n        cpu: '1'",
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			before, target := chart.with(files{file: content}), mapped(file, "")
			changed := mustApply(t, before, ".", target)
			if diff := cmp.Diff(withSizes(t, helmTemplate(t, before, file), target), helmTemplate(t, before.with(changed), file)); diff != "" || len(changed) != 1 {
				t.Errorf("%s\n%v", diff, changed)
			}
		})
	}
}

func TestHelmReleaseInABaseIsPatchedInTheOverlay(t *testing.T) {
	release := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  values: {replicas: 3}\n"
	before := chart.with(base).with(files{"base/web.yaml": release, "prod/kustomization.yaml": prod, "test/kustomization.yaml": swap(prod, "shop", "test")})
	target := mapped("", "HelmRelease/web")
	changed := mustApply(t, before, ".", target)
	render := func(repository files) []map[string]any {
		values, _, _ := unstructured.NestedMap(kustomize(t, repository, "prod")[0], "spec", "values")
		text, err := yaml.Marshal(values)
		if err != nil {
			t.Fatal(err)
		}
		return helmTemplate(t, repository.with(files{"values.yaml": string(text)}), "values.yaml")
	}
	if diff := cmp.Diff(withSizes(t, render(before), target), render(before.with(changed))); diff != "" || changed["base/web.yaml"] != "" {
		t.Errorf("%s\n%v", diff, changed)
	}
}

func TestValuesOfAnApplication(t *testing.T) {
	const head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n"
	for before, after := range map[string]string{
		"  source: {chart: web}\n": "  source: {chart: web, helm: {valuesObject: {resources: {requests: {cpu: 120m}}}}}\n",
		"  source:\n    helm:\n      values: |\n        resources: {requests: {cpu: 1}} # x\n":                  "  source:\n    helm:\n      values: |\n        resources: {requests: {cpu: 120m}} # x\n",
		"  sources:\n  - ref: v\n  - helm: {values: 'a: 1', valuesObject: {resources: {requests: {cpu: 1}}}}\n": "  sources:\n  - ref: v\n  - helm: {values: 'a: 1', valuesObject: {resources: {requests: {cpu: 120m}}}}\n",
		"  source:\n    helm:\n      parameters: [{name: resources.requests.cpu, value: '1'}]\n":                "  source:\n    helm:\n      parameters: [{name: resources.requests.cpu, value: '120m'}]\n",
	} {
		for _, target := range []edit.Target{mapped("", "web"), mapped("app.yaml", "")} {
			target.Sizes = v1alpha1.Sizes{"app": {CPURequest: 120}}
			if diff := cmp.Diff(files{"app.yaml": head + after}, mustApply(t, files{"app.yaml": head + before}, ".", target)); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestValuesThatAlsoSizeAnUnchangedContainerAreRefused(t *testing.T) {
	repository := files{
		"values.yaml":  "resources: {requests: {cpu: 1}}\n",
		"release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  values: {replicas: 3}\n",
	}
	for _, own := range []v1alpha1.HelmValues{mapped("values.yaml", "").Helm[0], mapped("", "web").Helm[0]} {
		target, workers := web("app", smaller), own
		workers.Workload = "worker"
		target.Helm = []v1alpha1.HelmValues{own, workers}
		result, err := edit.Apply(repository.fs(), ".", []edit.Target{target})
		if err != nil || len(result.Files) > 0 || len(result.Refusals) != 1 || result.Refusals[0].Cause != edit.Shared {
			t.Errorf("%+v gave %v, %+v", own, err, result)
		}

		worker := target
		worker.Name = "worker"
		if len(mustApply(t, repository, ".", target, worker)) != 1 {
			t.Error("two that want one size were not given it")
		}

		elsewhere := workers
		elsewhere.Path = "worker.resources"
		target.Helm = []v1alpha1.HelmValues{own, elsewhere, workers}
		if len(mustApply(t, repository, ".", target)) != 1 {
			t.Error("a mapping that an earlier one replaces stopped the edit")
		}
	}
}
