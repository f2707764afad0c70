package decide_test

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// modelPod is a pod with what only its kubelet knows.
type modelPod struct {
	*corev1.Pod

	w *world
	// cgroup is the memory limit that really holds.
	cgroup v1alpha1.Bytes
	// obstacle is the kubelet's answer to any resize: Deferred, Infeasible or Error.
	obstacle string
	read     *workload.Pod
}

// seen reads each version of the pod once.
func (pod *modelPod) seen() *workload.Pod {
	if pod.read == nil || pod.read.Pod != pod.Pod {
		pod.read = workload.NewPod(pod.Pod)
	}
	return pod.read
}

// edit copies the pod, since earlier snapshots share it.
func (pod *modelPod) edit() *corev1.Pod {
	pod.Pod = pod.DeepCopy()
	return pod.Pod
}

func (pod *modelPod) status() *corev1.ContainerStatus { return &pod.edit().Status.ContainerStatuses[0] }

func (pod *modelPod) running() bool { return pod.Status.ContainerStatuses[0].State.Running != nil }

func (pod *modelPod) setCondition(kind corev1.PodConditionType, on bool, reason, message string) {
	status := &pod.edit().Status
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if on {
		condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message}
		if kind != corev1.PodReady {
			condition.ObservedGeneration = pod.Generation
		}
		status.Conditions = append(status.Conditions, condition)
	}
}

func (pod *modelPod) setReady(ready bool) { pod.setCondition(corev1.PodReady, ready, "", "") }

func (pod *modelPod) start() {
	pod.status().State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(pod.w.now)}}
	pod.setReady(true)
}

// stop ends the container's run, and leaves it in back-off.
func (pod *modelPod) stop(reason string) {
	status := pod.status()
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: reason, ExitCode: 137, FinishedAt: metav1.NewTime(pod.w.now)}
	status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	pod.setReady(false)
}

func (pod *modelPod) restart() {
	pod.status().RestartCount++
	pod.start()
}

func (pod *modelPod) kill(reason string) {
	pod.stop(reason)
	pod.restart()
}

// resizeByHand is another writer's resize.
func (pod *modelPod) resizeByHand(to string) {
	pod.edit().Spec.Containers[0].Resources = workload.Requirements(sized(to))
	pod.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl-patch", Subresource: "resize", Time: new(metav1.NewTime(pod.w.now))}}
	pod.Generation++
}

// kubelet answers every resize, and reports whether there was any.
func (w *world) kubelet() (answered bool) {
	for _, pod := range w.pods {
		if pod.Status.ObservedGeneration == pod.Generation && len(pod.Status.Conditions) == 1 && pod.Status.Conditions[0].Type == corev1.PodReady {
			continue
		}
		seen := pod.seen()
		answer, _ := seen.Answer()
		waiting := answer == workload.Deferred || answer == workload.Errored
		if pod.Status.ObservedGeneration != pod.Generation || waiting && pod.obstacle == "" {
			pod.answer(seen.SpecResources[app], seen.StatusResources[app])
			answered = true
		}
	}
	return answered
}

func (pod *modelPod) answer(asked, actual v1alpha1.Size) {
	pod.edit().Status.ObservedGeneration = pod.Generation
	blocked := pod.obstacle != "" && asked != actual
	pod.setCondition(corev1.PodResizePending, blocked && pod.obstacle != "Error", pod.obstacle, "Node didn't have enough capacity")
	pod.setCondition(corev1.PodResizeInProgress, blocked && pod.obstacle == "Error", pod.obstacle, "cannot decrease memory limits")
	if blocked {
		return
	}
	pod.status().Resources = new(workload.Requirements(asked))
	// In back-off the status shows the new limit, and the cgroup keeps the old.
	quick := pod.Status.ContainerStatuses[0].RestartCount < 1
	if asked.MemoryLimit != actual.MemoryLimit && (pod.running() || quick) {
		pod.cgroup = asked.MemoryLimit
	}
	memoryMoved := asked.MemoryRequest != actual.MemoryRequest || asked.MemoryLimit != actual.MemoryLimit
	if memoryMoved && pod.running() && workload.RestartsOnResize(&pod.Spec.Containers[0], size.Memory) {
		pod.kill("Error")
	}
}
