package selection

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// ClusterPolicies returns them as they apply in no one namespace. One that this user may
// not read is there if one of the records has it, as far as that record knows it.
func ClusterPolicies(ctx context.Context, reader client.Reader, records []v1alpha1.AttuneWorkload) (policies []v1alpha1.AttunePolicy, err error) {
	stored, err := gather.ClusterPolicies(ctx, reader)
	for i := range stored {
		policies = append(policies, *stored[i].In(""))
	}
	if !apierrors.IsForbidden(err) {
		return policies, err
	}
	for i := range records {
		if name := records[i].Spec.Policy; v1alpha1.RefTo(name).Cluster && Named(policies, name) == nil {
			policies = append(policies, *gather.StandIn(ctx, reader, &records[i]))
		}
	}
	return policies, nil
}

// Named finds a policy by the name that a record has for it, or returns nil.
func Named(policies []v1alpha1.AttunePolicy, name string) *v1alpha1.AttunePolicy {
	if i := slices.IndexFunc(policies, func(p v1alpha1.AttunePolicy) bool { return p.Name == name }); i >= 0 {
		return &policies[i]
	}
	return nil
}

// Reaching returns those of some cluster policies that select a namespace, as they apply there.
func Reaching(ctx context.Context, reader client.Reader, policies []v1alpha1.AttunePolicy, name string) (reaching []v1alpha1.AttunePolicy) {
	if len(policies) == 0 {
		return nil
	}
	var namespace corev1.Namespace
	_ = reader.Get(ctx, client.ObjectKey{Name: name}, &namespace) // without its labels, it is judged by its name
	namespace.Name = name
	agents, _ := agentinfo.Find(ctx, reader, "") // a tenant may see none
	for _, policy := range policies {
		if scope := policy.Spec.Scope; scope.Unread || settings.SelectsNamespace(scope, &namespace, agentinfo.NamespaceOf(agents)) {
			policy.Namespace = name
			reaching = append(reaching, policy)
		}
	}
	return reaching
}

// byClusterPolicy selects a cluster policy's records in the finder's namespace, or in all.
func byClusterPolicy(ctx context.Context, f finder, name string) (Selection, error) {
	records, err := f.records(ctx, client.MatchingFields{gather.ByPolicy: name})
	if err != nil {
		return Selection{}, err
	}
	policy, err := gather.Policy(ctx, f.reader, f.key(name))
	switch {
	case apierrors.IsForbidden(err) && len(records) > 0:
		policy, err = gather.StandIn(ctx, f.reader, &records[0]), nil
		policy.Namespace = f.namespace
	case apierrors.IsForbidden(err):
		err = session.Problemf("%s sizes no workload in namespace %q, and you may not read it", name, f.namespace).
			Fixf("To list the policies there:").Run(ui.Attune("status", "-n", f.namespace))
	case gather.Gone(err):
		err = noClusterPolicy(ctx, f.reader, name)
	}
	return Selection{Namespace: f.namespace, Policy: policy, Records: records}, err
}

func noClusterPolicy(ctx context.Context, reader client.Reader, name string) error {
	problem := session.Problemf("there is no cluster policy %q", v1alpha1.RefTo(name).Name)
	names := clusterPolicyNames(ctx, reader)
	if nearest, found := text.Nearest(name, names); found {
		return problem.Fixf("Did you mean %s?", nearest)
	} else if len(names) > 0 {
		return problem.Fixf("The cluster has %s.", text.List(names, 8))
	}
	return problem.Fixf("The cluster has none. The chart installs one with clusterPolicy.enabled=true.")
}

func clusterPolicyNames(ctx context.Context, reader client.Reader) (names []string) {
	policies, _ := ClusterPolicies(ctx, reader, nil)
	for i := range policies {
		names = append(names, policies[i].Name)
	}
	return names
}

// asClusterPolicy reads a bare name that nothing else has as a cluster policy's, if there is one.
func asClusterPolicy(ctx context.Context, f finder, target Target) (name string, found bool) {
	if !target.MayBePolicy() {
		return "", false
	}
	name = v1alpha1.PolicyRef{Cluster: true, Name: target.Name}.String()
	records, _ := f.records(ctx, client.MatchingFields{gather.ByPolicy: name})
	return name, len(records) > 0 || slices.Contains(clusterPolicyNames(ctx, f.reader), name)
}

// Covering lists the cluster policies that have records in the current namespace.
func Covering(ctx context.Context, cluster *session.Cluster) (names []string) {
	records, _ := finder{cluster.Reader, cluster.Namespace}.records(ctx)
	for i := range records {
		if name := records[i].Spec.Policy; v1alpha1.RefTo(name).Cluster && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// ClusterWide reports whether the target was given as a cluster policy.
func (t Target) ClusterWide() bool { return t.form == formPolicy && v1alpha1.RefTo(t.Name).Cluster }

// Spans reports whether a target stands for all namespaces though -A was not given: a cluster
// policy does, unless -n narrows it or the user's rights end at one namespace.
func Spans(ctx context.Context, s *session.Session, cluster *session.Cluster, target Target) bool {
	return target.ClusterWide() && *s.Flags.Namespace == "" && cluster.Reader.List(ctx, &v1alpha1.AttuneWorkloadList{}, client.Limit(1)) == nil
}
