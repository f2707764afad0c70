package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func TestDiffHoldsASizeThatFitsNoNode(t *testing.T) {
	t.Parallel()
	huge := app
	huge.Usage.CPU = prom.Flat(500)
	s := newShop(t, sandbox.Deployment{Containers: []sandbox.Container{huge}}, "")
	result := s.run(0, "diff -o yaml", "needs 600 cpu, and the largest node has 512")
	if result.Stdout != "" {
		t.Errorf("there is a manifest:\n%s", result.Stdout)
	}
	if forced := s.run(0, "diff -o yaml --force", "forced: deploy/web", `cpu: "600"`); strings.Contains(forced.Stdout, "allocatable") {
		t.Errorf("the reason is in the manifest:\n%s", forced.Stdout)
	}
}

func TestDiffManifestsChangeOnlyTheSizes(t *testing.T) {
	t.Parallel()
	sidecar := app
	sidecar.Name, sidecar.Sidecar, sidecar.MemoryLimit = "shipper", true, "1.5Gi"
	s := newShop(t, sandbox.Deployment{
		Containers: []sandbox.Container{{Name: "istio-proxy", CPU: "100m"}, app, sidecar},
		Edit: func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[1].Resources.Requests[corev1.ResourceEphemeralStorage] = resource.MustParse("1Mi")
		},
	}, "")
	s.run(1, "diff --exit-code", "- cpu: 2 + cpu: 480m", "sidecar shipper")

	var before, applied, kustomized appsv1.Deployment
	s.Get("web", &before)
	wanted := before.Spec.Template.Spec.DeepCopy()
	wanted.Containers[1].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("480m")
	wanted.InitContainers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("480m")

	dir := t.TempDir()
	for name, content := range map[string]string{
		"base.yaml":          s.Sandbox.Kubectl(t, "get", "deploy/web", "-n", s.Name, "-o", "yaml").Stdout,
		"sizes.yaml":         s.run(0, "diff -o yaml").Stdout,
		"kustomization.yaml": "resources: [base.yaml]\npatches: [{path: sizes.yaml}]\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	built := s.Sandbox.Kubectl(t, "kustomize", dir)
	want(t, built, 0)
	must(t, yaml.Unmarshal([]byte(built.Stdout), &kustomized))
	if diff := cmp.Diff(wanted, &kustomized.Spec.Template.Spec); diff != "" {
		t.Errorf("kustomize (-want +got):\n%s", diff)
	}

	want(t, s.Sandbox.Kubectl(t, "apply", "--server-side", "--field-manager=attune-diff", "--force-conflicts", "-f", filepath.Join(dir, "sizes.yaml")), 0)
	s.Get("web", &applied)
	if diff := cmp.Diff(wanted, &applied.Spec.Template.Spec); diff != "" {
		t.Errorf("server-side apply (-want +got):\n%s", diff)
	}
	s.run(0, "diff --exit-code", "No differences")
}
