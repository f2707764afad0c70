package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// limitOver1Gi returns the memory limit of a container whose request of 1Gi is to fall. It equals
// the request, and falls with it. Where it cannot, that would hold the request, so it is larger and stays.
func limitOver1Gi() string {
	if sandbox.Supports(sandbox.LowerMemoryLimits) {
		return "1Gi"
	}
	return "2Gi"
}

// lowerMemory has the agent lower two pods' memory, then takes Prometheus down.
func lowerMemory(w *world) []*corev1.Pod {
	w.t.Helper()
	d := web(2)
	d.Containers[0].CPU, d.Containers[0].MemoryLimit = "240m", limitOver1Gi()
	w.Deploy(d)
	w.policy("web", auto, "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.start()
	w.awaitRecord(webRecord, "the pods are observed", func(s *status) bool { return s.Pods.Observing == 2 })
	w.prometheus.breakWith(down)
	return w.awaitSize("web", "240m", "717Mi")
}

func TestOneOOMKillRevertsTheWholeChangeWithPrometheusDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Control(lowerMemory(w)[0]).Kill("app", kubelet.OOMKilled)

	w.awaitSize("web", "240m", "1Gi")
	s := w.awaitRecord(webRecord, "the revert has ended", func(s *status) bool { return s.State.Revert == nil && s.State.ConsecutiveReverts == 1 })
	if row := s.History[0]; len(s.History) != 1 || row.Result != v1alpha1.ResultReverted || row.Reason != "oomkill" {
		t.Errorf("got the history %+v, want one change, reverted for oomkill", s.History)
	}
	w.awaitEvents(v1alpha1.ReasonReverted)
	w.awaitMetric(1, "attune_reverts_total", "reason=oomkill")
	result := "result=applied"
	if !sandbox.Supports(sandbox.LowerMemoryLimits) {
		result = "result=clamped_platform"
	}
	w.awaitMetric(2, "attune_memory_limit_decrease_total", result)
}

func TestARevertNeedsNeitherAStatusWriteNorValidSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pods := lowerMemory(w)
	w.stop()
	w.policy("web", "updateStrategy: {type: Auto, schedule: {timezone: Mars/Olympus}}")
	w.Control(pods[1]).Kill("app", kubelet.OOMKilled)
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource == "attuneworkloads/status" {
			return nil, errInjected
		}
		return send()
	})
	w.start()

	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyInvalidConfig)
	w.awaitSize("web", "240m", "1Gi")
	w.api.inject(nil)
	w.awaitRecord(webRecord, "the record has caught up", func(s *status) bool {
		return s.State.ConsecutiveReverts == 1 && s.History[0].Result == v1alpha1.ResultReverted
	})
	w.awaitMetric(1, "attune_reverts_total")
}

// BenchmarkOOMKillToRevert times from just before the kubelet reports the kill
// until the API server has accepted the pod's earlier size. Use -benchtime=5x.
func BenchmarkOOMKillToRevert(b *testing.B) {
	for name, prepare := range map[string]func(*world){"prometheus down": func(*world) {}, "cold start": beginColdStart} {
		b.Run(name, func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				w := newWorld(b)
				pod := lowerMemory(w)[0]
				prepare(w)
				took = append(took, timeRevert(w, pod))
				w.stop()
			}
			slices.Sort(took)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(took[len(took)/2].Milliseconds()), "median-ms")
			b.ReportMetric(float64(took[len(took)-1].Milliseconds()), "max-ms")
		})
	}
}

// beginColdStart returns once the agent has begun to write 200 new records.
func beginColdStart(w *world) {
	const workloads = 200
	for i := range workloads {
		template := sandbox.Deployment{Name: fmt.Sprint("idle", i), Containers: web(0).Containers}.Template()
		w.Create(&appsv1.StatefulSet{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("idle", i), Labels: map[string]string{"idle": "true"}},
			Spec:       appsv1.StatefulSetSpec{Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
		})
	}
	before, begun := w.statusWrites(), make(chan struct{})
	signal := sync.OnceFunc(func() { close(begun) })
	w.api.inject(func(_ write, send func() (*http.Response, error)) (*http.Response, error) {
		if w.statusWrites() > before+10 {
			signal()
		}
		return send()
	})
	w.prometheus.mend()
	w.policyFor("idle", `{kind: StatefulSet, selector: {matchLabels: {idle: "true"}}}`)
	<-begun
}

func timeRevert(w *world, pod *corev1.Pod) time.Duration {
	reverted := make(chan time.Time, 8)
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		if attempt.resource == "pods/resize" && attempt.name == pod.Name && err == nil && response.StatusCode == http.StatusOK {
			reverted <- time.Now()
		}
		return response, err
	})
	began := time.Now()
	w.Control(pod).Kill("app", kubelet.OOMKilled)
	w.awaitSize("web", "240m", "1Gi")
	return (<-reverted).Sub(began)
}
