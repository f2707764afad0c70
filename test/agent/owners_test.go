package agent_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

// The agent has no right on these kinds.
const (
	sqlCluster   v1alpha1.WorkloadKind = "Cluster.sql.example.com"
	queueCluster v1alpha1.WorkloadKind = "Cluster.queue.example.com"
	jobScaler    v1alpha1.WorkloadKind = "ScaledJob.jobs.example.com"
	sqlTarget                          = "{apiGroup: sql.example.com, kind: Cluster, name: db}"
)

var dbRecord = workload.RecordName(sqlCluster, "db")

// custom makes a custom resource, and returns the references of what it controls.
func (w *world) custom(kind v1alpha1.WorkloadKind, name string) []metav1.OwnerReference {
	w.t.Helper()
	group, bare := kind.Split()
	w.Apply(sandbox.CRD(group+"/v1", string(bare)))
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1", "kind": string(bare), "metadata": map[string]any{"name": name}}}
	w.Create(object)
	return []metav1.OwnerReference{*metav1.NewControllerRef(object, object.GroupVersionKind())}
}

// ownedPod is one of web's pods, as an operator would make it.
func ownedPod(owners []metav1.OwnerReference, app, name string) *corev1.Pod {
	template := partsOf(app, "").template
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: template.Labels, OwnerReferences: owners}, Spec: template.Spec}
}

// used gives a pod, which need not exist, a week of usage.
func (w *world) used(pod string, cores float64) {
	w.t.Helper()
	w.Sandbox.Prometheus.AddUsage(w.t, prom.Usage{
		Namespace: w.Name, Pod: pod, Container: "app", CPU: prom.Flat(cores), Memory: prom.Flat(500 * prom.Mi), Interval: 2 * time.Minute,
	})
}

func (w *world) awaitAdvice(record, cpu string) *status {
	w.t.Helper()
	return w.awaitRecord(record, "the CPU target is "+cpu, func(s *status) bool {
		return len(s.Containers) > 0 && s.Containers[0].Target != nil && s.Containers[0].Target.CPURequest.String() == cpu
	})
}

func TestEveryKindIsAdvisedAndOnlyTheKnownOrNamedOnesAreResized(t *testing.T) {
	t.Parallel()
	for name, policies := range map[string]struct{ all, ask func(*world) string }{
		"a policy for any kind": {
			func(w *world) string { w.policyFor("all", `{kind: "*"}`, auto); return "all" },
			func(w *world) string { w.policyFor("db", sqlTarget, auto, "weight: 200"); return "db" },
		},
		"a cluster policy": {
			func(w *world) string { return w.clusterPolicy(auto) },
			func(w *world) string {
				return w.clusterPolicyFor(w.Name+"-sql", "{matchLabels: {kubernetes.io/metadata.name: "+w.Name+"}}",
					auto, "weight: 200", "kinds: [{apiGroup: sql.example.com, kind: Cluster}]")
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			owned := partsOf("web", "").statefulSet(1)
			owned.OwnerReferences = w.custom("Prometheus.metrics.example.com", "main")
			w.Create(owned)
			w.use("web", 1)
			all := policies.all(w)
			w.start()
			// Two kinds of one name, whose pods' names differ only in the number.
			w.Create(ownedPod(w.custom(sqlCluster, "db"), "sql", "db-1"))
			w.Create(ownedPod(w.custom(queueCluster, "db"), "queue", "db-2"))
			w.used("db-1", 0.2)
			w.used("db-2", 0.5)
			queueRecord := workload.RecordName(queueCluster, "db")
			w.awaitOwners(w.Name, map[string]string{"statefulset-web": all, dbRecord: all, queueRecord: all})
			w.awaitCPU("web", "1")
			w.advance(watchStep)
			for record, cpu := range map[string]string{dbRecord: "240m", queueRecord: "600m"} {
				if s := w.awaitAdvice(record, cpu); s.Mode != v1alpha1.UpdateRecommend {
					t.Errorf("%s is in the mode %s", record, s.Mode)
				}
				w.awaitVerdict(record, verdict.ReasonKindNotResized)
			}
			w.awaitCPU("sql", "2")

			w.awaitOwners(w.Name, map[string]string{"statefulset-web": all, dbRecord: policies.ask(w), queueRecord: all})
			w.awaitCPU("sql", "1")
			w.awaitCPU("queue", "2")
		})
	}
}

func TestAnOperatorsPodsAreWatchedAndRevertedWithNoTemplate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owners := w.custom(sqlCluster, "db")
	w.Create(ownedPod(owners, "db", "db-1"))
	w.Create(ownedPod(owners, "db", "db-2"))
	pods := w.use("db", 2)
	w.policyFor("db", sqlTarget, auto, "memory: {allowDecrease: true}")
	w.start()
	w.awaitSize("db", "1", "717Mi")
	w.awaitRecord(dbRecord, "the pods are observed", func(s *status) bool { return s.Pods.Observing == 2 })
	w.advance(watchStep)
	w.awaitRecord(dbRecord, "the size is accepted and watched", func(s *status) bool { return s.State.Open == nil && s.Watch != nil })

	w.stop()
	w.start()
	w.Control(pods[0]).Kill("app", kubelet.OOMKilled)
	s := w.awaitRecord(dbRecord, "the kill is harm", func(s *status) bool { return len(s.State.HarmedSizes) > 0 })
	w.Eventually("both pods have their memory back", func() error {
		var got []string
		for _, pod := range w.Pods("db") {
			got = append(got, workload.NewPod(pod).StatusResources["app"].MemoryRequest.String())
		}
		return want(strings.Join(got, " "), "1Gi 1Gi")
	})
	if original := s.State.Original["app"]; original.CPURequest != 2000 || original.MemoryRequest != 1<<30 {
		t.Errorf("the original size is %+v", original)
	}
}

func TestAnOperatorThatFightsBackIsAnEditWar(t *testing.T) {
	t.Parallel()
	type undo func(ctx context.Context, c client.Client, pod, wanted *corev1.Pod) error
	for name, operator := range map[string]struct {
		undo    undo
		message string
	}{
		"in place": {func(ctx context.Context, c client.Client, pod, _ *corev1.Pod) error {
			patch := `{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"450m"}}}]}}`
			return c.SubResource("resize").Patch(ctx, pod, client.RawPatch(types.StrategicMergePatchType, []byte(patch)), client.FieldOwner("sql-operator"))
		}, "sql-operator"},
		"by replacing the pod": {func(ctx context.Context, c client.Client, pod, wanted *corev1.Pod) error {
			if err := c.Delete(ctx, pod, client.GracePeriodSeconds(0)); err != nil {
				return err
			}
			return c.Create(ctx, wanted.DeepCopy())
		}, "3 pods were replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			wanted := ownedPod(w.custom(sqlCluster, "db"), "db", "db-1")
			wanted.Namespace, wanted.Spec.Containers[0].Resources = w.Name, sandbox.Container{CPU: "450m", Memory: "1Gi"}.Resources()
			w.Create(wanted.DeepCopy())
			w.use("db", 1)
			w.policyFor("db", sqlTarget, briskAuto)
			w.start()
			fights := 0
			var war v1alpha1.VerdictSummary
			sandbox.EventuallyWithin(t, 2*time.Minute, "the agent has stopped", func() error {
				var record v1alpha1.AttuneWorkload
				_ = w.Sandbox.Client.Get(t.Context(), w.Key(dbRecord), &record) // it is not there at first
				for _, war = range record.Status.Verdicts {
					if war.Reason == v1alpha1.ReasonEditWar {
						return nil
					}
				}
				pod := w.WaitForPods("db", 1)[0]
				switch resized := workload.NewPod(pod).SpecResources["app"].CPURequest != 450; {
				case resized && record.Status.Pods.Observing == 1:
					w.must(operator.undo(t.Context(), w.Sandbox.Client, pod, wanted))
					fights++
				case !resized && record.Status.Receipt != nil:
					w.advance(20 * time.Second)
				}
				return fmt.Errorf("after %d fights it is %s, with %+v", fights, record.Status.Activity, record.Status.Verdicts)
			})
			if fights != 3 || !strings.Contains(war.Message, operator.message) {
				t.Errorf("after %d fights: %s", fights, war.Message)
			}
			w.awaitCPU("db", "450m")
		})
	}
}

func TestPodsThatShareTheLabelAreOneWorkload(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"blue", "green"} {
		p := partsOf(name, "")
		p.template.Labels = map[string]string{"app": name, v1alpha1.LabelWorkload: "Shop_Front"}
		w.Create(&appsv1.Deployment{ObjectMeta: p.meta, Spec: appsv1.DeploymentSpec{Selector: p.selector, Template: p.template}})
		w.WaitForPods(name, 1)
	}
	// A pod of an earlier revision of blue, and one of a Deployment that is none of theirs.
	w.used("blue-6c9f7b8d54-x7k2p", 0.5)
	w.used("blue-canary-6c9f7b8d54-x7k2p", 1.5)
	w.policyFor("all", `{kind: "*"}`)
	w.policyFor("front", "{apiGroup: attune.io, kind: Workload, name: Shop_Front}", auto, "weight: 200")
	w.start()
	record := workload.RecordName(v1alpha1.KindLabelled, "Shop_Front")
	w.awaitOwners(w.Name, map[string]string{record: "front"})
	w.awaitAdvice(record, "600m")
	w.awaitCPU("blue", "1")
	w.awaitCPU("green", "1")
}

// nightly gives a week of 40-minute runs to the pods that a function names.
func (w *world) nightly(pod func(night int) string) {
	w.t.Helper()
	for night := range 7 {
		from := time.Now().Add(-time.Duration(night)*24*time.Hour - 3*time.Hour)
		w.Sandbox.Prometheus.AddUsage(w.t, prom.Usage{
			Namespace: w.Name, Pod: pod(night), Container: "app", CPU: prom.Flat(0.5), Memory: prom.Flat(500 * prom.Mi), From: from, To: from.Add(40 * time.Minute),
		})
	}
}

func TestNightlyJobsShareAHistoryAndReachFullConfidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.cronJob("report")
	w.nightly(func(night int) string { return fmt.Sprint("report-", 29000000+night*1440, "-x7k2p") })
	owners := w.custom(jobScaler, "mail")
	run := func() {
		w.Create(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{GenerateName: "mail-", OwnerReferences: owners}, Spec: partsOf("mail", "").job()})
	}
	run()
	w.nightly(func(night int) string { return "mail-" + strings.Repeat("bcdfghj"[night:night+1], 5) + "-x7k2p" })
	w.used("mail-digest-b2b2b-x7k2p", 1.5)
	w.policyFor("all", `{kind: "*"}`)
	w.start()
	mail := workload.RecordName(jobScaler, "mail")
	for _, record := range []string{mail, "cronjob-report"} {
		if d := w.awaitAdvice(record, "600m").Receipt.Derivation("app", corev1.ResourceCPU); d.Confidence != 1_000_000 {
			t.Errorf("%s has the confidence %d", record, d.Confidence)
		}
	}
	run()
	w.awaitRecord(mail, "both runs are its own", func(s *status) bool { return s.Pods.Total == 2 })
	w.awaitOwners(w.Name, map[string]string{mail: "all", "cronjob-report": "all"})

	// A policy for the Jobs themselves keeps them from a cluster policy.
	w.must(w.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: "all"}}))
	cluster := w.clusterPolicy()
	w.awaitOwners(w.Name, map[string]string{mail: cluster, "cronjob-report": cluster})
	job := w.Pods("mail")[0].Labels[batchv1.JobNameLabel]
	w.policyFor("one", "{kind: Job, name: "+job+"}")
	w.awaitOwners(w.Name, map[string]string{"job-" + job: "one", "cronjob-report": cluster})
}

// kubeState writes a week of one of kube-state-metrics' series.
func (w *world) kubeState(metric string, labels prom.Labels) {
	w.t.Helper()
	labels["namespace"], labels["job"] = w.Name, "kube-state-metrics"
	if strings.HasSuffix(metric, "_owner") {
		labels["owner_is_controller"] = "true"
	}
	now := time.Now()
	w.Sandbox.Prometheus.Add(w.t, prom.Series{
		Name: metric, Labels: labels, Samples: prom.Sampled(now.Add(-169*time.Hour), now.Add(2*time.Hour), 10*time.Minute, prom.Flat(1)),
	})
}

func TestKubeStateMetricsSaysWhoseAPastPodWas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	past := func(pod string, cores float64, kind, owner string) {
		w.used(pod, cores)
		w.kubeState("kube_pod_owner", prom.Labels{"pod": pod, "owner_kind": kind, "owner_name": owner})
	}
	w.Create(ownedPod(w.custom(sqlCluster, "db"), "db", "db-1"))
	past("db-1", 0.2, "Cluster", "db")
	past("primary-a", 0.5, "Cluster", "db")
	past("db-2", 1.5, "StatefulSet", "db")
	past("db-backup-1", 1.5, "Cluster", "db-backup")

	// This one is not in kube-state-metrics at all, so its name decides.
	w.Create(ownedPod(w.custom(queueCluster, "queue"), "queue", "queue-1"))
	w.used("queue-2", 0.25)

	// Nothing in these names says whose they are.
	w.Create(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{GenerateName: "runner-", OwnerReferences: w.custom(jobScaler, "ci")}, Spec: partsOf("ci", "").job()})
	for job, of := range map[string]struct {
		owner string
		cores float64
	}{"runner-bbbbb": {"ci", 0.75}, "runner-ccccc": {"other", 1.5}, "ci-setup": {"ci", 1.5}} {
		past(job+"-x7k2p", of.cores, "Job", job)
		w.kubeState("kube_job_owner", prom.Labels{"job_name": job, "owner_kind": "ScaledJob", "owner_name": of.owner})
	}

	labelled := ownedPod(nil, "etl", "etl-1")
	labelled.Labels[v1alpha1.LabelWorkload] = "etl"
	w.Create(labelled)
	for pod, of := range map[string]struct {
		label string
		cores float64
	}{"spark-a": {"etl", 1}, "etl-2": {"report", 1.5}} {
		w.used(pod, of.cores)
		w.kubeState("kube_pod_labels", prom.Labels{"pod": pod, "label_attune_io_workload": of.label})
	}

	w.policyFor("all", `{kind: "*"}`)
	w.start()
	w.awaitAdvice(dbRecord, "600m")
	w.awaitAdvice(workload.RecordName(queueCluster, "queue"), "300m")
	w.awaitAdvice(workload.RecordName(jobScaler, "ci"), "900m")
	w.awaitAdvice(workload.RecordName(v1alpha1.KindLabelled, "etl"), "1200m")
}
