//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// underObservation has the agent lower the memory limit from 128Mi to under what a hungry
// container needs, and returns while that change is observed.
func underObservation(t *testing.T, name string) (app, *corev1.Pod) {
	t.Helper()
	a := deploy(t, name, "{requests: {cpu: 20m, memory: 128Mi}, limits: {memory: 128Mi}}")
	a.policy("safetyObservationPeriod: 1h", pin("cpu", "20m"), pinLimit("memory", "64Mi"))
	pod := a.awaitPod("the limit is 64Mi", asks("20m", "64Mi"), granted)
	a.awaitRecord("the pod is observed", func(s *status) bool { return s.Pods.Observing == 1 })
	return a, pod
}

func (a app) awaitRevert() {
	a.t.Helper()
	a.awaitRecord("the change is reverted", func(s *status) bool {
		return s.State.Revert == nil && slices.ContainsFunc(s.History, func(h v1alpha1.HistoryEntry) bool {
			return h.Result == v1alpha1.ResultReverted && h.Reason == string(v1alpha1.HarmOOMKill)
		})
	})
}

func TestAnOOMKillIsRevertedAndTheContainerStaysUp(t *testing.T) {
	share(t)
	a, pod := underObservation(t, "killed")
	a.shell(pod, "touch /data/hungry")
	a.awaitRevert()
	a.awaitFed()
}

func TestARevertThatFindsTheContainerInBackOffStillTakes(t *testing.T) {
	t.Parallel()
	a, pod := underObservation(t, "backoff")
	takeOver(t)

	scaleAgent(t, 0)
	t.Cleanup(func() { scaleAgent(t, 1) })
	a.await("the agent is gone", func() error {
		if out, err := lab.kubectl(t.Context(), "get", "pods", "-n", agentNamespace, "-o", "name"); err != nil || out != "" {
			return fmt.Errorf("it has %q: %w", out, err)
		}
		return nil
	})
	a.shell(pod, "touch /data/hungry")
	// The sizing webhook covers this namespace, and nothing answers it.
	deploy(t, "unattended", small)

	// The fourth restart's back-off outlasts the agent's start.
	a.awaitPod("the container is in a long back-off", func(pod *corev1.Pod) error {
		if s := pod.Status.ContainerStatuses[0]; s.RestartCount < 4 || s.State.Running != nil {
			return fmt.Errorf("it has restarted %d times, and is %+v", s.RestartCount, s.State)
		}
		return nil
	})
	scaleAgent(t, 1)
	if running(a.awaitPod("the revert is sent", asks("20m", "128Mi"))) == nil {
		t.Fatal("the container ran again before the revert, which therefore proves nothing")
	}
	a.awaitFed()
	a.awaitRevert()
}

func TestABumpEndsAnOOMLoop(t *testing.T) {
	share(t)
	a := deploy(t, "looping", "{requests: {cpu: 20m, memory: 48Mi}, limits: {memory: 64Mi}}")
	a.shell(a.awaitPod("the pod is found"), "touch /data/hungry")
	a.awaitPod("the container is killed again and again", func(pod *corev1.Pod) error {
		if restarts := pod.Status.ContainerStatuses[0].RestartCount; restarts < 2 {
			return fmt.Errorf("it has restarted %d times", restarts)
		}
		return nil
	})
	a.policy(briefTrials, pin("cpu", "20m"), "memory: {controlledValues: RequestsAndLimits, oomBump: {}}")
	a.awaitFed()
	a.awaitRecord("one bump did it", func(s *status) bool { return len(s.State.OOMBumps) == 1 && s.State.OOMBumps[0].Count == 1 })
}

func scaleAgent(t *testing.T, replicas int) {
	t.Helper()
	// The test's own context has ended by the time that it cleans up.
	_, err := lab.kubectl(context.Background(), "scale", "-n", agentNamespace, "deploy/attune", fmt.Sprint("--replicas=", replicas))
	must(t, err)
}
