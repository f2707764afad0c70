package apply

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
)

// giveBack takes the agent out of the managedFields of some objects, and changes no value.
func (p *pass) giveBack(ctx context.Context) error {
	errs := make([]error, len(p.plan.GiveBack))
	for i, m := range p.plan.GiveBack {
		errs[i] = p.writeObject(ctx, objectWrite{
			object: m.String(), failure: "Failed to give back the fields that the agent wrote",
			count: func(error) {},
			send:  func(ctx context.Context) error { return p.dropManager(ctx, m) },
		})
	}
	return errors.Join(errs...)
}

func (p *pass) dropManager(ctx context.Context, m plan.Managed) error {
	var object client.Object = &hpa.Autoscaler{}
	if m.Kind != "" {
		object = workload.KindOf(m.Kind).New()
	}
	// The cache keeps only some of the entries, and none of their fields.
	if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: m.Name}, object); err != nil {
		return err
	}
	// An object that has changed since it was judged may hold a new value of ours.
	if object.GetResourceVersion() != m.ResourceVersion {
		return apierrors.NewConflict(schema.GroupResource{}, m.Name, errors.New("it has changed"))
	}
	before, _ := object.DeepCopyObject().(client.Object)
	object.SetManagedFields(slices.DeleteFunc(object.GetManagedFields(), workload.IsAgents))
	if err := p.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if workload.ManagedByAgent(object.GetManagedFields()) {
		return errRewritten
	}
	p.Cache.Remember(object)
	return nil
}
