package survey

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/session"
)

// Template is the policy that a scan assumes for every workload.
type Template struct {
	Policy v1alpha1.AttunePolicy
	// file holds the defaults that came with the policy.
	file policyfile.File
	// pricing stands in for the defaults, which a cluster without CRDs cannot hold.
	pricing v1alpha1.CostPricing
}

// Set is the package's Set, and also takes the defaults' costPricing.
func (t *Template) Set(assignment string) error {
	field, value, _ := strings.Cut(assignment, "=")
	field = policyfile.UnderSpec(field)
	if strings.HasPrefix(field, "targetRef") {
		return session.Problemf("--set %s: a scan has no one target", assignment).Fixf("Choose workloads by name, or with -l, -n and -A.")
	}
	price, isPrice := strings.CutPrefix(field, "costPricing.")
	if !isPrice {
		return policyfile.Set(&t.Policy, assignment)
	}
	if problem := policyfile.SetPrice(&t.pricing, price, value); problem != nil && price == "nodes" {
		return session.Problemf("--set %s: %w", assignment, problem).Fixf("Write `[{instanceType: m6i.4xlarge, perHour: 0.768}]`.")
	} else if problem != nil {
		return session.Problemf("--set %s: there is no such price", assignment).
			Fixf("The prices are costPricing.cpuPerCoreHour, costPricing.memoryPerGiBHour and costPricing.nodes.")
	}
	return nil
}

// Check refuses a template before the cluster is read, as far as it can alone.
func (t *Template) Check() error {
	example := &workload.Workload{Kind: v1alpha1.KindDeployment, ObjectMeta: metav1.ObjectMeta{Namespace: t.Policy.Namespace, Name: "scan"}}
	if errs := settings.ValidatePolicy(t.PolicyFor(example)); len(errs) > 0 {
		return session.Problemf("the settings are invalid: %w", errs)
	}
	_, err := t.pricesOver(settings.Prices{})
	return err
}

func (t *Template) pricesOver(prices settings.Prices) (settings.Prices, error) {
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

// PolicyFor returns the policy for one workload.
func (t *Template) PolicyFor(w *workload.Workload) *v1alpha1.AttunePolicy {
	policy := &v1alpha1.AttunePolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "AttunePolicy"},
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name},
		Spec:       *t.Policy.Spec.DeepCopy(),
	}
	policy.Spec.TargetRef = v1alpha1.TargetRefTo(w.Kind, w.Name)
	if len(validation.IsDNS1123Subdomain(policy.Name)) > 0 {
		// A label's value may have capitals and underscores.
		policy.Name = workload.RecordName(w.Kind, w.Name)
	}
	return policy
}
