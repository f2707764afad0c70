package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Method is how a change reached a workload.
type Method string

// The methods.
const (
	MethodInPlace             Method = "InPlace"
	MethodEviction            Method = "Eviction"
	MethodSurge               Method = "Surge"
	MethodTemplatePersistence Method = "TemplatePersistence"
	MethodAdmission           Method = "Admission"
	MethodHPATarget           Method = "HPATarget"
)

// HistoryEntry is one change to a workload.
type HistoryEntry struct {
	ID     int64       `json:"id"`
	At     metav1.Time `json:"at"`
	Cause  ChangeCause `json:"cause"`
	Method Method      `json:"method"`
	// +optional
	From Sizes `json:"from,omitempty"`
	// +optional
	To Sizes `json:"to,omitempty"`
	// HPA is set, in place of From and To, where a utilization target moved.
	// +optional
	HPA    *HPAMove `json:"hpa,omitempty"`
	Result Result   `json:"result"`
	// Reason qualifies the result: oomkill, infeasible, superseded and so on.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Pods counts the pods that got the new size.
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// EndedAt is absent while the change is under way.
	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// Part tells apart the rows that share an ID. A change's first row has none.
	// +optional
	Part int32 `json:"part,omitempty"`
	// FirstAt is set where pods got the size at different times. At is then the latest.
	// +optional
	FirstAt *metav1.Time `json:"firstAt,omitempty"`
	// PodNames names up to three of the pods.
	// +optional
	PodNames []string `json:"podNames,omitempty"`
	// Factors say what moved the size.
	// +optional
	Factors []Factor `json:"factors,omitempty"`
}

// PastReceipt is the receipt behind a change.
type PastReceipt struct {
	Change  int64   `json:"change"`
	Receipt Receipt `json:"receipt"`
	// Factors wait here for the change's row, which comes when a pod has the size.
	// +optional
	Factors []Factor `json:"factors,omitempty"`
}
