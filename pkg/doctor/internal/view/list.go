package view

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// List lists a kind in the view's namespace, unless the options name another.
// Equal calls share one request.
func List[L client.ObjectList](ctx context.Context, v *View, empty L, opts ...client.ListOption) (L, error) {
	options := (&client.ListOptions{Namespace: v.Namespace}).ApplyOptions(opts)
	kind := empty.GetObjectKind().GroupVersionKind().Kind
	if kind == "" {
		kind = reflect.TypeOf(empty).Elem().Name()
	}
	kind = strings.TrimSuffix(kind, "List")
	key := fmt.Sprint("list ", kind, "/", options.Namespace, "/", options.LabelSelector)
	return Once(v, key, func() (L, error) {
		return empty, Limit(v.Reader.List(ctx, empty, options), "list "+text.PluralOf(strings.TrimSuffix(kind, "s")))
	})
}

// Everywhere makes List ignore the view's namespace.
const Everywhere = client.InNamespace("")

// Limit turns a refusal, or a gap in a bundle, into an *Unavailable. The action
// completes "you may not".
func Limit(err error, action string) error {
	switch {
	case apierrors.IsForbidden(err):
		return errors.Join(&Unavailable{Reason: "you may not " + action}, err)
	case errors.Is(err, bundle.ErrNotHeld):
		return errors.Join(&Unavailable{Reason: bundle.ErrNotHeld.Error()}, err)
	}
	return err
}

// IsUnavailable reports whether an error is only a limit of doctor's view.
func IsUnavailable(err error) bool {
	_, ok := errors.AsType[*Unavailable](err)
	return ok
}

// Workloads returns the workloads of a kind, by namespace. A kind whose CRD is
// missing gives an error that meta.IsNoMatchError knows.
func (v *View) Workloads(ctx context.Context, kind *workload.Kind) (map[string][]*workload.Workload, error) {
	return Once(v, "workloads "+string(kind.Name), func() (map[string][]*workload.Workload, error) {
		list, err := List[client.ObjectList](ctx, v, kind.NewList())
		if err != nil {
			return nil, err
		}
		items, err := meta.ExtractList(list)
		byNamespace := map[string][]*workload.Workload{}
		for _, item := range items {
			object, _ := item.(workload.Object)
			// One that cannot be read is the agent's to report, with its policy.
			if w, err := workload.From(object); err == nil {
				byNamespace[w.Namespace] = append(byNamespace[w.Namespace], w)
			}
		}
		return byNamespace, err
	})
}

// Namespaces returns the namespaces in view.
func (v *View) Namespaces(ctx context.Context) ([]corev1.Namespace, error) {
	if v.Namespace == "" {
		list, err := List(ctx, v, &corev1.NamespaceList{})
		return list.Items, err
	}
	return Once(v, "namespace", func() ([]corev1.Namespace, error) {
		var namespace corev1.Namespace
		if err := v.Reader.Get(ctx, client.ObjectKey{Name: v.Namespace}, &namespace); err != nil {
			return nil, Limit(err, "read the namespace")
		}
		return []corev1.Namespace{namespace}, nil
	})
}

// Inferred returns the workloads that are known only by their pods, Jobs or ReplicaSets, by namespace.
func (v *View) Inferred(ctx context.Context) (map[string][]*workload.Workload, error) {
	return Once(v, "inferred workloads", func() (map[string][]*workload.Workload, error) {
		var objects []workload.Object
		for _, empty := range []client.ObjectList{&corev1.PodList{}, &batchv1.JobList{}, &appsv1.ReplicaSetList{}} {
			list, err := List(ctx, v, empty)
			if err != nil {
				return nil, err
			}
			items, _ := meta.ExtractList(list)
			for _, item := range items {
				object, _ := item.(workload.Object)
				objects = append(objects, object)
			}
		}
		byNamespace := map[string][]*workload.Workload{}
		for _, w := range workload.Infer(objects) {
			byNamespace[w.Namespace] = append(byNamespace[w.Namespace], w)
		}
		return byNamespace, nil
	})
}

// IsWorkload reports whether a finding's kind is a workload's. Only those carry an API group.
func IsWorkload(kind string) bool {
	group, _ := v1alpha1.WorkloadKind(kind).Split()
	return group != "" || kind == "ReplicationController" || v1alpha1.WorkloadKind(kind).Known()
}

// Concerns is false for a workload other than the one that was asked about.
func (v *View) Concerns(kind, name string) bool {
	return v.Record == nil || !IsWorkload(kind) || string(v.Record.Spec.Kind) == kind && v.Record.Spec.Name == name
}

// Holds reports whether a record is in view. Nil, for what has no record, is so only in a view of all policies.
func (v *View) Holds(record *v1alpha1.AttuneWorkload) bool {
	switch {
	case record == nil:
		return v.Policy == "" && v.Record == nil
	case v.Record != nil:
		return record.Spec.Kind == v.Record.Spec.Kind && record.Spec.Name == v.Record.Spec.Name
	}
	return v.Policy == "" || record.Spec.Policy == v.Policy
}

// Records returns the agent's records in view.
func (v *View) Records(ctx context.Context) ([]*v1alpha1.AttuneWorkload, error) {
	return Once(v, "records", func() (records []*v1alpha1.AttuneWorkload, err error) {
		list, err := List(ctx, v, &v1alpha1.AttuneWorkloadList{})
		for i := range list.Items {
			if record := &list.Items[i]; v.Holds(record) && !record.Idle() {
				records = append(records, record)
			}
		}
		return records, err
	})
}
