package agent_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

func TestAKillAfterAcceptancePutsPodsAndTheTemplateBackThoughTheRecordWasLost(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(2)
	d.Containers[0].CPU, d.Containers[0].MemoryLimit = "240m", limitOver1Gi()
	w.Deploy(d)
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 24h, templatePersistence: {enabled: true}}", "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.start()
	w.awaitRecord(webRecord, "the pods are observed", func(s *status) bool { return s.Pods.Observing == 2 })
	w.advance(5 * time.Minute)
	written := w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 717Mi")
	if original := written.OriginalSizes()["app"]; original.MemoryRequest != 1<<30 || original.MemoryLimit.String() != limitOver1Gi() {
		t.Fatalf("the original size is %v, with %v", original, written.Annotations)
	}
	w.Eventually("the rollout has ended", func() error {
		var rolled appsv1.Deployment
		w.Get("web", &rolled)
		return want([3]int64{rolled.Status.ObservedGeneration, int64(rolled.Status.UpdatedReplicas), int64(len(w.Pods("web")))}, [3]int64{rolled.Generation, 2, 2})
	})

	w.stop()
	record := &v1alpha1.AttuneWorkload{}
	w.must(w.Sandbox.Client.Get(t.Context(), client.ObjectKey{Namespace: w.Name, Name: webRecord}, record))
	record.Status = v1alpha1.AttuneWorkloadStatus{}
	w.must(w.Sandbox.Client.Status().Update(t.Context(), record))
	w.Control(w.awaitSize("web", "240m", "717Mi")[0]).Kill("app", kubelet.OOMKilled)
	w.start()

	restored := w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 1Gi")
	if _, annotated := restored.Annotations[v1alpha1.AnnotationOriginalSize]; annotated {
		t.Errorf("a template at its original size has %v", restored.Annotations)
	}
	w.awaitSize("web", "240m", "1Gi")
	w.awaitVerdict(webRecord, verdict.ReasonHarmed)
	w.explains("deploy/web", "oomkill", "717Mi")
}

func TestAHarmedPodOnAFullNodeIsEvictedOnceAnotherNodeHasRoom(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(2)
	full := w.addToPool("2")
	d.Containers[0].CPU, d.Containers[0].MemoryLimit, d.Node = "240m", limitOver1Gi(), full
	d.Edit = func(deployment *appsv1.Deployment) {
		deployment.Spec.Template.Spec.NodeSelector = map[string]string{"pool": w.Name}
		deployment.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromInt32(1))}
	}
	w.Deploy(d)
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 24h}", "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.start()
	w.awaitRecord(webRecord, "the pods are observed", func(s *status) bool { return s.Pods.Observing == 2 })
	w.advance(5 * time.Minute)
	w.awaitRecord(webRecord, "the size is accepted", func(s *status) bool { return s.State.Accepted != nil })
	// It takes all that the two pods of 717Mi leave of 4Gi.
	w.Deploy(sandbox.Deployment{Name: "neighbour", Replicas: 1, Node: full, Containers: []sandbox.Container{{CPU: "10m", Memory: "2662Mi"}}})

	w.Control(w.awaitSize("web", "240m", "717Mi")[0]).Kill("app", kubelet.OOMKilled)
	w.awaitVerdict(webRecord, v1alpha1.ReasonRevertFailed)
	w.awaitVerdict(webRecord, v1alpha1.ReasonNodeNeighbors)
	w.must(want(w.writesTo("pods/eviction"), 0))

	w.addToPool("2")
	w.Eventually("a pod is evicted", func() error {
		w.advance(time.Minute)
		return want(w.writesTo("pods/eviction") > 0, true)
	})
	w.awaitSize("web", "240m", "1Gi")
}
