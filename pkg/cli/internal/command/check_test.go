package command

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
)

// checkedWeb is testdata/check/cluster.yaml's web with half its CPU, and a memory limit above the namespace's maximum.
const checkedWeb = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: app
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              memory: 8Gi
`

// checkIn runs check in a directory of files, which it also makes the checkout.
func checkIn(t *testing.T, files map[string]string, args, stdin string) result {
	t.Helper()
	c := goldenCase{objects: readObjects(t, filepath.Join(packageDir, "testdata/check/cluster.yaml")), args: "check " + args + noSamples(t), stdin: stdin}
	t.Chdir(dirWith(t, files))
	defer t.Chdir(packageDir)
	return c.run(t)
}

var packageDir, _ = os.Getwd()

func TestCheckFormats(t *testing.T) {
	var all strings.Builder
	for _, format := range []string{"", "-o json", "-o markdown", "-o github", "-o sarif"} {
		r := checkIn(t, map[string]string{"deploy/a,b:%|`[x]\n::error::.yaml": checkedWeb}, "-f deploy "+format, "")
		fmt.Fprintf(&all, "$ kubectl attune check -f deploy %s\n%s%s--- exit %d\n\n", format, r.stdout, r.stderr, r.code)
	}
	golden.Match(t, "testdata/check/formats.golden", all.String())
}

func TestCheckFailsOnTheSeverityThatIsAsked(t *testing.T) {
	warns, notes := strings.Replace(checkedWeb, "8Gi", "2Gi", 1), strings.NewReplacer("8Gi", "2Gi", "500m", "1").Replace(checkedWeb)
	for flag, want := range map[string][]int{"": {1, 1, 0}, "--fail-on error": {1, 0, 0}, "--fail-on never": {0, 0, 0}} {
		var got []int
		for _, manifest := range []string{checkedWeb, warns, notes} {
			got = append(got, checkIn(t, nil, "-f - "+flag, manifest).code)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: an error, a warning and a note exit with %v, want %v", flag, got, want)
		}
	}
}

func TestAFindingPointsAtTheValueToEdit(t *testing.T) {
	base := map[string]string{
		"apps/base/kustomization.yaml": "resources: [web.yaml]\n",
		"apps/base/web.yaml":           strings.Replace(checkedWeb, "8Gi", "2Gi", 1),
	}
	with := func(files ...string) map[string]string {
		all := maps.Clone(base)
		for pair := range slices.Chunk(files, 2) {
			all[pair[0]] = pair[1]
		}
		return all
	}
	const overlay, patch = "apps/prod/kustomization.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: app,\n  resources: {limits: {memory: 8Gi}}}]}}}}"
	patched := with(overlay, "resources: [../base]\npatches: [{path: size.yaml}]\n", "apps/prod/size.yaml", patch)
	const source = "---\n# Source: shop/templates/web.yaml\n"
	template := "{{- if .Values.on }}\n" + strings.SplitN(checkedWeb, "            requests", 2)[0] + "            {{- toYaml .Values.resources | nindent 12 }}\n{{- end }}\n"
	for name, c := range map[string]struct {
		files       map[string]string
		args, stdin string
		want        string
	}{
		"standard input": {nil, "-f -", "kind: Service\n---\n" + checkedWeb, "-:17 -:14"},
		"a directory with other files": {
			map[string]string{"a/b/web.yml": checkedWeb, "a/values.yaml": "service: {kind: a}\n", "a/.old/web.yaml": "{", "a/README.md": "{"}, "-f a -f a/b/web.yml", "", "a/b/web.yml:15 a/b/web.yml:12",
		},
		"a patch":                 {patched, "-f apps/prod", "", "apps/prod/size.yaml:2 apps/base/web.yaml:12"},
		"an overlay and its base": {patched, "-f apps", "", "apps/prod/size.yaml:2 apps/base/web.yaml:12"},
		"an inline patch": {with(overlay, `resources: [../base]
patches:
  - target: {name: web}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/limits/memory
        value: 8Gi
`), "-f " + overlay, "", overlay + ":7 apps/base/web.yaml:12"},
		"a chart that is not at hand": {nil, "-f -", "kind: Service\n" + source + checkedWeb, "shop/templates/web.yaml:15 shop/templates/web.yaml:12"},
		"a chart in the checkout": {
			map[string]string{"charts/store/Chart.yaml": "name: shop\n", "charts/store/templates/web.yaml": template},
			"-f -", source + checkedWeb, "charts/store/templates/web.yaml:11 charts/store/templates/web.yaml:11",
		},
	} {
		r := checkIn(t, c.files, c.args+" -o json", c.stdin)
		var report explain.Check
		if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
			t.Fatalf("%s: %s", name, r.stderr)
		}
		var places []string
		for _, f := range report.Findings {
			if f.Reason != "NoHistory" {
				places = append(places, fmt.Sprint(f.File, ":", f.Line))
			}
		}
		if got := strings.Join(places, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCheckCountsTheOtherObjectsInTheFiles(t *testing.T) {
	const scaler = "{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 9, targetCPUUtilizationPercentage: 100}}"
	const roomy = "{apiVersion: v1, kind: LimitRange, metadata: {name: sizes}, spec: {limits: [{type: Container, max: {memory: 8Gi}}]}}"
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {limits.memory: 16Gi}}}"
	const rollout = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: next}, spec: {replicas: 3, workloadRef: {kind: Deployment, name: web}}}"
	for more, want := range map[string]string{
		scaler: "web:LimitRangeViolated",
		roomy:  "web:HPAScalingPointMoved",
		scaler + "\n---\n" + roomy + "\n---\n" + quota: "web:ResourceQuotaExceeded",
		rollout: "next:LimitRangeViolated",
		strings.Replace(checkedWeb, "name: web", "name: web\n  namespace: other", 1): "web:LimitRangeViolated web:HPAScalingPointMoved",
	} {
		r := checkIn(t, nil, "-f - -o json", checkedWeb+"---\n"+more)
		var report explain.Check
		if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
			t.Fatalf("%s: %s", more, r.stderr)
		}
		var got []string
		for _, f := range report.Findings {
			if f.Reason != "NoHistory" {
				got = append(got, f.Name+":"+f.Reason)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with %s: got %v, want %s", more, got, want)
		}
	}
}

func TestCheckMistakes(t *testing.T) {
	var all strings.Builder
	files := map[string]string{"chart/Chart.yaml": "name: a", "broken/kustomization.yaml": "resource: [a]"}
	for _, args := range []string{"", "-f missing.yaml", "-f chart", "-f broken", "-f -", "-f - --fail-on all", "-f - --policy -"} {
		r := checkIn(t, files, args, "# nothing\n")
		fmt.Fprintf(&all, "$ kubectl attune check %s\n%s--- exit %d\n\n", args, r.stderr, r.code)
	}
	for _, edit := range [][2]string{
		{"8Gi", "8GB"}, {"500m", "0,5"}, {"500m", "-1"}, {"500m", "1e999999999"}, {"cpu:", "CPU:"}, {"limits:", "limit:"}, {"apps/v1", "extensions/v1beta1"},
		{"Deployment", "deployment"}, {"Deployment", "Deploymnet"}, {"apps/v1", "apps.example.com/v1"},
		{"name: web", "name: Web"}, {"- name: app\n         ", "-"}, {"8Gi", "{{ .Values.limit }}"}, {"    spec:", "\tspec:"},
	} {
		r := checkIn(t, nil, "-f -", strings.Replace(checkedWeb, edit[0], edit[1], 1))
		fmt.Fprintf(&all, "# with %q\n%s--- exit %d\n\n", edit[1], r.stderr, r.code)
	}
	golden.Match(t, "testdata/check/mistakes.golden", all.String())
}
