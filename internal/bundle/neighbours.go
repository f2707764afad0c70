package bundle

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
)

// Neighbours records how full the nodes of some pods are, which decides whether
// those may grow. Of another namespace's pod it keeps the requests alone.
func (r *Recorder) Neighbours(ctx context.Context, pods []corev1.Pod) error {
	onNode, own := map[string][]runtime.Object{}, map[string]bool{}
	for i := range pods {
		if node := pods[i].Spec.NodeName; node != "" {
			onNode[node], own[pods[i].Namespace] = nil, true
		}
	}
	if len(onNode) == 0 {
		return nil
	}
	var all corev1.PodList
	failure := r.live.List(ctx, &all)
	for i := range all.Items {
		pod := &all.Items[i]
		if _, shared := onNode[pod.Spec.NodeName]; shared && !own[pod.Namespace] && !r.holds(pod) {
			onNode[pod.Spec.NodeName] = append(onNode[pod.Spec.NodeName], anonymous(pod, i))
		}
	}
	for node, neighbours := range onNode {
		request := Request{APIVersion: "v1", Kind: "Pod", Fields: "spec.nodeName=" + node}
		if failure != nil {
			_ = r.keepFailure(request, failure)
		} else if err := r.keep(request, neighbours); err != nil {
			return err
		}
	}
	return nil
}

func (r *Recorder) holds(pod *corev1.Pod) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, held := r.bundle.objects[corev1.SchemeGroupVersion.WithKind("Pod")][client.ObjectKeyFromObject(pod)]
	return held
}

func anonymous(pod *corev1.Pod, number int) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: Redacted, Name: fmt.Sprint("neighbour-", number)},
		Spec: corev1.PodSpec{
			NodeName:   pod.Spec.NodeName,
			Containers: []corev1.Container{{Name: "all", Resources: workload.Requirements(workload.Reserved(pod))}},
		},
		Status: corev1.PodStatus{Phase: pod.Status.Phase},
	}
}
