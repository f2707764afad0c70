package apiserver_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox"
)

func TestARegularContainerThatAlwaysRestartsIsResizedAsARegularOne(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "web", Labels: map[string]string{"app": "web"}}, Spec: *podspec.Spec("200m, side: 200m")}
	pod.Spec.Containers[0].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	if !sandbox.Supports(sandbox.ContainerRestartRules) {
		if err := ns.Sandbox.Client.Create(t.Context(), pod); !apierrors.IsInvalid(err) {
			t.Fatalf("this version should refuse such a container: %v", err)
		}
		pod.Spec.Containers[0].RestartPolicy = nil
	}
	ns.Create(pod)
	pod = ns.WaitForPods("web", 1)[0]
	if kept := pod.Spec.Containers[0].RestartPolicy != nil; kept != sandbox.Supports(sandbox.ContainerRestartRules) {
		t.Fatalf("the API server kept the restart policy: %t", kept)
	}
	patch := shape.ResizePatch(pod, podspec.Sizes("100m, side: 50m"), clusterOf(t, ns))
	if err := ns.Sandbox.Client.SubResource("resize").Patch(t.Context(), pod, client.RawPatch(types.StrategicMergePatchType, patch)); err != nil {
		t.Fatalf("%s: %v", patch, err)
	}
	if got := workload.SpecSizes(&pod.Spec); got["app"].CPURequest != 100 || got["side"].CPURequest != 50 {
		t.Errorf("the pod has %v", got)
	}
}
