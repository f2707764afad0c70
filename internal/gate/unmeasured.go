package gate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// notMeasurable names the cause of missing samples, where every pod shows one.
func notMeasurable(j *Judge, _ plan.Action) (first verdict.List) {
	if m := j.s.Measured; m == nil || m.State != v1alpha1.MeasurementEmpty || m.Cause != usage.CauseNoSamples {
		return nil
	}
	for pod := range j.d.Pods.Live() {
		cause := whyNoSeries(j, pod)
		if cause == nil {
			return nil
		} else if first == nil {
			first = cause
		}
	}
	return first
}

func whyNoSeries(j *Judge, pod *plan.Pod) verdict.List {
	because := func(cause string) verdict.List {
		return verdict.Wait(verdict.ReasonNotMeasurable, "the pods have no samples, because "+cause)
	}
	describe := j.kubectl("see why", "", "describe", "pod", pod.Name)
	node := cmp.Or(j.s.Nodes[pod.Spec.NodeName].Value.Node, &corev1.Node{})
	started := pod.Status.Phase == corev1.PodRunning || slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Waiting == nil || c.RestartCount > 0 })
	switch {
	case onWindows(&pod.Spec, node):
		return because("they run on Windows, whose kubelets export no cAdvisor series").
			Advise("record windows_exporter's series under names of your own, and set metricsSource.cpuRecordingMetric and memoryRecordingMetric")
	case pod.Spec.NodeName == "":
		return because("they have never been scheduled").Fix(describe)
	case !started:
		return because("they have never started" + waitingFor(pod)).Fix(describe)
	case node.Labels["type"] == "virtual-kubelet":
		return because("they run on a virtual node, which has no cAdvisor").Advise("use a metricsSource that the provider fills, or leave the workload out of the policy")
	case slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
	}):
		return because("their node is not ready").Fix(describeNode("see why", node.Name))
	case ptr.Deref(pod.Spec.RuntimeClassName, "") != "" && pod.Spec.Overhead != nil:
		return because(fmt.Sprintf("they run in a sandbox (RuntimeClass %s), inside which cAdvisor sees no containers", *pod.Spec.RuntimeClassName)).
			Advise("record the runtime's own series, and set metricsSource.cpuRecordingMetric and memoryRecordingMetric")
	default:
		return nil
	}
}

func waitingFor(pod *plan.Pod) string {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := c.State.Waiting; waiting != nil && waiting.Reason != "" {
			return fmt.Sprintf(": container %s is in %s", c.Name, waiting.Reason)
		}
	}
	return ""
}
