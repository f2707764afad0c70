// Package nodeprice says what a node costs, from the prices that a user has. It holds no provider's own.
package nodeprice

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
)

// Source is where a price came from.
type Source string

// The sources, in the order in which they are asked.
const (
	SourceFile          Source = "PricesFile"
	SourceCostPricing   Source = "CostPricing"
	SourceOpenCost      Source = "OpenCost"
	SourcePerCoreAndGiB Source = "PerCoreAndGiB"
)

// Book holds all the prices that are known.
type Book struct {
	File, CostPricing settings.NodePrices
	// OpenCost is by node name, in dollars per hour.
	OpenCost map[string]size.Ratio
	Units    settings.Prices
}

// Price is what one node costs.
type Price struct {
	MonthlyMicros int64
	Source        Source
	// Doubtful is set for a spot node whose price was not given for spot nodes, and so is likely too high.
	Doubtful bool
}

// Of takes the first source that knows the node.
func (b *Book) Of(node *corev1.Node) Price {
	kind := TypeOf(node)
	spot := kind.CapacityType == settings.CapacitySpot
	for i, prices := range []settings.NodePrices{b.File, b.CostPricing} {
		if key, found := Match(prices, kind); found {
			return Price{int64(prices[key]) * settings.HoursPerMonth, []Source{SourceFile, SourceCostPricing}[i], spot && key != kind}
		}
	}
	if perHour, found := b.OpenCost[node.Name]; found {
		return Price{MonthlyMicros: int64(perHour) * settings.HoursPerMonth, Source: SourceOpenCost}
	}
	price := Price{Source: SourcePerCoreAndGiB, Doubtful: spot}
	for _, r := range size.Resources {
		// What the kubelet keeps for itself is paid for too.
		price.MonthlyMicros += b.Units.MonthlyMicros(r, max(size.In(node.Status.Capacity, r), size.In(node.Status.Allocatable, r)))
	}
	return price
}

// Match returns the entry that prices a type of node.
func Match(prices settings.NodePrices, kind settings.NodeType) (key settings.NodeType, found bool) {
	if _, found = prices[kind]; !found {
		kind.CapacityType = ""
		_, found = prices[kind]
	}
	return kind, found
}

// InstanceType returns a node's instance type as its label spells it, or "".
func InstanceType(node *corev1.Node) string {
	return cmp.Or(node.Labels[corev1.LabelInstanceTypeStable], node.Labels[corev1.LabelInstanceType])
}

// capacityLabels hold a capacity type, as Karpenter, EKS and AKS set them.
var capacityLabels = []string{
	"karpenter.sh/capacity-type", "eks.amazonaws.com/capacityType", "kubernetes.azure.com/priority", "kubernetes.azure.com/scalesetpriority",
}

// TypeOf takes a node to be on demand unless its labels say otherwise.
func TypeOf(node *corev1.Node) settings.NodeType {
	kind := settings.NodeType{InstanceType: strings.ToLower(InstanceType(node))}
	if workload.IsTrue(node.Labels["cloud.google.com/gke-spot"]) || workload.IsTrue(node.Labels["cloud.google.com/gke-preemptible"]) {
		kind.CapacityType = settings.CapacitySpot
	}
	for _, label := range capacityLabels {
		capacity, _ := settings.ParseCapacityType(node.Labels[label])
		kind.CapacityType = cmp.Or(kind.CapacityType, capacity)
	}
	kind.CapacityType = cmp.Or(kind.CapacityType, settings.CapacityOnDemand)
	return kind
}
