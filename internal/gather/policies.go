package gather

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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

// clusterTargets is Targets for a cluster policy. The Jobs of a CronJob are left to that.
func clusterTargets(ctx context.Context, g *Gatherer, policy *v1alpha1.AttunePolicy) (matches []*workload.Workload, err error) {
	target, err := settings.PolicyTarget(policy)
	if err != nil {
		return nil, err
	}
	for _, kind := range workload.Kinds {
		candidates, failure := g.Workloads(ctx, policy.Namespace, kind.Name, labels.Everything())
		err = cmp.Or(err, unlessGone(failure))
		for _, w := range candidates {
			if _, owned := w.Parent(); !owned && target.Matches(w.Kind, w.Name, w.Labels) {
				matches = append(matches, w)
			}
		}
	}
	return matches, err
}

// JobsOf returns the Jobs of a CronJob, as far as they can be read.
func JobsOf(ctx context.Context, g *Gatherer, cronJob *workload.Workload) []client.Object {
	jobs, _ := g.listKind(ctx, v1alpha1.KindJob, client.InNamespace(cronJob.Namespace), g.childrenOf(cronJob))
	return slices.DeleteFunc(jobs, func(job client.Object) bool { return !metav1.IsControlledBy(job, cronJob) })
}
