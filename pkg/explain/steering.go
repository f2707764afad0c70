package explain

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Steering is the report of pause, resume, promote, undo, freeze and unfreeze.
type Steering struct {
	DryRun bool `json:"dryRun,omitempty"`
	// Requests lists what was asked, of each workload, policy or namespace.
	Requests []Asked `json:"requests"`
	// UndoCounts is set by an undo that has waited.
	*UndoCounts
	// Left lists what an undo has not taken back or, if it did not wait, is known not to.
	Left []NotBack `json:"left,omitempty"`
	// StillFrozen names the namespaces that unfreeze -A has left alone.
	StillFrozen []string `json:"stillFrozen,omitempty"`
}

// Asked is one request.
type Asked struct {
	// Namespace is empty for a namespace and a cluster policy.
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Message   string `json:"message"`
	// Moves are those of an undo.
	Moves []SizeMove `json:"moves,omitempty"`
}

// SizeMove is the move of one request or limit. Zero is none.
type SizeMove struct {
	Container string              `json:"container"`
	Resource  corev1.ResourceName `json:"resource"`
	Limit     bool                `json:"limit,omitempty"`
	From      int64               `json:"from"`
	To        int64               `json:"to"`
	Lowers    bool                `json:"lowers,omitempty"`
}

// UndoCounts counts the pods of the undone workloads, and those that are back.
type UndoCounts struct {
	Pods int `json:"pods"`
	Back int `json:"back"`
}

// NotBack is a pod, a pod template or an HPA of a workload, with the reason.
type NotBack struct {
	Subject
	v1alpha1.Leftover
}
