package gather

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// byMembership files an object under the inferred workload that it joins, and under anyWorkload.
	byMembership = "membership"
	anyWorkload  = "*"
)

func membershipKeys(obj client.Object) []string {
	if owner, joins := workload.Joins(obj); joins {
		return []string{owner.Key(), anyWorkload}
	}
	return nil
}

// Inferred lists the workloads that are known only by their pods, Jobs or ReplicaSets, in one
// namespace or in all if it is empty. It reads no object of their own kinds. They are not completed.
func Inferred(ctx context.Context, g *Gatherer, namespace string, selector labels.Selector) ([]*workload.Workload, error) {
	all, err := infer(ctx, g, namespace, anyWorkload)
	return slices.DeleteFunc(all, func(w *workload.Workload) bool { return !selector.Matches(labels.Set(w.Labels)) }), err
}

// AllWorkloads lists the workloads of every kind, as Workloads does for one. What could be
// read is returned with the first error.
func AllWorkloads(ctx context.Context, g *Gatherer, namespace string) (all []*workload.Workload, err error) {
	for _, kind := range workload.Kinds {
		found, failure := g.Workloads(ctx, namespace, kind.Name, labels.Everything())
		all, err = append(all, found...), cmp.Or(err, unlessGone(failure))
	}
	found, failure := Inferred(ctx, g, namespace, labels.Everything())
	return append(all, found...), cmp.Or(err, failure)
}

// inferOne finds a workload gone once it has no member, since nothing else shows that it exists.
func inferOne(ctx context.Context, g *Gatherer, namespace string, kind v1alpha1.WorkloadKind, name string) (*workload.Workload, error) {
	found, err := infer(ctx, g, namespace, string(kind)+"/"+name)
	if i := slices.IndexFunc(found, func(w *workload.Workload) bool { return w.Kind == kind && w.Name == name }); i >= 0 {
		return found[i], nil
	}
	missing := apierrors.NewNotFound(schema.GroupResource{Resource: "pods of " + string(kind)}, name)
	return nil, cmp.Or[error](err, missing)
}

// infer may return more than the key asks for.
func infer(ctx context.Context, g *Gatherer, namespace, key string) ([]*workload.Workload, error) {
	opts := []client.ListOption{client.InNamespace(namespace)}
	if g.Indexed && namespace != "" {
		opts = append(opts, client.MatchingFields{byMembership: key})
	} else if value, labelled := strings.CutPrefix(key, string(v1alpha1.KindLabelled)+"/"); labelled {
		opts = append(opts, client.MatchingLabels{v1alpha1.LabelWorkload: value})
	}
	var pods []*corev1.Pod
	var jobs, replicaSets []client.Object
	var podsErr, jobsErr, replicaSetsErr error
	g.together(
		func() { pods, podsErr = g.listPods(ctx, opts...) },
		func() { jobs, jobsErr = g.listKind(ctx, v1alpha1.KindJob, opts...) },
		func() { replicaSets, replicaSetsErr = g.listKind(ctx, v1alpha1.KindReplicaSet, opts...) },
	)
	if err := cmp.Or(podsErr, jobsErr, replicaSetsErr); err != nil {
		return nil, err
	}
	objects := make([]workload.Object, 0, len(pods)+len(jobs)+len(replicaSets))
	for _, pod := range pods {
		objects = append(objects, pod)
	}
	for _, object := range slices.Concat(jobs, replicaSets) {
		objects = append(objects, object)
	}
	return workload.Infer(objects), nil
}

// adoptControllers reads, for a labelled workload, the top workload above each of its pods.
func adoptControllers(ctx context.Context, g *Gatherer, w *workload.Workload) error {
	var controllers []*workload.Workload
	seen := map[workload.Ref]bool{}
	for _, pod := range w.Members.Pods {
		nearest, owned := workload.Controller(pod)
		if !owned || seen[nearest] {
			continue
		}
		seen[nearest] = true
		_, last, err := readOwners(ctx, g, pod)
		if err != nil {
			return err
		}
		object, _ := last.(workload.Object)
		top, _ := workload.From(object)
		if top != nil && !slices.ContainsFunc(controllers, func(c *workload.Workload) bool { return c.UID == top.UID }) {
			controllers = append(controllers, top)
		}
	}
	w.OwnerReferences, w.Members.Parts = nil, nil
	w.Adopt(controllers)
	return nil
}

// inferredPods adds the pods of an inferred workload's Jobs and ReplicaSets to its own.
func inferredPods(ctx context.Context, g *Gatherer, w *workload.Workload) (candidates []*corev1.Pod, err error) {
	switch {
	case w.Kind == v1alpha1.KindLabelled || len(w.Members.Parts) == 0:
		return w.Members.Pods, nil
	case !g.Indexed:
		return g.listPods(ctx, client.InNamespace(w.Namespace))
	}
	candidates = slices.Clone(w.Members.Pods)
	for _, part := range w.Members.Parts {
		pods, err := g.listPods(ctx, client.InNamespace(w.Namespace), g.childrenOf(part))
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, pods...)
	}
	return candidates, nil
}

// Candidates returns the workloads that a pod may belong to, nearest first, with the
// error if there may be more. The last is the one that a report shows.
func Candidates(ctx context.Context, g *Gatherer, pod *corev1.Pod) ([]workload.Ref, error) {
	if owner, joins := workload.Joins(pod); joins {
		return []workload.Ref{owner}, nil
	}
	chain, last, err := readOwners(ctx, g, pod)
	return workload.Candidates(pod, chain, last), err
}

// readOwners also returns the last object of the chain that it could read.
func readOwners(ctx context.Context, g *Gatherer, object metav1.Object) (chain []workload.Ref, last metav1.Object, err error) {
	last = object
	chain = workload.Owners(object, func(ref workload.Ref) metav1.Object {
		kind := ref.WorkloadKind()
		if kind == nil {
			return nil
		}
		owner := kind.New()
		if err = g.get(ctx, ref.Kind, client.ObjectKey{Namespace: object.GetNamespace(), Name: ref.Name}, owner); err != nil {
			return nil
		}
		last = owner
		return owner
	})
	return chain, last, unlessGone(err)
}
