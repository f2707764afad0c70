package gather

import (
	"cmp"
	"context"
	"errors"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Pods returns the pods whose owner chain reaches a workload, by name.
func (g *Gatherer) Pods(ctx context.Context, w *workload.Workload) ([]*workload.Pod, error) {
	if w.Inferred() {
		candidates, err := inferredPods(ctx, g, w)
		return w.Pods(candidates, nil), err
	}
	var between []metav1.Object
	var candidates []*corev1.Pod
	var betweenErr, podsErr error
	g.together(
		func() { between, betweenErr = g.between(ctx, w) },
		func() {
			if !g.Indexed {
				candidates, podsErr = g.podsByLabel(ctx, w)
			}
		},
	)
	if betweenErr != nil {
		return nil, betweenErr
	}
	if g.Indexed {
		candidates, podsErr = g.podsByController(ctx, w, between)
	}
	return w.Pods(candidates, between), podsErr
}

// between lists the ReplicaSets or Jobs that may stand between w and its pods.
func (g *Gatherer) between(ctx context.Context, w *workload.Workload) ([]metav1.Object, error) {
	via := workload.KindOf(w.Kind).Via
	if via == "" {
		return nil, nil
	}
	objects, err := g.listKind(ctx, via, client.InNamespace(w.Namespace), g.childrenOf(w))
	between := make([]metav1.Object, len(objects))
	for i, object := range objects {
		between[i] = object
	}
	return between, err
}

func (g *Gatherer) podsByLabel(ctx context.Context, w *workload.Workload) ([]*corev1.Pod, error) {
	if w.Kind == v1alpha1.KindCronJob {
		return g.listPods(ctx, client.InNamespace(w.Namespace), client.HasLabels{batchv1.JobNameLabel}, client.MatchingLabels(w.Template.Labels))
	}
	return g.listPods(ctx, client.InNamespace(w.Namespace), g.childrenOf(w))
}

func (g *Gatherer) podsByController(ctx context.Context, w *workload.Workload, between []metav1.Object) ([]*corev1.Pod, error) {
	via := workload.KindOf(w.Kind).Via
	if via == "" {
		return g.listPods(ctx, client.InNamespace(w.Namespace), g.childrenOf(w))
	}
	var all []*corev1.Pod
	for _, object := range between {
		controller := workload.Ref{Kind: string(via), Name: object.GetName()}
		pods, err := g.listPods(ctx, client.InNamespace(w.Namespace), client.MatchingFields{byController: controller.String()})
		if err != nil {
			return nil, err
		}
		all = append(all, pods...)
	}
	return all, nil
}

// podsOfUnread finds a workload's pods by its name alone, so that a revert does
// not depend on reading it. Only an index can do that.
func (g *Gatherer) podsOfUnread(ctx context.Context, record *v1alpha1.AttuneWorkload) ([]*workload.Pod, error) {
	w := &workload.Workload{Kind: record.Spec.Kind}
	w.Namespace, w.Name = record.Namespace, record.Spec.Name
	if !w.Kind.Known() {
		// Its Jobs or ReplicaSets are unreadable, so only the pods that it controls itself are found.
		pods, err := g.listPods(ctx, client.InNamespace(w.Namespace), client.MatchingFields{byMembership: w.String()})
		if w.Members = (&workload.Members{}); len(pods) == 0 {
			return nil, cmp.Or(err, errors.New("cannot list the Jobs and ReplicaSets of "+w.String()))
		}
		return w.Pods(pods, nil), nil
	}
	between, err := g.between(ctx, w)
	if err != nil {
		return nil, err
	}
	candidates, err := g.podsByController(ctx, w, between)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	var child metav1.Object = candidates[0]
	if len(between) > 0 {
		child = between[0]
	}
	owner, _ := workload.Controller(child)
	w.UID = owner.UID
	return w.Pods(candidates, between), nil
}

func (g *Gatherer) listPods(ctx context.Context, opts ...client.ListOption) ([]*corev1.Pod, error) {
	var list corev1.PodList
	if err := g.list(ctx, "Pods", &list, opts...); err != nil {
		return nil, err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	return pods, nil
}
