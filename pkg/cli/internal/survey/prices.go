package survey

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// PriceBook returns the prices of --set, -f and the cluster's defaults. No namespace has a say in a node's.
func (s *Survey) PriceBook(ctx context.Context) (*nodeprice.Book, error) {
	inputs, err := s.Gatherer.Inputs(ctx, &v1alpha1.AttunePolicy{})
	if err := s.tolerate(err); err != nil {
		return nil, err
	}
	defaults, book := inputs.ClusterDefaults, &nodeprice.Book{}
	if book.Units, err = s.Template.pricesOver(settings.Salvage(settings.Inputs{ClusterDefaults: defaults}).Prices); err != nil {
		return nil, err
	}
	if len(s.Template.pricing.Nodes) > 0 {
		defaults = []v1alpha1.AttuneDefaults{{ObjectMeta: metav1.ObjectMeta{Name: "--set"}, Spec: v1alpha1.DefaultsSpec{CostPricing: s.Template.pricing}}}
	}
	var invalid settings.Errors
	if book.CostPricing, _, invalid = settings.ResolveNodePrices(defaults); len(invalid) > 0 {
		return nil, session.Problemf("the prices are invalid: %w", invalid).Fixf("Correct the value, or override the list with --set.")
	}
	return book, nil
}

// ClusterSettings resolves the template over the cluster's defaults alone.
func (s *Survey) ClusterSettings(ctx context.Context) (*settings.Settings, error) {
	policy := s.Template.PolicyFor(&workload.Workload{Kind: v1alpha1.KindDeployment, ObjectMeta: metav1.ObjectMeta{Namespace: s.Cluster.Namespace, Name: "scan"}})
	inputs, _ := s.Gatherer.Inputs(ctx, policy) // PriceBook reports the error
	inputs.NamespaceDefaults = nil
	return settings.Resolve(inputs)
}
