// Package gate holds the reasons to refuse a change. A gate looks at a Snapshot
// and objects or not; it never adjusts a size.
package gate

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Fact is something about the cluster that may not be readable. Unknown is not
// the same as empty.
type Fact[T any] struct {
	Value T
	// Unknown says why the value could not be read, in stable words.
	Unknown string
}

// Known reports whether the value was read.
func (f Fact[T]) Known() bool { return f.Unknown == "" }

// Snapshot is all that a decision about one workload may depend on. It shares
// memory with caches, so nothing that it points to may be changed.
type Snapshot struct {
	Now time.Time
	// Record is the stored record. Its display lists decide nothing.
	Record *v1alpha1.AttuneWorkload
	// Policy is nil if it is gone.
	Policy *v1alpha1.AttunePolicy
	// Settings is unknown when they no longer resolve.
	Settings Fact[*settings.Settings]
	// Measured is the latest measurement. The plugin gives the record's own, and
	// the agent gives nil until its first attempt ends.
	Measured *Measured

	// Workload is nil if it is gone or cannot be read.
	Workload Fact[*workload.Workload]
	// RefUnread is set when Workload is unknown for want of a Rollout's workloadRef.
	RefUnread bool
	// Pods holds the pods whose owner chain reaches the workload, by name.
	Pods Fact[[]*workload.Pod]

	Cluster     workload.Cluster
	Namespace   Fact[*corev1.Namespace]
	Quotas      Fact[[]corev1.ResourceQuota]
	LimitRanges Fact[[]corev1.LimitRange]
	PDBs        Fact[[]policyv1.PodDisruptionBudget]
	// HPAs and VPAs hold those that target the workload.
	HPAs Fact[[]autoscalingv2.HorizontalPodAutoscaler]
	VPAs Fact[[]VPA]
	// Nodes holds the pods' nodes. A missing entry is unknown.
	Nodes map[string]Fact[Node]
	// NodeSizes holds each distinct allocatable of the cluster's nodes. Only new
	// pods and templates are held to it.
	NodeSizes Fact[[]Amounts]

	// The rest lives in the agent's memory, and is empty in the plugin.

	// Budget is what the policy's buckets hold. Nil means full.
	Budget *Budget
	// Probes holds the answers to a Plan's probes, by pod.
	Probes map[string]Probed
	// Failures holds each pod's last write, if it failed.
	Failures map[string]Failure
	// RefusedWrites says, by Kind/name, why the last write to the workload or to an
	// HPA failed.
	RefusedWrites map[string]string
}

// Measured is the result of reading a workload's usage.
type Measured struct {
	v1alpha1.Measurement

	// Evidence is nil when the backend gave nothing.
	Evidence *v1alpha1.Evidence
}

// Node is a node with the requests of all its pods.
type Node struct {
	*corev1.Node

	Requested Fact[Amounts]
}

// Amounts is millicores and bytes.
type Amounts struct{ CPU, Memory int64 }

// Of returns the amount of one resource.
func (a Amounts) Of(r size.Resource) int64 {
	if r == size.CPU {
		return a.CPU
	}
	return a.Memory
}

// VPA is a VerticalPodAutoscaler.
type VPA struct {
	Name string
	// UpdateMode is as written. Anything but Off changes pods.
	UpdateMode string
}

// Budget is the increase that a policy may still make.
type Budget struct {
	Available Amounts
}

// Probe asks how a pod has fared since its resize.
type Probe struct {
	Pod string
	// Since is when the pod's observation began. It identifies the probe.
	Since time.Time
	// Throttle lists the containers whose CPU limit was lowered.
	Throttle []string
	// SLOs is set when the policy's guardrails are to be evaluated.
	SLOs bool
}

// Probed answers a Probe.
type Probed struct {
	Since time.Time
	// Throttled is the share of CPU periods throttled, by container.
	Throttled map[string]Fact[size.Ratio]
	// Breached says, by name, whether each guardrail is past its threshold.
	Breached map[string]Fact[bool]
}

// FailureKind classifies a write that the API server refused.
type FailureKind int

// The kinds of failure.
const (
	// ResizeRefused is any failed resize that is worth retrying.
	ResizeRefused FailureKind = iota
	// NodeTooSmall is the 403 with cause NodeCapacity, from Kubernetes 1.36.
	NodeTooSmall
	// NodeUnsupported is the 403 with cause UnsupportedPlatform.
	NodeUnsupported
	// EvictionRefused is a failed eviction.
	EvictionRefused
)

// Failure is a write that the API server refused.
type Failure struct {
	Kind FailureKind
	// Sizes is the size that was sent.
	Sizes v1alpha1.Sizes
	// Message is that of the first failure in a row, bounded and cleaned.
	Message string
	// RetryAt is when the write may be sent again.
	RetryAt time.Time
}
