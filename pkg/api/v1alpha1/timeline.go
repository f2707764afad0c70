package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Timeline is what happened around a workload's changes, and what the next one's cause is found from.
type Timeline struct {
	// Events lists the last 20 holds and the last 40 other events, oldest first.
	// +optional
	Events []TimelineEvent `json:"events,omitempty"`
	// Settings holds the type, and each value that someone has set, as last seen.
	// +optional
	Settings []SettingValue `json:"settings,omitempty"`
	// Basis is the receipt from before the first change was called for, until that change opens.
	// +optional
	Basis *Receipt `json:"basis,omitempty"`
}

// SettingValue is one setting in effect.
type SettingValue struct {
	// Container is the containerPolicies entry that holds it, if one does.
	// +optional
	Container string `json:"container,omitempty"`
	Field     string `json:"field"`
	// +optional
	Value string `json:"value,omitempty"`
	// Digest stands for a value that is long, or that describes an outside service.
	// +optional
	Digest string `json:"digest,omitempty"`
}

// EventKind says what a row of the timeline is.
type EventKind string

// The kinds of event.
const (
	EventRevert       EventKind = "Revert"
	EventKill         EventKind = "Kill"
	EventHold         EventKind = "Hold"
	EventResume       EventKind = "Resume"
	EventSettingEdit  EventKind = "SettingEdit"
	EventTemplateEdit EventKind = "TemplateEdit"
	EventPodEdit      EventKind = "PodEdit"
)

// TimelineEvent is something other than a change that happened to a workload.
type TimelineEvent struct {
	// ID is the number of the change that it concerns or, if none, that it came after.
	ID int64 `json:"id"`
	// Part tells apart the rows that share an ID.
	Part int32       `json:"part"`
	At   metav1.Time `json:"at"`
	Type EventKind   `json:"type"`
	// EndedAt is the end of a hold, or the last of several kills or edits.
	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// Repeats counts the times that it came again soon after.
	// +optional
	Repeats int32 `json:"repeats,omitempty"`
	// +optional
	From Sizes `json:"from,omitempty"`
	// +optional
	To Sizes `json:"to,omitempty"`
	// +optional
	Factors []Factor `json:"factors,omitempty"`
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// PodNames names up to three.
	// +optional
	PodNames []string `json:"podNames,omitempty"`
}

// Input is a kind of thing that can cause a change or an event.
type Input string

// The inputs that differ between two receipts.
const (
	// InputSetting is the setting Name, as Origin has it and Manager wrote it.
	InputSetting Input = "Setting"
	// InputUsage is the usage, of which Name is the figure that moved.
	InputUsage Input = "Usage"
	// InputHistory is the time that the usage covers.
	InputHistory Input = "History"
	// InputHold is the receipt's hold Name. To is empty if it has ended.
	InputHold     Input = "Hold"
	InputOOMFloor Input = "OOMFloor"
	// InputOriginal is the original request, or that from which the agent raised it.
	InputOriginal Input = "Original"
	// InputAlgorithm is an upgrade of the agent.
	InputAlgorithm Input = "Algorithm"
)

// The other inputs.
const (
	// InputStep is one of the steps to the target To, of which Change was the first.
	InputStep Input = "Step"
	// InputGap is a request that differs from the target To, for the usage Name of From.
	InputGap Input = "Gap"
	// InputRetry is another try of Change.
	InputRetry Input = "Retry"
	// InputFollows is the size of Change, carried to another place.
	InputFollows Input = "Follows"
	// InputReplicas is pods whose sizes differ.
	InputReplicas Input = "Replicas"
	// InputOutgrown is usage of To, above the lowered request From.
	InputOutgrown Input = "Outgrown"
	// InputHPA is an HPA that came to count a lowered request.
	InputHPA Input = "HPA"
	// InputAdjustment is the adjustment Name.
	InputAdjustment Input = "Adjustment"
	// InputVerdict is the verdict Name, on Origin.
	InputVerdict Input = "Verdict"
	// InputLifted is the end of the verdict Name.
	InputLifted Input = "Lifted"
	// InputHarm is the harm Name, in Pod.
	InputHarm Input = "Harm"
	// InputTemplateEdit and InputPodEdit are sizes that Manager wrote.
	InputTemplateEdit Input = "TemplateEdit"
	InputPodEdit      Input = "PodEdit"
)

// Factor is one part of a cause. Its Input says which fields it has.
type Factor struct {
	Input Input `json:"input"`
	// Container and Resource say which request it moved, if only one.
	// +optional
	Container string `json:"container,omitempty"`
	// +optional
	Resource corev1.ResourceName `json:"resource,omitempty"`
	// +optional
	Name string `json:"name,omitempty"`
	// From and To are the old and the new value, as people write them.
	// +optional
	From string `json:"from,omitempty"`
	// +optional
	To string `json:"to,omitempty"`
	// Origin is an object as Kind/name, a runtime profile, or "built-in".
	// +optional
	Origin string `json:"origin,omitempty"`
	// Manager is a field manager.
	// +optional
	Manager string `json:"manager,omitempty"`
	// SharePercent is its part in the move, where several inputs had one. It is
	// negative for one that pulled the other way.
	// +optional
	SharePercent int32 `json:"sharePercent,omitempty"`
	// +optional
	Step int32 `json:"step,omitempty"`
	// +optional
	Steps int32 `json:"steps,omitempty"`
	// +optional
	Change int64 `json:"change,omitempty"`
	// +optional
	Pod string `json:"pod,omitempty"`
	// +optional
	Detail string `json:"detail,omitempty"`
}
