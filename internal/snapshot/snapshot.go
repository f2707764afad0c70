// Package snapshot holds all that a decision about one workload may depend on.
package snapshot

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Snapshot is all that a decision about one workload may depend on. It shares
// memory with caches, so nothing that it points to may be changed.
type Snapshot struct {
	Now time.Time
	// Record is the stored record. Its display lists decide nothing.
	Record *v1alpha1.AttuneWorkload
	// Records holds all those of the workload. Where it is nil, the workload is judged as a whole.
	Records *Records
	// Policy is zero if it is gone.
	Policy Policy
	// Request is what people have asked for the workload. It is zero if they have not.
	Request Fact[v1alpha1.AttuneRequestSpec]
	// Orphaned is set if no policy has the workload. Settings is then unknown.
	Orphaned bool
	// Settings is unknown when they no longer resolve. Salvaged is then what can be
	// read of the policy, for finishing what was begun, and may be nil.
	Settings Fact[*settings.Settings]
	Salvaged *settings.Settings
	// Measured is the latest measurement. The plugin gives the record's own, as does the agent
	// for a plan that changes nothing. Otherwise the agent gives nil until its first attempt ends.
	Measured *Measured

	// Workload is nil if it is gone or cannot be read.
	Workload Fact[*workload.Workload]
	// RefUnread is set when Workload is unknown for want of a Rollout's workloadRef.
	RefUnread bool
	// Pods holds the pods whose owner chain reaches the workload, by name, in whichever pool.
	Pods Fact[[]*workload.Pod]

	Cluster     workload.Cluster
	Namespace   Fact[*corev1.Namespace]
	Quotas      Fact[[]corev1.ResourceQuota]
	LimitRanges Fact[[]corev1.LimitRange]
	PDBs        Fact[[]policyv1.PodDisruptionBudget]
	// HPAs and VPAs hold those that target the workload or its owner.
	HPAs Fact[[]autoscalingv2.HorizontalPodAutoscaler]
	VPAs Fact[[]VPA]
	// SharedHPAs names those that target an owner of several workloads.
	SharedHPAs []string
	// KEDAHPAs names those that can be tuned through the ScaledObject that owns them.
	KEDAHPAs []string
	// Nodes holds the pods' nodes.
	Nodes Nodes
	// AllNodes holds the name, age, labels, taints, allocatable and kubelet version of every node.
	// New pods and templates are held to it, and it says which pool a pod is in.
	AllNodes Fact[[]*corev1.Node]
	// Surges holds, by quota, what the rollouts of the namespace's workloads take from it.
	Surges Fact[map[string][]Surge]

	// Requested holds, by node, the requests of the pods that stay there. It is read only for
	// a pod that needs a node: a new one that would be raised, or one whose revert has no room.
	Requested map[string]Amounts
	// Services holds the namespace's. They are read only for a Deployment's pod that needs replacing.
	Services Fact[[]corev1.Service]

	// Advising is zero in the agent's own pass.
	Advising Advising

	// The rest lives in the agent's memory, and is empty in the plugin.

	// SizedPodsRefused is set when the pods that the webhook last sized were never created.
	SizedPodsRefused bool
	// Budget is what the policy's buckets hold. Nil means full.
	Budget *Budget
	// Brake is what the agent has counted over all records. If it is nil, the record's own copy stands.
	Brake *Brake
	// CheckResults holds the answers to a Plan's metric checks, by pod.
	CheckResults map[string]CheckResult
	// Strain holds the containers' newest metrics. It is unknown until a Plan has asked
	// for the watch and its first read has ended, and while reads fail.
	Strain Fact[strain.Readings]
	// Failures holds each pod's last write, if it failed.
	Failures map[string]Failure
	// RefusedWrites says, by Kind/name, why the last write to the workload or to an
	// HPA failed.
	RefusedWrites map[string]string
	// TemplateForbidden is set when the settings ask for template writes, and the agent lacks the permission.
	TemplateForbidden bool
	// HPAWrittenAt is when the agent last wrote one of the HPAs.
	HPAWrittenAt time.Time
}

// Advising is what bears only on a size that goes to a report or to Git.
type Advising struct {
	// ServedBy names the generated copy that runs in the workload's place, as Kind/name.
	ServedBy string
	// SilentSince is when the record's agent was last heard of, if it has stopped.
	SilentSince time.Time
	// Stored holds the settings of the workload's own policy, where Settings are those of a scan.
	Stored *settings.Settings
	// FixedHPAs names the HPAs whose targets cannot move in the same edit.
	FixedHPAs []string
	// Partial is set if the reader could not see all that the agent does. What the record holds then stays held.
	Partial bool
}

// Policy is the policy that sizes a workload, whatever its kind.
type Policy struct {
	UID        types.UID
	Generation int64
	// Annotated is set for a policy whose annotations can ask something for one workload: Promote, Undo and Resume.
	Annotated             bool
	Promote, Undo, Resume string
	// ResumeDecreases is what they have asked of the brake.
	ResumeDecreases string
	// FrozenWithAll is the time after which new namespaces count as frozen.
	FrozenWithAll string
}

// SetPolicy takes what a decision needs from a policy. Set Record and Settings first.
func (s *Snapshot) SetPolicy(policy *v1alpha1.AttunePolicy) {
	p := Policy{
		UID: policy.UID, Generation: policy.Generation, Annotated: !policy.ClusterWide(),
		ResumeDecreases: policy.Annotations[v1alpha1.AnnotationResumeDecreases], FrozenWithAll: policy.Annotations[v1alpha1.AnnotationFrozenWithAll],
	}
	// On a cluster policy, a record's name would stand for one in every namespace.
	if p.Annotated {
		// A promotion names one record's change. An undo and a resume are for the whole workload.
		asked, main := policy.Annotations, workload.MainName(s.Record)
		p.Promote = asked[v1alpha1.AnnotationPrefixPromote+s.Record.Name]
		p.Undo, p.Resume = asked[v1alpha1.AnnotationPrefixUndo+main], asked[v1alpha1.AnnotationPrefixResume+main]
	}
	s.Policy = p
	if !s.Settings.Known() {
		s.Salvaged = settings.Salvage(settings.Inputs{Policy: policy})
	}
}

// Isolated returns a snapshot of a workload that is judged apart from any cluster,
// as in a replay: the facts about its surroundings do not apply.
func Isolated() *Snapshot {
	s := &Snapshot{}
	s.Excuse()
	return s
}

// Excuse makes the facts about a workload's surroundings not apply where they are unknown.
func (s *Snapshot) Excuse() {
	for _, state := range []*state{
		&s.Pods.state, &s.Namespace.state, &s.Quotas.state, &s.LimitRanges.state, &s.PDBs.state, &s.HPAs.state, &s.VPAs.state, &s.AllNodes.state,
		&s.Surges.state, &s.Request.state, &s.Services.state,
	} {
		if *state == unknown {
			*state = notApplicable
		}
	}
}

// Measured is the result of reading a workload's usage.
type Measured struct {
	v1alpha1.Measurement

	// Evidence is nil when the backend gave nothing.
	Evidence *v1alpha1.Evidence
}

// Stored returns a record's own measurement, or nil if it has had none.
func Stored(record *v1alpha1.AttuneWorkload) *Measured {
	status := &record.Status
	if status.Measurement.State == "" {
		return nil
	}
	measured := &Measured{Measurement: status.Measurement}
	if status.Receipt != nil {
		measured.Evidence = &status.Receipt.Evidence
	}
	return measured
}

// Node is a node with the requests of all its pods.
type Node struct {
	*corev1.Node

	Requested Fact[Amounts]
}

// Nodes holds nodes by name. A missing entry is unknown.
type Nodes map[string]Fact[Node]

// ClusterFor returns what can be done to a pod where it runs. Where its node is unknown the
// API server's version stands, so that a revert depends on no read.
func (n Nodes) ClusterFor(cluster workload.Cluster, spec *corev1.PodSpec) workload.Cluster {
	return cluster.On(n[spec.NodeName].Value.Node)
}

// Surge is what the extra pods of one workload's rollout take, all together.
type Surge struct {
	// Workload is Kind/name.
	Workload string
	Size     v1alpha1.Size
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

// Plus adds two amounts.
func (a Amounts) Plus(b Amounts) Amounts {
	return Amounts{CPU: a.CPU + b.CPU, Memory: a.Memory + b.Memory}
}

// Brake is what holds a workload's decreases for the sake of the others.
type Brake struct {
	Stop v1alpha1.Stop
	// Waiting is set if there is no place for it among those on their way down.
	Waiting bool
}

// Budget is the increase that a policy may still make.
type Budget struct {
	Available Amounts
}

// MetricCheck asks how a pod has fared since its resize.
type MetricCheck struct {
	Pod string
	// Since is when the pod's observation began. It identifies the check.
	Since time.Time
	// Throttle lists the containers whose CPU limit was lowered.
	Throttle []string
	// SLOs is set when the policy's guardrails are to be evaluated.
	SLOs bool
}

// CheckResult answers a MetricCheck.
type CheckResult struct {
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
