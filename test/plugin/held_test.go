package plugin_test

import (
	"os"
	"path/filepath"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

const (
	webManifest = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web},
  spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: 2, memory: 1Gi}}}]}}}}
`
	webHPA = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3,
    metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]}}
`
)

// checkout returns a directory with web's manifest, and a check that nothing has changed it.
func (s shop) checkout() (dir string, untouched func()) {
	s.t.Helper()
	dir = s.t.TempDir()
	file := filepath.Join(dir, "web.yaml")
	must(s.t, os.WriteFile(file, []byte(webManifest), 0o600))
	return dir, func() {
		s.t.Helper()
		if got, err := os.ReadFile(file); err != nil || string(got) != webManifest {
			s.t.Fatalf("the file is now %s (%v)", got, err)
		}
	}
}

func TestAScanWritesNothingThatAStoredPolicyOrAnUndoRulesOut(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	dir, untouched := s.checkout()
	patch := func(spec string) {
		want(t, s.Sandbox.Kubectl(t, "patch", "attunepolicy", "web", "-n", s.Name, "--type", "merge", "-p", spec), 0)
	}
	patch(`{"spec":{"cpu":{"minAllowed":"1"}}}`)
	s.run(0, "scan --write "+dir+s.address(), "held: deploy/web", "OutsidePolicy", "cpu.minAllowed of 1")
	untouched()

	patch(`{"spec":{"cpu":null,"updateStrategy":{"type":"Auto"}}}`)
	s.awaitCPU("1", 1)
	s.await("the change is recorded", func(status *v1alpha1.AttuneWorkloadStatus) bool { return len(status.History) > 0 })
	s.run(0, "undo deploy/web")
	s.await("the undo holds", func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.State.Undo != "" })
	for _, command := range []string{"diff", "scan" + s.address()} {
		s.run(0, command+" --write "+dir, "app cpu 2 → 480m", "UndoHeld", "kubectl attune resume")
		untouched()
	}
	s.run(0, "scan --force --write "+dir+s.address(), "forced: deploy/web", "Wrote web.yaml")
}

func TestAWorkloadWhoseCopyServesIsHeld(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{app}})
	s.Deploy(sandbox.Deployment{Name: "web-primary", Containers: []sandbox.Container{app}, Edit: func(d *appsv1.Deployment) {
		d.OwnerReferences = []metav1.OwnerReference{{APIVersion: "flagger.app/v1beta1", Kind: "Canary", Name: "web", UID: "1", Controller: new(true)}}
	}})
	dir, untouched := s.checkout()
	s.run(0, "scan deploy/web --write "+dir+s.address(), "ServedByCopy", "Deployment/web-primary")
	untouched()
}

func TestDiffMovesATunedTargetWithItsRequest(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	s.Apply(webHPA)
	s.run(0, "diff --exit-code", "HPAConflict", "which saves $34.40 a month")
	if scan := s.scan(s.address()); len(scan.Held) != 2 || scan.Held[1].Reason != "MemoryDecreaseOff" || scan.Held[0].CPUReduction != 1520 || scan.Total.CPUReduction != 0 || scan.Waste.CPUReduction != 1520 {
		t.Errorf("of the waste %+v, the scan holds %+v and offers %+v", scan.Waste, scan.Held, scan.Total)
	}

	want(t, s.Sandbox.Kubectl(t, "annotate", "hpa", "web", "-n", s.Name, v1alpha1.AnnotationAutoTune+"=true"), 0)
	file := filepath.Join(t.TempDir(), "sizes.yaml")
	must(t, os.WriteFile(file, []byte(s.run(0, "diff -o yaml").Stdout), 0o600))
	want(t, s.Sandbox.Kubectl(t, "apply", "--server-side", "--field-manager=attune-diff", "--force-conflicts", "-f", file), 0)
	var h autoscalingv2.HorizontalPodAutoscaler
	var web appsv1.Deployment
	s.Get("web", &h)
	s.Get("web", &web)
	request := web.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
	if target := *h.Spec.Metrics[0].Resource.Target.AverageUtilization; target != 250 || request != 480 || h.Spec.MaxReplicas != 3 {
		t.Errorf("it scales at %d%% of %dm: %+v", target, request, h.Spec)
	}
}
