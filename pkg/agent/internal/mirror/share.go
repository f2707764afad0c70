package mirror

import (
	"crypto/sha256"
	"maps"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// share makes equal parts of stripped objects one part. A workload's containers
// are otherwise held once in it, once in each revision and twice in each pod.
// Nothing may change the object afterwards.
func share(obj client.Object) {
	switch o := obj.(type) {
	case *corev1.Pod:
		shareContainers(&o.Spec)
		shareStatuses(o.Status.ContainerStatuses, o.Spec.Containers)
		shareStatuses(o.Status.InitContainerStatuses, o.Spec.InitContainers)
	case *appsv1.Deployment:
		shareTemplate(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.ReplicaSet:
		shareTemplate(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.StatefulSet:
		shareTemplate(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.DaemonSet:
		shareTemplate(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template)
	case *batchv1.Job:
		shareTemplate(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template)
	}
}

func shareTemplate(meta *metav1.ObjectMeta, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	shareContainers(&template.Spec)
	if len(template.Labels) == 0 {
		return
	}
	if maps.Equal(meta.Labels, template.Labels) {
		meta.Labels = template.Labels
	}
	if selector != nil && maps.Equal(selector.MatchLabels, template.Labels) {
		selector.MatchLabels = template.Labels
	}
}

func shareStatuses(statuses []corev1.ContainerStatus, containers []corev1.Container) {
	for i := range statuses {
		status := &statuses[i]
		at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if at < 0 {
			continue
		}
		wished := &containers[at].Resources
		// Equal to the letter, since the form of a quantity is shown.
		if maps.Equal(status.AllocatedResources, wished.Requests) {
			status.AllocatedResources = wished.Requests
		}
		if actual := status.Resources; actual != nil && maps.Equal(actual.Requests, wished.Requests) &&
			maps.Equal(actual.Limits, wished.Limits) && slices.Equal(actual.Claims, wished.Claims) {
			status.Resources = wished
		}
	}
}

// containerLists finds, by a digest, the first element of each list of
// containers that some object still holds.
var containerLists = struct {
	sync.Mutex
	first map[[sha256.Size]byte]weak.Pointer[corev1.Container]
}{first: map[[sha256.Size]byte]weak.Pointer[corev1.Container]{}}

func shareContainers(spec *corev1.PodSpec) {
	spec.Containers, spec.InitContainers = oneOfEach(spec.Containers), oneOfEach(spec.InitContainers)
}

func oneOfEach(containers []corev1.Container) []corev1.Container {
	if len(containers) == 0 {
		return containers
	}
	encoded, err := (&corev1.PodSpec{Containers: containers}).Marshal()
	if err != nil {
		return containers
	}
	digest := sha256.Sum256(encoded)
	containerLists.Lock()
	defer containerLists.Unlock()
	if first := containerLists.first[digest].Value(); first != nil {
		// A slice cannot be held weakly. Lists with one digest have one length.
		return unsafe.Slice(first, len(containers))
	}
	containerLists.first[digest] = weak.Make(&containers[0])
	runtime.AddCleanup(&containers[0], forgetContainers, digest)
	return slices.Clip(containers)
}

func forgetContainers(digest [sha256.Size]byte) {
	containerLists.Lock()
	defer containerLists.Unlock()
	if containerLists.first[digest].Value() == nil {
		delete(containerLists.first, digest)
	}
}
