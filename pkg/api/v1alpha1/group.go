// Package v1alpha1 is the attune.io API: policies, their defaults, and the
// agent's record of each workload.
//
// +kubebuilder:object:generate=true
// +groupName=attune.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "attune.io", Version: "v1alpha1"}

// AddToScheme registers Attune's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&AttunePolicy{}, &AttunePolicyList{},
		&AttuneClusterPolicy{}, &AttuneClusterPolicyList{},
		&AttuneWorkload{}, &AttuneWorkloadList{},
		&AttuneRequest{}, &AttuneRequestList{},
		&AttuneDefaults{}, &AttuneDefaultsList{},
		&AttuneNamespaceDefaults{}, &AttuneNamespaceDefaultsList{},
		&AttuneLedger{}, &AttuneLedgerList{},
		&AttuneLedgerArchive{}, &AttuneLedgerArchiveList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
