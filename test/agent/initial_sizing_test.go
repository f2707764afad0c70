package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

const sizingNewPods = "updateStrategy: {type: Auto}"

// newNursery has the webhooks and a Deployment.
func newNursery(t testing.TB, d sandbox.Deployment) *hooked {
	t.Helper()
	w := newWorld(t)
	w.Deploy(d)
	return withWebhooks(w)
}

// silenceSizing has the API server pass over the sizing webhook.
func (h *hooked) silenceSizing() {
	h.t.Helper()
	configuration := &registration.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: h.Name}}
	h.must(h.Sandbox.Client.Patch(h.t.Context(), configuration, client.RawPatch(types.JSONPatchType,
		[]byte(`[{"op":"add","path":"/webhooks/0/objectSelector","value":{"matchLabels":{"no":"pod"}}}]`))))
}

// createdBy returns the pod that an act has made, as the API server first stored it.
func (w *world) createdBy(act func()) *workload.Pod {
	w.t.Helper()
	var before corev1.PodList
	w.must(w.Sandbox.Client.List(w.t.Context(), &before, client.InNamespace(w.Name)))
	from := &client.ListOptions{Namespace: w.Name, Raw: &metav1.ListOptions{ResourceVersion: before.ResourceVersion, TimeoutSeconds: new(int64(120))}}
	watcher, err := w.Sandbox.Client.Watch(w.t.Context(), &corev1.PodList{}, from)
	w.must(err)
	defer watcher.Stop()
	act()
	for event := range watcher.ResultChan() {
		if pod, is := event.Object.(*corev1.Pod); is && event.Type == watch.Added {
			return workload.NewPod(pod)
		}
	}
	w.t.Fatal("no pod was created")
	return nil
}

// replacement deletes a pod of web, and returns the one that takes its place.
func (w *world) replacement() *workload.Pod {
	w.t.Helper()
	return w.createdBy(func() { w.must(w.Sandbox.Client.Delete(w.t.Context(), w.Pods("web")[0], client.GracePeriodSeconds(0))) })
}

// awaitRehearsal waits until admission would give one more pod of web this CPU
// and this reason. The API server and the agent each learn of a rule by a watch.
func (w *world) awaitRehearsal(cpu string, skipped v1alpha1.Reason) {
	w.t.Helper()
	var deployment appsv1.Deployment
	w.Get("web", &deployment)
	sibling := w.Pods("web")[0]
	w.Eventually("a dry run gives a pod "+cpu, func() error {
		pod := &corev1.Pod{Spec: *deployment.Spec.Template.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
			Namespace: w.Name, GenerateName: sibling.GenerateName, OwnerReferences: sibling.OwnerReferences,
			Labels: map[string]string{"app": "web", appsv1.DefaultDeploymentUniqueLabelKey: sibling.Labels[appsv1.DefaultDeploymentUniqueLabelKey]},
		}}
		if err := w.Sandbox.Client.Create(w.t.Context(), pod, client.DryRunAll); err != nil {
			return err
		}
		return checkCPU(workload.NewPod(pod), cpu, skipped)
	})
}

func (w *world) editDeployment(patch string) {
	w.t.Helper()
	var deployment appsv1.Deployment
	w.Get("web", &deployment)
	w.must(w.Sandbox.Client.Patch(w.t.Context(), &deployment, client.RawPatch(types.StrategicMergePatchType, []byte(patch))))
}

func (w *world) awaitQuotaUse(name string, millicores int64) {
	w.t.Helper()
	w.Eventually("the quota has counted", func() error {
		var quota corev1.ResourceQuota
		w.Get(name, &quota)
		if used := quota.Status.Used[corev1.ResourceRequestsCPU]; used.MilliValue() != millicores {
			return fmt.Errorf("it counts %s", &used)
		}
		return nil
	})
}

func (w *world) wantCPU(pod *workload.Pod, cpu string, skipped v1alpha1.Reason) {
	w.t.Helper()
	w.must(checkCPU(pod, cpu, skipped))
}

func checkCPU(pod *workload.Pod, cpu string, skipped v1alpha1.Reason) error {
	reason, _ := trial.NotSized(pod.Annotations)
	if got := pod.SpecResources["app"].CPURequest.String(); got != cpu || reason != skipped {
		return fmt.Errorf("the new pod has %s and the annotations %v, want %s and the reason %q", got, pod.Annotations, cpu, skipped)
	}
	return nil
}

func (w *world) awaitRow(cause v1alpha1.ChangeCause) v1alpha1.HistoryEntry {
	w.t.Helper()
	is := func(e v1alpha1.HistoryEntry) bool { return e.Cause == cause }
	history := w.awaitRecord(webRecord, "history has "+string(cause), func(s *status) bool { return slices.ContainsFunc(s.History, is) }).History
	return history[slices.IndexFunc(history, is)]
}

func TestANewPodStartsAtTheProvenSizeAndAtTheTemplatesWithTheAgentDown(t *testing.T) {
	t.Parallel()
	h := newNursery(t, web(1))
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)

	pod := h.createdBy(func() { h.editDeployment(`{"spec":{"template":{"metadata":{"annotations":{"release":"2"}}}}}`) })
	h.wantCPU(pod, "1", "")
	if pod.Annotations[v1alpha1.AnnotationInitialSizing] != "applied" || pod.Trial == nil {
		t.Errorf("the first pod of a rollout has the annotations %v", pod.Annotations)
	}
	if row := h.awaitRow(v1alpha1.CauseInitialSizing); row.Method != v1alpha1.MethodAdmission || row.To["app"].CPURequest != 1000 {
		t.Errorf("got the row %+v", row)
	}
	h.awaitMetric(1, "attune_initial_sizing_total", "result=applied")
	if admitted := h.explained("pod/" + pod.Name).Pod; !admitted.Sized || admitted.From["app"].CPURequest != 2000 || admitted.Next.To["app"].CPURequest != 1000 {
		t.Errorf("explain says %+v", admitted)
	}

	h.awaitRollout()
	h.wantCPU(h.createdBy(func() {
		h.editDeployment(`{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"3"}}}]}}}}`)
	}), "3", v1alpha1.ReasonAlreadySized)

	h.awaitRollout()
	h.stop()
	h.wantCPU(h.replacement(), "3", "")
}

func (w *world) awaitRollout() {
	w.t.Helper()
	w.Eventually("one pod is left", func() error {
		if pods := w.Pods("web"); len(pods) != 1 {
			return fmt.Errorf("there are %d", len(pods))
		}
		return nil
	})
}

func TestPodLevelResourcesStopAResizeAndInitialSizingOnThisVersion(t *testing.T) {
	t.Parallel()
	d := web(1)
	d.Containers[0].CPU, d.Containers[0].Usage.CPU = "1", prom.Flat(2)
	d.Edit = func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Resources = new(sandbox.Container{CPU: "1", Memory: "1Gi", CPULimit: "4", MemoryLimit: "2Gi"}.Resources())
	}
	h := newNursery(t, d)
	// This method would let a raise that no pod has proved reach a new pod.
	h.policy("web", "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}")
	if !sandbox.Supports(sandbox.PodLevelResources) {
		// The API server drops the field, so this is a pod like any other.
		h.must(want(h.awaitSize("web", "1500m", "1Gi")[0].Spec.Resources == nil, true))
		return
	}
	h.awaitVerdict(webRecord, v1alpha1.ReasonEnvelopeConstraint)
	h.must(h.checkSize("web", "1", "1Gi"))

	pod := h.replacement()
	h.wantCPU(pod, "1", verdict.ReasonNotRevertible)
	if podLevel := v1alpha1.SizeOf(*pod.Spec.Resources); podLevel.CPURequest != 1000 || podLevel.CPULimit != 4000 {
		t.Errorf("the pod-level resources are %+v", podLevel)
	}
}

func TestALimitRangeThatAdmitsTheTemplateAdmitsTheSizedPod(t *testing.T) {
	t.Parallel()
	h := newNursery(t, web(1))
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)
	h.Apply("{apiVersion: v1, kind: LimitRange, metadata: {name: cpu}, spec: {limits: [{type: Container, default: {cpu: 3}, maxLimitRequestRatio: {cpu: 2}}]}}")
	h.awaitRehearsal("1500m", "")
	pod := h.replacement()
	h.wantCPU(pod, "1500m", "")
	h.must(want(pod.SpecResources["app"].CPULimit, 3000))
}

func TestAQuotaThatAdmitsTheTemplateStillAdmitsEveryReplica(t *testing.T) {
	t.Parallel()
	d := web(1)
	d.Containers[0].CPU, d.Containers[0].Usage.CPU = "1", prom.Flat(2)
	h := newNursery(t, d)
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)
	// Only a quota that binds shows that the agent has seen it, and what it counts.
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu}, spec: {hard: {requests.cpu: %s}}}"
	h.Apply(fmt.Sprintf(quota, "2500m"))
	h.awaitQuotaUse("cpu", 1500)
	h.awaitRehearsal("1", v1alpha1.ReasonQuotaExceeded)
	h.Apply(fmt.Sprintf(quota, "4500m"))
	h.awaitRehearsal("1500m", "")

	// 1500m and three of 1 core fit. One more at 1500m would leave a replica out.
	h.wantCPU(h.createdBy(func() { h.editDeployment(`{"spec":{"replicas":4}}`) }), "1", v1alpha1.ReasonQuotaExceeded)
	h.WaitForPods("web", 4)
}

func TestABoostAtCreationEndsOnTimeAcrossARestart(t *testing.T) {
	t.Parallel()
	d := web(1)
	d.Containers[0].CPU = "240m"
	h := newNursery(t, d)
	h.advance(20 * time.Minute)
	h.policy("web", sizingNewPods, "cpu: {maxAllowed: 600m, startupBoost: {multiplier: '3', duration: 10m}}")
	h.awaitActivity(webRecord, v1alpha1.ActivitySettled)

	pod := h.replacement()
	h.wantCPU(pod, "600m", "")
	if pod.Annotations[v1alpha1.AnnotationStartupBoostAt] == "" {
		t.Errorf("got the annotations %v", pod.Annotations)
	}
	h.awaitRow(v1alpha1.CauseStartupBoost)
	h.awaitMetric(1, "attune_startup_boost_total", "result=success")
	h.awaitSize("web", "600m", "1Gi")

	h.stop()
	h.advance(11 * time.Minute)
	h.serve()
	h.awaitSize("web", "240m", "1Gi")
}

func TestAnOOMKillRaisesTheLimitAtOnceAndNewPodsKeepIt(t *testing.T) {
	t.Parallel()
	// No usage: the container is killed before its first sample.
	h := newNursery(t, sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "100m", Memory: "256Mi", MemoryLimit: "512Mi"}}})
	h.policy("web", sizingNewPods, "memory: {controlledValues: RequestsAndLimits, oomBump: {}}")
	h.awaitActivity(webRecord, v1alpha1.ActivityCollecting)
	h.Control(h.Pods("web")[0]).Kill("app", kubelet.OOMKilled)

	bumped := h.awaitSize("web", "100m", "356Mi")[0]
	limit := h.Control(bumped).EnforcedMemoryLimit("app")
	if note := bumped.Annotations["attune.io/oom-bump.app"]; limit <= 512*prom.Mi || !strings.HasPrefix(note, "count=1,origin=256Mi,floor=356Mi,") {
		t.Errorf("got the limit %dMi and the annotation %q", limit/prom.Mi, note)
	}
	h.awaitEvents(v1alpha1.ReasonOOMBumped)
	h.awaitMetric(1, "attune_oom_bump_total", "result=applied")
	h.awaitRow(v1alpha1.CauseOOMBump)

	if got := h.replacement().SpecResources["app"]; got.MemoryRequest != 356*prom.Mi || int64(got.MemoryLimit) != limit {
		t.Errorf("the next pod starts at %+v, want 356Mi and a limit of %dMi", got, limit/prom.Mi)
	}
}

func TestAGuaranteedPodsReplacementGetsNoCutThatItWasRefused(t *testing.T) {
	t.Parallel()
	d := web(1)
	d.Containers[0].CPULimit, d.Containers[0].MemoryLimit = "2", "1Gi"
	h := newNursery(t, d)
	h.policy("web", sizingNewPods)
	h.awaitVerdict(webRecord, v1alpha1.ReasonQoSClassChange)

	h.wantCPU(h.replacement(), "2", verdict.ReasonSizeUnproven)
}

func TestABoostThatKeepsAPodFromItsNodeEnds(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Node = w.AddNode("3500m", "4Gi")
	w.Deploy(d)
	w.Deploy(sandbox.Deployment{Name: "neighbour", Node: d.Node, Containers: []sandbox.Container{{CPU: "1"}}})
	h := withWebhooks(w)
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)
	// Under this method a new pod is raised although no node has the room.
	h.policy("web", "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}", `cpu: {startupBoost: {multiplier: "3", duration: 10s}}`)
	h.awaitRecord(webRecord, "the boost is known", func(s *status) bool { return s.PolicyGeneration == 2 })

	h.wantCPU(h.replacement(), "3", "")
	h.awaitRecord(webRecord, "the pod is boosted", func(s *status) bool { return s.Pods.Boosted == 1 })
	h.advance(5 * time.Minute)
	h.WaitForPods("web", 1)
	h.awaitSize("web", "1", "1Gi")
}

func (w *world) markUnschedulable(pod *workload.Pod) {
	w.t.Helper()
	w.must(w.Sandbox.Client.Status().Patch(w.t.Context(), pod.Pod, client.RawPatch(types.StrategicMergePatchType,
		[]byte(`{"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}}`))))
}

func TestARaisedPodThatFindsNoNodeGetsItsOwnersSize(t *testing.T) {
	t.Parallel()
	d := web(1)
	d.Containers[0].CPU, d.Containers[0].Usage.CPU = "200m", prom.Flat(0.4)
	h := newNursery(t, d)
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)
	h.awaitRehearsal("300m", "")

	// The test is its scheduler, and knows of a rule that the gates do not.
	born := h.createdBy(func() { h.editDeployment(`{"spec":{"template":{"spec":{"schedulerName":"other"}}}}`) })
	h.wantCPU(born, "300m", "")
	h.markUnschedulable(born)
	h.advance(2 * time.Minute)
	h.Eventually("the pod asks for its template's size", func() error {
		var pod corev1.Pod
		h.Get(born.Name, &pod)
		return want(pod.Spec.Containers[0].Resources.Requests.Cpu().String(), "200m")
	})
	h.awaitEvents(verdict.ReasonRequestsWithdrawn)
}
