package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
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

// parts are what every kind of workload is made of.
type parts struct {
	meta     metav1.ObjectMeta
	selector *metav1.LabelSelector
	template corev1.PodTemplateSpec
}

// partsOf gives web's pods under another name.
func partsOf(name, node string) parts {
	template := sandbox.Deployment{Name: name, Containers: web(1).Containers, Node: node}.Template()
	return parts{metav1.ObjectMeta{Name: name}, &metav1.LabelSelector{MatchLabels: template.Labels}, template}
}

func (p parts) statefulSet(replicas int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: p.meta, Spec: appsv1.StatefulSetSpec{Replicas: &replicas, Selector: p.selector, Template: p.template}}
}

func (p parts) job() batchv1.JobSpec {
	p.template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return batchv1.JobSpec{Template: p.template}
}

// use waits for an app's pods, and gives the first of them web's usage.
func (w *world) use(app string, count int) []*corev1.Pod {
	w.t.Helper()
	pods := w.WaitForPods(app, count)
	w.AddUsage(pods[:1], web(1).Containers...)
	return pods
}

func (w *world) patch(name string, object client.Object, merge string) {
	w.t.Helper()
	object.SetNamespace(w.Name)
	object.SetName(name)
	w.must(w.Sandbox.Client.Patch(w.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(merge))))
}

// awaitCPU waits until an app's pods, in the order of their names, really have these requests.
func (w *world) awaitCPU(app, want string) {
	w.t.Helper()
	w.Eventually("the pods of "+app+" have "+want, func() error {
		var got []string
		for _, pod := range w.Pods(app) {
			got = append(got, workload.NewPod(pod).StatusResources["app"].CPURequest.String())
		}
		if strings.Join(got, " ") != want {
			return fmt.Errorf("they have %v", got)
		}
		return nil
	})
}

// runCronJob starts the run that the CronJob's controller would have started some minutes ago.
func (w *world) runCronJob(cron *batchv1.CronJob, minutesAgo int64) {
	w.t.Helper()
	w.Create(&batchv1.Job{Spec: cron.Spec.JobTemplate.Spec, ObjectMeta: metav1.ObjectMeta{
		Name:            fmt.Sprint(cron.Name, "-", time.Now().Unix()/60-minutesAgo),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob"))},
	}})
}

func (w *world) cronJob(name string) *batchv1.CronJob {
	w.t.Helper()
	cron := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: batchv1.CronJobSpec{
		Schedule: "@yearly", Suspend: new(true), JobTemplate: batchv1.JobTemplateSpec{Spec: partsOf(name, "").job()},
	}}
	w.Create(cron)
	return cron
}

var rolloutCRD = sandbox.CRD("argoproj.io/v1alpha1", "Rollout")

// rollout makes a Rollout, and the ReplicaSet that Argo's controller would.
func (w *world) rollout(p parts, spec map[string]any) *unstructured.Unstructured {
	w.t.Helper()
	w.Apply(rolloutCRD)
	rollout := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": map[string]any{"name": p.meta.Name},
		"spec": spec, "status": map[string]any{"phase": "Healthy"},
	}}
	w.Create(rollout)
	w.Create(&appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name:            p.meta.Name + "-6c9f7b8d54",
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(rollout, rollout.GroupVersionKind())},
		},
		Spec: appsv1.ReplicaSetSpec{Selector: p.selector, Template: p.template},
	})
	return rollout
}

func TestEveryKindIsResizedObservedAndAccepted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(sandbox.Deployment{Name: "deployment", Containers: []sandbox.Container{{CPU: "2", Memory: "1Gi"}}})
	w.Create(partsOf("statefulset", "").statefulSet(1))
	p := partsOf("daemonset", w.AddNode("4", "4Gi"))
	w.Create(&appsv1.DaemonSet{ObjectMeta: p.meta, Spec: appsv1.DaemonSetSpec{Selector: p.selector, Template: p.template}})
	p = partsOf("replicaset", "")
	w.Create(&appsv1.ReplicaSet{ObjectMeta: p.meta, Spec: appsv1.ReplicaSetSpec{Selector: p.selector, Template: p.template}})
	p = partsOf("job", "")
	indexed := &batchv1.Job{ObjectMeta: p.meta, Spec: p.job()}
	indexed.Spec.CompletionMode, indexed.Spec.Completions = new(batchv1.IndexedCompletion), new(int32(1))
	w.Create(indexed)
	w.runCronJob(w.cronJob("cronjob"), 1)
	p = partsOf("rollout", "")
	template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&p.template)
	w.must(err)
	w.rollout(p, map[string]any{"template": template, "selector": map[string]any{"matchLabels": map[string]any{"app": "rollout"}}})

	var names []string
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "Rollout"} {
		name := strings.ToLower(kind)
		w.use(name, 1)
		w.policyFor(name, "{kind: "+kind+", name: "+name+"}", auto)
		names = append(names, name)
	}
	w.start()

	for _, name := range names {
		w.awaitSize(name, "1", "1Gi")
	}
	w.Eventually("every pod is observed", func() error { return want(w.observing(), int32(len(names))) })
	w.Control(w.Pods("cronjob")[0]).Finish()
	w.awaitRecord("cronjob-cronjob", "a run that ends unharmed has passed", func(s *status) bool { return s.State.Accepted != nil })
	w.advance(5 * time.Minute)
	for _, name := range names {
		s := w.awaitRecord(name+"-"+name, "the size is accepted", func(s *status) bool { return s.State.Accepted != nil })
		if h := s.History; len(h) != 1 || h[0].Result != v1alpha1.ResultSuccess || h[0].Pods != 1 || s.Containers[0].Target.CPURequest != 240 {
			t.Errorf("%s: got the history %+v and the target %+v", name, h, s.Containers[0].Target)
		}
	}
}

func want[T comparable](got, wanted T) error {
	if got != wanted {
		return fmt.Errorf("got %v, want %v", got, wanted)
	}
	return nil
}

func TestPodsOfAnOlderRevisionWaitUnlessNothingWillReplaceThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	partitioned, manual := partsOf("partitioned", "").statefulSet(2), partsOf("manual", "").statefulSet(1)
	partitioned.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
	manual.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	for _, set := range []*appsv1.StatefulSet{partitioned, manual} {
		w.Create(set)
		w.use(set.Name, int(*set.Spec.Replicas))
		w.patch(set.Name, set, `{"spec":{"template":{"metadata":{"annotations":{"release":"2"}}}}}`)
		w.policyFor(set.Name, "{kind: StatefulSet, name: "+set.Name+"}", auto)
	}
	w.Eventually("the upper pod is replaced", func() error {
		w.Get("partitioned", partitioned)
		return want([2]int32{partitioned.Status.UpdatedReplicas, int32(partitioned.Status.ObservedGeneration)}, [2]int32{1, 2})
	})
	w.start()

	w.awaitCPU("manual", "1")
	w.awaitCPU("partitioned", "2 1")
	// Until the upper pod is ready, the verdict may be about both.
	w.awaitRecord("statefulset-partitioned", "one pod is held by the partition", func(s *status) bool {
		return slices.ContainsFunc(s.Verdicts, func(v v1alpha1.VerdictSummary) bool {
			return v.Reason == v1alpha1.ReasonRolloutInProgress && strings.Contains(v.Fix, "partition") && v.Pods == 1
		})
	})
}

func TestARolloutThatRefersToItsTemplateIsResizedOnceItIsHealthy(t *testing.T) {
	t.Parallel()
	w, p := newWorld(t), partsOf("web", "")
	w.Create(&appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "source"},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(0)), Selector: p.selector, Template: p.template},
	})
	rollout := w.rollout(p, map[string]any{"workloadRef": map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "name": "source"}})
	w.patch("web", rollout, `{"status":{"phase":"Paused"}}`)
	w.use("web", 1)
	w.policyFor("web", "{kind: Rollout, name: web}", auto)
	w.start()

	w.awaitRecord("rollout-web", "there is a next size", recommends)
	w.awaitVerdict("rollout-web", v1alpha1.ReasonRolloutInProgress)
	w.must(w.checkSize("web", "2", "1Gi"))
	w.patch("web", rollout, `{"status":{"phase":"Healthy"}}`)
	w.awaitSize("web", "1", "1Gi")
}

func recommends(s *status) bool { return len(s.Containers) > 0 && s.Containers[0].Next != nil }

func TestACrashLoopHoldsOnlyItsOwnPod(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	crashing := w.Control(w.Deploy(web(2))[0])
	crashing.BackOff("app", kubelet.Crashed)
	w.policy("web", auto)
	w.start()
	w.awaitCPU("web", "2 1")
	w.awaitVerdict(webRecord, v1alpha1.ReasonPodNotReady)
	crashing.Restart("app")
	w.awaitCPU("web", "1 1")
}

func TestSidecarsAreSizedByNameAndNothingElseIsTouched(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	sidecar := d.Containers[0]
	sidecar.Name, sidecar.Sidecar = "shipper", true
	mesh := sandbox.Container{Name: "istio-proxy", CPU: "2", Memory: "1Gi"}
	d.Containers = []sandbox.Container{mesh, d.Containers[0], sidecar}
	d.Edit = func(deployment *appsv1.Deployment) {
		spec := &deployment.Spec.Template.Spec
		spec.InitContainers = append(spec.InitContainers, corev1.Container{Name: "migrate", Image: "example.com/migrate", Resources: mesh.Resources()})
		extras := corev1.ResourceList{"example.com/gpu": resource.MustParse("1"), corev1.ResourceEphemeralStorage: resource.MustParse("1Gi")}
		spec.Containers[1].Resources.Limits = extras
	}
	expected := w.Deploy(d)[0].Spec
	w.policy("web", auto)
	w.start()

	w.awaitActivity(webRecord, v1alpha1.ActivityObserving)
	expected.Containers[1].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("1")
	expected.InitContainers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("1")
	if got := w.Pods("web")[0].Spec; !equality.Semantic.DeepEqual(got, expected) {
		t.Errorf("got the spec\n%+v\nwant\n%+v", got, expected)
	}
}
