package edit_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// running is web as the cluster has it, with some more metadata. It wants less CPU.
func running(t *testing.T, metadata string) edit.Target {
	t.Helper()
	var typed appsv1.Deployment
	if err := yaml.Unmarshal([]byte(swap(deployment, "labels: {tier: front}", metadata)), &typed); err != nil {
		t.Fatal(err)
	}
	target := web("app", v1alpha1.Size{CPURequest: 120})
	target.Live, _ = workload.From(&typed)
	return target
}

const (
	byFlux          = "labels: {helm.toolkit.fluxcd.io/name: web, helm.toolkit.fluxcd.io/namespace: shop}"
	byKustomization = "labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system}"
	byArgo          = "annotations: {argocd.argoproj.io/tracking-id: 'web:apps/Deployment:shop/web'}"
	byHelm          = "annotations: {meta.helm.sh/release-name: web}"
	byInstance      = "labels: {app.kubernetes.io/instance: web}"
	byOperator      = "ownerReferences: [{apiVersion: example.com/v1, kind: Site, name: web, uid: u, controller: true}]"

	sizes         = "resources: {requests: {cpu: 500m, memory: 1Gi}}\n"
	helmRelease   = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n"
	application   = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n  destination: {namespace: shop}\n"
	fluxKustomize = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\nspec:\n"
	generalChart  = "controllers:\n  web:\n    containers:\n      app:\n        " + sizes + "      proxy:\n        " + sizes
)

func localChart(template string) files {
	return files{
		"chart/Chart.yaml": chart["chart/Chart.yaml"], "chart/values.yaml": "site:\n  " + sizes,
		"chart/templates/web.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec:\n      containers:\n" +
			"      - name: app\n        resources: {{ toJson .Values.site.resources }}\n" + template,
	}
}

type placeCase struct {
	name, metadata, scope string
	repository            files
	mapping               string
	// edited is the file whose first 500m becomes 120m. Otherwise the edit is refused.
	edited string
	cause  edit.Cause
	files  string
}

func placeCases() []placeCase {
	unrelated := files{}
	for i := range 69 {
		unrelated[fmt.Sprintf("other/%d.yaml", i)] = swap(helmRelease, "name: web", fmt.Sprint("name: other", i)) + "  values:\n    " + sizes
	}
	twoFiles := files{
		"app.yaml":      application + "  sources:\n  - {ref: v}\n  - chart: web\n    helm: {valueFiles: [$v/values/a.yaml, $v/values/b.yaml]}\n",
		"values/a.yaml": swap(sizes, "500m", "50m"), "values/b.yaml": "resources: {requests: {cpu: 500m}}\n",
	}
	fluxPatch := fluxKustomize + "  path: ./prod\n  patches:\n  - target: {kind: Deployment}\n    patch: |\n" + indent(swap(jsonPatch, "900m", "500m"), "      ")
	own := files{"prod/kustomization.yaml": "namespace: shop\nresources: [web.yaml]\n", "prod/web.yaml": deployment}
	overridden := own.with(files{"prod/web.yaml": swap(deployment, "500m", "50m"), "clusters/prod.yaml": fluxPatch})
	site := "apiVersion: example.com/v1\nkind: Site\nmetadata: {name: web}\nspec:\n"
	return []placeCase{
		{name: "the HelmRelease that the labels name", metadata: byFlux, edited: "web.yaml",
			repository: unrelated.with(files{"web.yaml": helmRelease + "  values:\n" + indent(generalChart, "    ")})},
		{name: "the Application that tracks it", metadata: byArgo, edited: "web.yaml",
			repository: unrelated.with(files{"web.yaml": application + "  source:\n    helm:\n      values: |\n" + indent(generalChart, "        ")})},
		{name: "a release with no block", metadata: byFlux, cause: edit.Templated, files: "web.yaml", repository: unrelated.with(files{"web.yaml": helmRelease + "  values: {}\n"})},
		{name: "a release that is elsewhere", metadata: byFlux, cause: edit.NotFound, repository: unrelated},
		{name: "another part's block with the same sizes", metadata: byFlux, cause: edit.Templated, files: "web.yaml",
			repository: files{"web.yaml": helmRelease + "  values:\n    worker:\n      " + sizes}},
		{name: "a block that something unseen overrides", metadata: byFlux, cause: edit.Ambiguous, files: "web.yaml",
			repository: files{"web.yaml": helmRelease + "  values:\n    " + swap(sizes, "500m", "50m")}},

		{name: "a local chart", metadata: byHelm, repository: localChart(""), edited: "chart/values.yaml"},
		{name: "a local chart, with no label", metadata: "labels: {}", repository: localChart(""), edited: "chart/values.yaml"},
		{name: "a chart with random output", metadata: byHelm, repository: localChart("        args: [{{ randAlpha 20 }}, '{{ now }}']\n"), edited: "chart/values.yaml"},
		{name: "a block that another container reads", metadata: byHelm, cause: edit.Shared, files: "chart/templates/web.yaml chart/values.yaml",
			repository: localChart("      - name: cache\n        resources: {{ toJson .Values.site.resources }}\n")},
		{name: "a value that also sets an argument", metadata: byHelm, cause: edit.Unsafe, files: "chart/templates/web.yaml chart/values.yaml",
			repository: localChart("        args: ['{{ .Values.site.resources.requests.cpu }}']\n")},
		{name: "a chart installed with values from elsewhere", metadata: byHelm, cause: edit.Unsafe, files: "chart/values.yaml",
			repository: localChart("").with(files{"chart/values.yaml": "site:\n  " + swap(sizes, "500m", "50m")})},
		{name: "a chart whose values are broken", metadata: byHelm, cause: edit.Unreadable, files: "chart/values.yaml",
			repository: localChart("").with(files{"chart/values.yaml": "site:\n\t" + sizes})},
		{name: "a chart that renders too much", metadata: byHelm, cause: edit.Unreadable, files: "chart/values.yaml",
			repository: localChart("        args: [{{ repeat 190000 \"a,\" }}]\n")},
		{name: "values files that fit alike", metadata: byHelm, cause: edit.Ambiguous, files: "chart/a.yaml chart/values.yaml",
			repository: localChart("        image: {{ .Values.host }}/app\n").with(files{"chart/a.yaml": "host: a\n"})},
		{name: "a file that the chart would not read", metadata: byHelm, edited: "chart/values.yaml",
			repository: localChart("").with(files{"chart/web.yaml": "listen: 8080\n"})},
		{name: "the one of them that was named", metadata: byHelm, scope: "chart/a.yaml", edited: "chart/a.yaml",
			repository: localChart("").with(files{"chart/a.yaml": "site:\n  " + sizes})},
		{name: "a chart whose dependency is not at hand", metadata: "labels: {helm.sh/chart: store-1.0.0, app.kubernetes.io/instance: web}", edited: "chart/values.yaml",
			repository: files{"chart/Chart.yaml": chart["chart/Chart.yaml"] + "dependencies: [{name: store, version: 1.0.0}]\n", "chart/values.yaml": "store:\n  " + sizes}},

		{name: "a chart that Kustomize inflates", metadata: byInstance, edited: "prod/b.yaml", repository: files{
			"prod/kustomization.yaml": "helmCharts: [{name: c, releaseName: web, valuesFile: a.yaml, additionalValuesFiles: [b.yaml]}]\n", "prod/a.yaml": sizes, "prod/b.yaml": sizes,
		}},
		{name: "the same, with inline values", metadata: byInstance, edited: "kustomization.yaml", repository: files{
			"kustomization.yaml": "helmCharts:\n- name: c\n  releaseName: web\n  valuesFile: a.yaml\n  valuesInline:\n    " + sizes, "a.yaml": sizes,
		}},
		{name: "the same, with a patch on its output", metadata: byInstance, cause: edit.Templated, files: "p.yaml", repository: files{
			"kustomization.yaml": "helmCharts: [{name: c, releaseName: web, valuesFile: a.yaml}]\npatches: [{path: p.yaml, target: {name: web, kind: Deployment}}]\n", "a.yaml": sizes, "p.yaml": jsonPatch,
		}},
		{name: "a helmfile", metadata: byHelm, edited: "b.yaml", repository: files{
			"helmfile.yaml": "releases: [{name: web, namespace: shop, chart: public/c, values: [a.yaml, b.yaml]}]\n", "a.yaml": sizes, "b.yaml": sizes,
		}},
		{name: "a helmfile whose last values are a template", metadata: byHelm, cause: edit.Shared, files: "b.yaml.gotmpl helmfile.yaml", repository: files{
			"helmfile.yaml": "releases: [{name: web, chart: public/c, values: [a.yaml, b.yaml.gotmpl]}]\n", "a.yaml": sizes, "b.yaml.gotmpl": sizes,
		}},

		{name: "the named kustomization over its tests", scope: "prod", edited: "prod/web.yaml", repository: own.with(files{
			"prod/tests/a/kustomization.yaml": "resources: [../..]\n", "prod/tests/b/kustomization.yaml": "resources: [web.yaml]\n", "prod/tests/b/web.yaml": inNamespace("shop"),
		})},
		{name: "a deployed kustomization that is a base", cause: edit.Shared, files: "prod/kustomization.yaml preview/kustomization.yaml",
			repository: own.with(localChart("")).with(files{"preview/kustomization.yaml": "namespace: preview\nresources: [../prod]\n"})},
		{name: "the same, named by Flux", metadata: byKustomization, cause: edit.Shared, files: "prod/kustomization.yaml",
			repository: own.with(files{"copy/kustomization.yaml": "resources: [../prod]\n", "ks.yaml": fluxKustomize + "  path: prod\n"})},
		{name: "the same, told by its sizes", cause: edit.Shared, files: "prod/kustomization.yaml copy/kustomization.yaml",
			repository: own.with(files{"copy/kustomization.yaml": "resources: [../prod]\npatches: [{target: {name: web}, path: p.yaml}]\n", "copy/p.yaml": jsonPatch})},
		{name: "the overlay that Flux names", metadata: byKustomization, edited: "prod/web.yaml",
			repository: own.with(files{"test/web.yaml": inNamespace("shop"), "ks.yaml": fluxKustomize + "  path: ./prod\n"})},
		{name: "one directory for two tenants", metadata: byKustomization, cause: edit.Shared, files: "ks.yaml", repository: files{
			"prod/web.yaml": deployment,
			"ks.yaml":       fluxKustomize + "  path: prod\n  targetNamespace: shop\n---\n" + swap(fluxKustomize, "apps,", "other,") + "  path: prod\n  targetNamespace: other\n",
		}},

		{name: "an operator's resource", metadata: byOperator, edited: "site.yaml", repository: localChart("").with(files{"site.yaml": site + "  " + sizes})},
		{name: "an operator's resource with no block", metadata: byOperator, cause: edit.Templated, files: "site.yaml", repository: files{"site.yaml": site + "  replicas: 2\n"}},

		{name: "a later values file", metadata: byArgo, repository: twoFiles, edited: "values/b.yaml"},
		{name: "a later values file than the mapped one", mapping: "values/a.yaml", repository: twoFiles, edited: "values/b.yaml"},
		{name: "a later file, from an Application outside the path", metadata: byArgo, scope: "values", repository: twoFiles, edited: "values/b.yaml"},
		{name: "a later file outside the path", metadata: byArgo, scope: "values/a.yaml", repository: twoFiles, cause: edit.Shared, files: "app.yaml values/b.yaml"},
		{name: "a Secret with the last word", metadata: byFlux, cause: edit.Shared, files: "web.yaml", repository: files{
			"web.yaml": helmRelease + "  valuesFrom: [{kind: Secret, name: s, targetPath: resources.requests.cpu}]\n  values:\n    " + sizes,
		}},
		{name: "a Flux patch", metadata: byKustomization, repository: overridden, edited: "clusters/prod.yaml"},
		{name: "a Flux patch outside the path", metadata: byKustomization, scope: "prod", repository: overridden, cause: edit.Shared, files: "clusters/prod.yaml"},
		{name: "a Flux patch for two workloads", metadata: byKustomization, cause: edit.Shared, files: "clusters/prod.yaml",
			repository: overridden.with(files{"prod/web.yaml": overridden["prod/web.yaml"] + "---\n" + swap(deployment, "name: web", "name: api")})},
		{name: "a patch that a parent gives the Flux Kustomization", metadata: byKustomization, cause: edit.Templated, files: "root.yaml", repository: own.with(files{
			"clusters/ks.yaml": fluxKustomize + "  path: prod\n",
			"root.yaml": swap(fluxKustomize, "apps,", "root,") + "  path: clusters\n  patches:\n  - target: {kind: Kustomization}\n    patch: |\n" +
				indent(swap(fluxPatch, "  path: ./prod\n", ""), "      "),
		})},

		{name: "an edit that Kustomize gives another meaning", cause: edit.Unsafe, files: "prod/kustomization.yaml", repository: base.with(files{
			"prod/kustomization.yaml": prod,
			"base/web.yaml":           swap(deployment, "image: app:1", "env: [{name: A, value: a}, {name: B, value: $(A)}, {name: A, value: b}]"),
		})},
	}
}

func TestFindsThePlaceThatCounts(t *testing.T) {
	for _, tc := range placeCases() {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			target := running(t, tc.metadata)
			if tc.mapping != "" {
				target.Helm = []v1alpha1.HelmValues{{Workload: "web", Container: "app", File: tc.mapping, Path: "resources"}}
			}
			result := render(t, tc.repository, tc.scope, target)
			if tc.edited != "" {
				if diff := cmp.Diff(files{tc.edited: strings.Replace(tc.repository[tc.edited], "500m", "120m", 1)}, edited(result)); diff != "" {
					t.Errorf("%s\nrefusals: %+v", diff, result.Refusals)
				}
			} else if len(result.Files) > 0 || len(result.Refusals) != 1 || result.Refusals[0].Cause != tc.cause || strings.Join(result.Refusals[0].Files, " ") != tc.files {
				t.Errorf("changed %v and refused %+v, want %s in %q", slices.Collect(maps.Keys(edited(result))), result.Refusals, tc.cause, tc.files)
			}
		})
	}
}

func TestKustomizeConfirmsEachKindOfPatch(t *testing.T) {
	for _, tc := range overlayCases() {
		before := base.with(files{"prod/kustomization.yaml": prod, "test/kustomization.yaml": swap(prod, "shop", "test")}).with(tc.more)
		target := web("app", smaller)
		target.Kind, target.Name = or(tc.kind, target.Kind), or(tc.workload, target.Name)
		if result := render(t, before, tc.scope, target); len(result.Refusals) > 0 || len(result.Changes) != 2 {
			t.Errorf("%s: got %+v, %+v", tc.name, result.Changes, result.Refusals)
		}
	}
}

func TestABlockThatMayAlsoSizeANeighbourIsRefused(t *testing.T) {
	target, worker := running(t, byFlux), running(t, byFlux)
	worker.Name, worker.Sizes = "web-worker", nil
	target.Neighbours = []edit.Target{worker}
	repository := files{"web.yaml": helmRelease + "  values:\n    " + sizes}
	if result := render(t, repository, ".", target); len(result.Files) > 0 || len(result.Refusals) != 1 || result.Refusals[0].Cause != edit.Shared {
		t.Errorf("got %+v", result)
	}
	repository["web.yaml"] += "    worker:\n      " + sizes
	if got, want := edited(render(t, repository, ".", target))["web.yaml"], strings.Replace(repository["web.yaml"], "500m", "120m", 1); got != want {
		t.Errorf("with a block for each, got %s", got)
	}
}

func TestTwoReleasesOfAChartChangeOnlyTheirOwnFiles(t *testing.T) {
	repository := localChart("")
	repository["chart/templates/web.yaml"] = swap(repository["chart/templates/web.yaml"], "name: web", "name: {{ .Release.Name }}")
	target, api := running(t, byHelm), running(t, swap(byHelm, "web", "api"))
	api.Name, api.Sizes = "api", nil
	target.Neighbours = []edit.Target{api}
	if result := render(t, repository, ".", target); len(result.Files) > 0 || len(result.Refusals) != 1 || result.Refusals[0].Cause != edit.Shared {
		t.Errorf("with the defaults alone, got %+v", result)
	}
	for i := range 30 {
		repository[fmt.Sprintf("services/other%d.yaml", i)] = "replicas: 1\n"
	}
	repository["services/web.yaml"], repository["services/api.yaml"] = "site: {}\n", "site: {}\n"
	result := render(t, repository, ".", target)
	if diff := cmp.Diff(files{"services/web.yaml": "site:\n  resources:\n    requests:\n      cpu: 120m\n"}, edited(result)); diff != "" {
		t.Errorf("%s\n%+v", diff, result.Refusals)
	}
}
