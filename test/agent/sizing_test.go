package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

const (
	webRecord = "deployment-web"
	auto      = "updateStrategy: {type: Auto}"
)

// observe waits until the pods are under observation, and lets the period pass.
func (w *world) observe(record string, pods int32) {
	w.t.Helper()
	w.awaitRecord(record, "the pods are observed", func(s *status) bool { return s.Pods.Observing == pods && w.observing() >= pods })
	w.advance(5 * time.Minute)
	w.awaitRecord(record, "the change has passed", func(s *status) bool { return s.State.Open == nil && s.Pods.Observing+s.Pods.Evaluating == 0 })
}

// observing counts the pods that say they are observed. The record says so first.
func (w *world) observing() (count int32) {
	var pods corev1.PodList
	w.must(w.Sandbox.Client.List(w.t.Context(), &pods, client.InNamespace(w.Name)))
	for i := range pods.Items {
		if t := workload.NewPod(&pods.Items[i]).Trial; t != nil && t.Phase == trial.Observing {
			count++
		}
	}
	return count
}

func TestAutoStepsToTheTargetOneCooldownApart(t *testing.T) {
	t.Parallel()
	const cooldown = 30 * time.Minute
	w, d := newWorld(t), web(2)
	d.Containers[0].Usage = prom.Usage{CPU: prom.Daily(0.2, 0.4, 14, 15), Memory: prom.Flat(500 * prom.Mi)}
	d.Containers[0].Memory = "640Mi"
	w.Deploy(d)
	w.policy("web")
	w.start()

	s := w.awaitActivity(webRecord, v1alpha1.ActivityRecommending)
	if c := s.Containers[0]; c.Target.CPURequest != 480 || c.Target.MemoryRequest != 650*prom.Mi || c.Next.CPURequest != 1000 {
		t.Errorf("got the target %+v and the next size %+v, want 480m and 650Mi, and 1 core", c.Target, c.Next)
	}
	if outcome := recommend.Replay(s.Receipt); !outcome.Reproduced {
		t.Errorf("the stored receipt does not replay: %s", outcome.Message)
	}
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	w.awaitEvents(v1alpha1.ReasonRecommendationsReady)
	w.awaitMetric(1, "attune_recommendation_cpu_cores", "workload=web", "container=app")
	w.awaitMetric(absent, "attune_compliance_status")
	w.must(w.checkSize("web", "2", "640Mi"))

	w.policy("web", "updateStrategy: {type: Auto, cooldown: 30m}")
	w.awaitSize("web", "1", "640Mi")
	w.observe(webRecord, 2)
	w.awaitVerdict(webRecord, v1alpha1.ReasonCooldownActive)
	w.must(w.checkSize("web", "1", "640Mi"))
	w.advance(cooldown - 5*time.Minute)
	w.awaitSize("web", "500m", "640Mi")
	w.observe(webRecord, 2)
	w.advance(cooldown)

	history := w.awaitActivity(webRecord, v1alpha1.ActivitySettled).History
	if len(history) != 2 || history[1].At.Sub(history[0].At.Time) < cooldown {
		t.Errorf("want two changes a cooldown apart, got %+v", history)
	}
	w.must(w.checkSize("web", "500m", "640Mi"))
	w.awaitMetric(4, "attune_resize_total", "resource=cpu", "result=success")
	w.awaitMetric(absent, "attune_resize_total", "resource=memory")
	w.awaitMetric(4, "attune_resize_duration_seconds")
	w.awaitMetric(1, "attune_compliance_status", "policy=web", "kind=Deployment", "workload=web")
	w.Eventually("each change has one event", func() error {
		if events := w.awaitEvents(v1alpha1.ReasonResized); len(events) != 2 {
			return fmt.Errorf("there are %d", len(events))
		}
		return nil
	})
}

func TestASettledWorkloadCostsNoWritesEvenAcrossARestart(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU = "240m"
	w.Deploy(d)
	w.policy("web", auto)
	w.start()
	w.awaitActivity(webRecord, v1alpha1.ActivitySettled)
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	if writes := w.statusWrites(); writes != 1 {
		t.Errorf("a new record's status was written %d times, want once", writes)
	}

	w.stop()
	before := len(w.api.attempts())
	w.advance(11 * time.Minute)
	release := w.prometheus.hold()
	defer release()
	w.start()
	w.Eventually("a pass comes before the measurement", func() error { return w.atLeast(1, "attune_reconcile_duration_seconds", "controller=apply") })
	passes, err := w.metric("attune_reconcile_duration_seconds", []string{"controller=apply"})
	w.must(err)
	release()
	// The stored receipt serves until the window's turn.
	w.awaitTimer(measureLoop)
	w.advance(31 * time.Minute)
	w.Eventually("a pass follows the measurement", func() error { return w.atLeast(passes+1, "attune_reconcile_duration_seconds", "controller=apply") })
	w.stop()
	if writes := w.api.attempts()[before:]; len(writes) > 0 {
		t.Errorf("got the writes %v, want none", writes)
	}
}

func (w *world) statusWrites() (count int) {
	for _, attempt := range w.api.attempts() {
		if attempt.resource == "attuneworkloads/status" {
			count++
		}
	}
	return count
}

func TestOnlyPodsThatTheTargetOwnsCountOrChange(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	own := w.Deploy(d)[0]
	template := d.Template()
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	w.Create(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "web-migrate"}, Spec: batchv1.JobSpec{Template: template}})
	w.Create(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-debug", Labels: template.Labels}, Spec: template.Spec})
	heavy := d.Containers[0]
	heavy.Usage.CPU = prom.Flat(1.9)
	for _, pod := range w.WaitForPods("web", 3) {
		if pod.Name != own.Name {
			w.AddUsage([]*corev1.Pod{pod}, heavy)
		}
	}
	w.policyFor("web", "{kind: Deployment, selector: {matchLabels: {app: web}}}", auto)
	w.start()

	s := w.awaitActivity(webRecord, v1alpha1.ActivityObserving)
	if s.Pods.Total != 1 || s.Containers[0].Target.CPURequest != 240 {
		t.Errorf("got %d pods and the target %+v, want 1 and 240m", s.Pods.Total, s.Containers[0].Target)
	}
	for _, pod := range w.Pods("web") {
		resized := workload.NewPod(pod).SpecResources["app"].CPURequest != 2000
		if resized != (pod.Name == own.Name) || resized != (len(pod.Annotations) > 0) {
			t.Errorf("pod %s: resized = %t, annotations = %v", pod.Name, resized, pod.Annotations)
		}
	}
}

func TestDeletingAPolicyEndsItsMetricsAndDeletingItsRecordTheTracking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(2))
	w.policy("web", auto)
	w.start()
	w.awaitRecord(webRecord, "the pods are observed", func(s *status) bool { return s.Pods.Observing == 2 })
	w.awaitMetric(1, "attune_compliance_status")
	w.awaitMetric(2, "attune_resize_total")

	w.orphan()
	for _, name := range []string{"attune_compliance_status", "attune_resize_total", "attune_confidence", "attune_savings_estimated_monthly_dollars"} {
		w.awaitMetric(absent, name)
	}

	w.deleteRecord()
	w.Eventually("the pods have none of the agent's keys", func() error {
		for _, pod := range w.Pods("web") {
			for _, keys := range []map[string]string{pod.Labels, pod.Annotations} {
				for key := range keys {
					if strings.HasPrefix(key, "attune.io/") {
						return fmt.Errorf("pod %s still has %s", pod.Name, key)
					}
				}
			}
		}
		return nil
	})
	w.must(w.checkSize("web", "1", "1Gi"))
}
