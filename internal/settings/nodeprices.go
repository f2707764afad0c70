package settings

import (
	"fmt"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// CapacityType is the way in which a node was bought. In a price, the empty one stands for any.
type CapacityType string

// The capacity types, as Karpenter spells them.
const (
	CapacityOnDemand CapacityType = "on-demand"
	CapacitySpot     CapacityType = "spot"
	CapacityReserved CapacityType = "reserved"
)

// ParseCapacityType takes each provider's spelling.
func ParseCapacityType(written string) (_ CapacityType, known bool) {
	capacity, known := map[string]CapacityType{
		"": "", "ondemand": CapacityOnDemand, "regular": CapacityOnDemand, "standard": CapacityOnDemand,
		"spot": CapacitySpot, "preemptible": CapacitySpot, "reserved": CapacityReserved, "capacityblock": CapacityReserved,
	}[strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(written))]
	return capacity, known
}

// NodeType is what a price is for. InstanceType is in lower case.
type NodeType struct {
	InstanceType string
	CapacityType CapacityType
}

func (t NodeType) String() string {
	return strings.TrimSpace(t.InstanceType + " " + string(t.CapacityType))
}

// NodePrices holds dollars per hour.
type NodePrices map[NodeType]size.Ratio

// MaxNodePrice is above what any node costs for an hour. It catches a price for a month.
const MaxNodePrice = 999 * size.One

// ResolveNodePrices reads costPricing.nodes from the cluster's defaults. The prices are no
// part of Settings: no size depends on them, so a fault in them stops no policy.
func ResolveNodePrices(defaults []v1alpha1.AttuneDefaults) (NodePrices, Origin, Errors) {
	run := &resolver{}
	prices, origin := run.nodePrices(Inputs{ClusterDefaults: defaults})
	return prices, origin, run.errors
}

func (run *resolver) nodePrices(in Inputs) (NodePrices, Origin) {
	entries, list := pick(layersOf(run, in), "costPricing.nodes", func(d *spec) []v1alpha1.NodePrice { return d.CostPricing.Nodes },
		func(entries []v1alpha1.NodePrice) string { return formatSwitch(len(entries) > 0) })
	if list.text = ""; list.origin.Layer == LayerNamespaceDefaults {
		list.reject("belongs in an AttuneDefaults, since a node is in no namespace", "")
	}
	prices := NodePrices{}
	for i, entry := range entries {
		field := func(name, text string) setting {
			return setting{run: run, field: fmt.Sprintf("%s[%d].%s", list.field, i, name), text: strings.TrimSpace(text), origin: list.origin}
		}
		instance := field("instanceType", entry.InstanceType).require(list.origin, "m6i.4xlarge")
		capacity, known := ParseCapacityType(entry.CapacityType)
		if !known {
			field("capacityType", entry.CapacityType).reject("must be one of on-demand, spot, reserved", "spot")
		}
		key := NodeType{strings.ToLower(instance.text), capacity}
		price := field("perHour", string(entry.PerHour)).require(list.origin, `"0.768"`).ratio(0, MaxNodePrice, "0.768")
		if earlier, twice := prices[key]; twice && earlier != price {
			instance.reject("has another price earlier in the list", "")
		}
		prices[key] = price
	}
	return prices, list.origin
}
