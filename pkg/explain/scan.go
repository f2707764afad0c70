package explain

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Scan is the report of `scan`.
type Scan struct {
	At metav1.Time `json:"at"`
	// Sources lists the backends that gave samples.
	Sources []ScanSource `json:"sources"`
	// Workloads is in the order of --sort-by, and cut at --top.
	Workloads []ScannedWorkload `json:"workloads"`
	// Groups is set by --by, with the largest waste first. --top does not cut it.
	Groups []ScanGroup `json:"groups,omitzero"`
	// Total sums the savings of every scanned workload, and Waste their waste.
	Total Total                    `json:"total"`
	Waste v1alpha1.WorkloadSavings `json:"waste"`
	// Held adds up what the gates keep out of Total, with the largest saving first.
	Held []HeldTotal `json:"held"`
	// Coverage is absent if the pods may not be read, or only some workloads were asked for.
	Coverage *Coverage `json:"coverage,omitempty"`
	// AtRisk counts the scanned workloads that have a risk.
	AtRisk int `json:"atRisk"`
	// Skipped lists what could not be read, or has opted out.
	Skipped []string `json:"skipped,omitempty"`
}

// ScanGroup holds a group's share of a scan's totals.
type ScanGroup struct {
	SavingsGroup `json:",inline"`

	Waste  v1alpha1.WorkloadSavings `json:"waste"`
	AtRisk int                      `json:"atRisk"`
}

// ScanSource is a backend, and how far back it was asked.
type ScanSource struct {
	Backend       string `json:"backend"`
	Address       string `json:"address,omitempty"`
	WindowSeconds int64  `json:"windowSeconds"`
	// Discovery is set when the server was found rather than named.
	Discovery v1alpha1.Discovery `json:"discovery,omitzero"`
}

// ScannedWorkload is what a new policy would recommend. Its Policy names the one
// that selects the workload today, if any; that policy's settings are not used.
type ScannedWorkload struct {
	Recommendation `json:",inline"`

	// Group is the name of its group, under --by.
	Group string `json:"group,omitempty"`
	// Waste is Savings at the targets, where Savings is at the suggested sizes.
	// They differ mainly by the memory that allowDecrease keeps.
	Waste v1alpha1.WorkloadSavings `json:"waste"`
	// Risks has the gravest first.
	Risks []Risk `json:"risks,omitempty"`
	// Notes says why a size is not what usage alone would give.
	Notes []Note `json:"notes,omitempty"`
	// Receipt holds the usage and each step from it to a target.
	Receipt *v1alpha1.Receipt `json:"receipt,omitempty"`
}

// RiskReason is a way in which a container has too little.
type RiskReason string

// The risks, the gravest first.
const (
	RiskOOMKilled          RiskReason = "OOMKilled"
	RiskMemoryNearLimit    RiskReason = "MemoryNearLimit"
	RiskThrottled          RiskReason = "Throttled"
	RiskCPUNearLimit       RiskReason = "CPUNearLimit"
	RiskMemoryAboveRequest RiskReason = "MemoryAboveRequest"
	RiskCPUAboveRequest    RiskReason = "CPUAboveRequest"
	RiskNoMemoryRequest    RiskReason = "NoMemoryRequest"
	RiskNoCPURequest       RiskReason = "NoCPURequest"
)

// Risk is one container's shortage of one resource.
type Risk struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	Reason    RiskReason          `json:"reason"`
	// Ratio orders the risks of one reason: usage over the request or limit, or
	// the share of periods that were throttled.
	Ratio   int64  `json:"ratio,omitempty"`
	Message string `json:"message"`
}
