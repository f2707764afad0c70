package sandbox_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

// subject is the one pod of a Deployment, and its container named "app".
type subject struct {
	*sandbox.Namespace
	t   *testing.T
	pod *corev1.Pod
}

func deploy(t *testing.T, ns *sandbox.Namespace, d sandbox.Deployment) subject {
	t.Helper()
	return subject{ns, t, ns.Deploy(d)[0]}
}

func deployOne(t *testing.T, containers ...sandbox.Container) subject {
	t.Helper()
	return deploy(t, sandbox.Shared(t).Namespace(t), sandbox.Deployment{Name: "web", Containers: containers})
}

func (s subject) resize(to sandbox.Container) {
	s.t.Helper()
	must(s.t, s.tryResize(to))
}

func (s subject) tryResize(to sandbox.Container) error {
	s.t.Helper()
	list := "containers"
	if to.Sidecar {
		list = "initContainers"
	}
	resources, err := json.Marshal(to.Resources())
	must(s.t, err)
	patch := fmt.Appendf(nil, `{"spec":{%q:[{"name":"app","resources":%s}]}}`, list, resources)
	return s.Sandbox.Client.SubResource("resize").Patch(s.t.Context(), s.pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, patch))
}

// describe puts what a resize or a restart changes on one line.
func describe(pod *corev1.Pod) string {
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	app := statuses[slices.IndexFunc(statuses, func(c corev1.ContainerStatus) bool { return c.Name == "app" })]
	words := []string{fmt.Sprintf("%d/%d allocated=%s actual=%s limit=%s restarts=%d", pod.Generation, pod.Status.ObservedGeneration,
		app.AllocatedResources.Cpu(), app.Resources.Requests.Cpu(), app.Resources.Limits.Memory(), app.RestartCount)}
	if app.State.Terminated != nil {
		words = append(words, "terminated="+app.State.Terminated.Reason)
	}
	if app.State.Waiting != nil {
		words = append(words, "waiting="+app.State.Waiting.Reason)
	}
	if last := app.LastTerminationState.Terminated; last != nil {
		words = append(words, fmt.Sprintf("last=%s/%d", last.Reason, last.ExitCode))
	}
	for _, c := range pod.Status.Conditions {
		if strings.HasPrefix(string(c.Type), "PodResize") || c.Type == corev1.PodReady && c.Status != corev1.ConditionTrue {
			words = append(words, strings.TrimSpace(fmt.Sprintf("%s=%s %s %s", c.Type, c.Status, c.Reason, c.Message)))
		}
	}
	return strings.Join(words, " ")
}

var observedGeneration = regexp.MustCompile(`^(\d+)/\d+`)

// stored is a state as this version's API server keeps it.
func stored(state string) string {
	if sandbox.Supports(sandbox.ObservedGeneration) {
		return state
	}
	return observedGeneration.ReplaceAllString(state, "$1/0")
}

func (s subject) reaches(want string) {
	s.t.Helper()
	want = stored(want)
	s.Eventually(want, func() error {
		var pod corev1.Pod
		if s.Get(s.pod.Name, &pod); describe(&pod) != want {
			return fmt.Errorf("the pod is %s", describe(&pod))
		}
		return nil
	})
}

// passesThrough checks every state that a watch sees after act.
func (s subject) passesThrough(act func(), want ...string) {
	s.t.Helper()
	watch, err := s.Sandbox.Client.Watch(s.t.Context(), &corev1.PodList{}, client.InNamespace(s.Name),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: s.pod.ResourceVersion, TimeoutSeconds: new(int64(120))}})
	must(s.t, err)
	defer watch.Stop()
	for i := range want {
		want[i] = stored(want[i])
	}
	act()
	var got []string
	for event := range watch.ResultChan() {
		if pod, ok := event.Object.(*corev1.Pod); ok {
			got = append(got, describe(pod))
		}
		if len(got) == len(want) {
			break
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("states (-want +got):\n%s", diff)
	}
}

func TestAResizePassesThroughTheKubeletsStates(t *testing.T) {
	t.Parallel()
	for _, sidecar := range []bool{false, true} {
		s := deployOne(t, sandbox.Container{Name: "other"}, sandbox.Container{CPU: "100m", Sidecar: sidecar})
		s.passesThrough(func() { s.resize(sandbox.Container{CPU: "300m", Sidecar: sidecar}) },
			"2/1 allocated=100m actual=100m limit=0 restarts=0",
			"2/2 allocated=300m actual=100m limit=0 restarts=0 PodResizeInProgress=True",
			"2/2 allocated=300m actual=300m limit=0 restarts=0")
	}
}

func TestAResizeWithoutRoomIsInfeasibleOrDeferred(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	node := ns.AddNode("2", "2Gi")
	s := deploy(t, ns, sandbox.Deployment{Name: "web", Node: node, Containers: []sandbox.Container{{CPU: "100m"}}})
	neighbour := deploy(t, ns, sandbox.Deployment{Name: "db", Node: node, Containers: []sandbox.Container{{CPU: "700m"}}})
	const unchanged = " allocated=100m actual=100m limit=0 restarts=0"

	s.resize(sandbox.Container{CPU: "4"})
	s.reaches("2/2" + unchanged + " PodResizePending=True Infeasible Node didn't have enough capacity: cpu, requested: 4000, capacity: 2000")
	s.resize(sandbox.Container{CPU: "100m"})
	s.reaches("3/3" + unchanged)
	s.resize(sandbox.Container{CPU: "1500m"})
	s.reaches("4/4" + unchanged + " PodResizePending=True Deferred Node didn't have enough resource: cpu, requested: 1500, used: 700, capacity: 2000")
	neighbour.resize(sandbox.Container{CPU: "500m"})
	s.reaches("4/4 allocated=1500m actual=1500m limit=0 restarts=0")
}

func TestAMemoryLimitUnderUsageHoldsTheWholeResize(t *testing.T) {
	t.Parallel()
	s := deployOne(t, sandbox.Container{CPU: "100m", Memory: "32Mi", MemoryLimit: "128Mi"})
	s.Control(s.pod).SetMemoryUsage("app", 63954944)
	err := s.tryResize(sandbox.Container{CPU: "200m", MemoryLimit: "40Mi"})
	if !sandbox.Supports(sandbox.LowerMemoryLimits) {
		if !apierrors.IsInvalid(err) {
			t.Errorf("the API server should refuse the lower limit: %v", err)
		}
		s.reaches("1/1 allocated=100m actual=100m limit=128Mi restarts=0")
		return
	}
	must(t, err)
	s.reaches("2/2 allocated=200m actual=100m limit=128Mi restarts=0 PodResizeInProgress=True Error cannot decrease memory limits: " +
		`[attempting to set pod memory limit (41943040) below current usage (63954944), ` +
		`attempting to set container "app" memory limit (41943040) below current usage (63954944)]`)
	s.Control(s.pod).SetMemoryUsage("app", prom.Mi)
	s.reaches("2/2 allocated=200m actual=200m limit=40Mi restarts=0")
}

func TestRestartContainerRestartsOnlyForItsResource(t *testing.T) {
	t.Parallel()
	s := deploy(t, sandbox.Shared(t).Namespace(t), sandbox.Deployment{
		Name: "web", Containers: []sandbox.Container{{CPU: "100m", MemoryLimit: "64Mi"}},
		Edit: func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: "memory", RestartPolicy: corev1.RestartContainer}}
		},
	})
	s.resize(sandbox.Container{CPU: "200m"})
	s.reaches("2/2 allocated=200m actual=200m limit=64Mi restarts=0")
	s.resize(sandbox.Container{MemoryLimit: "96Mi"})
	s.reaches("3/3 allocated=200m actual=200m limit=96Mi restarts=1 last=Error/137")
}

func TestAKillShowsInStateBeforeTheRestart(t *testing.T) {
	t.Parallel()
	s := deployOne(t, sandbox.Container{CPU: "1"})
	s.passesThrough(func() { s.Control(s.pod).Kill("app", kubelet.OOMKilled) },
		"1/1 allocated=1 actual=1 limit=0 restarts=0 terminated=OOMKilled Ready=False ContainersNotReady",
		"1/1 allocated=1 actual=1 limit=0 restarts=1 last=OOMKilled/137")
}

func TestAResizeDuringBackOffShowsButDoesNotTake(t *testing.T) {
	t.Parallel()
	s := deployOne(t, sandbox.Container{CPU: "1", MemoryLimit: "64Mi"})
	control := s.Control(s.pod)
	control.BackOff("app", kubelet.OOMKilled)
	s.resize(sandbox.Container{MemoryLimit: "256Mi"})
	s.reaches("2/2 allocated=1 actual=1 limit=256Mi restarts=0 waiting=CrashLoopBackOff last=OOMKilled/137 Ready=False ContainersNotReady")
	control.Restart("app")
	if got := control.EnforcedMemoryLimit("app"); got != 64*prom.Mi {
		t.Errorf("enforced %d, want the old 64Mi", got)
	}
	s.resize(sandbox.Container{MemoryLimit: "257Mi"})
	s.reaches("3/3 allocated=1 actual=1 limit=257Mi restarts=1 last=OOMKilled/137")
	if got := control.EnforcedMemoryLimit("app"); got != 257*prom.Mi {
		t.Errorf("enforced %d, want the repaired 257Mi", got)
	}
}

func TestControlsHoldRefuseAndUnready(t *testing.T) {
	t.Parallel()
	s := deployOne(t, sandbox.Container{CPU: "1"})
	control := s.Control(s.pod)
	control.HoldResizes(true)
	s.resize(sandbox.Container{CPU: "2"})
	s.reaches("2/2 allocated=2 actual=1 limit=0 restarts=0 PodResizeInProgress=True")
	control.HoldResizes(false)
	s.reaches("2/2 allocated=2 actual=2 limit=0 restarts=0")
	control.RefuseResizes("static policy")
	control.SetPaused(true)
	s.resize(sandbox.Container{CPU: "3"})
	control.SetReady(false)
	s.reaches("3/2 allocated=2 actual=2 limit=0 restarts=0 Ready=False ContainersNotReady")
	control.SetReady(true)
	control.SetPaused(false)
	s.reaches("3/3 allocated=2 actual=2 limit=0 restarts=0 PodResizePending=True Infeasible static policy")
}

func TestADeletedPodGoesAndItsReplacementTakesTheRoom(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	s := deploy(t, ns, sandbox.Deployment{Name: "web", Node: ns.AddNode("1", "1Gi"), Containers: []sandbox.Container{{CPU: "1"}}})
	must(t, ns.Sandbox.Client.Delete(t.Context(), s.pod))
	ns.WaitForPods("web", 1)
	ns.Eventually("the old pod is gone", func() error {
		if ns.Sandbox.Client.Get(t.Context(), ns.Key(s.pod.Name), &corev1.Pod{}) == nil {
			return fmt.Errorf("%s is still there", s.pod.Name)
		}
		return nil
	})
}

func TestAJobCompletesAndADaemonSetRuns(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	template := sandbox.Deployment{Name: "batch", Containers: []sandbox.Container{{}, {Name: "proxy", Sidecar: true}}}.Template()
	template.Annotations = map[string]string{kubelet.AnnotationRunFor: "200ms"}
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	template.Spec.InitContainers = append(template.Spec.InitContainers, corev1.Container{Name: "setup", Image: "setup"})
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "batch"}, Spec: batchv1.JobSpec{Template: template}}
	ns.Create(job)
	ns.Eventually("the job completes", func() error {
		if ns.Get("batch", job); job.Status.CompletionTime == nil {
			return fmt.Errorf("its status is %+v", job.Status)
		}
		return nil
	})

	template = sandbox.Deployment{Name: "logs", Containers: []sandbox.Container{{}}}.Template()
	ns.Create(&appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: "logs"},
		Spec:       appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	})
	if node := ns.WaitForPods("logs", 1)[0].Spec.NodeName; node != sandbox.DefaultNode {
		t.Errorf("the pod runs on %s", node)
	}
}
