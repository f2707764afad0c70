package gate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestMissingSamplesGetTheirTrueCause(t *testing.T) {
	t.Parallel()
	for phrase, edit := range map[string]func(*corev1.Pod, *corev1.Node){
		"":                     func(*corev1.Pod, *corev1.Node) {},
		"run on Windows":       func(_ *corev1.Pod, n *corev1.Node) { n.Labels = map[string]string{corev1.LabelOSStable: "windows"} },
		"never been scheduled": func(p *corev1.Pod, _ *corev1.Node) { p.Spec.NodeName = "" },
		"never started: container app is in ImagePullBackOff": func(p *corev1.Pod, _ *corev1.Node) {
			p.Status.Phase = corev1.PodPending
			p.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}}}
		},
		"virtual node": func(_ *corev1.Pod, n *corev1.Node) { n.Labels = map[string]string{"type": "virtual-kubelet"} },
		"node is not ready": func(_ *corev1.Pod, n *corev1.Node) {
			n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
		},
		"RuntimeClass kata": func(p *corev1.Pod, _ *corev1.Node) {
			p.Spec.RuntimeClassName, p.Spec.Overhead = new("kata"), corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m")}
		},
	} {
		s := healthy("1 1Gi")
		s.Measured.State, s.Measured.Cause = v1alpha1.MeasurementEmpty, usage.CauseNoSamples
		for _, pod := range s.Pods.Value {
			edit(pod.Pod, s.Nodes[pod.Spec.NodeName].Value.Node)
		}
		got := New(s).Workload(plan.Open).Without(v1alpha1.ReasonInsufficientData)
		if phrase == "" {
			expect(t, got, "", "")
		} else {
			expect(t, got, "Wait:NotMeasurable", phrase)
		}
	}
}
