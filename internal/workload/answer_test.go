package workload_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/test/podspec"
)

func TestWithoutObservedGenerationARefusalOfAnEarlierSizeIsNoAnswer(t *testing.T) {
	t.Parallel()
	sent := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		spec string
		// judged is when the kubelet wrote the refusal, from the last resize.
		judged time.Duration
		want   workload.Answer
	}{
		"it answers this size":             {"4", time.Second, workload.Infeasible},
		"from a clock a little behind":     {"4", -5 * time.Second, workload.Infeasible},
		"the size has just been withdrawn": {"1", 0, workload.InProgress},
		"another size has been sent":       {"2", -time.Minute, workload.InProgress},
	} {
		pod := &corev1.Pod{Spec: *podspec.Spec(c.spec)}
		pod.Generation, pod.ManagedFields = 3, []metav1.ManagedFieldsEntry{{Subresource: "resize", Time: new(metav1.NewTime(sent))}}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: "app", Resources: new(podspec.Resources("1")), State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		}}
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: corev1.PodReasonInfeasible, LastProbeTime: metav1.NewTime(sent.Add(c.judged)),
		}}
		if got, _ := workload.NewPod(pod).Answer(); got != c.want {
			t.Errorf("%s: got the answer %d, want %d", name, got, c.want)
		}
	}
}
