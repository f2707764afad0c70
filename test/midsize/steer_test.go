package midsize_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/midsize"
	"attune.io/attune/test/sandbox"
)

// steered is a cluster on which a test runs the plugin's commands.
type steered struct {
	*midsize.Cluster

	t *testing.T
}

func oneLine(output string) string { return strings.Join(strings.Fields(output), " ") }

// run wants an exit code and some words.
func (s steered) run(code int, args string, words ...string) sandbox.Result {
	s.t.Helper()
	result := s.Plugin(s.t, strings.Fields(args)...)
	output := result.Stdout + result.Stderr
	missing := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(oneLine(output), word) })
	if result.ExitCode != code || missing >= 0 {
		s.t.Fatalf("%s exits with %d, and should with %d and say %q:\n%s", args, result.ExitCode, code, words, output)
	}
	return result
}

func (s steered) steer(code int, args string) (out explain.Steering) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(s.run(code, args+" -o json").Stdout), &out))
	return out
}

// sizes returns all that an undo must restore: the distinct sizes of each workload's pods, its template, and each HPA's target.
func (s steered) sizes() map[string]string {
	s.t.Helper()
	all := map[string]string{}
	pods, err := s.Pods(s.t.Context())
	must(s.t, err)
	distinct := map[string][]string{}
	for _, pod := range pods {
		if name := pod.Labels["app"]; name != "" {
			seen, key := workload.NewPod(pod), "pods "+pod.Namespace+"/"+name
			distinct[key] = append(distinct[key], fmt.Sprint(seen.SpecResources, seen.StatusResources, pod.Status.QOSClass))
		}
	}
	for key, sizes := range distinct {
		all[key] = strings.Join(slices.Compact(slices.Sorted(slices.Values(sizes))), " or ")
	}
	var deployments appsv1.DeploymentList
	var statefulSets appsv1.StatefulSetList
	var daemonSets appsv1.DaemonSetList
	var cronJobs batchv1.CronJobList
	var autoscalers autoscalingv2.HorizontalPodAutoscalerList
	for _, list := range []client.ObjectList{&deployments, &statefulSets, &daemonSets, &cronJobs, &autoscalers} {
		must(s.t, s.Client.List(s.t.Context(), list))
	}
	template := func(meta metav1.ObjectMeta, spec *corev1.PodSpec) {
		all["template "+meta.Namespace+"/"+meta.Name] = fmt.Sprint(workload.SpecSizes(spec), meta.Annotations[v1alpha1.AnnotationOriginalSize])
	}
	for _, w := range deployments.Items {
		template(w.ObjectMeta, &w.Spec.Template.Spec)
	}
	for _, w := range statefulSets.Items {
		template(w.ObjectMeta, &w.Spec.Template.Spec)
	}
	for _, w := range daemonSets.Items {
		template(w.ObjectMeta, &w.Spec.Template.Spec)
	}
	for _, w := range cronJobs.Items {
		template(w.ObjectMeta, &w.Spec.JobTemplate.Spec.Template.Spec)
	}
	for _, h := range autoscalers.Items {
		all["hpa "+h.Namespace+"/"+h.Name] = h.Spec.Metrics[0].Resource.Target.String()
	}
	return all
}

func (s steered) wantSizes(want map[string]string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.sizes()); diff != "" {
		s.t.Fatalf("the sizes differ (-want +got):\n%s", diff)
	}
}

// cpuOf returns the CPU request that all of a workload's pods have, or else all that they have.
func (s steered) cpuOf(namespace, name string) string {
	s.t.Helper()
	var pods corev1.PodList
	must(s.t, s.Client.List(s.t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels{"app": name}))
	var requests []string
	for _, pod := range pods.Items {
		requests = append(requests, pod.Spec.Containers[0].Resources.Requests.Cpu().String())
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(requests))), " or ")
}

func (s steered) record(namespace, name string) *v1alpha1.AttuneWorkload {
	s.t.Helper()
	records, err := s.Records(s.t.Context())
	must(s.t, err)
	if i := slices.IndexFunc(records, func(r v1alpha1.AttuneWorkload) bool { return r.Namespace == namespace && r.Spec.Name == name }); i >= 0 {
		return &records[i]
	}
	return &v1alpha1.AttuneWorkload{}
}

// until lets time pass until a workload's pods have a CPU request, and the change has ended.
func (s steered) until(namespace, name, cpu string) {
	s.t.Helper()
	must(s.t, s.Until(s.t.Context(), 3*time.Hour, func() error {
		if has, status := s.cpuOf(namespace, name), s.record(namespace, name).Status; has != cpu || status.State.Open != nil {
			return fmt.Errorf("%s/%s has %s, and not %s: %+v", namespace, name, has, cpu, status.Verdicts)
		}
		return nil
	}))
}

// awaitHeld waits for the agent to say what holds a workload.
func (s steered) awaitHeld(namespace, name string, reason v1alpha1.Reason, held bool) {
	s.t.Helper()
	sandbox.Eventually(s.t, fmt.Sprintf("%s of %s/%s is %t", reason, namespace, name, held), func() error {
		verdicts := s.record(namespace, name).Status.Verdicts
		if slices.ContainsFunc(verdicts, func(v v1alpha1.VerdictSummary) bool { return v.Reason == reason }) != held {
			return fmt.Errorf("its verdicts are %+v", verdicts)
		}
		return nil
	})
}

// pack gives what CPU is free on the general pool's nodes to pods that nothing sizes.
func (s steered) pack() {
	s.t.Helper()
	pods, err := s.Pods(s.t.Context())
	must(s.t, err)
	must(s.t, s.CreateNamespace(s.t.Context(), "kube-filler"))
	for _, node := range midsize.Nodes() {
		used, _ := midsize.Requested(slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node.Name })...)
		free := resource.MustParse(node.CPU)
		if free.Sub(*resource.NewMilliQuantity(used, resource.DecimalSI)); len(node.Taints) > 0 {
			continue
		}
		sandbox.Eventually(s.t, "the filler is created", func() error {
			return s.Client.Create(s.t.Context(), &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: "kube-filler", Name: node.Name},
				Spec: corev1.PodSpec{NodeName: node.Name, Containers: []corev1.Container{{
					Name: "filler", Image: "example.com/filler:1", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: free}},
				}}},
			})
		})
	}
	must(s.t, s.AwaitIdle(s.t.Context()))
}

// addNodes adds as many empty nodes as the general pool has, as a node autoscaler would.
func (s steered) addNodes() {
	s.t.Helper()
	for _, node := range midsize.Nodes() {
		if node.Name += "-new"; len(node.Taints) == 0 {
			must(s.t, s.Kubelet.AddNode(s.t.Context(), node))
		}
	}
}

// tenant returns the flags of someone who has the edit role in one namespace, and nothing else.
func (s steered) tenant(namespace string) string {
	s.t.Helper()
	user, err := s.User("team-" + namespace)
	must(s.t, err)
	must(s.t, s.Apply(s.t.Context(), namespace, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}, subjects: [{kind: User, name: `+user.UserName+`}]}`))
	sandbox.Eventually(s.t, "the role counts", func() error {
		if result := s.Kubectl(s.t, "get", "attunerequests", "-n", namespace, "--kubeconfig", user.Kubeconfig); result.ExitCode != 0 {
			return errors.New(result.Stderr)
		}
		return nil
	})
	return " -n " + namespace + " --kubeconfig " + user.Kubeconfig
}

func subjects(report explain.Steering) (names []string) {
	for _, asked := range report.Requests {
		names = append(names, asked.Namespace+"/"+asked.Name)
	}
	return names
}

const steadyPolicy = `
apiVersion: attune.io/v1alpha1
kind: AttuneClusterPolicy
metadata: {name: all}
spec: {weight: 1000, kinds: [{kind: "*"}], updateStrategy: {type: Auto, cooldown: 30m}}`

// The parts share a small cluster, and each goes on from the last.
func TestSteeringUnderAClusterPolicy(t *testing.T) {
	t.Parallel()
	oversized := midsize.App("4/1Gi", "", 100, 500)
	c := midsize.New(t, midsize.Options{ChartValues: []string{"rbac.writeTemplates=true"}, Workloads: []midsize.Workload{
		{Namespace: "blue", Name: "web", Replicas: 2, Containers: oversized},
		{Namespace: "blue", Name: "db", Kind: midsize.Pods, Owner: schema.GroupVersionKind{Group: "postgresql.cnpg.io", Version: "v1", Kind: "Cluster"}, Replicas: 2, Containers: oversized},
		{Namespace: "green", Name: "web", Replicas: 2, Containers: oversized},
		{Namespace: "green", Name: "hungry", Containers: midsize.App("100m/1Gi", "", 700, 500)},
		{Namespace: "green", Name: "advised", Containers: oversized},
		{Namespace: "green", Name: "written", Containers: oversized, HPA: 40},
	}})
	s := steered{c, t}
	original := s.sizes()
	must(t, c.Apply(t.Context(), "green", `
{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: advised}, spec: {targetRef: {kind: Deployment, name: advised}, paused: true}}
---
{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: written}, spec: {targetRef: {kind: Deployment, name: written},
  updateStrategy: {type: Auto, cooldown: 5m, tuneHPAs: true, templatePersistence: {enabled: true}}}}`))
	must(t, c.Apply(t.Context(), "", steadyPolicy))
	blue := s.tenant("blue")
	part := func(name string, run func(s steered)) {
		if !t.Run(name, func(t *testing.T) { run(steered{c, t}) }) {
			t.FailNow()
		}
	}

	var afterOneStep time.Time
	part("a team pauses, undoes and resumes only its own workloads", func(s steered) {
		s.until("blue", "web", "2")
		s.until("blue", "db", "2")
		s.until("green", "web", "2")
		afterOneStep = s.Now()
		s.run(0, "pause deploy/web"+blue, "deploy/web is paused")
		s.run(0, "undo db --wait"+blue, "cpu 2 → 4", "Everything is back: 2 pods")
		s.awaitHeld("blue", "web", v1alpha1.ReasonPaused, true)
		s.until("green", "web", "500m")
		if web, db := s.cpuOf("blue", "web"), s.cpuOf("blue", "db"); web != "2" || db != "4" {
			s.t.Fatalf("the paused workload has %s, and the undone one %s", web, db)
		}
		s.run(2, "freeze"+blue, "kubectl attune pause --all -n blue")
		s.run(0, "resume --all"+blue, "deploy/web is no longer paused", "db is no longer held")
		s.until("blue", "web", "1")
		s.run(0, "pause --all"+blue, "deploy/web is paused", "db is paused")
		s.awaitHeld("blue", "db", v1alpha1.ReasonPaused, true)
	})

	part("freezing and pausing need no agent", func(s steered) {
		s.StopAgent()
		s.run(0, "freeze -n blue", "Namespace blue is frozen")
		s.run(0, "freeze -A", "namespaces are frozen")
		s.run(0, "pause written -n green", "Policy written is paused")
		s.run(0, "resume written -n green", "no longer paused")
		for _, paused := range []string{"true", "false"} {
			if result := s.Kubectl(s.t, "patch", "acp", "all", "--type=merge", "-p", `{"spec":{"paused":`+paused+`}}`); result.ExitCode != 0 {
				s.t.Fatal(result.Stderr)
			}
		}
		// Any other edit still needs the webhook's word.
		for _, patch := range []string{`{"spec":{"paused":true,"weight":7}}`, `{"spec":{"paused":true,"updateStrategy":null}}`, `{"spec":{"updateStrategy":{"cooldown":"9m"}}}`} {
			if result := s.Kubectl(s.t, "patch", "ap", "written", "-n", "green", "--type=merge", "-p", patch); !strings.Contains(result.Stderr, "failed calling webhook") {
				s.t.Fatalf("%s gave %+v", patch, result)
			}
		}
		s.run(1, "undo deploy/web -n green --to "+afterOneStep.Format(time.RFC3339)+" --timeout 1s", "The agent has not taken up the undo")
		must(s.t, s.StartAgent(s.t.Context()))
	})

	part("an undo goes back to a time in a frozen namespace", func(s steered) {
		s.run(0, "undo deploy/web -n green --wait", "Everything is back")
		if cpu := s.cpuOf("green", "web"); cpu != "2" {
			s.t.Fatalf("it has %s, and had 2 then", cpu)
		}
	})

	part("an undo says first what it lowers, and nothing of what never changed", func(s steered) {
		before := s.sizes()
		if before["template green/written"] == original["template green/written"] || before["hpa green/written"] == original["hpa green/written"] {
			s.t.Fatalf("the template or the HPA was never written: %v", before)
		}
		result := s.run(0, "undo --all -A --to original --dry-run", "warning: green: this lowers deploy/hungry: cpu")
		if output := result.Stdout + result.Stderr; strings.Contains(output, "advised") || strings.Count(output, "warning:") != 1 {
			s.t.Fatal(output)
		}
		s.wantSizes(before)
	})

	part("an undo lists what a full node holds, and exits 1", func(s steered) {
		s.pack()
		s.run(1, "undo deploy/web -n blue --to original", "NodeRequestsExceeded", "--recreate")
		report := s.steer(1, "undo deploy/web --to original --timeout 3s"+blue)
		if report.Pods != 2 || report.Back != 0 || len(report.Left) != 2 || report.Left[0].Why.Reason != v1alpha1.ReasonNodeNeighbors {
			s.t.Fatalf("%+v", report)
		}
		s.addNodes()
		s.run(0, "undo deploy/web --recreate --wait"+blue, "Everything is back: 2 pods")
		s.run(0, "history deploy/web"+blue, "Evicted")
		must(s.t, s.Client.DeleteAllOf(s.t.Context(), &corev1.Pod{}, client.InNamespace("kube-filler")))
	})

	part("history, doctor and undo work on a record with no policy", func(s steered) {
		s.Kubectl(s.t, "delete", "acp", "--all")
		s.Kubectl(s.t, "delete", "ap", "written", "-n", "green")
		s.awaitHeld("green", "written", v1alpha1.ReasonOrphaned, true)
		s.run(0, "history deploy/written -n green", "cpu 4 → 2")
		if result := s.Plugin(s.t, "doctor", "-n", "green"); !strings.Contains(oneLine(result.Stdout), "still changed: written-") {
			s.t.Fatal(result.Stdout)
		}
		report := s.steer(0, "undo --all -A --to original --wait")
		if got := subjects(report); slices.Contains(got, "green/advised") || !slices.Contains(got, "green/written") || report.Back != report.Pods {
			s.t.Fatalf("%+v", report)
		}
		must(s.t, s.AwaitPods(s.t.Context()))
		s.wantSizes(original)
		if result := s.Plugin(s.t, "doctor", "-A"); strings.Contains(oneLine(result.Stdout), "still changed") {
			s.t.Fatal(result.Stdout)
		}
	})

	part("unfreeze leaves earlier pauses and freezes", func(s steered) {
		report := s.steer(0, "unfreeze -A")
		var policy v1alpha1.AttunePolicy
		var namespaces corev1.NamespaceList
		must(s.t, errors.Join(s.Client.Get(s.t.Context(), client.ObjectKey{Namespace: "green", Name: "advised"}, &policy), s.Client.List(s.t.Context(), &namespaces)))
		left := map[string]map[string]string{}
		for _, ns := range namespaces.Items {
			if len(ns.Annotations) > 0 {
				left[ns.Name] = ns.Annotations
			}
		}
		if !policy.Spec.Paused || !s.record("blue", "db").Status.State.Paused || !slices.Equal(report.StillFrozen, []string{"blue"}) ||
			len(left) != 1 || !maps.Equal(left["blue"], map[string]string{v1alpha1.AnnotationFreeze: "true"}) {
			s.t.Fatalf("paused is %t, and the namespaces have %v: %+v", policy.Spec.Paused, left, report)
		}
		s.run(0, "unfreeze -n blue", "no longer frozen")
		must(s.t, s.Pass(s.t.Context(), 15*time.Minute))
		s.wantSizes(original)
	})
}
