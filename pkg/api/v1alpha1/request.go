package v1alpha1

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// AttuneRequest is what people ask of the agent for one workload, whichever policy
// sizes it, if any. `kubectl attune pause`, `resume`, `promote` and `undo` write it.
// It has the name of the workload's record, less any partition.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=attune
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name="Workload",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Paused",type=boolean,JSONPath=`.spec.paused`
// +kubebuilder:printcolumn:name="Undo",type=string,JSONPath=`.spec.undo.to`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AttuneRequest struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The workload, and what is asked for it.
	Spec AttuneRequestSpec `json:"spec"`
}

// AttuneRequestList is a list of requests.
//
// +kubebuilder:object:root=true
type AttuneRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AttuneRequest `json:"items"`
}

// AttuneRequestSpec reaches every record of a workload.
type AttuneRequestSpec struct {
	// The workload's kind, as its record has it.
	Kind WorkloadKind `json:"kind"`
	// The workload's name.
	Name string `json:"name"`
	// Stops new changes. Reverts and undos still run, and usage is still read.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// Takes the workload back to an earlier size, and holds it there until this is removed.
	// +optional
	Undo *UndoRequest `json:"undo,omitempty"`
	// Has the agent forget reverted sizes and edit wars, once.
	// +optional
	Resume *ResumeRequest `json:"resume,omitempty"`
	// The canary changes that go to all pods.
	// +listType=atomic
	// +optional
	Promote []Promotion `json:"promote,omitempty"`
	// The brake forgets its stops and the harm in the namespace up to this time.
	// +optional
	ResumeDecreases *metav1.Time `json:"resumeDecreases,omitempty"`
}

// UndoTarget is the size that an undo goes back to.
// +kubebuilder:validation:Enum=previous;template;original;earlier
type UndoTarget string

// The targets of an undo.
const (
	UndoPrevious UndoTarget = "previous"
	UndoTemplate UndoTarget = "template"
	UndoOriginal UndoTarget = "original"
	// UndoEarlier is a size that the request itself gives.
	UndoEarlier UndoTarget = "earlier"
)

// UndoRequest asks for an earlier size.
type UndoRequest struct {
	// The size before the last change, the pod template's, the original one, or that in sizes.
	To UndoTarget `json:"to"`
	// When it was asked for. Another time makes it another undo.
	At metav1.Time `json:"at"`
	// For an earlier size, that of each record by its name. A record that is not listed gets its original size.
	// +optional
	Sizes map[string]Sizes `json:"sizes,omitempty"`
	// Evicts the pods that cannot go back in place, within their PodDisruptionBudgets.
	// +optional
	Recreate bool `json:"recreate,omitempty"`
}

// String gives the request as State.Undo and a policy's annotation hold it. It is empty for none.
func (u *UndoRequest) String() string {
	if u == nil {
		return ""
	}
	return string(u.To) + "@" + u.At.UTC().Format(time.RFC3339)
}

// ParseUndo reads what String gives. At is zero if someone wrote an annotation without a time.
func ParseUndo(text string) UndoRequest {
	to, at, _ := strings.Cut(text, "@")
	asked, _ := time.Parse(time.RFC3339, at)
	return UndoRequest{To: UndoTarget(to), At: metav1.NewTime(asked)}
}

// ResumeRequest asks the agent to forget what held it back.
type ResumeRequest struct {
	// When it was asked for.
	At metav1.Time `json:"at"`
	// Also lets the sizes that did harm until then be tried again.
	// +optional
	RetryHarmed bool `json:"retryHarmed,omitempty"`
}

// String gives the request as State.Resumed and a policy's annotation hold it. It is empty for none.
func (r *ResumeRequest) String() string {
	switch {
	case r == nil:
		return ""
	case r.RetryHarmed:
		return ResumeHarmed + r.At.UTC().Format(time.RFC3339)
	default:
		return r.At.UTC().Format(time.RFC3339)
	}
}

// Promotion names one canary change.
type Promotion struct {
	// The UID of the record.
	Record types.UID `json:"record"`
	// The number of its change.
	Change int64 `json:"change"`
}

// UndoProgress says how far an undo has come.
type UndoProgress struct {
	// Request is the undo in force, and Recreate whether it may evict pods.
	Request string `json:"request"`
	// +optional
	Recreate bool `json:"recreate,omitempty"`
	// Pods counts the live pods, and Back those that have the undo's size.
	Pods int32 `json:"pods"`
	Back int32 `json:"back"`
	// Left lists up to 30 of the objects that are not back. The undo is finished when it is empty.
	// +optional
	Left []Leftover `json:"left,omitempty"`
}

// Leftover is a pod, a pod template or an HPA that an undo has yet to reach.
type Leftover struct {
	// Object names it, as Kind/name.
	Object string `json:"object"`
	// Why is what it waits for.
	Why Verdict `json:"why"`
	// NeedsNewPod is set for a pod that cannot go back in place.
	// +optional
	NeedsNewPod bool `json:"needsNewPod,omitempty"`
}
