package apiserver_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox"
)

// maker builds workloads whose pods all have one label, and sit on one node.
type maker struct{ node string }

var selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}

func (m maker) template() corev1.PodTemplateSpec {
	spec := podspec.Spec("")
	spec.NodeName, spec.Tolerations = m.node, []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels}, Spec: *spec}
}

func (m maker) deployment(name string) client.Object {
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DeploymentSpec{Selector: selector, Template: m.template()}}
}

func (m maker) statefulSet(name string) client.Object {
	return &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.StatefulSetSpec{Selector: selector, Template: m.template()}}
}

func (m maker) daemonSet(name string) client.Object {
	return &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DaemonSetSpec{Selector: selector, Template: m.template()}}
}

func (m maker) jobSpec(indexes int32) batchv1.JobSpec {
	spec := batchv1.JobSpec{Template: m.template()}
	spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	if indexes > 0 {
		spec.CompletionMode, spec.Completions, spec.Parallelism = new(batchv1.IndexedCompletion), &indexes, &indexes
	}
	return spec
}

func (m maker) job(name string, indexes int32) client.Object {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: m.jobSpec(indexes)}
}

func (m maker) cronJob(name string, indexes int32) client.Object {
	return &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: batchv1.CronJobSpec{
		Schedule: "* * * * *", ConcurrencyPolicy: batchv1.ForbidConcurrent, JobTemplate: batchv1.JobTemplateSpec{Spec: m.jobSpec(indexes)},
	}}
}

func (m maker) all() []client.Object {
	long := func(kind string, length int) string {
		name := fmt.Sprint(kind, length)
		return name + strings.Repeat("x", length-len(name))
	}
	objects := []client.Object{
		m.deployment("api"), m.deployment("api-worker"), m.deployment("api.v2"), m.deployment("apixv2"),
		m.daemonSet("api-db"), m.job("api-29453760", 0), m.job("api-45678945", 0), m.statefulSet("api"), m.cronJob("api", 0),
		m.daemonSet(long("ds", 58)), m.statefulSet(long("sts", 52)), m.job(long("job", 63), 0),
		m.job("shards", 2), m.job(long("shards", 55), 11), m.job(long("shards", 60), 11),
		m.cronJob(long("cj", 49), 0), m.cronJob(long("cj", 52), 0), m.cronJob("report", 2), m.cronJob(long("report", 52), 2),
	}
	for _, length := range []int{46, 47, 48, 52, 57, 58, 62} {
		objects = append(objects, m.deployment(long("deploy", length)))
	}
	return objects
}

func TestEachWorkloadFindsExactlyItsOwnPodsByNameAndByOwner(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	var workloads []*workload.Workload
	for _, object := range (maker{ns.AddNode("8", "8Gi")}).all() {
		ns.Create(object)
		if cron, is := object.(*batchv1.CronJob); is {
			missRun(t, ns, cron)
		}
		w, err := workload.From(object)
		if err != nil {
			t.Fatal(err)
		}
		workloads = append(workloads, w)
	}
	var pods []*corev1.Pod
	var between []metav1.Object
	ns.Eventually("every workload has its pods", func() error {
		pods, between = ns.Pods("web"), listBetween(t, ns)
		for _, w := range workloads {
			if got := len(w.Pods(pods, between)); got < max(1, int(w.Replicas)) {
				return fmt.Errorf("%s has %d", w, got)
			}
		}
		return nil
	})
	for _, w := range workloads {
		names := usage.PodNamesOf(w, workloads)
		if len(names.AmbiguousWith) > 0 {
			t.Errorf("%s is taken for %v", w, names.AmbiguousWith)
		}
		whole := regexp.MustCompile("^(?:" + names.Regexp() + ")$")
		excluded := regexp.MustCompile("^(?:" + names.Except + ")$")
		for _, pod := range pods {
			owned := len(w.Pods([]*corev1.Pod{pod}, between)) == 1
			if byRegexp := whole.MatchString(pod.Name) && !excluded.MatchString(pod.Name); byRegexp != owned {
				t.Errorf("%s owns %s: %t; %s says %t", w, pod.Name, owned, whole, byRegexp)
			}
		}
	}
}

// missRun makes the controller start a run now, without a wait for the minute.
func missRun(t *testing.T, ns *sandbox.Namespace, cron *batchv1.CronJob) {
	t.Helper()
	before := cron.DeepCopy()
	cron.Status.LastScheduleTime = new(metav1.NewTime(time.Now().Add(-2 * time.Minute)))
	if err := ns.Sandbox.Client.Status().Patch(t.Context(), cron, client.MergeFrom(before)); err != nil {
		t.Fatal(err)
	}
}

func listBetween(t *testing.T, ns *sandbox.Namespace) (objects []metav1.Object) {
	t.Helper()
	var sets appsv1.ReplicaSetList
	var jobs batchv1.JobList
	for _, list := range []client.ObjectList{&sets, &jobs} {
		if err := ns.Sandbox.Client.List(t.Context(), list, client.InNamespace(ns.Name)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range sets.Items {
		objects = append(objects, &sets.Items[i])
	}
	for i := range jobs.Items {
		objects = append(objects, &jobs.Items[i])
	}
	return objects
}
