package preview

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
)

// Policies lists those that apply in a namespace: its own, and the cluster policies that select it
// and that this user may read. A cluster without the CRDs has none.
func (e *Engine) Policies(ctx context.Context, namespace string) []v1alpha1.AttunePolicy {
	policies, known := e.policies[namespace]
	if !known {
		var err error
		if policies, err = selection.Policies(ctx, e.Gatherer.Reader, namespace); err != nil && !gather.Gone(err) {
			e.Skip((&gather.ReadError{Action: "list AttunePolicies", Err: err}).Error())
		}
		wide, err := selection.ClusterPolicies(ctx, e.Gatherer.Reader, nil)
		if err != nil {
			e.Skip(err.Error())
		}
		policies = append(policies, selection.Reaching(ctx, e.Gatherer.Reader, wide, namespace)...)
		e.policies[namespace] = policies
	}
	return policies
}

// PoliciesOver is Policies, with the stand-ins for the unread cluster policies of some records.
func (e *Engine) PoliciesOver(ctx context.Context, namespace string, records []*v1alpha1.AttuneWorkload) []v1alpha1.AttunePolicy {
	policies := slices.Clone(e.Policies(ctx, namespace))
	for _, record := range records {
		if v1alpha1.RefTo(record.Spec.Policy).Cluster && selection.Named(policies, record.Spec.Policy) == nil {
			if policy, _ := e.Gatherer.PolicyOf(ctx, record); policy != nil {
				policies = append(policies, *policy)
			}
		}
	}
	return policies
}

// standIns returns a Gatherer's StandIn. It reads the stored defaults, whatever a preview lays over them.
func standIns(stored client.Reader) func(context.Context, *v1alpha1.AttuneWorkload) *v1alpha1.AttunePolicy {
	once := &readCache{reader: stored}
	return func(ctx context.Context, record *v1alpha1.AttuneWorkload) *v1alpha1.AttunePolicy {
		return gather.StandIn(ctx, once, record)
	}
}
