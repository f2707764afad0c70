package agent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

const (
	hpaResource = "horizontalpodautoscalers"
	// tunedHPA has one target that follows a request, and one that does not.
	tunedHPA = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {attune.io/auto-tune: "true"}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
  - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 900Mi}}}`
)

// newScaledWorld has an HPA at 60% of 500m, and usage that calls for 300m.
func newScaledWorld(t *testing.T, replicas int32) *world {
	t.Helper()
	w, d := newWorld(t), web(replicas)
	c := &d.Containers[0]
	c.CPU, c.CPULimit, c.Usage.CPU = "500m", "2", prom.Flat(0.2495)
	w.Deploy(d)
	w.Apply(tunedHPA)
	return w
}

func (w *world) awaitTarget(percent int32) (h *hpa.Autoscaler) {
	w.t.Helper()
	w.Eventually(fmt.Sprintf("the HPA is at %d%%", percent), func() error {
		h = &hpa.Autoscaler{}
		w.Get("web", h)
		return want(hpa.Targets(h)[0].Percent, percent)
	})
	return h
}

// setTarget edits the HPA's first target as some field manager.
func (w *world) setTarget(manager string, percent int32) error {
	h := &hpa.Autoscaler{}
	h.Namespace, h.Name = w.Name, "web"
	patch := fmt.Appendf(nil, `[{"op":"replace","path":"/spec/metrics/0/resource/target/averageUtilization","value":%d}]`, percent)
	return w.Sandbox.Client.Patch(w.t.Context(), h, client.RawPatch(types.JSONPatchType, patch), client.FieldOwner(manager))
}

func (w *world) awaitRows(record string, method v1alpha1.Method, count int) (rows []v1alpha1.HistoryEntry) {
	w.t.Helper()
	w.awaitRecord(record, fmt.Sprintf("history has %d rows of %s", count, method), func(s *status) bool {
		rows = nil
		for _, row := range s.History {
			if row.Method == method {
				rows = append(rows, row)
			}
		}
		return len(rows) == count
	})
	return rows
}

// refuse fails the agent's writes to one resource, until the fault is removed.
func (w *world) refuse(resource string) {
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource == resource {
			return nil, errInjected
		}
		return send()
	})
}

func TestAnHPAScalesAtTheSameUsageAfterAResizeAndAfterItsRevert(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 2)
	w.policy("web", auto)
	w.start()

	pods := w.awaitSize("web", "300m", "1Gi")
	h := w.awaitTarget(100)
	if h.Annotations["attune.io/original-target-cpu"] != "60" || h.Annotations["attune.io/original-cpu-request"] != "500m" ||
		h.Spec.Metrics[1].Resource.Target.AverageValue.String() != "900Mi" {
		t.Errorf("the HPA has %v and %v", h.Annotations, h.Spec.Metrics)
	}
	w.awaitRows(webRecord, v1alpha1.MethodHPATarget, 1)
	w.awaitEvents(v1alpha1.ReasonHPATargetUpdated)
	w.Eventually("the pods are observed", func() error { return want(w.observing(), 2) })
	w.explains("deploy/web", "HPA web: cpu target 100% of 300m, so it scales at 300m per pod. It was set to 60% of 500m.", "Reproduced")

	w.Control(pods[0]).Kill("app", kubelet.Crashed)
	w.Control(pods[0]).Kill("app", kubelet.Crashed)
	w.awaitSize("web", "500m", "1Gi")
	w.awaitTarget(60)
	w.awaitRows(webRecord, v1alpha1.MethodHPATarget, 2)
	history := w.plugin("history", "deploy/web")
	if !strings.Contains(history, "HPA web cpu 60% → 100%") || !strings.Contains(history, "HPA web cpu 100% → 60%") {
		t.Errorf("history says:\n%s", history)
	}
}

func TestATargetFollowsARevertWhileTheRecordCannotBeWritten(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 1)
	w.policy("web", auto)
	w.start()
	pod := w.awaitSize("web", "300m", "1Gi")[0]
	w.Eventually("the pod is observed", func() error { return want(w.observing(), 1) })
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if strings.HasPrefix(attempt.resource, "attuneworkloads") {
			return nil, errInjected
		}
		return send()
	})
	w.Control(pod).Kill("app", kubelet.Crashed)
	w.Control(pod).Kill("app", kubelet.Crashed)
	w.awaitSize("web", "500m", "1Gi")
	w.awaitTarget(60)
}

func TestARefusedHPAWriteIsMadeAfterARestartAndAnEditThatOvertakesItWins(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 1)
	w.policy("web", auto)
	w.refuse(hpaResource)
	w.start()
	w.awaitVerdict(webRecord, v1alpha1.ReasonHPATuneFailed)
	w.awaitVerdict(webRecord, v1alpha1.ReasonHPATargetPending)
	w.must(w.checkSize("web", "500m", "1Gi"))
	w.awaitEvents(v1alpha1.ReasonHPATuneFailed)
	w.awaitMetric(0, "attune_compliance_status")
	w.must(w.atLeast(1, "attune_hpa_patch_total", "result=failed"))
	w.stop()

	// The HPA's controller stores a reading just before the write.
	w.overtakeHPAWrite(func() error {
		h := &hpa.Autoscaler{}
		h.Namespace, h.Name = w.Name, "web"
		return w.Sandbox.Client.Status().Patch(t.Context(), h, client.RawPatch(types.MergePatchType, []byte(`{"status":{"desiredReplicas":2}}`)))
	})
	w.start()
	w.awaitSize("web", "300m", "1Gi")
	w.awaitTarget(100)
	w.awaitMetric(1, "attune_compliance_status")

	w.overtakeHPAWrite(func() error { return w.setTarget("kubectl-edit", 80) })
	w.policy("web", "updateStrategy: {type: Auto, hpaTargetBounds: {cpu: {max: 90}}}")
	w.awaitEvents(v1alpha1.ReasonHPATargetAdopted)
	w.Eventually("the edit is the base", func() error {
		annotations := w.awaitTarget(80).Annotations
		return want(annotations["attune.io/original-target-cpu"]+" of "+annotations["attune.io/original-cpu-request"], "80 of 300m")
	})
}

// The API server's answer is simulated: it is what a mutating webhook would cause.
func TestAWriteThatIsAcceptedAndHasNoEffectIsReported(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 1)
	var unchanged hpa.Autoscaler
	w.Get("web", &unchanged)
	body, err := json.Marshal(unchanged)
	w.must(err)
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource != hpaResource {
			return send()
		}
		header := http.Header{"Content-Type": {"application/json"}}
		return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
	})
	w.policy("web", auto)
	w.start()
	if v := w.awaitVerdict(webRecord, v1alpha1.ReasonHPATuneFailed); !strings.Contains(v.Message, "changed the values back") {
		t.Errorf("got %+v", v)
	}
}

// overtakeHPAWrite has another write land just before the agent's next one.
func (w *world) overtakeHPAWrite(other func() error) {
	once := sync.OnceValue(other)
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource == hpaResource {
			if err := once(); err != nil {
				w.t.Error(err)
			}
		}
		return send()
	})
}

func TestAnEditWarOverAnHPANamesTheOtherWriterAndEndsOnResume(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 1)
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 10m}")
	w.start()
	w.observe(webRecord, 1)
	for round := range 3 {
		w.awaitRows(webRecord, v1alpha1.MethodHPATarget, round+1)
		w.must(w.setTarget("argocd-controller", 60))
		w.awaitVerdict(webRecord, v1alpha1.ReasonHPATargetUndone)
		w.advance(11 * time.Minute)
	}
	if v := w.awaitVerdict(webRecord, v1alpha1.ReasonEditWar); v.Object != "FieldManager/argocd-controller" {
		t.Errorf("got %+v", v)
	}
	w.awaitCondition("web", v1alpha1.ConditionSynced, string(v1alpha1.ReasonEditWar))
	w.awaitTarget(60)
	w.plugin("resume", "deploy/web")
	w.awaitTarget(100)
}

func TestDeletingAnOrphanedRecordEndsBoostsAndKeepsWhereTheHPAScales(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*world){
		"deleting the policy": (*world).orphan,
		"skipping the workload": func(w *world) {
			w.patch("web", &appsv1.Deployment{}, `{"metadata":{"annotations":{"attune.io/skip":"true"}}}`)
			w.awaitOrphaned()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newScaledWorld(t, 1)
			w.policy("web", auto)
			w.start()
			w.observe(webRecord, 1)
			w.policy("web", auto, `cpu: {startupBoost: {multiplier: "3", duration: 1h}}`)
			w.awaitSize("web", "900m", "1Gi")
			w.awaitTarget(33)

			leave(w)
			w.awaitTarget(33)
			w.deleteRecord()
			w.Eventually("the HPA and the pod are let go", func() error {
				h, pod := &hpa.Autoscaler{}, workload.NewPod(w.Pods("web")[0])
				w.Get("web", h)
				target := h.Spec.Metrics[0].Resource.Target
				if target.AverageValue == nil || target.AverageValue.MilliValue() != 300 || len(h.Annotations) != 1 || pod.SpecResources["app"].CPURequest != 300 || pod.Boost != nil {
					return fmt.Errorf("the HPA has %v and %v, and the pod %v and %v", target, h.Annotations, pod.SpecResources, pod.Annotations)
				}
				return nil
			})
		})
	}
}
