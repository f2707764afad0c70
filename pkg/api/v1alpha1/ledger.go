package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// AttuneLedger is one page of a namespace's ledger: what the agent's sizes have freed
// and added, by workload and day. Only the agent writes it. Read it with
// `kubectl attune savings --since 30d`.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Observed",type=date,JSONPath=`.spec.observedAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AttuneLedger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec LedgerPage `json:"spec"`
}

// AttuneLedgerList is a list of pages.
// +kubebuilder:object:root=true
type AttuneLedgerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AttuneLedger `json:"items"`
}

// AttuneLedgerArchive is the copy of an AttuneLedger that outlives its namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Namespace",type=string,JSONPath=`.spec.namespace`
// +kubebuilder:printcolumn:name="Deleted",type=boolean,JSONPath=`.spec.namespaceDeleted`
// +kubebuilder:printcolumn:name="Observed",type=date,JSONPath=`.spec.observedAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AttuneLedgerArchive struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec LedgerPage `json:"spec"`
}

// AttuneLedgerArchiveList is a list of archived pages.
// +kubebuilder:object:root=true
type AttuneLedgerArchiveList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AttuneLedgerArchive `json:"items"`
}

// The labels of an AttuneLedgerArchive.
const (
	// LabelLedgerNamespace names the namespace whose page it is.
	LabelLedgerNamespace = "attune.io/ledger-namespace"
	// LabelLedgerClosed holds the date of the last write to the page of a deleted namespace.
	LabelLedgerClosed = "attune.io/ledger-closed"
)

// LedgerPage holds all 13 months of some workloads, so that no write spans two objects.
// ---
// It has one writer, so managedFields need not list its fields.
// +structType=atomic
type LedgerPage struct {
	// Format is the version of this layout.
	Format int32 `json:"format"`
	// Namespace is empty on the page that takes over the oldest deleted namespaces.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// NamespaceUID keeps a new namespace from inheriting the ledger of a deleted namesake.
	// +optional
	NamespaceUID types.UID `json:"namespaceUID,omitempty"`
	// +optional
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// +optional
	NamespaceDeleted bool `json:"namespaceDeleted,omitempty"`
	// Number tells a namespace's pages apart.
	Number int32 `json:"number"`
	// Revision rises with each change of the entries. Of two copies, the higher counts.
	Revision int64 `json:"revision"`
	// ObservedAt is when the agent last found all the namespace's rates to hold.
	ObservedAt metav1.Time `json:"observedAt"`
	// Gaps lists the periods in which the agent was down, and the amounts are estimated.
	// +optional
	Gaps []Period `json:"gaps,omitempty"`
	// WeeklyBefore is the day before which amounts are kept by the week, to save space.
	// +optional
	WeeklyBefore *metav1.Time `json:"weeklyBefore,omitempty"`
	// MonthlyBefore is the day before which they are kept by the month.
	// +optional
	MonthlyBefore *metav1.Time `json:"monthlyBefore,omitempty"`
	// Absorbed lists the archives that this page now stands for, and that may not be deleted yet.
	// +optional
	Absorbed []types.UID `json:"absorbed,omitempty"`
	// +optional
	Entries []LedgerEntry `json:"entries,omitempty"`
}

// Period is a stretch of time.
type Period struct {
	From metav1.Time `json:"from"`
	To   metav1.Time `json:"to"`
}

// LedgerEntry holds a workload's amounts up to Since, and its rate from then on.
type LedgerEntry struct {
	// Record names the AttuneWorkload. Record, Kind and Name are empty where Merged is set.
	// +optional
	Record string `json:"record,omitempty"`
	// +optional
	Kind WorkloadKind `json:"kind,omitempty"`
	// +optional
	Name string `json:"name,omitempty"`
	// Namespace is set only on a page that has none.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Policy and Labels are the last that the workload had.
	// +optional
	Policy string `json:"policy,omitempty"`
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Merged counts the deleted workloads that share this entry, to save space.
	// +optional
	Merged int64 `json:"merged,omitempty"`
	// Ended is set once the record is gone.
	// +optional
	Ended bool `json:"ended,omitempty"`
	// Rate is what the running pods have less, and more, than their original size.
	// +optional
	Rate LedgerRates `json:"rate,omitzero"`
	// Since is when the rate last changed.
	Since metav1.Time `json:"since"`
	// Start is when the amounts begin.
	Start metav1.Time `json:"start"`
	// Days holds the length of each span, from Start's day in UTC.
	// +optional
	Days []int64 `json:"days,omitempty"`
	// +optional
	Freed LedgerAmounts `json:"freed,omitzero"`
	// +optional
	Added LedgerAmounts `json:"added,omitzero"`
}

// LedgerRates sums the pods that have less apart from those that have more.
type LedgerRates struct {
	// +optional
	Freed LedgerRate `json:"freed,omitzero"`
	// +optional
	Added LedgerRate `json:"added,omitzero"`
}

// LedgerRate is an amount of requests, with its price.
type LedgerRate struct {
	// +optional
	CPU Millicores `json:"cpu,omitempty"`
	// +optional
	Memory Bytes `json:"memory,omitempty"`
	// MonthlyMicros is in millionths of a dollar, for 730 hours.
	// +optional
	MonthlyMicros int64 `json:"monthlyMicros,omitempty"`
}

// LedgerAmounts holds a total for each span of days. A list of zeros is left out.
type LedgerAmounts struct {
	// +optional
	MillicoreSeconds []int64 `json:"millicoreSeconds,omitempty"`
	// +optional
	MebibyteSeconds []int64 `json:"mebibyteSeconds,omitempty"`
	// +optional
	Micros []int64 `json:"micros,omitempty"`
}
