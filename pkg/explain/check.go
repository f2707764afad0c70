package explain

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Check is the report of `check`.
type Check struct {
	At metav1.Time `json:"at"`
	// Findings has the gravest first, and otherwise the order of the files.
	Findings []Finding `json:"findings"`
	// Workloads is in the order of the files.
	Workloads []CheckedWorkload `json:"workloads"`
	// MonthlyCostChangeMicros is the files' cost less the cluster's, over all workloads.
	MonthlyCostChangeMicros int64 `json:"monthlyCostChangeMicros"`
	// Skipped lists what could not be read, or has opted out.
	Skipped []string `json:"skipped,omitempty"`
}

// Manifest names a workload, and a place in the files.
type Manifest struct {
	Namespace string                `json:"namespace"`
	Kind      v1alpha1.WorkloadKind `json:"kind"`
	Name      string                `json:"name"`
	// File is - for standard input.
	File string `json:"file"`
	Line int    `json:"line"`
}

// Finding is one thing that a reviewer should know. Its place is that of the value to edit.
type Finding struct {
	Reason string `json:"reason"`
	// Severity is error, warning or note.
	Severity string `json:"severity"`

	Manifest `json:",inline"`

	// Container is empty for a finding on the whole pod.
	Container string `json:"container,omitempty"`
	Message   string `json:"message"`
	Fix       string `json:"fix,omitempty"`
}

// CheckedWorkload is a workload of the files, beside the one in the cluster.
type CheckedWorkload struct {
	Manifest `json:",inline"`

	// New is set for one that the cluster does not have.
	New      bool  `json:"new,omitempty"`
	Replicas int32 `json:"replicas"`
	// The costs are those of the requests. A Job or a CronJob has none.
	MonthlyCostBeforeMicros int64 `json:"monthlyCostBeforeMicros"`
	MonthlyCostAfterMicros  int64 `json:"monthlyCostAfterMicros"`
}
