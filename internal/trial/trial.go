// Package trial holds what the agent keeps on a pod: its change, with the table of
// that change's phases, its boost and its initial size.
package trial

import (
	"encoding/json"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Trial is one pod's change. It is written to the pod before each resize, so
// that after a crash the spec tells what happened: it equals Via (not sent), To
// (sent) or neither (another writer). It stays afterwards, to show drift.
type Trial struct {
	Change int64                `json:"change"`
	Cause  v1alpha1.ChangeCause `json:"cause"`
	Phase  Phase                `json:"phase"`
	// From is the size that a revert restores.
	From v1alpha1.Sizes `json:"from"`
	// Via is the size that the spec had when To was chosen, if not From.
	Via v1alpha1.Sizes `json:"via,omitempty"`
	// To is the size that was last chosen for the pod.
	To v1alpha1.Sizes `json:"to"`
	// At is when To was chosen, and Since when its observation began.
	At    time.Time `json:"at"`
	Since time.Time `json:"since,omitzero"`
	// Overdue is set while the kubelet takes longer over To than an observation period.
	Overdue bool `json:"overdue,omitempty"`
	// Restarts holds the restart counts that the change itself accounts for.
	Restarts map[string]int32 `json:"restarts,omitempty"`
	// Harm is why the change was reverted.
	Harm v1alpha1.Harm `json:"harm,omitempty"`
	// Unconfirmed lists the containers that were stopped when To was sent. The
	// kubelet reports such a resize as done even if it never took.
	Unconfirmed []string `json:"unconfirmed,omitempty"`
	// Nudges counts the slightly different sizes sent to make it take.
	Nudges int32 `json:"nudges,omitempty"`
	// Unchecked says which checks could not be made during observation.
	Unchecked []string `json:"unchecked,omitempty"`
	// Refusal is set from Withdrawing on.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Earlier holds the refusals of earlier trials, so that two impossible sizes
	// are not tried in turn for ever.
	Earlier []Refusal `json:"earlier,omitempty"`
}

// Refusal is a size that a node cannot give.
type Refusal struct {
	Sizes v1alpha1.Sizes `json:"sizes"`
	// Allocatable is the node's at the time. The size is tried again if it changes.
	Allocatable v1alpha1.Size `json:"allocatable,omitzero"`
	// Capacity is set when the node is too small, so that another might do.
	Capacity bool   `json:"capacity,omitempty"`
	Message  string `json:"message,omitempty"`
	// Until is set when the refusal may pass by itself.
	Until time.Time `json:"until,omitzero"`
}

// Refusals returns the last few sizes that the pod's node turned down, newest first.
func (t *Trial) Refusals() []Refusal {
	const kept = 3
	switch {
	case t == nil:
		return nil
	case t.Refusal == nil:
		return t.Earlier
	default:
		return append([]Refusal{*t.Refusal}, t.Earlier[:min(len(t.Earlier), kept-1)]...)
	}
}

// String gives the annotation's text.
func (t *Trial) String() string { return *encode(t) }

// Before returns the size that the spec had when To was chosen.
func (t *Trial) Before() v1alpha1.Sizes {
	if t.Via != nil {
		return t.Via
	}
	return t.From
}

// Boost is a pod's startup boost. Like a Trial, it is written before the resize.
type Boost struct {
	// From holds the CPU values to go back to, and To the raised ones.
	From  v1alpha1.Sizes `json:"from"`
	To    v1alpha1.Sizes `json:"to"`
	At    time.Time      `json:"at"`
	Until time.Time      `json:"until"`
	// Change is the number of its row in the history.
	Change int64 `json:"change,omitempty"`
	// Ended is set once the raised values are gone.
	Ended bool `json:"ended,omitempty"`
}

// Read returns a pod's trial, or nil if it has none that can be used.
func Read(annotations map[string]string) *Trial {
	t := readJSON[Trial](annotations[v1alpha1.AnnotationTrial])
	if t == nil || t.Phase == "" || len(t.From) == 0 || len(t.To) == 0 {
		return nil
	}
	return t
}

// ReadBoost returns a pod's boost, or nil.
func ReadBoost(annotations map[string]string) *Boost {
	return readJSON[Boost](annotations[v1alpha1.AnnotationStartupBoost])
}

// stored is what an annotation holds as JSON.
type stored interface {
	Trial | Boost | Surge | v1alpha1.Sizes | InitialSize | []v1alpha1.HarmedSize | []v1alpha1.ManualRaise
}

func readJSON[T stored](text string) *T {
	if text == "" {
		return nil
	}
	value := new(T)
	if json.Unmarshal([]byte(text), value) != nil {
		return nil
	}
	return value
}
