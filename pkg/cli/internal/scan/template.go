package scan

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// policyTemplate is the policy that a scan assumes for every workload.
type policyTemplate struct {
	Policy v1alpha1.AttunePolicy
	// file holds the defaults that came with the policy.
	file policyfile.File
	// pricing stands in for the defaults, which a cluster without CRDs cannot hold.
	pricing v1alpha1.CostPricing
}

// Set is the package's Set, and also takes the defaults' costPricing.
func (t *policyTemplate) Set(assignment string) error {
	field, value, _ := strings.Cut(assignment, "=")
	field = policyfile.UnderSpec(field)
	if strings.HasPrefix(field, "targetRef") {
		return session.Problemf("--set %s: a scan has no one target", assignment).Fixf("Choose workloads by name, or with -l, -n and -A.")
	}
	price, isPrice := strings.CutPrefix(field, "costPricing.")
	if !isPrice {
		return policyfile.Set(&t.Policy, assignment)
	}
	if policyfile.SetPrice(&t.pricing, price, value) != nil {
		return session.Problemf("--set %s: there is no such price", assignment).
			Fixf("The prices are costPricing.cpuPerCoreHour and costPricing.memoryPerGiBHour.")
	}
	return nil
}

// Check refuses a template before the cluster is read, as far as it can alone.
func (t *policyTemplate) Check() error {
	example := &workload.Workload{Kind: v1alpha1.KindDeployment, ObjectMeta: metav1.ObjectMeta{Namespace: t.Policy.Namespace, Name: "scan"}}
	if errs := settings.ValidatePolicy(t.policyFor(example)); len(errs) > 0 {
		return session.Problemf("the settings are invalid: %w", errs)
	}
	_, err := t.pricesOver(settings.Prices{})
	return err
}

func (t *policyTemplate) pricesOver(prices settings.Prices) (settings.Prices, error) {
	typed := v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "--set"}}
	typed.Spec.CostPricing = t.pricing
	resolved, err := settings.Resolve(settings.Inputs{ClusterDefaults: []v1alpha1.AttuneDefaults{typed}})
	if err != nil {
		return prices, session.Problemf("the prices are invalid: %w", err)
	}
	if t.pricing.CPUPerCoreHour != "" {
		prices.CPUPerCoreHour = resolved.Prices.CPUPerCoreHour
	}
	if t.pricing.MemoryPerGiBHour != "" {
		prices.MemoryPerGiBHour = resolved.Prices.MemoryPerGiBHour
	}
	return prices, nil
}

func (t *policyTemplate) policyFor(w *workload.Workload) *v1alpha1.AttunePolicy {
	policy := &v1alpha1.AttunePolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "AttunePolicy"},
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name},
		Spec:       *t.Policy.Spec.DeepCopy(),
	}
	policy.Spec.TargetRef = v1alpha1.TargetRef{Kind: w.Kind, Name: w.Name}
	return policy
}

// NewPolicies returns a policy for each of the workloads, or nil for one that has
// a policy already. None takes the name of a stored one, which applying would replace.
func (s *scanner) NewPolicies(ctx context.Context, workloads []explain.ScannedWorkload) []*v1alpha1.AttunePolicy {
	policies, made := make([]*v1alpha1.AttunePolicy, len(workloads)), sets.New[[2]string]()
	for i, w := range workloads {
		if w.Policy != "" {
			continue
		}
		taken := func(name string) bool {
			return len(name) > validation.LabelValueMaxLength || made.Has([2]string{w.Namespace, name}) ||
				slices.ContainsFunc(s.Policies(ctx, w.Namespace), func(p v1alpha1.AttunePolicy) bool { return p.Name == name })
		}
		policy := s.template.policyFor(s.find(w.Subject).Workload.Value)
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

// HelmValues returns the mappings that the template and the defaults give.
func (s *scanner) HelmValues(diffs []explain.WorkloadDiff) map[explain.Subject][]v1alpha1.HelmValues {
	bySubject := map[explain.Subject][]v1alpha1.HelmValues{}
	for _, d := range diffs {
		bySubject[d.Subject] = s.resolved[d.Namespace].Update.Export.HelmValues
	}
	return bySubject
}
