package explain

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/packing"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Nodes is the report of `nodes`.
type Nodes struct {
	At                    metav1.Time `json:"at"`
	MaxUtilizationPercent float64     `json:"maxUtilizationPercent"`
	NodeSavings           `json:",inline"`

	// AtTargets is what could go if no gate or setting held a size back.
	AtTargets Removal `json:"atTargets"`
	// PriceSource is that of every node, or PriceSourceMixed.
	PriceSource PriceSource `json:"priceSource"`
	Pools       []Pool      `json:"pools"`
	// Changes has the resizes to make first, in order.
	Changes []NodeChange `json:"changes"`
	// Blockers has at least one entry for each node that remains.
	Blockers []NodeBlocker `json:"blockers"`
	// FreesNoNode has the workloads whose waste would leave the bill as it is, the largest first.
	FreesNoNode []StrandedWaste `json:"freesNoNode"`
	// Unplaced names, as NAMESPACE/NAME, the pods that fit on no node at the suggested sizes, even if all remain.
	Unplaced []string `json:"unplaced,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Skipped  []string `json:"skipped,omitempty"`
}

// NodeSavings is what some nodes cost, and which of them could go.
type NodeSavings struct {
	MonthlyCostMicros int64 `json:"monthlyCostMicros"`
	// Removable could go at the suggested sizes, and RemovableToday with no resize. Each is a
	// whole plan: the two must not be joined, nor their savings added.
	Removable                 []string `json:"removable"`
	MonthlySavingsMicros      int64    `json:"monthlySavingsMicros"`
	RemovableToday            []string `json:"removableToday"`
	MonthlySavingsTodayMicros int64    `json:"monthlySavingsTodayMicros"`
}

// Removal counts nodes that could go.
type Removal struct {
	Nodes                int   `json:"nodes"`
	MonthlySavingsMicros int64 `json:"monthlySavingsMicros"`
}

// PriceSource is where a node's price came from.
type PriceSource = nodeprice.Source

// PriceSourceMixed is a report's source when its nodes differ.
const PriceSourceMixed PriceSource = "Mixed"

// Pool is a node pool. Its name is empty for the nodes that have none.
type Pool struct {
	Name        string `json:"name"`
	NodeSavings `json:",inline"`

	Nodes []PoolNode `json:"nodes"`
}

// PoolNode is a node, before and after.
type PoolNode struct {
	Name              string      `json:"name"`
	InstanceType      string      `json:"instanceType,omitempty"`
	CapacityType      string      `json:"capacityType"`
	MonthlyCostMicros int64       `json:"monthlyCostMicros"`
	PriceSource       PriceSource `json:"priceSource,omitempty"`
	Allocatable       NodeLoad    `json:"allocatable"`
	Before            NodeLoad    `json:"before"`
	// After is absent if the node can go. It is from one arrangement that fits; the scheduler will choose its own.
	After *NodeLoad `json:"after,omitempty"`
}

// NodeLoad is what a node's pods request, or may.
type NodeLoad struct {
	CPU    v1alpha1.Millicores `json:"cpu"`
	Memory v1alpha1.Bytes      `json:"memory"`
	Pods   int                 `json:"pods"`
}

// NodeChange is a workload's resize. Its Removal is what can go once it and those before it are made.
type NodeChange struct {
	Subject `json:",inline"`
	Removal `json:",inline"`

	// From and To have the requests that move, by container.
	From v1alpha1.Sizes `json:"from"`
	To   v1alpha1.Sizes `json:"to"`
	// The freed amounts are over all pods, and negative for a raise.
	FreedCPU    int64 `json:"freedCPU"`
	FreedMemory int64 `json:"freedMemory"`
}

// NodeBlocker is one thing that keeps a node.
type NodeBlocker struct {
	Node   string         `json:"node"`
	Pool   string         `json:"pool"`
	Reason packing.Reason `json:"reason"`
	// Namespace and Pod are absent if the cause is the node's own.
	Namespace string `json:"namespace,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Message   string `json:"message"`
}

// StrandedWaste is a workload whose smaller requests would free no node.
type StrandedWaste struct {
	Subject `json:",inline"`

	// MonthlyWasteMicros is the waste that `scan` reports.
	MonthlyWasteMicros int64    `json:"monthlyWasteMicros"`
	Nodes              []string `json:"nodes"`
}
