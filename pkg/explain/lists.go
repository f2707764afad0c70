// Package explain holds the plugin's reports as values: what `-o json` and
// `-o yaml` print. Fields may be added; none is renamed or removed.
//
// Sizes are Quantities. A bare integer amount is millicores or bytes, a ratio is
// in parts per million, and money is in millionths of a dollar.
package explain

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Subject identifies a workload, and the policy that sizes it.
type Subject struct {
	// Context is set in a report on several clusters.
	Context   string                `json:"context,omitempty"`
	Namespace string                `json:"namespace"`
	Kind      v1alpha1.WorkloadKind `json:"kind"`
	Name      string                `json:"name"`
	// Pool is set for the part of a workload that runs in one node pool.
	Pool   string `json:"pool,omitempty"`
	Policy string `json:"policy"`
}

// ClusterError is a cluster that a report on several had to leave out.
type ClusterError struct {
	Context string `json:"context"`
	Message string `json:"message"`
}

// Recommendations is the report of `recommendations`.
type Recommendations struct {
	Workloads []Recommendation `json:"workloads"`
	// Total is what can be had now, and Held what cannot, with the largest saving first.
	Total Total       `json:"total"`
	Held  []HeldTotal `json:"held"`
	// Coverage and Uncovered are absent if the pods may not be read, or only some workloads were asked for.
	Coverage  *Coverage  `json:"coverage,omitempty"`
	Uncovered *Uncovered `json:"uncovered,omitempty"`
	// Preview is set under --set and -f. The rest is then as it would be.
	Preview *Preview       `json:"preview,omitempty"`
	Errors  []ClusterError `json:"errors,omitempty"`
}

// Recommendation is one workload's sizes.
type Recommendation struct {
	Subject `json:",inline"`

	Mode        v1alpha1.UpdateType       `json:"mode,omitempty"`
	Activity    v1alpha1.Activity         `json:"activity,omitempty"`
	Measurement v1alpha1.Measurement      `json:"measurement,omitzero"`
	Progress    v1alpha1.Progress         `json:"progress,omitzero"`
	Pods        int32                     `json:"pods"`
	Containers  []ContainerRecommendation `json:"containers"`
	Savings     v1alpha1.WorkloadSavings  `json:"savings"`
	// AdviceState and Held are set by `recommendations` and `scan`.
	AdviceState AdviceState `json:"state,omitempty"`
	Held        []Hold      `json:"held,omitempty"`
	// AwaitingRollout is the part of Savings that only new pods can have.
	AwaitingRollout Awaiting `json:"awaitingRollout,omitzero"`
	// ToDo is the workload's part of the report's own held list.
	ToDo []HeldTotal `json:"-"`
	// Counted is set for a pool whose workload another row counts in the totals.
	Counted bool `json:"-"`
}

// ContainerRecommendation is one container's sizes, and how sure they are.
type ContainerRecommendation struct {
	v1alpha1.ContainerSizes `json:",inline"`

	// Confidence has an entry for each resource that has a recommendation.
	Confidence map[corev1.ResourceName]int64 `json:"confidence,omitempty"`
}

// Total adds workloads up, over all their replicas.
type Total struct {
	v1alpha1.WorkloadSavings `json:",inline"`

	Workloads int `json:"workloads"`
	Pods      int `json:"pods"`
	// Realized is set by `savings --since`.
	Realized *Realized `json:"realized,omitempty"`

	AwaitingRollout Awaiting `json:"awaitingRollout,omitzero"`
}

// Savings is the report of `savings`.
type Savings struct {
	Groups []SavingsGroup `json:"groups"`
	Total  Total          `json:"total"`
	// Period is set by --since.
	Period *Period        `json:"period,omitempty"`
	Errors []ClusterError `json:"errors,omitempty"`
}

// Group is a row of --by.
type Group struct {
	Context string `json:"context,omitempty"`
	// Namespace is empty for a label's value, which spans namespaces.
	Namespace string `json:"namespace"`
	// Name is a namespace's, a policy's, a workload's as kind/name, or a label's value.
	Name string `json:"name"`
}

// SavingsGroup is the total of a group.
type SavingsGroup struct {
	Group `json:",inline"`
	Total `json:",inline"`
}

// History is the report of `history`.
type History struct {
	// Changes is oldest first.
	Changes []Change `json:"changes"`
	// Events holds the reverts, kills, holds and edits between them, oldest first.
	Events []Event        `json:"events"`
	Errors []ClusterError `json:"errors,omitempty"`
}

// Change is one change to a workload.
type Change struct {
	Subject               `json:",inline"`
	v1alpha1.HistoryEntry `json:",inline"`

	Summary `json:",inline"`

	// Replayable is set while `explain --change` has the receipt.
	Replayable bool `json:"replayable"`
}

// Event is something other than a change that happened to a workload.
type Event struct {
	Subject                `json:",inline"`
	v1alpha1.TimelineEvent `json:",inline"`
	Summary                `json:",inline"`
}

// Summary identifies a change or an event, and words its cause.
type Summary struct {
	// Ref is its own ID within the workload: 7 for change 7, and 7.1 for a row that follows it.
	Ref string `json:"ref"`
	// Why is for people. The factors hold the same for programs.
	Why string `json:"why"`
}

// Status is the report of `status`.
type Status struct {
	// Agents is empty if none runs, or if their heartbeats may not be read.
	Agents    []Agent          `json:"agents"`
	Policies  []PolicyStatus   `json:"policies"`
	Workloads []WorkloadStatus `json:"workloads"`
	Errors    []ClusterError   `json:"errors,omitempty"`
}

// Agent is a running or a silent agent.
type Agent struct {
	Context   string `json:"context,omitempty"`
	Namespace string `json:"namespace"`
	Version   string `json:"version"`
	// Shard is such as "shard 1 of 3", or empty for an agent that has all namespaces.
	Shard     string      `json:"shard,omitempty"`
	Heartbeat metav1.Time `json:"heartbeat"`
	Alive     bool        `json:"alive"`
}

// PolicyStatus is one policy in brief.
type PolicyStatus struct {
	Context   string              `json:"context,omitempty"`
	Namespace string              `json:"namespace"`
	Name      string              `json:"name"`
	Mode      v1alpha1.UpdateType `json:"mode,omitempty"`
	// Ready, Reason and Message are the Ready condition's. Reason is empty until
	// the agent has seen the policy.
	Ready   bool   `json:"ready"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Unread is set for a cluster policy that this user may not read. Its condition is then unknown.
	Unread bool `json:"unread,omitempty"`
	// Outdated is set until the agent has seen the policy's latest edit.
	Outdated bool  `json:"outdated,omitempty"`
	Total    Total `json:"total"`
}

// WorkloadStatus is what the agent last said about a workload.
type WorkloadStatus struct {
	Subject `json:",inline"`

	Activity v1alpha1.Activity         `json:"activity,omitempty"`
	Pods     v1alpha1.PodCounts        `json:"pods"`
	Progress v1alpha1.Progress         `json:"progress,omitzero"`
	Verdicts []v1alpha1.VerdictSummary `json:"verdicts,omitempty"`
}

// Diff is the report of `diff -o json`.
type Diff struct {
	// Workloads holds those whose template differs from the suggested size.
	Workloads []WorkloadDiff `json:"workloads"`
	// Compared counts the workloads that have a recommendation.
	Compared int `json:"compared"`
	// Harms has the last revert or OOM kill of each workload that is still recovering from one.
	Harms []Event `json:"harms,omitempty"`
	// Preview is set under --set and -f. The rest is then as it would be, the riskiest first.
	Preview *Preview `json:"preview,omitempty"`
	// Total prices the changes of Workloads.
	Total Total `json:"total"`
	// Held lists what the gates keep out. With Forced, Workloads has it all the same.
	Held     []WorkloadHold `json:"held"`
	Forced   bool           `json:"forced,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
}

// WorkloadDiff is the change to one pod template.
type WorkloadDiff struct {
	Subject `json:",inline"`

	// Object holds the template, as Kind/name. It is the workload itself, unless
	// that is a Rollout with a workloadRef.
	Object     string          `json:"object"`
	Containers []ContainerDiff `json:"containers"`
	// Pod is the change to the pod's own resources, if they must grow to fit.
	Pod *SizeDiff `json:"pod,omitempty"`
	// HPATargets must be applied together with the sizes.
	HPATargets []TargetMove `json:"hpaTargets,omitempty"`
	// Savings is counted from the template, over all replicas.
	Savings v1alpha1.WorkloadSavings `json:"savings"`
}

// ContainerDiff is one managed container, changed or not.
type ContainerDiff struct {
	Name string `json:"name"`
	// Sidecar is set for one among the initContainers.
	Sidecar  bool `json:"sidecar,omitempty"`
	SizeDiff `json:",inline"`

	// Reasons gives the grounds for each resource that changes.
	Reasons map[corev1.ResourceName]string `json:"reasons,omitempty"`
}

// SizeDiff sets the size as it is written beside the one to write.
type SizeDiff struct {
	From v1alpha1.Size `json:"from"`
	To   v1alpha1.Size `json:"to"`
}
