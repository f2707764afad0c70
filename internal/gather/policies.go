package gather

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Policy reads a policy of either kind, by the name that a record has for it, as it applies in a namespace.
func Policy(ctx context.Context, reader client.Reader, key client.ObjectKey) (*v1alpha1.AttunePolicy, error) {
	g, ref := &Gatherer{Reader: reader}, v1alpha1.RefTo(key.Name)
	if !ref.Cluster {
		policy := &v1alpha1.AttunePolicy{}
		return policy, g.get(ctx, ref.Kind(), key, policy)
	}
	stored := &v1alpha1.AttuneClusterPolicy{}
	err := g.get(ctx, ref.Kind(), client.ObjectKey{Name: ref.Name}, stored)
	return stored.In(key.Namespace), err
}

// ClusterPolicies lists them. A cluster without their CRD has none.
func ClusterPolicies(ctx context.Context, reader client.Reader) ([]v1alpha1.AttuneClusterPolicy, error) {
	var list v1alpha1.AttuneClusterPolicyList
	err := (&Gatherer{Reader: reader}).list(ctx, "AttuneClusterPolicies", &list)
	return list.Items, unlessGone(err)
}

// ClusterPoliciesIn returns the cluster policies that select a namespace, as they apply there.
func ClusterPoliciesIn(ctx context.Context, reader client.Reader, namespace, agentNamespace string) ([]v1alpha1.AttunePolicy, error) {
	all, err := ClusterPolicies(ctx, reader)
	if len(all) == 0 {
		return nil, err
	}
	var object corev1.Namespace
	if err := (&Gatherer{Reader: reader}).get(ctx, "Namespace", client.ObjectKey{Name: namespace}, &object); err != nil {
		return nil, unlessGone(err)
	}
	return settings.ClusterPoliciesIn(all, &object, agentNamespace), nil
}

// PartsOf returns the Jobs of a CronJob, or the Jobs and ReplicaSets of an inferred workload, as far as they can be read.
func PartsOf(ctx context.Context, g *Gatherer, w *workload.Workload) (parts []*workload.Workload) {
	if w.Inferred() {
		return w.Members.Parts
	}
	if w.Kind != v1alpha1.KindCronJob {
		return nil
	}
	jobs, _ := g.listKind(ctx, v1alpha1.KindJob, client.InNamespace(w.Namespace), g.childrenOf(w))
	for _, job := range jobs {
		if part, _ := workload.From(job); part != nil && metav1.IsControlledBy(job, w) {
			parts = append(parts, part)
		}
	}
	return parts
}

// StandIn is settings.StandIn, under the defaults that can be read.
func StandIn(ctx context.Context, reader client.Reader, record *v1alpha1.AttuneWorkload) *v1alpha1.AttunePolicy {
	defaults, _ := (&Gatherer{Reader: reader}).Inputs(ctx, &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace}})
	return settings.StandIn(record, defaults)
}
