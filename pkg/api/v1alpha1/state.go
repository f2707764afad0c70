package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// State is what the agent must remember about a workload. Facts about one pod
// are in that pod's annotations.
type State struct {
	// LastID is the number of the newest change.
	// +optional
	LastID int64 `json:"lastID,omitempty"`
	// Template is the template's size when last seen, to notice edits.
	// +optional
	Template Sizes `json:"template,omitempty"`
	// Original is what the workload's owner last gave each container, never counting
	// the agent's own writes.
	// +optional
	Original Sizes `json:"original,omitempty"`
	// WatchedSince is when the agent began to watch the workload.
	// +optional
	WatchedSince *metav1.Time `json:"watchedSince,omitempty"`
	// Kills holds each container's last OOM kill within the history window.
	// +optional
	Kills []Kill `json:"kills,omitempty"`
	// HarmedSizes holds, for each container and resource, the largest size below the
	// original that did harm.
	// +optional
	HarmedSizes []HarmedSize `json:"harmedSizes,omitempty"`
	// Raises lists the template requests that someone raised lately.
	// +optional
	Raises []TemplateRaise `json:"raises,omitempty"`
	// BackUps lists the requests that went back up in the last two days.
	// +optional
	BackUps []BackUp `json:"backUps,omitempty"`
	// RisenFrom holds the requests from which the agent raised the accepted ones,
	// where allowDecrease is false.
	// +optional
	RisenFrom Sizes `json:"risenFrom,omitempty"`
	// ManualRaises lists the raises in the template that are still held. Those in a
	// pod are in its annotations.
	// +optional
	ManualRaises []ManualRaise `json:"manualRaises,omitempty"`
	// Pinning is the evidence that the pods have cores of their own. It outlasts the pods that gave it.
	// +optional
	Pinning Pinning `json:"pinning,omitzero"`
	// Accepted is the last size that passed observation.
	// +optional
	Accepted *Accepted `json:"accepted,omitempty"`
	// Proposed is the next size while none is accepted. Initial sizing gives it to new pods.
	// +optional
	Proposed Sizes `json:"proposed,omitempty"`
	// Seen is the pods' size when last seen, to notice another writer's resize.
	// +optional
	Seen Sizes `json:"seen,omitempty"`
	// Open is the change under way.
	// +optional
	Open *Change `json:"open,omitempty"`
	// Revert is the revert under way.
	// +optional
	Revert *Revert `json:"revert,omitempty"`
	// LastChangeAt is when the cooldown began.
	// +optional
	LastChangeAt *metav1.Time `json:"lastChangeAt,omitempty"`
	// ConsecutiveReverts doubles the cooldown, up to four times.
	// +optional
	ConsecutiveReverts int32 `json:"consecutiveReverts,omitempty"`
	// Outcomes holds how the last five changes ended, oldest first.
	// +optional
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Rejections lists the requests that were reverted.
	// +optional
	Rejections []Rejection `json:"rejections,omitempty"`
	// OOMBumps holds the memory floors that OOM kills have set.
	// +optional
	OOMBumps []OOMFloor `json:"oomBumps,omitempty"`
	// TemplateWrite is the agent's last write to the pod template.
	// +optional
	TemplateWrite *TemplateWrite `json:"templateWrite,omitempty"`
	// HPATargets holds the utilization targets that follow the requests.
	// +optional
	HPATargets []HPATarget `json:"hpaTargets,omitempty"`
	// Eviction is the last pod evicted in place of a resize.
	// +optional
	Eviction *Eviction `json:"eviction,omitempty"`
	// Replacement is the last harmed pod whose replacement was started beside it.
	// +optional
	Replacement *Replacement `json:"replacement,omitempty"`
	// FieldConflicts lists what other writers have undone.
	// +optional
	FieldConflicts []FieldConflict `json:"contests,omitempty"`
	// SizedPods lists the pods that got a size in the last minutes, where their owner
	// is of an unknown kind and may replace them for it.
	// +optional
	SizedPods []SizedPod `json:"sizedPods,omitempty"`
	// Brake is the workload's part in the bounds on decreases.
	// +optional
	Brake Brake `json:"brake,omitzero"`
	// Orphan is set while no policy has the workload.
	// +optional
	Orphan *Orphan `json:"orphan,omitempty"`
	// BlindSince is since when neither the watch nor a policy that resizes has had metrics for the lowered pods.
	// +optional
	BlindSince *metav1.Time `json:"blindSince,omitempty"`
	// Paused is set while the workload's AttuneRequest pauses it.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// Partitions lists, in a main record, the node pools that have a record of their own.
	// +optional
	Partitions []Partition `json:"partitions,omitempty"`
	// IdleSince is since when a pool's record has had no pod.
	// +optional
	IdleSince *metav1.Time `json:"idleSince,omitempty"`
	// PodsSince is when the record last took pods over from another of its workload.
	// What they had before is not in its history.
	// +optional
	PodsSince *metav1.Time `json:"podsSince,omitempty"`
	// Undo is the undo request in force.
	// +optional
	Undo string `json:"undo,omitempty"`
	// Resumed is the last resume request that was carried out.
	// +optional
	Resumed string `json:"resumed,omitempty"`
	// LastRequest is the newest undo or resume that was carried out.
	// +optional
	LastRequest *RequestOrigin `json:"lastRequest,omitempty"`
}

// RequestOrigin says where and when a request was made. When another policy takes
// the workload, only that policy's later requests count.
type RequestOrigin struct {
	// PolicyUID is empty if OnWorkload is set.
	PolicyUID string `json:"policyUID"`
	// OnWorkload is set if the request was in the workload's AttuneRequest.
	// +optional
	OnWorkload bool `json:"onWorkload,omitempty"`
	// At is the time as the request gives it.
	At string `json:"at"`
}

// Harms returns the harm behind each of the Outcomes that was reverted.
func (s *State) Harms() (harms []Harm) {
	for _, outcome := range s.Outcomes {
		if outcome.Result == ResultReverted {
			harms = append(harms, outcome.Harm)
		}
	}
	return harms
}

// TemplateRaise is a person's increase of a request in the pod template.
type TemplateRaise struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	At        metav1.Time         `json:"at"`
}

// BackUp is the return of a lowered request that usage had outgrown.
type BackUp struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	// Change is the number of its row in the history.
	Change int64 `json:"change"`
	// Request is what it went up to, in millicores or bytes.
	Request int64       `json:"request"`
	At      metav1.Time `json:"at"`
}

// Accepted is a proven size. Steps start from it, and new pods are given it.
type Accepted struct {
	// Change is the number of the change that proved it.
	Change int64 `json:"change"`
	// Sizes holds the values that the agent controls.
	// +optional
	Sizes Sizes `json:"sizes,omitempty"`
	// Previous is the size before that change.
	// +optional
	Previous Sizes `json:"previous,omitempty"`
}

// ChangeCause is why a change was made.
type ChangeCause string

// The causes of a change.
const (
	CauseRecommendation ChangeCause = "Recommendation"
	CauseCatchUp        ChangeCause = "CatchUp"
	CauseDrift          ChangeCause = "Drift"
	CauseOOMBump        ChangeCause = "OOMBump"
	CauseStartupBoost   ChangeCause = "StartupBoost"
	CauseInitialSizing  ChangeCause = "InitialSizing"
	CauseTemplate       ChangeCause = "Template"
	CauseRequestMoved   ChangeCause = "RequestMoved"
	CauseBackUp         ChangeCause = "BackUp"
	CauseHarm           ChangeCause = "Harm"
	CauseUnscheduled    ChangeCause = "Unscheduled"
	CauseUnwatched      ChangeCause = "Unwatched"
	CauseUndo           ChangeCause = "Undo"
)

// Change is a move of a workload from one size to another.
type Change struct {
	ID    int64       `json:"id"`
	Cause ChangeCause `json:"cause"`
	// +optional
	From Sizes `json:"from,omitempty"`
	// +optional
	To       Sizes       `json:"to,omitempty"`
	OpenedAt metav1.Time `json:"openedAt"`
	// Applied is the most pods that were seen with the new size.
	// +optional
	Applied int32 `json:"applied,omitempty"`
	// Passed is the most pods that were seen to have passed observation.
	// +optional
	Passed int32 `json:"passed,omitempty"`
	// Canary is set for a change that starts on a few pods.
	// +optional
	Canary *CanaryState `json:"canary,omitempty"`
}

// CanaryState is the progress of a change's first pods.
type CanaryState struct {
	// Pods is the cohort.
	// +optional
	Pods []string `json:"pods,omitempty"`
	// StartedAt is when the cohort's observation began.
	StartedAt metav1.Time `json:"startedAt"`
	// PolicyGeneration restarts the canary when it changes.
	PolicyGeneration int64 `json:"policyGeneration"`
	// Promoted opens the change to all pods.
	// +optional
	Promoted bool `json:"promoted,omitempty"`
}

// Harm is a reason to revert: oomkill, restart, notready, throttle, starvation or slo:NAME.
type Harm string

// The harms, other than a breached SLO.
const (
	HarmOOMKill  Harm = "oomkill"
	HarmRestart  Harm = "restart"
	HarmNotReady Harm = "notready"
	HarmThrottle Harm = "throttle"
	// HarmStarvation is waiting for CPU on a busy node, under a lowered request.
	HarmStarvation Harm = "starvation"
)

// Revert takes back a harmful change.
type Revert struct {
	// Change is the number of the change that did the harm.
	Change int64 `json:"change"`
	// Open is the number of the change that was under way. All its pods go back.
	// +optional
	Open int64 `json:"open,omitempty"`
	Harm Harm  `json:"harm"`
	// Pod is the first pod that was harmed.
	Pod string      `json:"pod"`
	At  metav1.Time `json:"at"`
}

// Result is how a change ended.
type Result string

// The results. A change that is applied and still under observation is a
// Success, until it is reverted.
const (
	ResultSuccess         Result = "Success"
	ResultFailed          Result = "Failed"
	ResultReverted        Result = "Reverted"
	ResultEvicted         Result = "Evicted"
	ResultReplaced        Result = "Replaced"
	ResultTemplatePatched Result = "TemplatePatched"
)

// Outcome is how one change ended.
type Outcome struct {
	Result Result `json:"result"`
	// +optional
	Harm Harm `json:"harm,omitempty"`
}

// Rejection counts the reverts of one request.
type Rejection struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	// Request is in millicores or bytes.
	Request int64 `json:"request"`
	Count   int32 `json:"count"`
	Harm    Harm  `json:"harm"`
	// PolicyGeneration lifts the rejection when it changes.
	PolicyGeneration int64 `json:"policyGeneration"`
	// At is the time of the last revert.
	At metav1.Time `json:"at"`
}

// OOMFloor is the memory that a container keeps after an OOM kill.
type OOMFloor struct {
	Container string `json:"container"`
	// Change is the number of the latest bump.
	Change int64 `json:"change"`
	// Count is the number of bumps in this streak.
	Count int32 `json:"count"`
	// Origin is the request before the first.
	Origin Bytes `json:"origin"`
	// Request is the least request until HoldUntil.
	Request Bytes `json:"request"`
	// Limit is the least limit, where the limit is controlled.
	// +optional
	Limit Bytes `json:"limit,omitempty"`
	// KilledAt is the time of the last kill that was counted.
	KilledAt metav1.Time `json:"killedAt"`
	// Restarts is the container's restart count at that kill.
	// +optional
	Restarts  int32       `json:"restarts,omitempty"`
	HoldUntil metav1.Time `json:"holdUntil"`
	// Capped is set when a kill came after the last allowed bump.
	// +optional
	Capped bool `json:"capped,omitempty"`
}

// TemplateWrite is a write to the pod template. It is stored before it is made.
type TemplateWrite struct {
	// ID is the number of its row in the history.
	ID int64 `json:"id"`
	// Change is the number of the change whose size it carries.
	Change int64 `json:"change"`
	// +optional
	From Sizes `json:"from,omitempty"`
	// +optional
	To Sizes `json:"to,omitempty"`
	// Restore is set when it takes back an earlier write.
	// +optional
	Restore bool `json:"restore,omitempty"`
	// Done is set once the template has shown it.
	// +optional
	Done bool `json:"done,omitempty"`
	// Proven is set once pods made from it have passed observation.
	// +optional
	Proven bool `json:"proven,omitempty"`
	// Undone is set when another writer has put the old values back.
	// +optional
	Undone bool `json:"undone,omitempty"`
	// StalledSince is when pods could first not be created from it, and Stall says how
	// that showed. The restore that follows keeps both.
	// +optional
	StalledSince *metav1.Time `json:"stalledSince,omitempty"`
	// +optional
	Stall string `json:"stall,omitempty"`
}

// Eviction is a pod that was evicted so that its replacement gets a new size.
type Eviction struct {
	// ID is the number of its row in the history.
	ID  int64       `json:"id"`
	Pod string      `json:"pod"`
	UID string      `json:"uid"`
	At  metav1.Time `json:"at"`
	// From is the size that the pod had.
	// +optional
	From Sizes `json:"from,omitempty"`
	// To is the size that its replacement should have.
	// +optional
	To Sizes `json:"to,omitempty"`
	// Pods counts the live pods before an eviction for an undo.
	// +optional
	Pods int32 `json:"pods,omitempty"`
	// Done is set once the pod was seen to go.
	// +optional
	Done bool `json:"done,omitempty"`
	// ReplacementUnchanged is set when the replacement came back at the old size.
	// +optional
	ReplacementUnchanged bool `json:"fruitless,omitempty"`
}

// Replacement is a harmed pod that stays until a new one beside it is ready.
type Replacement struct {
	Pod  string      `json:"pod"`
	UID  string      `json:"uid"`
	At   metav1.Time `json:"at"`
	Harm Harm        `json:"harm"`
	// From is the size that the pod has.
	// +optional
	From Sizes `json:"from,omitempty"`
	// To is the size that its replacement should have.
	// +optional
	To Sizes `json:"to,omitempty"`
	// Released is set once the pod was seen out of its ReplicaSet.
	// +optional
	Released bool `json:"released,omitempty"`
	// EarlierTries counts those for this pod that have failed.
	// +optional
	EarlierTries int32 `json:"earlierTries,omitempty"`
	// FailedAt is when the pod was back in its ReplicaSet, and still harmed.
	// +optional
	FailedAt *metav1.Time `json:"failedAt,omitempty"`
}

// ConflictTarget is something that another writer can undo.
type ConflictTarget string

// What another writer can undo.
const (
	ConflictPods     ConflictTarget = "Pods"
	ConflictTemplate ConflictTarget = "Template"
	ConflictHPA      ConflictTarget = "HPA"
	// ConflictReplacement is an owner that replaces the pods that were given a size.
	ConflictReplacement ConflictTarget = "Replacement"
)

// FieldConflict counts the times that another writer undid the agent's work.
type FieldConflict struct {
	Over ConflictTarget `json:"over"`
	// Manager is the other writer's field manager.
	// +optional
	Manager string `json:"manager,omitempty"`
	Count   int32  `json:"rounds"`
	// At is when the latest one was noticed.
	At metav1.Time `json:"at"`
	// Active is set until the agent's value is back.
	// +optional
	Active bool `json:"standing,omitempty"`
}

// SizedPod is a pod with a size that its owner did not give it.
type SizedPod struct {
	UID string `json:"uid"`
	// At is when it got that size.
	At metav1.Time `json:"at"`
	// Pods counts the workload's live pods when this one was last seen.
	Pods int32 `json:"pods"`
}
