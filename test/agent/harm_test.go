package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

func TestHarmThatShowsLateRevertsEveryPod(t *testing.T) {
	t.Parallel()
	for reason, harm := range map[string]func(*world, *corev1.Pod){
		"notready": func(w *world, pod *corev1.Pod) { w.Control(pod).SetReady(false) },
		"throttle": func(w *world, pod *corev1.Pod) {
			w.AddUsage([]*corev1.Pod{pod}, sandbox.Container{Usage: prom.Usage{From: time.Now(), Throttled: prom.Flat(0.8)}})
		},
		"slo:latency": func(w *world, pod *corev1.Pod) {
			w.Sandbox.Prometheus.Add(w.t, prom.Series{
				Name: "latency_seconds", Labels: prom.Labels{"namespace": w.Name, "pod": pod.Name},
				Samples: prom.Sampled(time.Now(), time.Now().Add(time.Hour), time.Minute, prom.Flat(0.9)),
			})
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			w, d := newWorld(t), web(2)
			d.Containers[0].CPULimit = "4"
			pods := w.Deploy(d)
			w.policy("web", "cpu: {controlledValues: RequestsAndLimits}", `updateStrategy: {type: Auto, sloGuardrails: [{name: latency, `+
				`threshold: "0.5", query: 'latency_seconds{namespace="{{ .Namespace }}",pod="{{ .PodName }}"}'}]}`)
			w.start()
			w.Eventually("the pods are observed", func() error { return want(w.observing(), 2) })
			harm(w, pods[0])
			// A new agent reads the pods afresh, so the period cannot end before it has seen the harm.
			w.stop()
			w.advance(5 * time.Minute)
			w.start()

			w.awaitSize("web", "2", "1Gi")
			s := w.awaitRecord(webRecord, "the revert has ended", func(s *status) bool { return s.State.Revert == nil && s.State.ConsecutiveReverts == 1 })
			if row := s.History[0]; row.Result != v1alpha1.ResultReverted || row.Reason != reason || s.State.Accepted != nil {
				t.Errorf("got the history %+v and the accepted size %+v", s.History, s.State.Accepted)
			}
		})
	}
}

func TestARevertThatAQuotaRefusesIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pods := lowerMemory(w)
	w.Apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.memory: 1500Mi}}}")
	revert := client.RawPatch(types.StrategicMergePatchType, []byte(`{"spec":{"containers":[{"name":"app","resources":{"requests":{"memory":"1Gi"},"limits":{"memory":"`+limitOver1Gi()+`"}}}]}}`))
	w.Eventually("admission applies the quota", func() error {
		err := w.Sandbox.Client.SubResource("resize").Patch(t.Context(), pods[0].DeepCopy(), revert, client.DryRunAll)
		if !strings.Contains(fmt.Sprint(err), "exceeded quota: team") {
			return fmt.Errorf("a resize gives %w", err)
		}
		return nil
	})
	w.Control(pods[0]).Kill("app", kubelet.OOMKilled)

	w.awaitRecord(webRecord, "the refusal names the quota", func(s *status) bool {
		v := s.Verdicts
		return len(v) > 0 && v[0].Reason == v1alpha1.ReasonRevertFailed && strings.Contains(v[0].Fix, "patch resourcequota team")
	})
	w.awaitCondition("web", v1alpha1.ConditionSynced, string(v1alpha1.ReasonRevertFailed))
	w.awaitEvents(v1alpha1.ReasonRevertFailed)
	w.explains("web", "RevertFailed", "exceeded quota: team")

	w.Apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.memory: 4Gi}}}")
	w.skipBackoff(applyLoop)
	w.awaitSize("web", "240m", "1Gi")
	w.awaitRecord(webRecord, "the revert has ended", func(s *status) bool { return s.History[0].Result == v1alpha1.ResultReverted })
}

func TestRevertsBackOffUntilThePolicyIsDegradedAndTheSizeIsLeftOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pod := w.Control(w.Deploy(web(1))[0])
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 1m}")
	w.start()
	for reverts := int32(1); reverts <= 3; reverts++ {
		w.Eventually("the pod is observed", func() error { return want(w.observing(), 1) })
		pod.Kill("app", kubelet.Crashed)
		pod.Kill("app", kubelet.Crashed)
		s := w.awaitRecord(webRecord, "the revert has ended", func(s *status) bool { return s.State.Revert == nil && s.State.ConsecutiveReverts == reverts })
		if reverts < 3 {
			backoff := w.awaitVerdict(webRecord, v1alpha1.ReasonCooldownActive).Until.Sub(s.State.LastChangeAt.Time)
			w.must(want(backoff, time.Minute<<reverts))
			w.advance(backoff)
		}
	}
	w.awaitCondition("web", v1alpha1.ConditionDegraded, v1alpha1.DegradedHighRevertRate)
	w.awaitVerdict(webRecord, v1alpha1.ReasonSizeRejected)
	w.must(w.checkSize("web", "2", "1Gi"))
}

func TestARevertThatFindsTheContainerInBackOffIsRepairedOnceItRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pod := w.Control(lowerMemory(w)[0])
	w.stop()
	pod.Kill("app", kubelet.OOMKilled)
	pod.BackOff("app", kubelet.OOMKilled)
	w.start()
	if !sandbox.Supports(sandbox.LowerMemoryLimits) {
		// Only the request fell, so there is no limit to repair.
		w.awaitSize("web", "240m", "1Gi")
		pod.Restart("app")
		w.awaitRecord(webRecord, "the revert has ended", func(s *status) bool { return s.State.Revert == nil && s.State.ConsecutiveReverts == 1 })
		w.must(want(pod.EnforcedMemoryLimit("app"), 2048*prom.Mi))
		return
	}
	w.awaitVerdict(webRecord, v1alpha1.ReasonResizeUnconfirmed)
	w.awaitSize("web", "240m", "1Gi")
	w.must(want(pod.EnforcedMemoryLimit("app"), 717*prom.Mi))
	pod.Restart("app")
	w.Eventually("the limit has taken", func() error { return want(pod.EnforcedMemoryLimit("app"), 1025*prom.Mi) })
}
