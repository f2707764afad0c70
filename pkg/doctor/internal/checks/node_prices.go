package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// nodePrices finds the nodes that costPricing.nodes leaves out, and the entry that may be meant for them.
func nodePrices(ctx context.Context, v *view.View) (check.Outcome, error) {
	// The defaults check reports what cannot be read, and invalid prices.
	defaults, _ := v.Defaults(ctx)
	prices, origin, _ := settings.ResolveNodePrices(defaults.ClusterDefaults)
	if len(prices) == 0 {
		return check.Fine("no node price is set in the defaults"), nil
	}
	nodes, err := view.List(ctx, v, &corev1.NodeList{}, view.Everywhere)
	unpriced, unused := map[settings.NodeType]int{}, maps.Clone(prices)
	for i := range nodes.Items {
		kind := nodeprice.TypeOf(&nodes.Items[i])
		if entry, found := nodeprice.Match(prices, kind); found {
			delete(unused, entry)
		} else if !packing.BilledByPod(&nodes.Items[i]) {
			unpriced[kind]++
		}
	}
	var spare []string
	for entry := range unused {
		spare = append(spare, entry.InstanceType)
	}
	slices.Sort(spare)
	outcome, object := check.Fine("every node has a price in the defaults"), check.Object{Kind: "AttuneDefaults", Name: origin.Name}
	for _, kind := range slices.SortedFunc(maps.Keys(unpriced), func(a, b settings.NodeType) int { return strings.Compare(a.String(), b.String()) }) {
		finding := check.Finding{
			Object: object, Cause: fmt.Sprintf("costPricing.nodes has no price for %s of type %s", text.Plural(unpriced[kind], "node"), kind),
			Fix: "add their price", Commands: on("edit", object),
		}
		if nearest, found := text.Nearest(kind.InstanceType, spare); kind.InstanceType == "" {
			finding.Cause = fmt.Sprintf("costPricing.nodes cannot price %s without the label %s", text.Plural(unpriced[kind], "node"), corev1.LabelInstanceTypeStable)
			finding.Fix, finding.Commands = "label them with a type that it names", nil
		} else if found {
			finding.Fix += fmt.Sprintf(", or correct the entry for %q, which prices no node", nearest)
		}
		outcome.Add(finding)
	}
	return outcome, err
}
