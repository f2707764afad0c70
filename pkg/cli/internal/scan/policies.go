package scan

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// NewPolicies returns a policy for each of the workloads, or nil for one that has
// a policy of its namespace already. None takes the name of a stored one, which applying would replace.
func (s *scanner) NewPolicies(ctx context.Context, workloads []explain.ScannedWorkload) []*v1alpha1.AttunePolicy {
	policies, made := make([]*v1alpha1.AttunePolicy, len(workloads)), sets.New[[2]string]()
	for i, w := range workloads {
		if w.Policy != "" && !v1alpha1.RefTo(w.Policy).Cluster {
			continue
		}
		taken := func(name string) bool {
			return len(name) > validation.LabelValueMaxLength || made.Has([2]string{w.Namespace, name}) ||
				slices.ContainsFunc(s.Policies(ctx, w.Namespace), func(p v1alpha1.AttunePolicy) bool { return p.Name == name })
		}
		policy := s.Template.PolicyFor(s.find(w.Subject).Workload.Value)
		if taken(policy.Name) {
			policy.Name = workload.RecordName(w.Kind, w.Name)
		}
		for taken(policy.Name) {
			policy.Name = workload.HashedName(w.Name, policy.Name)
		}
		if policy.Spec.UpdateStrategy.Type == "" {
			// Without an explicit type, defaults of type Auto would start resizing.
			policy.Spec.UpdateStrategy.Type = v1alpha1.UpdateRecommend
		}
		made.Insert([2]string{w.Namespace, policy.Name})
		policies[i] = policy
	}
	return policies
}
