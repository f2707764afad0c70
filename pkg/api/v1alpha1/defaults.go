package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AttuneDefaults supplies the values that policies and namespace defaults
// leave unset, for the whole cluster. Of several, the first by name counts,
// and then the chart's.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=attunedefaults,singular=attunedefaults,scope=Cluster,shortName=ad,categories=attune
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.updateStrategy.type`
// +kubebuilder:printcolumn:name="Prometheus",type=string,JSONPath=`.spec.metricsSource.prometheus.address`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AttuneDefaults struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Values for every policy in the cluster. Each field is inherited alone.
	// +optional
	Spec DefaultsSpec `json:"spec,omitzero"`
}

// AttuneDefaultsList is a list of cluster defaults.
//
// +kubebuilder:object:root=true
type AttuneDefaultsList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AttuneDefaults `json:"items"`
}

// AttuneNamespaceDefaults supplies the values that a namespace's policies
// leave unset. Of several in a namespace, the first by name counts.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=attunenamespacedefaults,singular=attunenamespacedefaults,shortName=and,categories=attune
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.updateStrategy.type`
// +kubebuilder:printcolumn:name="Prometheus",type=string,JSONPath=`.spec.metricsSource.prometheus.address`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AttuneNamespaceDefaults struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Values for every policy in the namespace. Each field is inherited alone,
	// and wins over the cluster's AttuneDefaults.
	// +optional
	Spec DefaultsSpec `json:"spec,omitzero"`
}

// AttuneNamespaceDefaultsList is a list of namespace defaults.
//
// +kubebuilder:object:root=true
type AttuneNamespaceDefaultsList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AttuneNamespaceDefaults `json:"items"`
}

// DefaultsSpec is the content of both kinds of defaults.
type DefaultsSpec struct {
	Inheritable `json:",inline"`

	// The prices behind savings estimates. A month is 730 hours.
	// +optional
	CostPricing CostPricing `json:"costPricing,omitzero"`
}

// CostPricing is the price of requested resources and of nodes, in dollars.
type CostPricing struct {
	// The price of one core for one hour. Default: "0.031".
	// +optional
	CPUPerCoreHour Decimal `json:"cpuPerCoreHour,omitempty"`
	// The price of one GiB for one hour. Default: "0.004".
	// +optional
	MemoryPerGiBHour Decimal `json:"memoryPerGiBHour,omitempty"`
	// The prices of whole nodes, for `kubectl attune nodes`. Only in AttuneDefaults.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5000
	Nodes []NodePrice `json:"nodes,omitempty"`
}

// NodePrice is the price of one type of node.
type NodePrice struct {
	// The value of the nodes' label node.kubernetes.io/instance-type.
	// +kubebuilder:validation:MaxLength=63
	InstanceType string `json:"instanceType"`
	// on-demand, spot or reserved. Without it, the price is for each capacity type that has none of its own.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	CapacityType string `json:"capacityType,omitempty"`
	// The price of one node for one hour, such as "0.768".
	PerHour Decimal `json:"perHour"`
}
