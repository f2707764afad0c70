package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/programs"
)

// helmUpgrade installs or upgrades a user's chart of one manifest, with the real Helm.
func (w *world) helmUpgrade(manifest string) error {
	w.t.Helper()
	chart := w.t.TempDir()
	w.must(os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	w.must(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600))
	w.must(os.WriteFile(filepath.Join(chart, "templates", "web.yaml"), []byte(manifest), 0o600))
	helm := w.Sandbox.Command(w.t.Context(), programs.MustPath(w.t, programs.Helm), "upgrade", "--install", "shop", chart, "-n", w.Name)
	if result := sandbox.Run(w.t, helm); result.ExitCode != 0 {
		return fmt.Errorf("helm: %s", result.Stderr)
	}
	return nil
}

func (w *world) wantHelmConflict(manifest string) {
	w.t.Helper()
	if err := w.helmUpgrade(manifest); err == nil || !strings.Contains(err.Error(), `conflict with "attune"`) {
		w.t.Fatalf("want a conflict with the agent, got %v", err)
	}
}

func (w *world) awaitGivenBack(object client.Object) {
	w.t.Helper()
	w.Eventually("the agent manages no field", func() error {
		w.Get("web", object)
		return want(workload.ManagedByAgent(object.GetManagedFields()), false)
	})
}

func TestHelmUpgradesAWorkloadOnceTheAgentHasLeftItsTemplate(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*world){
		"the policy is deleted": (*world).orphan,
		"persistence is off":    func(w *world) { w.policy("web", "updateStrategy: {type: Recommend}") },
		"the size is undone": func(w *world) {
			w.plugin("undo", "deploy/web")
			w.awaitTemplate(v1alpha1.KindDeployment, "web", "2 1Gi")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, d := newWorld(t), web(1)
			manifest := func(cpu string) string {
				d.Containers[0].CPU = cpu
				template, err := yaml.Marshal(d.Template())
				w.must(err)
				return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  selector: {matchLabels: {app: web}}\n  template:\n    " +
					strings.ReplaceAll(string(template), "\n", "\n    ")
			}
			w.must(w.helmUpgrade(manifest("2")))
			w.use("web", 1)
			w.policy("web", persisting)
			w.start()
			w.observe(webRecord, 1)
			w.awaitTemplate(v1alpha1.KindDeployment, "web", "1 1Gi")
			w.wantHelmConflict(manifest("2"))

			leave(w)
			w.awaitGivenBack(&appsv1.Deployment{})
			w.must(w.helmUpgrade(manifest("3")))
			w.awaitTemplate(v1alpha1.KindDeployment, "web", "3 1Gi")
		})
	}
}

func TestHelmUpgradesAnHPAOnceTheAgentHasLeftItsTarget(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*world){
		"the record is deleted": func(w *world) { w.orphan(); w.deleteRecord() },
		"the size is reverted": func(w *world) {
			pod := w.Control(w.Pods("web")[0])
			pod.Kill("app", kubelet.Crashed)
			pod.Kill("app", kubelet.Crashed)
			w.awaitTarget(60)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newScaledWorld(t, 1)
			w.kubectl("delete", "hpa", "web", "-n", w.Name)
			w.must(w.helmUpgrade(tunedHPA))
			w.policy("web", auto)
			w.start()
			w.awaitTarget(100)
			w.Eventually("the pod is observed", func() error { return want(w.observing(), 1) })
			w.wantHelmConflict(tunedHPA)

			leave(w)
			w.awaitGivenBack(&hpa.Autoscaler{})
			w.must(w.helmUpgrade(strings.Replace(tunedHPA, "averageUtilization: 60", "averageUtilization: 70", 1)))
			w.awaitTarget(70)
		})
	}
}

func TestARefusalToGiveFieldsBackIsRetried(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	w.policy("web", persisting)
	w.start()
	w.observe(webRecord, 1)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "1 1Gi")
	w.refuse("deployments")
	w.orphan()
	w.Eventually("the refusal is logged", func() error { return want(strings.Contains(w.logTail(), "Failed to give back the fields"), true) })

	w.api.inject(nil)
	w.skipBackoff(applyLoop)
	w.awaitGivenBack(&appsv1.Deployment{})
}
