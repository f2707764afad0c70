package selection

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/gather"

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

// labelledAmong lists the workloads of the records' kinds that have some labels. Its
// requests do not grow with the number of records.
func labelledAmong(
	ctx context.Context, reader client.Reader, namespace string, records []v1alpha1.AttuneWorkload, selector labels.Selector,
) (map[edit.Workload]bool, error) {
	g, matching, listed := &gather.Gatherer{Reader: reader}, map[edit.Workload]bool{}, map[*workload.Kind]bool{}
	for i := range records {
		kind := workload.KindOf(records[i].Spec.Kind)
		if listed[kind] {
			continue
		}
		listed[kind] = true
		var found []*workload.Workload
		var err error
		if kind == nil {
			found, err = gather.Inferred(ctx, g, namespace, selector)
		} else {
			found, err = g.Workloads(ctx, namespace, kind.Name, selector)
		}
		if err != nil && !gather.Gone(err) {
			return nil, err
		}
		for _, w := range found {
			matching[edit.Workload{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}] = true
		}
	}
	return matching, nil
}

// resolve finds an unknown kind among the records and, failing that, among the pods' owners.
func (f finder) resolve(ctx context.Context, target Target) (Target, error) {
	if target.Kind == nil || target.Kind.Name.Known() {
		return target, nil
	}
	records, err := f.records(ctx)
	if err != nil {
		return target, err
	}
	var among []*workload.Workload
	for i := range records {
		if spec := records[i].Spec; target.Names(spec.Kind, spec.Name) {
			among = append(among, &workload.Workload{Kind: spec.Kind, ObjectMeta: metav1.ObjectMeta{Name: spec.Name}})
		}
	}
	if len(among) == 0 {
		among, _ = gather.Inferred(ctx, &gather.Gatherer{Reader: f.reader}, f.namespace, labels.Everything()) // it only improves the message
	}
	return target.Resolve(among)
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
	if err == nil || apierrors.IsForbidden(err) {
		inferred, failure := gather.Inferred(ctx, &gather.Gatherer{Reader: cluster.Reader}, cluster.Namespace, labels.Everything())
		found, err = append(found, inferred...), cmp.Or(err, failure)
	}
	return found, cluster.Explain(err)
}
