package agent_test

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

const aggressive = "preset: Aggressive"

func guaranteedWeb() sandbox.Deployment {
	d := web(1)
	d.Containers[0].CPULimit, d.Containers[0].MemoryLimit = "2", "1Gi"
	return d
}

func (w *world) wantClass(pod *corev1.Pod, class corev1.PodQOSClass) {
	w.t.Helper()
	w.must(want(pod.Status.QOSClass, class))
}

func TestANewPodLeavesGuaranteedAndHarmPutsItsRequestsBack(t *testing.T) {
	t.Parallel()
	h := newNursery(t, guaranteedWeb())
	h.policy("web", aggressive, auto)
	h.awaitVerdict(webRecord, verdict.ReasonAwaitingRollout)
	h.awaitRehearsal("1", "")
	h.awaitSize("web", "2", "1Gi")
	h.explains("deploy/web", "next rollout", "preset Aggressive")

	h.wantClass(h.replacement().Pod, corev1.PodQOSBurstable)
	pod := h.awaitSize("web", "1", "717Mi")[0]
	h.Eventually("the pod is observed", func() error { return want(h.observing(), 1) })
	h.Control(pod).Kill("app", kubelet.OOMKilled)
	h.awaitSize("web", "1999m", "1Gi")
	h.awaitVerdict(webRecord, verdict.ReasonStaysBurstable)
	h.wantClass(h.replacement().Pod, corev1.PodQOSGuaranteed)
}

func TestAPodWithWholeCoresStaysGuaranteedWhereTheCPUManagerPins(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), guaranteedWeb()
	d.Node = w.AddNode("8", "8Gi")
	now := time.Now()
	w.must(w.Sandbox.Prometheus.Write(t.Context(), prom.Series{
		Name: "kubelet_cpu_manager_pinning_requests_total", Labels: prom.Labels{"instance": "192.0.2.7:10250", "node": d.Node},
		Samples: prom.Sampled(now.Add(-20*time.Minute), now, time.Minute, prom.Flat(3)),
	}))
	w.Deploy(d)
	h := withWebhooks(w)
	h.policy("web", aggressive, auto)
	h.awaitVerdictSaying(webRecord, v1alpha1.ReasonQoSClassChange, "the CPU manager of node "+d.Node)
	h.wantClass(h.replacement().Pod, corev1.PodQOSGuaranteed)
}

func TestAPodWithNoRequestsIsToldOfAndItsReplacementGetsThem(t *testing.T) {
	t.Parallel()
	d := web(1)
	d.Containers[0].CPU, d.Containers[0].Memory = "", ""
	h := newNursery(t, d)
	h.policy("web", auto)
	h.awaitVerdictSaying(webRecord, v1alpha1.ReasonRequestMissing, "has no memory request")
	h.awaitActivity(webRecord, v1alpha1.ActivityBlocked)
	h.awaitRehearsal("0", v1alpha1.ReasonRequestMissing)

	h.policy("web", "controlledResources: [memory]", "updateStrategy: {type: Auto, addMissingRequests: true}")
	h.awaitRehearsal("0", "")
	h.wantClass(h.replacement().Pod, corev1.PodQOSBurstable)
	h.awaitSize("web", "0", "650Mi")
	h.explains("deploy/web", "controlledResources")
}

func TestAPodThatItsAddedRequestsKeepFromANodeGivesThemUp(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU, d.Containers[0].Memory = "", ""
	w.Deploy(d)
	h := withWebhooks(w)
	h.policy("web", aggressive, auto)
	h.awaitVerdict(webRecord, verdict.ReasonAwaitingRollout)
	// The test is its scheduler, so the pod finds no node for a reason that no gate knows.
	pod := h.createdBy(func() {
		h.editDeployment(fmt.Sprintf(`{"spec":{"strategy":{"type":%q,"rollingUpdate":null},"template":{"spec":{"schedulerName":"other","nodeSelector":null}}}}`, appsv1.RecreateDeploymentStrategyType))
	})
	h.must(want(pod.SpecResources["app"].MemoryRequest.String(), "650Mi"))
	h.markUnschedulable(pod)
	h.advance(2 * time.Minute)
	h.awaitSize("web", "1m", "1Mi")
}

func TestKEDAsHPAIsTunedThroughItsScaledObject(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 2)
	w.must(w.Sandbox.Apply(t.Context(), "", sandbox.CRD("keda.sh/v1alpha1", "ScaledObject")))
	w.Apply(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web},
  triggers: [{type: cron, metadata: {desiredReplicas: "2"}}, {type: cpu, metricType: Utilization, metadata: {value: "60"}}]}}`)
	owner, h := hpa.NewScaledObject(), &hpa.Autoscaler{}
	w.Get("web", owner)
	w.Get("web", h)
	h.Annotations, h.OwnerReferences = nil, []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
	w.must(w.Sandbox.Client.Update(t.Context(), h, client.FieldOwner("keda")))
	awaitTrigger := func(trigger, base string) {
		w.Eventually("the ScaledObject has "+trigger, func() error {
			owner := hpa.NewScaledObject()
			w.Get("web", owner)
			triggers, _, _ := unstructured.NestedSlice(owner.Object, "spec", "triggers")
			return want(fmt.Sprint(triggers, owner.GetAnnotations()["attune.io/original-target-cpu"]),
				"[map[metadata:map[desiredReplicas:2] type:cron] map["+trigger+" type:cpu]]"+base)
		})
	}
	w.policy("web", auto)
	w.start()
	if fix := w.awaitVerdict(webRecord, v1alpha1.ReasonHPAConflict).Remedy.Commands[0]; fix[len(fix)-3] != "scaledobject" {
		t.Errorf("the fix is %v", fix)
	}

	w.policy("web", "updateStrategy: {type: Auto, tuneHPAs: true}")
	w.awaitSize("web", "300m", "1Gi")
	w.awaitTarget(100)
	awaitTrigger("metadata:map[value:100] metricType:Utilization", "60")

	// With the record gone, the pods are still small, so the target must suit any size.
	for _, object := range []client.Object{&v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Name: "web"}}, &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Name: webRecord}}} {
		object.SetNamespace(w.Name)
		w.must(w.Sandbox.Client.Delete(t.Context(), object))
	}
	awaitTrigger("metadata:map[value:300m] metricType:AverageValue", "")
}
