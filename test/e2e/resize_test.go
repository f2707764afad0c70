//go:build e2e

package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	helpers "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

type status = v1alpha1.AttuneWorkloadStatus

const (
	small       = "{requests: {cpu: 20m, memory: 32Mi}}"
	briefTrials = "safetyObservationPeriod: 1m"
)

// share lets a test run beside others, but not while one has the cluster alone.
func share(t *testing.T) {
	t.Parallel()
	lab.turn.RLock()
	t.Cleanup(lab.turn.RUnlock)
}

// takeOver waits until the test has the cluster alone.
func takeOver(t *testing.T) {
	lab.turn.Lock()
	t.Cleanup(lab.turn.Unlock)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRealUsageLowersAnIdlePodAndExplainReproducesIt(t *testing.T) {
	share(t)
	a := deploy(t, "idle", "{requests: {cpu: 600m, memory: 64Mi}}")
	a.policy(briefTrials, "cpu: {percentile: 50, minAllowed: 20m}")
	a.awaitPod("the request is lower", granted, func(pod *corev1.Pod) error {
		if cpu := pod.Spec.Containers[0].Resources.Requests.Cpu(); cpu.MilliValue() >= 600 {
			return fmt.Errorf("it is %s", cpu)
		}
		return nil
	})
	out, err := lab.run(t.Context(), "", lab.pluginPath, "explain", "-n", namespace, "idle", "-o", "json")
	if must(t, err); !strings.Contains(out, `"reproduced": true`) {
		t.Errorf("explain did not reproduce the recommendation:\n%s", out)
	}
}

func TestResizesReachTheCgroupWithNoRestartAndNewPodsStartAtTheSize(t *testing.T) {
	share(t)
	a := deploy(t, "steps", "{requests: {cpu: 50m, memory: 32Mi}, limits: {cpu: 500m, memory: 64Mi}}")
	for _, size := range [][2]string{{"100m", "64Mi"}, {"70m", "48Mi"}} {
		a.policy(briefTrials, pin("cpu", size[0]), pin("memory", size[1]))
		pod := a.awaitPod("the pod has "+size[0], asks(size[0], size[1]), granted)
		a.checkCgroup(pod)
		if restarts := pod.Status.ContainerStatuses[0].RestartCount; restarts != 0 {
			t.Errorf("the container restarted %d times", restarts)
		}
		a.awaitRecord("the size is accepted", func(s *status) bool { return s.State.Open == nil && s.State.Accepted != nil })
	}

	must(t, lab.Delete(t.Context(), a.awaitPod("the old pod is found")))
	pod := a.awaitPod("a new pod runs", running)
	must(t, asks("70m", "48Mi")(pod))
	// A resize after creation would have raised the generation.
	if pod.Annotations["attune.io/initial-sizing"] != "applied" || pod.Generation != 1 {
		t.Errorf("the pod was not sized at creation: generation %d, annotations %v", pod.Generation, pod.Annotations)
	}
	a.checkCgroup(pod)
}

func TestAStartupBoostEnds(t *testing.T) {
	share(t)
	a := deploy(t, "boost", small)
	a.policy(briefTrials, "cpu: {minAllowed: 20m, maxChangePercent: 1, startupBoost: {multiplier: 3, duration: 45s}}")
	a.awaitRecord("there is a recommendation", func(s *status) bool { return s.Receipt != nil })

	must(t, lab.Delete(t.Context(), a.awaitPod("the old pod is found")))
	isBoosted := func(want bool) func(*corev1.Pod) error {
		return func(pod *corev1.Pod) error {
			if cpu := pod.Spec.Containers[0].Resources.Requests.Cpu(); (cpu.MilliValue() >= 60) != want {
				return fmt.Errorf("it asks for %s", cpu)
			}
			return nil
		}
	}
	boosted := a.awaitPod("the new pod is boosted", isBoosted(true), granted)
	if ended := a.awaitPod("the boost has ended", isBoosted(false), granted); ended.UID != boosted.UID {
		t.Error("the pod was replaced")
	}
}

// The agent refuses a size that the node's status has no room for, so the test
// overstates that until the kubelet has had its say.
func TestAnInfeasibleResizeIsWithdrawn(t *testing.T) {
	t.Parallel()
	a := deploy(t, "infeasible", small)
	a.policy(briefTrials, pin("cpu", "20m"), pin("memory", "32Mi"))
	a.awaitRecord("there is a recommendation", func(s *status) bool { return s.Receipt != nil })
	takeOver(t)

	node := nodeOf(t, a.awaitPod("the pod is found"))
	cores := node.Status.Allocatable.Cpu().Value()
	setCores := func(q *resource.Quantity) error {
		patch := fmt.Appendf(nil, `{"status":{"allocatable":{"cpu":%q}}}`, q)
		return lab.Status().Patch(t.Context(), node.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
	}
	a.policy(briefTrials, pin("cpu", fmt.Sprintf("%dm", cores*1000+1)), pin("memory", "32Mi"))
	a.awaitRecord("the kubelet calls it infeasible", func(s *status) bool {
		must(t, setCores(resource.NewQuantity(4*cores, resource.DecimalSI)))
		return s.Pods.Infeasible == 1 || slices.ContainsFunc(s.History, func(h v1alpha1.HistoryEntry) bool { return h.Result == v1alpha1.ResultFailed })
	})
	must(t, setCores(node.Status.Allocatable.Cpu()))
	if pod := a.awaitPod("the size is withdrawn", asks("20m", "32Mi"), granted); pod.Generation < 3 {
		t.Errorf("the pod's generation is %d: no size was sent and taken back", pod.Generation)
	}
}

// An agent that watches one namespace cannot see that another fills the node.
func TestADeferredResizeCompletesWhenRoomAppearsAfterAHelmUpgrade(t *testing.T) {
	t.Parallel()
	a := deploy(t, "deferred", small)
	a.policy(briefTrials, pin("cpu", "20m"), pin("memory", "32Mi"))
	a.awaitRecord("there is a recommendation", func(s *status) bool { return s.Receipt != nil })
	takeOver(t)

	_, err := lab.run(t.Context(), "", lab.helmPath, "upgrade", "attune", lab.chart, "-n", agentNamespace,
		"--reset-then-reuse-values", "--set=watchNamespaces={"+namespace+"}", "--wait", "--timeout=10m")
	must(t, err)
	filler := fillNode(a, nodeOf(t, a.awaitPod("the pod is found")))

	a.policy(briefTrials, pin("cpu", "20m"), pin("memory", "320Mi"))
	a.awaitRecord("the resize is deferred", func(s *status) bool { return s.Pods.Deferred == 1 })
	must(t, lab.Delete(t.Context(), filler))
	a.awaitPod("the resize is granted", asks("20m", "320Mi"), granted)
	a.awaitRecord("the pod is observed", func(s *status) bool { return s.Pods.Deferred == 0 && s.Pods.Observing == 1 })
}

func nodeOf(t *testing.T, pod *corev1.Pod) *corev1.Node {
	t.Helper()
	var node corev1.Node
	must(t, lab.Get(t.Context(), client.ObjectKey{Name: pod.Spec.NodeName}, &node))
	return &node
}

// fillNode starts a pod that asks for all but 100Mi of the node's free memory.
func fillNode(a app, node *corev1.Node) *corev1.Pod {
	var pods corev1.PodList
	a.await("no pod is terminating", func() error {
		must(a.t, lab.List(a.t.Context(), &pods, client.MatchingFields{"spec.nodeName": node.Name, "status.phase": "Running"}))
		if i := slices.IndexFunc(pods.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil }); i >= 0 {
			return fmt.Errorf("%s is", pods.Items[i].Name)
		}
		return nil
	})
	free := node.Status.Allocatable.Memory().Value() - 100<<20
	for i := range pods.Items {
		requests := helpers.PodRequests(&pods.Items[i], helpers.PodResourcesOptions{})
		free -= requests.Memory().Value()
	}
	filler := &corev1.Pod{Spec: corev1.PodSpec{
		NodeName: node.Name, TerminationGracePeriodSeconds: new(int64(1)),
		Containers: []corev1.Container{{
			Name: "filler", Image: lab.shellImage, Command: []string{"sleep", "86400"},
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(free, resource.BinarySI)}},
		}},
	}}
	filler.Namespace, filler.Name = strangers, "filler"
	must(a.t, lab.Create(a.t.Context(), filler))
	a.await("the node is full", func() error {
		must(a.t, lab.Get(a.t.Context(), client.ObjectKeyFromObject(filler), filler))
		return running(filler)
	})
	return filler
}
