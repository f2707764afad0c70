package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

const (
	persisting      = "updateStrategy: {type: Auto, templatePersistence: {enabled: true}}"
	persistingEarly = "updateStrategy: {type: Recommend, templatePersistence: {enabled: true, when: OnRecommendation}}"
)

// awaitTemplate waits until a template's app container has these requests.
func (w *world) awaitTemplate(kind v1alpha1.WorkloadKind, name, requests string) (found *workload.Workload) {
	w.t.Helper()
	w.Eventually("the template of "+name+" has "+requests, func() (err error) {
		object := workload.KindOf(kind).New()
		w.Get(name, object)
		if found, err = workload.From(object); err != nil {
			return err
		}
		s := found.TemplateSizes()["app"]
		return want(s.CPURequest.String()+" "+s.MemoryRequest.String(), requests)
	})
	return found
}

func TestAPassedSizeReachesTheTemplateAndIsTakenBackWhenItsPodsAreHarmed(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU = "240m"
	w.Deploy(d)
	w.policy("web", persisting, "memory: {allowDecrease: true}")
	w.start()
	first := w.awaitSize("web", "240m", "717Mi")[0]
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 1Gi")

	w.refuse("deployments")
	w.observe(webRecord, 1)
	w.awaitCondition("web", v1alpha1.ConditionTemplatePersistence, string(v1alpha1.ReasonTemplatePatchFailed))
	w.awaitEvents(v1alpha1.ReasonTemplatePatchFailed)
	w.must(w.atLeast(1, "attune_template_patch_total", "result=failed"))
	w.must(want(w.awaitRows(webRecord, v1alpha1.MethodTemplatePersistence, 1)[0].Result, v1alpha1.ResultFailed))

	w.api.inject(nil)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 717Mi")
	w.awaitEvents(v1alpha1.ReasonTemplatePatched)
	w.awaitMetric(1, "attune_template_patch_total", "result=success")
	w.must(want(w.awaitRows(webRecord, v1alpha1.MethodTemplatePersistence, 1)[0].Result, v1alpha1.ResultTemplatePatched))
	w.awaitGone(first.Name, &corev1.Pod{})
	w.Eventually("the new pod is observed", func() error { return want(w.observing(), 1) })
	w.explains("deploy/web", "Template: written by the agent. memory 1Gi → 717Mi")
	w.awaitMetric(1, "attune_resize_total")

	w.refuse("deployments")
	w.Control(w.Pods("web")[0]).Kill("app", kubelet.OOMKilled)
	w.awaitSize("web", "240m", "1Gi")
	w.awaitCondition("web", v1alpha1.ConditionSafetyObservation, v1alpha1.ObservationRestorePending)
	w.Eventually("the failure is counted", func() error { return w.atLeast(1, "attune_reconcile_errors_total", "error_type=safety_observation") })
	w.awaitMetric(absent, "attune_revert_failures_total")
	w.api.inject(nil)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "240m 1Gi")
	w.Eventually("the history says so", func() error {
		return want(w.awaitRows(webRecord, v1alpha1.MethodTemplatePersistence, 2)[1].Reason, "restored")
	})
}

// injecting makes a ReplicaSet whose one pod has a container that its template
// lacks, ahead of the others, as a mesh's webhook would give it.
func injecting(w *world, p parts) {
	w.t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-bcdfg", Labels: p.template.Labels}, Spec: *p.template.Spec.DeepCopy()}
	injected := sandbox.Container{Name: "injected", CPU: "2", Memory: "1Gi", Usage: web(1).Containers[0].Usage}
	pod.Spec.Containers = slices.Insert(pod.Spec.Containers, 0, sandbox.Deployment{Containers: []sandbox.Container{injected}}.Template().Spec.Containers...)
	w.Create(pod)
	// A controller that has not seen the pod would make its own.
	w.WaitForPods("web", 1)
	w.Create(&appsv1.ReplicaSet{ObjectMeta: p.meta, Spec: appsv1.ReplicaSetSpec{Selector: p.selector, Template: p.template}})
	w.AddUsage(w.use("web", 1), injected)
}

func TestTheAgentWritesAndOwnsOnlyTheValuesThatItChanges(t *testing.T) {
	t.Parallel()
	w, p := newWorld(t), partsOf("web", "")
	resources := &p.template.Spec.Containers[0].Resources
	resources.Requests[corev1.ResourceEphemeralStorage] = resource.MustParse("1Gi")
	resources.Limits = corev1.ResourceList{"example.com/gpu": resource.MustParse("1"), corev1.ResourceCPU: resource.MustParse("4")}
	injecting(w, p)
	var before, after appsv1.ReplicaSet
	w.Get("web", &before)
	w.policyFor("web", "{kind: ReplicaSet, name: web}", persisting)
	w.start()
	w.awaitSize("web", "1", "1Gi")
	w.observe("replicaset-web", 1)

	w.awaitTemplate(v1alpha1.KindReplicaSet, "web", "1 1Gi")
	w.Get("web", &after)
	before.Spec.Template.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("1")
	if !equality.Semantic.DeepEqual(before.Spec, after.Spec) {
		t.Errorf("the template is %+v", after.Spec.Template.Spec)
	}
	ours := slices.IndexFunc(after.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == workload.FieldManager })
	w.must(want(string(after.ManagedFields[ours].FieldsV1.GetRawBytes()),
		`{"f:metadata":{"f:annotations":{".":{},"f:attune.io/original-size":{}}},`+
			`"f:spec":{"f:template":{"f:spec":{"f:containers":{"k:{\"name\":\"app\"}":{"f:resources":{"f:requests":{"f:cpu":{}}}}}}}}}`))
}

func TestEveryKindsTemplateIsWrittenOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// With one pod each, a rolling update would stop them all.
	set := partsOf("statefulset", "").statefulSet(1)
	set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	// The dry run needs the volume that the controller would add.
	set.Spec.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}}
	w.Create(set)
	p := partsOf("daemonset", w.AddNode("8", "4Gi"))
	w.Create(&appsv1.DaemonSet{ObjectMeta: p.meta, Spec: appsv1.DaemonSetSpec{
		Selector: p.selector, Template: p.template, UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType},
	}})
	w.runCronJob(w.cronJob("cronjob"), 1)
	p = partsOf("rollout", "")
	template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&p.template)
	w.must(err)
	rollout := w.rollout(p, map[string]any{"template": template})
	// A CRD keeps a quantity as it was typed.
	w.must(w.Sandbox.Client.Patch(t.Context(), rollout, client.RawPatch(types.JSONPatchType,
		[]byte(`[{"op":"add","path":"/spec/template/spec/containers/0/resources/requests/memory","value":"1024Mi"}]`))))
	written := []v1alpha1.WorkloadKind{v1alpha1.KindStatefulSet, v1alpha1.KindDaemonSet, v1alpha1.KindCronJob, v1alpha1.KindRollout}
	for _, kind := range written {
		name := strings.ToLower(string(kind))
		w.use(name, 1)
		w.policyFor(name, fmt.Sprintf("{kind: %s, name: %s}", kind, name), persistingEarly)
	}
	w.start()

	for _, kind := range written {
		w.awaitTemplate(kind, strings.ToLower(string(kind)), "1 1Gi")
	}
	w.Get("rollout", rollout)
	if containers, _, _ := unstructured.NestedSlice(rollout.Object, "spec", "template", "spec", "containers"); !strings.Contains(fmt.Sprint(containers), "1024Mi") {
		t.Errorf("the memory request was written: %v", containers)
	}
	w.awaitMetric(absent, "attune_resize_total")

	p = partsOf("referring", "")
	w.rollout(p, map[string]any{"workloadRef": map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "name": "source"}})
	w.policyFor("referring", "{kind: Rollout, name: referring}", persistingEarly)
	unread := w.awaitCondition("referring", v1alpha1.ConditionTemplatePersistence, string(v1alpha1.ReasonWorkloadRefUnread))
	if !strings.Contains(unread.Message, "source") {
		t.Errorf("the condition says %q", unread.Message)
	}
	w.Create(&appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "source"},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(0)), Selector: p.selector, Template: p.template},
	})
	w.awaitCondition("referring", v1alpha1.ConditionTemplatePersistence, string(v1alpha1.ReasonTemplateWorkloadRef))
}

func TestAnOperatorsStatefulSetIsResizedAndItsTemplateLeftAlone(t *testing.T) {
	t.Parallel()
	w, set := newWorld(t), partsOf("web", "").statefulSet(1)
	// Any owner that exists will do for the garbage collector.
	owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "cluster"}}
	w.Create(owner)
	set.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
	w.Create(set)
	w.use("web", 1)
	w.policyFor("web", "{kind: StatefulSet, name: web}", persisting)
	w.start()
	w.observe("statefulset-web", 1)

	w.awaitSize("web", "1", "1Gi")
	w.awaitCondition("web", v1alpha1.ConditionTemplatePersistence, string(v1alpha1.ReasonTemplateOwned))
	w.explains("sts/web", "ConfigMap/cluster owns this StatefulSet, and is the place to edit its size")
	w.must(want(w.writesTo("statefulsets"), 0))
}

func TestAnEditWarOverATemplateNamesTheOtherWriterAndEndsOnResume(t *testing.T) {
	t.Parallel()
	w, p := newWorld(t), partsOf("web", "")
	p.template.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("400m")
	set := &appsv1.ReplicaSet{ObjectMeta: p.meta, Spec: appsv1.ReplicaSetSpec{Selector: p.selector, Template: p.template}}
	w.Create(set)
	w.use("web", 1)
	w.policyFor("web", "{kind: ReplicaSet, name: web}", "updateStrategy: {type: Auto, cooldown: 10m, templatePersistence: {enabled: true}}")
	w.start()
	const record = "replicaset-web"
	w.observe(record, 1)

	putBack := client.RawPatch(types.JSONPatchType, []byte(`[{"op":"add","path":"/spec/template/spec/containers/0/resources/requests/cpu","value":"400m"}]`))
	for round := range 3 {
		w.awaitRows(record, v1alpha1.MethodTemplatePersistence, round+1)
		w.must(w.Sandbox.Client.Patch(t.Context(), set, putBack, client.FieldOwner("kustomize-controller")))
		w.awaitVerdict(record, v1alpha1.ReasonTemplateUndone)
		w.advance(11 * time.Minute)
	}
	if v := w.awaitVerdict(record, v1alpha1.ReasonEditWar); v.Object != "FieldManager/kustomize-controller" {
		t.Errorf("got %+v", v)
	}
	w.awaitTemplate(v1alpha1.KindReplicaSet, "web", "400m 1Gi")
	w.plugin("resume", "rs/web")
	w.awaitTemplate(v1alpha1.KindReplicaSet, "web", "240m 1Gi")
}
