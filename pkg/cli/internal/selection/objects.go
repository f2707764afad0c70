package selection

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// KeyOf identifies a record's workload.
func KeyOf(record *v1alpha1.AttuneWorkload) edit.Workload { return proposal.IDOf(record) }

// WorkloadsOf lists the workloads of the records' kinds, with a request for each kind.
func WorkloadsOf(
	ctx context.Context, reader client.Reader, namespace string, records []v1alpha1.AttuneWorkload, options ...client.ListOption,
) (map[edit.Workload]workload.Object, error) {
	objects, listed := map[edit.Workload]workload.Object{}, map[*workload.Kind]bool{nil: true}
	for i := range records {
		kind := workload.KindOf(records[i].Spec.Kind)
		if listed[kind] {
			continue
		}
		listed[kind] = true
		items, err := workloadsOfKind(ctx, reader, kind, namespace, options...)
		if err != nil {
			return nil, err
		}
		for _, object := range items {
			objects[edit.Workload{Kind: kind.Name, Namespace: object.GetNamespace(), Name: object.GetName()}] = object
		}
	}
	return objects, nil
}

// workloadsOfKind lists the objects of one kind. A kind that is not installed has none.
func workloadsOfKind(
	ctx context.Context, reader client.Reader, kind *workload.Kind, namespace string, options ...client.ListOption,
) ([]workload.Object, error) {
	list := kind.NewList()
	if err := reader.List(ctx, list, append(options, client.InNamespace(namespace))...); err != nil {
		if meta.IsNoMatchError(err) {
			return nil, nil
		}
		return nil, err
	}
	var objects []workload.Object
	err := meta.EachListItem(list, func(item runtime.Object) error {
		if object, ok := item.(workload.Object); ok {
			objects = append(objects, object)
		}
		return nil
	})
	return objects, err
}

// Sizable lists the namespace's workloads that a policy could name. A kind that
// may not be read is left out; the error is the first one.
func Sizable(ctx context.Context, cluster *session.Cluster) (found []*workload.Workload, err error) {
	for i := range workload.Kinds {
		objects, failure := workloadsOfKind(ctx, cluster.Reader, &workload.Kinds[i], cluster.Namespace)
		if err = cmp.Or(err, failure); failure != nil && !apierrors.IsForbidden(failure) {
			break
		}
		for _, object := range objects {
			if w, err := workload.From(object); err == nil {
				if _, owned := w.Parent(); !owned {
					found = append(found, w)
				}
			}
		}
	}
	return found, cluster.Explain(err)
}
