package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AttunePolicy says which workloads of a namespace to size, and how.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ap,categories=attune
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.status.type`
// +kubebuilder:printcolumn:name="Workloads",type=integer,JSONPath=`.status.workloads.discovered`
// +kubebuilder:printcolumn:name="Recommendations",type=integer,JSONPath=`.status.workloads.withRecommendations`
// +kubebuilder:printcolumn:name="Resized",type=integer,JSONPath=`.status.workloads.resized`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Reason",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="CPU Saved",type=string,priority=1,JSONPath=`.status.savings.cpuRequestReduction`
// +kubebuilder:printcolumn:name="Memory Saved",type=string,priority=1,JSONPath=`.status.savings.memoryRequestReduction`
// +kubebuilder:printcolumn:name="Monthly Savings",type=string,priority=1,JSONPath=`.status.savings.estimatedMonthlySavings`
type AttunePolicy struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which workloads to size, and how. Only targetRef is required. Every other
	// field takes the first value found in: a containerPolicies entry, this
	// policy, its runtimeProfile, the namespace's AttuneNamespaceDefaults, the
	// cluster's AttuneDefaults, the preset, the built-in default.
	Spec AttunePolicySpec `json:"spec"`
	// A summary of the policy's AttuneWorkload records, written by the agent.
	// +optional
	Status AttunePolicyStatus `json:"status,omitzero"`
}

// AttunePolicyList is a list of policies.
//
// +kubebuilder:object:root=true
type AttunePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AttunePolicy `json:"items"`
}

// AttunePolicySpec is what a policy asks for.
type AttunePolicySpec struct {
	// The workloads to size, in the policy's namespace. A workload with the
	// annotation attune.io/skip: "true" is left alone.
	TargetRef TargetRef `json:"targetRef"`
	// Scope takes the place of TargetRef in what AttuneClusterPolicy.In returns. It is never stored.
	Scope *ClusterScope `json:"-"`
	// Settles which policy sizes a workload that several select: the highest
	// weight, then the first by name. 1 to 1000. Default: 100.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Weight *int32 `json:"weight,omitempty"`
	// Stops measuring and resizing. Pods keep the size they have.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// Names of containers that are never sized.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	ExcludedContainers []string `json:"excludedContainers,omitempty"`
	// Settings for single containers. They win over cpu and memory, but never
	// bring back an excluded container.
	// +kubebuilder:validation:MaxItems=100
	// +listType=map
	// +listMapKey=containerName
	// +optional
	ContainerPolicies []ContainerPolicy `json:"containerPolicies,omitempty"`
	// Defaults for a language runtime. java, python and nodejs set
	// memory.allowDecrease to false, and java sets memory.overhead to 40.
	// Default: generic.
	// +optional
	RuntimeProfile RuntimeProfile `json:"runtimeProfile,omitempty"`

	Inheritable `json:",inline"`
}

// Inheritable holds the fields that a policy can take from defaults.
type Inheritable struct {
	// A set of values for the fields that nobody has set. Aggressive turns on
	// memory.allowDecrease, memory.oomBump, and in updateStrategy
	// addMissingRequests, tuneHPAs and qosClass: AllowBurstable.
	// Default: Conservative, which sets nothing.
	// +optional
	Preset Preset `json:"preset,omitempty"`
	// The resources to size. The other keeps its request and its limit.
	// Default: [cpu, memory].
	// +optional
	ControlledResources ControlledResources `json:"controlledResources,omitempty"`
	// Where usage comes from, and how much of it is read.
	// +optional
	MetricsSource MetricsSource `json:"metricsSource,omitzero"`
	// How CPU is sized.
	// +optional
	CPU CPUPolicy `json:"cpu,omitzero"`
	// How memory is sized.
	// +optional
	Memory MemoryPolicy `json:"memory,omitzero"`
	// Whether, when and where recommendations are applied.
	// +optional
	UpdateStrategy UpdateStrategy `json:"updateStrategy,omitzero"`
	// Leaves these containers alone: istio-proxy, linkerd-proxy,
	// consul-dataplane, kuma-dp, vault-agent, cloud-sql-proxy, cloudsql-proxy
	// and gce-proxy. Default: true.
	// +optional
	ExcludeKnownSidecars *bool `json:"excludeKnownSidecars,omitempty"`
	// Gives the pods on each group of nodes a size of their own. {} gives one
	// size. Default: a size for each node pool for a DaemonSet, and one size
	// for any other kind.
	// +optional
	GroupBy *GroupBy `json:"groupBy,omitempty"`
}

// TargetRef selects workloads.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.selector) || self.kind == '*' && !has(self.name)",message="set exactly one of name and selector, for example name: checkout"
// +kubebuilder:validation:XValidation:rule="has(self.apiGroup) || self.kind in ['*', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob', 'Rollout', 'ReplicationController']",message="kind must be \"Deployment\", \"StatefulSet\", \"DaemonSet\", \"ReplicaSet\", \"Job\", \"CronJob\", \"Rollout\" or \"*\"; any other needs its apiGroup, for example apiGroup: postgresql.cnpg.io"
type TargetRef struct {
	// The API group of the kind, such as postgresql.cnpg.io. Deployment,
	// StatefulSet, DaemonSet, ReplicaSet, Job, CronJob and Argo's Rollout need none.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`
	// The kind of workload, or of any resource that owns pods. "*" needs no name or
	// selector: it advises on every kind, and resizes the seven that need no apiGroup.
	// A ReplicaSet that a Deployment owns is sized through the Deployment, and a Job
	// through its CronJob if a policy selects that.
	// +kubebuilder:validation:MaxLength=63
	Kind WorkloadKind `json:"kind"`
	// The name of one workload. Set this or selector.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`
	// Selects workloads by their own labels, not their pods'. An empty
	// selector matches nothing.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// WorkloadKind returns the kind with its API group.
func (r TargetRef) WorkloadKind() WorkloadKind { return KindIn(r.APIGroup, r.Kind) }

// TargetRefTo names one workload.
func TargetRefTo(kind WorkloadKind, name string) TargetRef {
	ref := TargetRef{Name: name}
	ref.APIGroup, ref.Kind = kind.Split()
	return ref
}

// AnyContainer is the containerName that stands for every container.
const AnyContainer = "*"

// ContainerPolicy overrides settings for one container.
type ContainerPolicy struct {
	// The container's name, or "*" for every container. A named entry wins
	// over "*", field by field.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	ContainerName string `json:"containerName"`
	// The resources of this container to size.
	// +optional
	ControlledResources ControlledResources `json:"controlledResources,omitempty"`
	// How this container's CPU is sized. limitMultiplier, surge and
	// startupBoost are set for the whole policy.
	// +optional
	CPU Tuning `json:"cpu,omitzero"`
	// How this container's memory is sized. limitMultiplier, surge and oomBump
	// are set for the whole policy.
	// +optional
	Memory MemoryTuning `json:"memory,omitzero"`
}

// RuntimeProfile names a set of defaults for a language runtime.
//
// +kubebuilder:validation:Enum=generic;golang;java;python;nodejs
type RuntimeProfile string

// The runtime profiles.
const (
	ProfileGeneric RuntimeProfile = "generic"
	ProfileGolang  RuntimeProfile = "golang"
	ProfileJava    RuntimeProfile = "java"
	ProfilePython  RuntimeProfile = "python"
	ProfileNodeJS  RuntimeProfile = "nodejs"
)
