package explain

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RealizedAmount is requests over time, and their price.
type RealizedAmount struct {
	CPUCoreHours   float64 `json:"cpuCoreHours"`
	MemoryGiBHours float64 `json:"memoryGiBHours"`
	// Micros is in millionths of a dollar, at the prices of the time.
	Micros int64 `json:"micros"`
}

// RealizedAmounts is what running pods had less than their original size, after what they had more.
type RealizedAmounts struct {
	RealizedAmount `json:",inline"`

	Freed RealizedAmount `json:"freed"`
	Added RealizedAmount `json:"added"`
	// Estimated is set if the agent was down for some of the time.
	Estimated bool `json:"estimated,omitempty"`
}

// Realized is what the ledger holds for a period.
type Realized struct {
	RealizedAmounts `json:",inline"`

	// Days leaves out the days with no amount.
	Days []RealizedDay `json:"days,omitempty"`
}

// RealizedDay is one day in UTC, or as much of it as is in the period.
type RealizedDay struct {
	// Date is as in 2026-03-01.
	Date            string `json:"date"`
	RealizedAmounts `json:",inline"`
}

// Period is the time that --since covers.
type Period struct {
	// Since is at most 13 months before Until.
	Since metav1.Time `json:"since"`
	Until metav1.Time `json:"until"`
	// Gaps lists when the agent was down. Each begins at its last write, up to an hour before it stopped.
	Gaps []Gap `json:"gaps,omitempty"`
	// EvenedBefore is set if some days before it show the mean of their week or month.
	EvenedBefore *metav1.Time `json:"evenedBefore,omitempty"`
}

// Gap is a time in which no agent saw some of a cluster's pods.
type Gap struct {
	Context string      `json:"context,omitempty"`
	From    metav1.Time `json:"from"`
	To      metav1.Time `json:"to"`
}
