package view

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// ClusterPolicies returns all of them. A cluster without their CRD has none.
func (v *View) ClusterPolicies(ctx context.Context) ([]v1alpha1.AttuneClusterPolicy, error) {
	list, err := List(ctx, v, &v1alpha1.AttuneClusterPolicyList{}, Everywhere)
	if meta.IsNoMatchError(err) {
		return nil, nil
	}
	return list.Items, err
}

// ClusterPolicyNames lists those that can be read or that a record names, as records name them.
func (v *View) ClusterPolicyNames(ctx context.Context) []string {
	names := sets.New[string]()
	stored, _ := v.ClusterPolicies(ctx)
	for i := range stored {
		names.Insert(stored[i].In("").Name)
	}
	records, _ := List(ctx, v, &v1alpha1.AttuneWorkloadList{})
	for i := range records.Items {
		if name := records.Items[i].Spec.Policy; v1alpha1.RefTo(name).Cluster {
			names.Insert(name)
		}
	}
	return sets.List(names)
}

// AgentNamespace is where the agent runs, or would.
func (v *View) AgentNamespace(ctx context.Context) string {
	agents, _ := Agents(ctx, v) // a tenant may see none
	return agentinfo.NamespaceOf(agents)
}

// clusterPoliciesInView gives each once for every namespace in which it has records. One with none
// is given once if it selects the view's namespace. For one that may not be read, a record stands in.
func clusterPoliciesInView(ctx context.Context, v *View, in settings.Inputs, unseen error) (policies []*Policy, err error) {
	stored, unread := v.ClusterPolicies(ctx)
	if unread != nil && !IsUnavailable(unread) {
		return nil, unread
	}
	seen := sets.New[types.NamespacedName]()
	add := func(policy *v1alpha1.AttunePolicy) {
		in.Policy = policy
		p := resolve(in, cmp.Or(unseen, unread))
		if p.AgentNamespace = v.AgentNamespace(ctx); policy.Unread() {
			p.Errors = nil
		}
		policies = append(policies, p)
		seen.Insert(p.Key(), types.NamespacedName{Name: p.Name})
	}
	records, _ := v.Records(ctx) // other checks report that
	for _, record := range records {
		ref := v1alpha1.RefTo(record.Spec.Policy)
		if !ref.Cluster || seen.Has(types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy}) {
			continue
		}
		if i := slices.IndexFunc(stored, func(p v1alpha1.AttuneClusterPolicy) bool { return p.Name == ref.Name }); i >= 0 {
			add(stored[i].In(record.Namespace))
		} else if unread != nil {
			add(settings.StandIn(record, in))
		}
	}
	for i := range stored {
		policy := stored[i].In(v.Namespace)
		if !seen.Has(types.NamespacedName{Name: policy.Name}) && (policy.Name == v.Policy || v.Holds(nil) && selectsView(ctx, v, policy)) {
			add(policy)
		}
	}
	return policies, nil
}

func selectsView(ctx context.Context, v *View, policy *v1alpha1.AttunePolicy) bool {
	if v.Namespace == "" {
		return true
	}
	namespaces, _ := v.Namespaces(ctx)
	return len(namespaces) == 1 && settings.SelectsNamespace(policy.Spec.Scope, &namespaces[0], v.AgentNamespace(ctx))
}
