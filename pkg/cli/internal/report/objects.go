package report

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

type workloadKey struct {
	kind            v1alpha1.WorkloadKind
	namespace, name string
}

func keyOf(record *v1alpha1.AttuneWorkload) workloadKey {
	return workloadKey{record.Spec.Kind, record.Namespace, record.Spec.Name}
}

// workloadsOf lists the workloads of the records' kinds, with a request for each kind.
func workloadsOf(
	ctx context.Context, reader client.Reader, namespace string, records []v1alpha1.AttuneWorkload, options ...client.ListOption,
) (map[workloadKey]workload.Object, error) {
	objects, listed := map[workloadKey]workload.Object{}, map[*workload.Kind]bool{nil: true}
	for i := range records {
		kind := workload.KindOf(records[i].Spec.Kind)
		if listed[kind] {
			continue
		}
		listed[kind] = true
		items, err := Workloads(ctx, reader, kind, namespace, options...)
		if err != nil {
			return nil, err
		}
		for _, object := range items {
			objects[workloadKey{kind.Name, object.GetNamespace(), object.GetName()}] = object
		}
	}
	return objects, nil
}

// Workloads lists the objects of one kind. A kind that is not installed has none.
func Workloads(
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
