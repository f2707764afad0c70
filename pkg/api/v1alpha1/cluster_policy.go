package v1alpha1

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AttuneClusterPolicy sizes workloads in many namespaces, present and future.
// A namespace's own AttunePolicy always wins over it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=acp,categories=attune
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.status.type`
// +kubebuilder:printcolumn:name="Namespaces",type=integer,JSONPath=`.status.namespaces`
// +kubebuilder:printcolumn:name="Workloads",type=integer,JSONPath=`.status.workloads.discovered`
// +kubebuilder:printcolumn:name="Recommendations",type=integer,JSONPath=`.status.workloads.withRecommendations`
// +kubebuilder:printcolumn:name="Resized",type=integer,JSONPath=`.status.workloads.resized`
// +kubebuilder:printcolumn:name="Serving",type=string,JSONPath=`.status.conditions[?(@.type=="Serving")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Reason",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Serving")].reason`
// +kubebuilder:printcolumn:name="Monthly Savings",type=string,priority=1,JSONPath=`.status.savings.estimatedMonthlySavings`
type AttuneClusterPolicy struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which workloads to size, and how. No field is required. A field takes the
	// first value found in: a containerPolicies entry, this policy, its
	// runtimeProfile, the workload's AttuneNamespaceDefaults, the cluster's
	// AttuneDefaults, the built-in default.
	Spec AttuneClusterPolicySpec `json:"spec"`
	// Totals over the policy's AttuneWorkload records, written by the agent.
	// +optional
	Status AttuneClusterPolicyStatus `json:"status,omitzero"`
}

// AttuneClusterPolicyList is a list of cluster policies.
//
// +kubebuilder:object:root=true
type AttuneClusterPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AttuneClusterPolicy `json:"items"`
}

// AttuneClusterPolicySpec is a policy's spec, with a ClusterScope in place of targetRef.
type AttuneClusterPolicySpec struct {
	ClusterScope `json:",inline"`

	// Settles which cluster policy sizes a workload that several select: the
	// highest weight, then the first by name. 1 to 1000. Default: 100.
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

// ClusterScope says which workloads a cluster policy selects.
type ClusterScope struct {
	// Selects namespaces by their labels. Those named kube-* and the agent's own
	// count only if it names them by kubernetes.io/metadata.name. Default: all.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// Selects workloads by their own labels, not their pods'. Default: all.
	// +optional
	WorkloadSelector *metav1.LabelSelector `json:"workloadSelector,omitempty"`
	// The kinds of workload to select, and to resize. With none, every kind is
	// advised on, and the seven that need no apiGroup are resized.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Kinds []KindRef `json:"kinds,omitempty"`
	// Unread marks the stand-in for a policy that its reader may not read. It is never stored.
	Unread bool `json:"-"`
}

// KindRef names a kind of workload.
//
// +kubebuilder:validation:XValidation:rule="has(self.apiGroup) || self.kind in ['*', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob', 'Rollout', 'ReplicationController']",message="kind must be \"Deployment\", \"StatefulSet\", \"DaemonSet\", \"ReplicaSet\", \"Job\", \"CronJob\", \"Rollout\" or \"*\"; any other needs its apiGroup, for example apiGroup: postgresql.cnpg.io"
// +kubebuilder:validation:XValidation:rule="self.kind != '*' || !has(self.apiGroup)",message="kind \"*\" stands for every API group; remove apiGroup, or name the kind"
type KindRef struct {
	// The API group of the kind, such as postgresql.cnpg.io. Deployment,
	// StatefulSet, DaemonSet, ReplicaSet, Job, CronJob and Argo's Rollout need none.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`
	// The kind, such as Deployment, or "*" for all.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(\*|[A-Z][A-Za-z0-9]*)$`
	Kind WorkloadKind `json:"kind"`
}

// AttuneClusterPolicyStatus holds totals, so its size does not depend on the
// cluster's. It is output only: no decision reads it.
// ---
// Only the agent writes it, so managedFields need not list its fields.
// +structType=atomic
type AttuneClusterPolicyStatus struct {
	// The generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The update type in effect, where no namespace's defaults set another.
	// +optional
	Type UpdateType `json:"type,omitempty"`
	// Serving, which says why not, and Ready, which is absent while it is paused or waits for workloads or usage.
	// Also Resizing, Degraded, ScheduleBlocked, Synced and CredentialsExposed.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The namespaces in which it sizes a workload.
	// +optional
	Namespaces int32 `json:"namespaces"`
	// Counts over all of the policy's workloads.
	// +optional
	Workloads WorkloadCounts `json:"workloads"`
	// What the recommendations save and add, over all replicas.
	// +optional
	Savings *PolicySavings `json:"savings,omitempty"`
	// Problems with single workloads, named as NAMESPACE/NAME. At most 10.
	// +listType=atomic
	// +optional
	WorkloadErrors []WorkloadError `json:"workloadErrors,omitempty"`
	// When this status last changed.
	// +optional
	LastReconcileTime *metav1.Time `json:"lastReconcileTime,omitempty"`
}

// In returns the policy as it applies in a namespace, which is the form that all
// sizing code takes. Its name is that of a PolicyRef, so no stored policy can have
// it, and it must never be written. It shares memory with the cluster policy.
func (p *AttuneClusterPolicy) In(namespace string) *AttunePolicy {
	spec, status := &p.Spec, &p.Status
	policy := &AttunePolicy{
		ObjectMeta: p.ObjectMeta,
		Spec: AttunePolicySpec{
			Scope: &spec.ClusterScope, Weight: spec.Weight, Paused: spec.Paused, ExcludedContainers: spec.ExcludedContainers,
			ContainerPolicies: spec.ContainerPolicies, RuntimeProfile: spec.RuntimeProfile, Inheritable: spec.Inheritable,
		},
		Status: AttunePolicyStatus{
			ObservedGeneration: status.ObservedGeneration, Type: status.Type, Workloads: status.Workloads,
			Savings: status.Savings, LastReconcileTime: status.LastReconcileTime,
		},
	}
	policy.Namespace, policy.Name = namespace, PolicyRef{Cluster: true, Name: p.Name}.String()
	for _, c := range status.Conditions {
		switch c.Type {
		case ConditionReady:
			continue
		case ConditionServing:
			c.Type = ConditionReady
		}
		policy.Status.Conditions = append(policy.Status.Conditions, c)
	}
	for _, e := range status.WorkloadErrors {
		name, here := strings.CutPrefix(e.Workload, namespace+"/")
		if e.Workload = name; here || namespace == "" {
			policy.Status.WorkloadErrors = append(policy.Status.WorkloadErrors, e)
		}
	}
	return policy
}

// ClusterWide reports whether the policy is a cluster policy in one namespace.
func (p *AttunePolicy) ClusterWide() bool { return p.Spec.Scope != nil }

// Unread reports whether the policy stands in for a cluster policy that could not be read.
func (p *AttunePolicy) Unread() bool { return p.ClusterWide() && p.Spec.Scope.Unread }

// PolicyRef names a policy of either kind.
//
// +kubebuilder:object:generate=false
type PolicyRef struct {
	Cluster bool
	Name    string
}

const clusterPolicyPrefix = "acp/"

// RefTo reads a policy's name as a record has it.
func RefTo(policy string) PolicyRef {
	name, cluster := strings.CutPrefix(policy, clusterPolicyPrefix)
	return PolicyRef{Cluster: cluster, Name: name}
}

// String gives NAME, or for a cluster policy acp/NAME, as kubectl takes it.
func (r PolicyRef) String() string {
	if r.Cluster {
		return clusterPolicyPrefix + r.Name
	}
	return r.Name
}

// Kind returns the kind of the stored object.
func (r PolicyRef) Kind() string {
	if r.Cluster {
		return "AttuneClusterPolicy"
	}
	return "AttunePolicy"
}

// Object gives Kind/name.
func (r PolicyRef) Object() string { return r.Kind() + "/" + r.Name }

// Namespace returns the stored object's, given that of a workload which it sizes.
func (r PolicyRef) Namespace(of string) string {
	if r.Cluster {
		return ""
	}
	return of
}
