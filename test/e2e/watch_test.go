//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

// awaitAccepted waits until the pod has a size, and nothing observes it any more.
func (a app) awaitAccepted(cpu, memory string) *corev1.Pod {
	a.t.Helper()
	pod := a.awaitPod("the pod is lowered", asks(cpu, memory), granted)
	a.awaitRecord("the size is accepted", func(s *status) bool {
		return s.State.Open == nil && s.State.Accepted != nil && s.Pods.Observing+s.Pods.Evaluating == 0 && s.Watch != nil
	})
	return pod
}

func (a app) awaitHarm(harm v1alpha1.Harm) {
	a.t.Helper()
	a.awaitRecord("the history shows "+string(harm), func(s *status) bool {
		return slices.ContainsFunc(s.History, func(h v1alpha1.HistoryEntry) bool { return h.Reason == string(harm) })
	})
}

func TestAnOOMKillAfterAcceptancePutsTheMemoryBack(t *testing.T) {
	share(t)
	a := deploy(t, "accepted", "{requests: {cpu: 20m, memory: 128Mi}, limits: {memory: 128Mi}}")
	a.policy(briefTrials, pin("cpu", "20m"), pinLimit("memory", "64Mi"))
	a.shell(a.awaitAccepted("20m", "64Mi"), "touch /data/hungry")
	a.awaitHarm(v1alpha1.HarmOOMKill)
	a.awaitFed()
	// The policy still asks for 64Mi, and its cooldown has passed.
	if pod := a.awaitPod("the pod is found"); pod.Spec.Containers[0].Resources.Limits.Memory().Value() < 128<<20 {
		t.Errorf("the pod has %v", pod.Spec.Containers[0].Resources)
	}
}

func TestStarvationBesideABusyNeighbourPutsTheCPUBack(t *testing.T) {
	t.Parallel()
	a := deploy(t, "crowded", "{requests: {cpu: 400m, memory: 32Mi}}")
	a.policy(briefTrials, pin("cpu", "20m"), pin("memory", "32Mi"))
	a.awaitAccepted("20m", "32Mi")
	takeOver(t)

	// While the other tests loaded the node, the idle pod was not taken for a starved one.
	pod := a.awaitPod("the pod is found")
	must(t, asks("20m", "32Mi")(pod))
	a.awaitRecord("cAdvisor has every series", func(s *status) bool { return s.Watch != nil && s.Watch.Failure == "" && len(s.Watch.Unseen) == 0 })

	// A command would be slow to start on the busy node. The neighbour starts during the pause.
	a.shell(pod, "touch /data/busy")
	startNeighbour(a, nodeOf(t, pod))
	a.awaitHarm(v1alpha1.HarmStarvation)
	after := a.awaitPod("the request is back", asks("400m", "32Mi"), granted)
	if after.UID != pod.UID || after.Status.ContainerStatuses[0].RestartCount != 0 {
		t.Errorf("the pod was replaced or restarted: %+v", after.Status.ContainerStatuses)
	}
	a.shell(pod, "rm /data/busy")
}

// startNeighbour fills a node with two busy loops a core, under 40% of its CPU.
func startNeighbour(a app, node *corev1.Node) {
	cpu := node.Status.Allocatable.Cpu()
	loops := fmt.Sprintf("for i in $(seq %d); do (while :; do :; done) & done; wait", 2*cpu.Value())
	neighbour := &corev1.Pod{Spec: corev1.PodSpec{
		NodeName: node.Name, TerminationGracePeriodSeconds: new(int64(1)),
		Containers: []corev1.Container{{
			Name: "loops", Image: lab.shellImage, Command: []string{"sh", "-c", loops},
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
				corev1.ResourceCPU: *resource.NewMilliQuantity(cpu.MilliValue()*2/5, resource.DecimalSI),
			}},
		}},
	}}
	neighbour.Namespace, neighbour.Name = strangers, "neighbour"
	must(a.t, lab.Create(a.t.Context(), neighbour))
	// The test's own context has ended by the time that it cleans up.
	a.t.Cleanup(func() {
		_, err := lab.kubectl(context.Background(), "delete", "pod", "-n", strangers, neighbour.Name, "--timeout=3m")
		must(a.t, err)
	})
	a.await("the neighbour runs", func() error {
		must(a.t, lab.Get(a.t.Context(), client.ObjectKeyFromObject(neighbour), neighbour))
		return running(neighbour)
	})
}
