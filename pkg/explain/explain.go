package explain

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Report is the report of `explain`.
type Report struct {
	// Reproduced is true only if every receipt in the report replayed.
	Reproduced bool `json:"reproduced"`
	// Policy is absent if it is gone, or may not be read.
	Policy    *Policy    `json:"policy,omitempty"`
	Workloads []Workload `json:"workloads"`
	// Pod is set if a pod was named.
	Pod *Pod `json:"pod,omitempty"`
	// Agent is the one with the latest heartbeat, if that may be read.
	Agent *Agent `json:"agent,omitempty"`
	// Skipped lists what could not be read.
	Skipped []string `json:"skipped,omitempty"`
	// WhatIf is set under --set and -f. The policy and the workloads are then as
	// they would be, and each workload's Today is as it is.
	WhatIf *WhatIf `json:"whatIf,omitempty"`
	// Preview is set then too. For an edit that is not of one policy, it is the whole report.
	Preview *Preview `json:"preview,omitempty"`
}

// Policy is a policy with its settings.
type Policy struct {
	PolicyStatus `json:",inline"`

	Settings []Setting `json:"settings"`
	// Excluded lists every container name that is left alone.
	Excluded []string `json:"excluded,omitempty"`
	// Problems are invalid settings, and Warnings those that have no effect.
	Problems       []string                 `json:"problems,omitempty"`
	Warnings       []string                 `json:"warnings,omitempty"`
	WorkloadErrors []v1alpha1.WorkloadError `json:"workloadErrors,omitempty"`
	// Conditions holds the agent's conditions on the policy.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// GitOpsPR is the policy's latest pull request.
	GitOpsPR *v1alpha1.GitOpsPRStatus `json:"gitopsPR,omitempty"`
}

// Setting is one value in effect.
type Setting struct {
	// Container is the containerPolicies entry that holds it, if one does.
	Container string `json:"container,omitempty"`
	Field     string `json:"field"`
	Value     string `json:"value"`
	// Origin is the policy, a profile, a defaults object, or "built-in".
	Origin string `json:"origin"`
}

// WhatIf says how a preview's settings differ from today's.
type WhatIf struct {
	// New is set for a policy that the cluster does not have.
	New      bool            `json:"new,omitempty"`
	Settings []SettingChange `json:"settings"`
}

// SettingChange is a setting that a preview changes. Either value may be empty.
type SettingChange struct {
	Setting `json:",inline"`

	Today string `json:"today"`
}

// Workload is all that is known of one workload's size.
type Workload struct {
	Recommendation `json:",inline"`

	// Recent is absent in a preview. Under --change it holds that change.
	Recent *Recent `json:"recent,omitempty"`
	// Outlook is absent under --change.
	Outlook *Outlook `json:"outlook,omitempty"`
	// Replay is absent where no stored receipt is shown.
	Replay  *Replay           `json:"replay,omitempty"`
	Receipt *v1alpha1.Receipt `json:"receipt,omitempty"`
	Notes   []Note            `json:"notes,omitempty"`
	State   v1alpha1.State    `json:"state,omitzero"`
	// Watch is present while a container has less than its original size.
	Watch *v1alpha1.Watch `json:"watch,omitempty"`
	// Realized covers the last 30 days. It is set in a report on one workload that has an entry in the ledger.
	Realized *RealizedAmounts `json:"realized,omitempty"`
	// EditAt is the object at the top of the owner chain, as Kind/name, if the
	// workload has an owner.
	EditAt string `json:"editAt,omitempty"`
	// Outweighed lists the other policies that select the workload, and so do nothing to it.
	Outweighed []string `json:"outweighed,omitempty"`
	// Change is the past change that --change asked for. Receipt is then its.
	Change *v1alpha1.HistoryEntry `json:"change,omitempty"`
	Today  *Today                 `json:"today,omitempty"`
	Live   *Live                  `json:"live,omitempty"`
}

// Recent is what last happened to a workload.
type Recent struct {
	// Change is the last change, and Origin the earlier one that it carries on. Either may be absent.
	Change *Change `json:"change,omitempty"`
	Origin *Change `json:"origin,omitempty"`
	// Events holds those since the change began, and the holds that last, oldest first.
	Events []Event `json:"events,omitempty"`
}

// Outlook is what happens next, or what stands in the way.
type Outlook struct {
	// Recomputed is true if the agent's rules were run on the cluster as it is now.
	// Otherwise this is what the agent last stored.
	Recomputed bool `json:"recomputed"`
	// From and To are the change under way, or else the next one.
	From v1alpha1.Sizes `json:"from,omitempty"`
	To   v1alpha1.Sizes `json:"to,omitempty"`
	// Why is the cause of the next change. It is empty for one under way.
	Why string `json:"why,omitempty"`
	// Due counts the pods that the rules would resize at this moment.
	Due int `json:"due,omitempty"`
	// Until is when the last of the waits ends, if all of them have an end.
	Until    *metav1.Time              `json:"until,omitempty"`
	Pods     v1alpha1.PodCounts        `json:"pods"`
	Verdicts []v1alpha1.VerdictSummary `json:"verdicts"`
}

// Replay is the result of computing a stored receipt again.
type Replay struct {
	Reproduced bool  `json:"reproduced"`
	Algorithm  int32 `json:"algorithm"`
	// Problems says why it was not reproduced.
	Problems []string `json:"problems,omitempty"`
}

// Note is a remark on a workload, a container, or one of its resources.
type Note struct {
	Container string              `json:"container,omitempty"`
	Resource  corev1.ResourceName `json:"resource,omitempty"`
	Reason    v1alpha1.Reason     `json:"reason"`
	Warning   bool                `json:"warning,omitempty"`
	Message   string              `json:"message"`
}

// Today is the agent's result, to set beside a preview.
type Today struct {
	Recommendation `json:",inline"`

	Receipt *v1alpha1.Receipt `json:"receipt,omitempty"`
}

// Live is what the backend says now.
type Live struct {
	Measurement v1alpha1.Measurement `json:"measurement"`
	// Differences lists where the receipt's own range, queried again, departs from
	// the receipt. Compared is false if there was no such query.
	Compared    bool     `json:"compared"`
	Differences []string `json:"differences,omitempty"`
	// Containers is the recommendation from the samples up to now.
	Containers []v1alpha1.ContainerSizes `json:"containers,omitempty"`
	Series     []Series                  `json:"series,omitempty"`
	// Changes lists the past changes within the series' range.
	Changes []v1alpha1.HistoryEntry `json:"changes,omitempty"`
}

// Series is one container's usage of a resource.
type Series struct {
	Container   string              `json:"container"`
	Resource    corev1.ResourceName `json:"resource"`
	Start       metav1.Time         `json:"start"`
	StepSeconds int64               `json:"stepSeconds"`
	// Values has an amount for each step, or -1 where there is no sample.
	Values []int64 `json:"values"`
	// Hours has that Percentile for each hour of the day in UTC, or -1.
	Hours      [24]int64 `json:"hours"`
	Percentile int32     `json:"percentile"`
}
