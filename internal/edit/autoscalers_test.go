package edit_test

import (
	"fmt"
	"strings"
	"testing"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	scaledWeb = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: app, image: app}]}}}}\n"
	scalerV2  = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics:
  - {type: Pods, pods: {metric: {name: requests}}}
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 60} # by hand
`
	scalerV1 = `{"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"},
 "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "targetCPUUtilizationPercentage": 60}}`
)

func scalersOf(t *testing.T, repository files, scope string, w edit.Workload) (found string) {
	t.Helper()
	all, err := edit.Autoscalers(repository.fs(), scope, []edit.Target{{Workload: w}})
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range all[w] {
		for _, target := range hpa.Targets(&a.HPA) {
			found += fmt.Sprintf("%s %s %d%% movable=%v;", a.HPA.Name, target.Resource, target.Percent, a.Movable)
		}
	}
	return found
}

func TestAutoscalersAreReadFromTheFiles(t *testing.T) {
	inNamespace := func(name string) string {
		return strings.Replace(scalerV2, "{name: web}", "{name: web, namespace: "+name+"}", 1)
	}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"the first version": {files{"a.json": scalerV1}, "web cpu 60% movable=true;"},
		"no metrics":        {files{"a.yaml": strings.SplitN(scalerV2, "  metrics", 2)[0]}, "web cpu 80% movable=false;"},
		"a variable":        {files{"a.yaml": strings.Replace(scalerV2, "60", `"${TARGET}"`, 1)}, "web cpu 0% movable=false;"},
		"another workload":  {files{"a.yaml": strings.Replace(scalerV2, "Deployment", "StatefulSet", 1)}, ""},
		"another namespace": {files{"a.yaml": inNamespace("staging")}, ""},
		"its own namespace": {files{"a.yaml": inNamespace("shop"), "b.yaml": strings.Replace(scalerV2, "60", "70", 1)}, "web cpu 60% movable=true;"},
		"two that could be": {files{"a.yaml": scalerV2, "b.yaml": scalerV2}, "web cpu 60% movable=false;"},
	} {
		if got := scalersOf(t, c.files, ".", web("app", smaller).Workload); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func retargeted(name string) edit.Target {
	target := web("app", smaller)
	target.Name, target.Retarget = name, func([]edit.Change) []v1alpha1.HPAMove {
		return []v1alpha1.HPAMove{{HPAMetric: v1alpha1.HPAMetric{HPA: name, Resource: size.CPU}, From: 60, To: 250}}
	}
	return target
}

func TestATargetIsWrittenAsABareNumber(t *testing.T) {
	for name, manifest := range map[string]string{"hpa.yaml": scalerV2, "hpa.json": scalerV1} {
		if got := mustApply(t, files{"web.yaml": scaledWeb, name: manifest}, ".", retargeted("web"))[name]; got != strings.Replace(manifest, "60", "250", 1) {
			t.Errorf("%s is now\n%s", name, got)
		}
	}
}

func TestAnOverlayGetsAPatchForItsTarget(t *testing.T) {
	repository := files{
		"base/kustomization.yaml": "resources: [web.yaml, hpa.yaml]\n", "base/web.yaml": scaledWeb, "base/hpa.yaml": scalerV2,
		"prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base]\npatches:\n- path: replicas.yaml\n",
		"prod/replicas.yaml":      "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 9}}\n",
	}
	target := retargeted("prod-web")
	if got := scalersOf(t, repository, "prod", target.Workload); got != "prod-web cpu 60% movable=true;" {
		t.Fatalf("got %q", got)
	}
	changed := mustApply(t, repository, "prod", target)
	built := fmt.Sprintf("%#v", kustomize(t, repository.with(changed), "prod"))
	if !strings.Contains(built, `"averageUtilization":250,`) || !strings.Contains(built, `"maxReplicas":9`) || changed["base/hpa.yaml"] != "" {
		t.Errorf("the edit is %v, and builds\n%s", changed, built)
	}
}

func TestNoRequestIsWrittenWithoutItsTarget(t *testing.T) {
	if result, err := edit.Apply(files{"web.yaml": scaledWeb}.fs(), ".", []edit.Target{retargeted("web")}); err == nil || len(result.Files) > 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}
