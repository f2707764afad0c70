package apply

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

func podWith(tracked bool, restarts int32, state, last corev1.ContainerState) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "a", Containers: []corev1.Container{{
		Name: "app", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m")}},
	}}}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", RestartCount: restarts, State: state, LastTerminationState: last}}
	if tracked {
		pod.Labels = map[string]string{v1alpha1.LabelTracked: "true"}
	}
	return pod
}

var (
	never   = corev1.ContainerState{}
	running = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	killed  = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "OOMKilled"}}
	crashed = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error"}}
)

func TestOnlyFreshHarmJumpsTheQueue(t *testing.T) {
	healthy := podWith(true, 0, running, never)
	for name, c := range map[string]struct {
		old, current *corev1.Pod
		want         bool
	}{
		"an OOM kill":                     {healthy, podWith(false, 0, killed, never), true},
		"an OOM kill seen at the restart": {healthy, podWith(false, 1, running, killed), true},
		"a crash under observation":       {healthy, podWith(true, 0, crashed, never), true},
		"a crash at another time":         {healthy, podWith(false, 0, crashed, never), false},
		"an old OOM kill":                 {podWith(true, 1, running, killed), podWith(true, 1, running, killed), false},
		"a new pod":                       {nil, healthy, false},
		"a deletion":                      {healthy, nil, false},
	} {
		if got := showsHarm(c.old, c.current); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestANodesRequestsFollowItsPods(t *testing.T) {
	var requests NodeRequests
	first, second := podWith(false, 0, running, never), podWith(false, 0, running, never)
	finished := first.DeepCopy()
	finished.Status.Phase = corev1.PodSucceeded
	expect := func(millicores int64) {
		t.Helper()
		if got := requests.Of("a"); got != (snapshot.Amounts{CPU: millicores}) {
			t.Errorf("got %+v, want %dm", got, millicores)
		}
	}
	requests.Observe(nil, first)
	requests.Observe(nil, second)
	expect(500)
	requests.Observe(first, finished)
	expect(250)
	requests.Observe(finished, nil)
	requests.Observe(second, nil)
	expect(0)
}
