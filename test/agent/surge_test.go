package agent_test

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// harmTheOnlyPod returns a pod whose node has no room to give its memory back, and which a budget protects.
func (w *world) harmTheOnlyPod() *corev1.Pod {
	w.t.Helper()
	d, full := web(1), w.addToPool("2")
	d.Containers[0].CPU, d.Containers[0].MemoryLimit, d.Node = "240m", limitOver1Gi(), full
	d.Edit = func(deployment *appsv1.Deployment) {
		deployment.Spec.Template.Spec.NodeSelector = map[string]string{"pool": w.Name}
	}
	w.Deploy(d)
	w.Apply("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}}")
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 24h}", "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.start()
	w.awaitRecord(webRecord, "the pod is observed", func(s *status) bool { return s.Pods.Observing == 1 })
	w.advance(5 * time.Minute)
	w.awaitRecord(webRecord, "the size is accepted", func(s *status) bool { return s.State.Accepted != nil })
	// It takes all that the pod of 717Mi leaves of 4Gi.
	w.Deploy(sandbox.Deployment{Name: "neighbour", Replicas: 1, Node: full, Containers: []sandbox.Container{{CPU: "10m", Memory: "3379Mi"}}})
	pod := w.awaitSize("web", "240m", "717Mi")[0]
	w.Apply("{apiVersion: v1, kind: Service, metadata: {name: exposed}, spec: {ports: [{port: 80}], selector: {pod-template-hash: '" + pod.Labels["pod-template-hash"] + "'}}}")
	w.Control(pod).Kill("app", kubelet.OOMKilled)
	w.awaitVerdict(webRecord, verdict.ReasonCannotSurge)
	w.must(w.Sandbox.Client.Delete(w.t.Context(), &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: "exposed"}}))
	w.advance(5 * time.Minute)
	w.awaitVerdict(webRecord, verdict.ReasonReplacing)
	w.Eventually("a replacement waits for a node", func() error { return want(len(w.Pods("web")), 2) })
	return pod
}

// wantAlwaysReady replays the pods' changes since a version until a pod goes, and wants a ready one after each.
func (w *world) wantAlwaysReady(since string, pod *corev1.Pod) {
	w.t.Helper()
	events, err := kubernetes.NewForConfigOrDie(w.Sandbox.Config).CoreV1().Pods(w.Name).Watch(w.t.Context(),
		metav1.ListOptions{LabelSelector: "app=web", ResourceVersion: since, TimeoutSeconds: new(int64(60))})
	w.must(err)
	defer events.Stop()
	ready := sets.New(pod.Name)
	for event := range events.ResultChan() {
		changed, is := event.Object.(*corev1.Pod)
		if !is {
			w.t.Fatalf("the watch gives %v", event.Object)
		}
		seen := workload.NewPod(changed)
		if ready.Delete(seen.Name); event.Type != watch.Deleted && seen.Live() && seen.Ready() {
			ready.Insert(seen.Name)
		}
		if ready.Len() == 0 {
			w.t.Fatalf("no pod is ready after this change: %+v", changed)
		}
		if seen.Name == pod.Name && (event.Type == watch.Deleted || !seen.Live()) {
			return
		}
	}
	w.t.Fatal("the watch ended before the pod went")
}

func TestTheOnlyPodIsReplacedWithNoOutageWhenItsNodeIsFull(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	harmed := w.harmTheOnlyPod()
	var before corev1.Pod
	w.Eventually("the pod is ready, and out of its ReplicaSet", func() error {
		w.Get(harmed.Name, &before)
		return want(workload.NewPod(&before).Ready() && metav1.GetControllerOf(&before).Kind == "Deployment", true)
	})
	w.explains("web", "Replacing")
	dryRun := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
	if w.Sandbox.Client.SubResource("eviction").Create(t.Context(), harmed, dryRun) == nil {
		t.Error("the budget no longer protects the released pod")
	}

	// No node comes, so the ReplicaSet removes the replacement.
	w.stop()
	w.advance(plan.StuckTimeout)
	w.start()
	w.awaitVerdict(webRecord, verdict.ReasonReplacementFailed)
	if pods := w.Pods("web"); len(pods) != 1 || pods[0].UID != harmed.UID || len(pods[0].OwnerReferences) != 1 || pods[0].OwnerReferences[0].Kind != "ReplicaSet" {
		t.Fatalf("the pods are %v", pods)
	}

	spare := w.addToPool("2")
	w.advance(30 * time.Minute)
	w.awaitRecord(webRecord, "the history shows the replacement", func(s *status) bool {
		return slices.ContainsFunc(s.History, func(h v1alpha1.HistoryEntry) bool { return h.Result == v1alpha1.ResultReplaced })
	})
	if pods := w.awaitSize("web", "240m", "1Gi"); len(pods) != 1 || pods[0].Spec.NodeName != spare {
		t.Errorf("the pods are %v", pods)
	}
	w.wantAlwaysReady(before.ResourceVersion, harmed)
	w.awaitEvents(verdict.ReasonReplacing)
	w.awaitEvents(verdict.ReasonReplaced)
	w.must(want(w.writesTo("pods/eviction"), 0))
}

func TestAReleasedPodGoesWithItsDeploymentWhileTheAgentIsDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.harmTheOnlyPod()
	w.stop()
	var deployment appsv1.Deployment
	w.Get("web", &deployment)
	w.must(w.Sandbox.Client.Delete(t.Context(), &deployment))
	w.Eventually("the pod has gone", func() error { return want(len(w.Pods("web")), 0) })
}

func TestAReleasedPodWhoseReplicaSetHasGoneIsRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	harmed := w.harmTheOnlyPod()
	w.stop()
	w.must(w.Sandbox.Client.Delete(t.Context(), &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: harmed.OwnerReferences[0].Name}}))
	w.advance(plan.StuckTimeout)
	w.start()
	w.Eventually("the pod has gone", func() error {
		return want(slices.ContainsFunc(w.Pods("web"), func(pod *corev1.Pod) bool { return pod.UID == harmed.UID }), false)
	})
}
