package gather

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Workload reads one workload, with its template and current revision. One that
// does not exist gives an error for which apierrors.IsNotFound holds. If only a
// Rollout's referenced template is unreadable, the workload comes with the error.
func (g *Gatherer) Workload(ctx context.Context, namespace string, kind v1alpha1.WorkloadKind, name string) (*workload.Workload, error) {
	w, err := g.bare(ctx, namespace, kind, name)
	if err != nil {
		return nil, err
	}
	return w, g.Complete(ctx, w)
}

// Targets returns the workloads that a policy's targetRef matches, by name,
// skipped ones included. They are not completed. A selector passes over the
// ReplicaSets of a Deployment or Rollout.
func (g *Gatherer) Targets(ctx context.Context, policy *v1alpha1.AttunePolicy) ([]*workload.Workload, error) {
	ref := policy.Spec.TargetRef
	if policy.ClusterWide() || !ref.WorkloadKind().Known() {
		return targetsOfAnyKind(ctx, g, policy)
	}
	if ref.Name != "" {
		w, err := g.bare(ctx, policy.Namespace, ref.Kind, ref.Name)
		if err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		return []*workload.Workload{w}, nil
	}
	target, err := settings.TargetOf(ref)
	if err != nil || ref.Selector == nil {
		return nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
	if err != nil {
		return nil, fmt.Errorf("read targetRef.selector: %w", err)
	}
	candidates, err := g.Workloads(ctx, policy.Namespace, ref.Kind, selector)
	var matches []*workload.Workload
	for _, w := range candidates {
		if target.Matches(w.Kind, w.Name, w.Labels) && w.CheckTarget() == nil {
			matches = append(matches, w)
		}
	}
	return matches, err
}

// targetsOfAnyKind is Targets for a policy that may select workloads of several kinds.
func targetsOfAnyKind(ctx context.Context, g *Gatherer, policy *v1alpha1.AttunePolicy) ([]*workload.Workload, error) {
	target, err := settings.PolicyTarget(policy)
	if err != nil {
		return nil, err
	}
	all, err := AllWorkloads(ctx, g, policy.Namespace)
	all = slices.DeleteFunc(all, func(w *workload.Workload) bool { return !w.SelectedBy(target) || w.CheckTarget() != nil })
	slices.SortStableFunc(all, func(a, b *workload.Workload) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// Workloads lists a kind by label, in one namespace or in all if it is empty.
// They are not completed.
func (g *Gatherer) Workloads(ctx context.Context, namespace string, kind v1alpha1.WorkloadKind, selector labels.Selector) ([]*workload.Workload, error) {
	if !kind.Known() {
		all, err := Inferred(ctx, g, namespace, selector)
		return slices.DeleteFunc(all, func(w *workload.Workload) bool { return w.Kind != kind }), err
	}
	objects, err := g.listKind(ctx, kind, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return nil, err
	}
	workloads := make([]*workload.Workload, len(objects))
	for i, object := range objects {
		if workloads[i], err = workload.From(object); err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

// Complete reads what a workload keeps in other objects: a Rollout's referenced
// template, a DaemonSet's current revision, and what controls labelled pods.
func (g *Gatherer) Complete(ctx context.Context, w *workload.Workload) error {
	if w.Kind == v1alpha1.KindLabelled {
		return adoptControllers(ctx, g, w)
	}
	if w.NeedsRevisions() {
		var revisions appsv1.ControllerRevisionList
		if err := g.list(ctx, "ControllerRevisions", &revisions, client.InNamespace(w.Namespace), g.childrenOf(w)); err != nil {
			w.RevisionUnknown = err.Error()
		} else {
			w.SetRevisions(revisions.Items)
		}
	}
	if w.TemplateRef == nil {
		return nil
	}
	if err := g.adoptTemplate(ctx, w); err != nil {
		return &refError{err.Error()}
	}
	return nil
}

// refError is an unusable spec.workloadRef. It wraps nothing, or a missing
// template would pass for a missing Rollout.
type refError struct{ message string }

func (e *refError) Error() string { return e.message }

func (g *Gatherer) adoptTemplate(ctx context.Context, w *workload.Workload) error {
	source, err := w.NewTemplateSource()
	if err != nil {
		return err
	}
	if err := g.get(ctx, w.TemplateRef.Kind, client.ObjectKey{Namespace: w.Namespace, Name: w.TemplateRef.Name}, source); err != nil {
		return fmt.Errorf("spec.workloadRef of %s: %w", w, err)
	}
	return w.AdoptTemplate(source)
}

// Owners returns an object's chain of controllers, nearest first, as far as it
// runs through known kinds that can be read.
func (g *Gatherer) Owners(ctx context.Context, object metav1.Object) []workload.Ref {
	chain, _, _ := readOwners(ctx, g, object)
	return chain
}

func unlessGone(err error) error {
	if Gone(err) {
		return nil
	}
	return err
}

// Gone reports whether an error from Workload means that there is no such object.
func Gone(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

func (g *Gatherer) bare(ctx context.Context, namespace string, kind v1alpha1.WorkloadKind, name string) (*workload.Workload, error) {
	if !kind.Known() {
		return inferOne(ctx, g, namespace, kind, name)
	}
	object := workload.KindOf(kind).New()
	if err := g.get(ctx, string(kind), client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, err
	}
	return workload.From(object)
}

func (g *Gatherer) listKind(ctx context.Context, kind v1alpha1.WorkloadKind, opts ...client.ListOption) ([]client.Object, error) {
	k, err := kindOf(kind)
	if err != nil {
		return nil, err
	}
	list := k.NewList()
	if err := g.list(ctx, string(kind)+"s", list, opts...); err != nil {
		return nil, err
	}
	var objects []client.Object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if object, ok := item.(client.Object); ok {
			objects = append(objects, object)
		}
		return nil
	})
	return objects, err
}

// childrenOf narrows a list to little more than what a workload controls.
func (g *Gatherer) childrenOf(w *workload.Workload) client.ListOption {
	if g.Indexed {
		return client.MatchingFields{byController: w.String()}
	}
	return client.MatchingLabelsSelector{Selector: w.PodSelector()}
}

func kindOf(name v1alpha1.WorkloadKind) (*workload.Kind, error) {
	if kind := workload.KindOf(name); kind != nil {
		return kind, nil
	}
	return nil, fmt.Errorf("%q is not a known kind", name)
}
