package explain

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Preview is what --set and -f would do to all the workloads that they reach.
type Preview struct {
	Settings []PreviewedSetting `json:"settings"`
	// Workloads holds those that would fare differently, the riskiest first. Unchanged counts the rest.
	Workloads []PreviewedWorkload `json:"workloads"`
	Unchanged int                 `json:"unchanged"`
	// Before and After total the suggested sizes, today and under the edit.
	Before Total `json:"before"`
	After  Total `json:"after"`
	// MonthlyCostChangeMicros is above zero if the edit costs money.
	MonthlyCostChangeMicros int64 `json:"monthlyCostChangeMicros"`
	// Held adds up what the gates would hold.
	Held []HeldTotal `json:"held"`
	// Queried counts the workloads whose stored evidence did not serve.
	Queried int      `json:"queried"`
	Skipped []string `json:"skipped,omitempty"`
}

// PreviewedSetting is a setting that changes, with the number of workloads for which it does.
type PreviewedSetting struct {
	SettingChange `json:",inline"`

	Workloads int `json:"workloads"`
}

// PreviewedWorkload is one workload, today and under the edit. Its Policy is empty if it would have none.
type PreviewedWorkload struct {
	Subject `json:",inline"`

	PolicyBefore string              `json:"policyBefore"`
	ModeBefore   v1alpha1.UpdateType `json:"modeBefore,omitempty"`
	ModeAfter    v1alpha1.UpdateType `json:"modeAfter,omitempty"`
	// Risk is absent if nothing would be lowered.
	Risk                    *PreviewRisk         `json:"risk,omitempty"`
	Containers              []PreviewedContainer `json:"containers"`
	MonthlyCostChangeMicros int64                `json:"monthlyCostChangeMicros"`
}

// PreviewedContainer has what the pods have now, and the suggested sizes, limits included.
type PreviewedContainer struct {
	Name    string        `json:"name"`
	Current v1alpha1.Size `json:"current"`
	// Before and After have what a gate holds too, which HeldBefore and Held then list.
	Before     v1alpha1.Size       `json:"before"`
	After      v1alpha1.Size       `json:"after"`
	HeldBefore []v1alpha1.HeldSize `json:"heldBefore,omitempty"`
	Held       []v1alpha1.HeldSize `json:"held,omitempty"`
	// Next is the first step that running pods would get, where the policy resizes them.
	Next *v1alpha1.Size `json:"next,omitempty"`
}

// PreviewRisk is the cut that leaves the least room.
type PreviewRisk struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	// Limit is set for a limit, and not for a request.
	Limit bool `json:"limit,omitempty"`
	// Ratio is usage over the new value: the peak, or for a CPU request the p95.
	Ratio   int64  `json:"ratio"`
	Message string `json:"message"`
}
