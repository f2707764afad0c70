package workload

import (
	"bytes"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// IsAgents reports whether an entry holds the agent's writes to an object itself.
func IsAgents(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == FieldManager && entry.Subresource == ""
}

// ManagedByAgent reports whether the agent is among an object's field managers.
func ManagedByAgent(entries []metav1.ManagedFieldsEntry) bool {
	return slices.ContainsFunc(entries, IsAgents)
}

// ManagesSize reports whether an entry holds a request or limit of a template.
func ManagesSize(entry metav1.ManagedFieldsEntry) bool { return manages(entry, `"f:resources":{"`) }

// ManagesTarget reports whether an entry holds an HPA's targets, in either version of the API.
func ManagesTarget(entry metav1.ManagedFieldsEntry) bool {
	return manages(entry, `"f:metrics"`) || manages(entry, `"f:targetCPUUtilizationPercentage"`)
}

// manages is true of an entry whose fields were dropped, as in a cache or a bundle.
func manages(entry metav1.ManagedFieldsEntry, field string) bool {
	return entry.FieldsV1 == nil || bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(field))
}
