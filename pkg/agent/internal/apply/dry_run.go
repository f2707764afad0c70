package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/api/v1alpha1"
)

var errDryRun = errors.New("a dry run of a new pod at this size failed")

// dryRunPod asks the API server whether it would create a pod from a workload's template at these sizes.
// A rule on pods has no say in the template's own write.
func dryRunPod(ctx context.Context, live client.Reader, api client.Writer, cached *workload.Workload, sizes v1alpha1.Sizes) error {
	// The cached template lacks much that such a rule may read.
	object := workload.KindOf(cached.Kind).New()
	if err := live.Get(ctx, client.ObjectKey{Namespace: cached.Namespace, Name: cached.Name}, object); err != nil {
		return err
	}
	pod, err := podFrom(object)
	if err != nil {
		return err
	}
	shape.Apply(&pod.Spec, sizes)
	switch err := api.Create(ctx, pod, client.DryRunAll); {
	case err == nil, quotaFull(err):
		return nil
	case errors.Is(err, context.Canceled):
		return err
	default:
		return fmt.Errorf("%w: %s", errDryRun, refusal.Message(err))
	}
}

// podFrom returns a pod as a workload's controller would make it.
func podFrom(object workload.Object) (*corev1.Pod, error) {
	w, err := workload.From(object)
	if err != nil {
		return nil, err
	}
	kind := workload.KindOf(w.Kind).GVK
	pod := &corev1.Pod{Spec: w.Template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.Namespace, GenerateName: w.Name + "-", Labels: w.Template.Labels, Annotations: w.Template.Annotations,
		// An owner satisfies rules against bare pods. It is not the controller, so our own webhook leaves the size alone.
		OwnerReferences: []metav1.OwnerReference{{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: w.Name, UID: w.UID}},
	}}
	if set, is := object.(*appsv1.StatefulSet); is {
		for _, claim := range set.Spec.VolumeClaimTemplates {
			pod.Spec.Volumes = append(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }), corev1.Volume{
				Name:         claim.Name,
				VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + w.Name + "-0"}},
			})
		}
	}
	return pod, nil
}

// quotaFull reports whether only a quota objects: it is asked last. It counts the dry run as
// one pod more, so a gate judges it instead. Only the text names the cause.
func quotaFull(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "is forbidden: exceeded quota: ")
}
