package gate

import (
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Action is a kind of write that gates guard.
type Action int

// The actions.
const (
	// Open starts a change of the workload. Only workload gates see it.
	Open Action = iota
	// Resize gives a pod the open change's size.
	Resize
	// CatchUp gives a pod the accepted size.
	CatchUp
	// Revert takes back a harmful or impossible size, or ends a boost.
	Revert
	// Undo gives a pod the size that a person asked for.
	Undo
	// Bump raises a pod's memory after an OOM kill.
	Bump
	// Boost raises a starting pod's CPU.
	Boost
	// Evict replaces a pod that cannot be resized.
	Evict
	// Persist writes the pod template.
	Persist
	// Admit sizes a pod at its creation.
	Admit

	actionCount
)

func (a Action) String() string {
	return [actionCount]string{"Open", "Resize", "CatchUp", "Revert", "Undo", "Bump", "Boost", "Evict", "Persist", "Admit"}[a]
}

// inPlace reports whether the action goes through a pod's resize subresource.
func (a Action) inPlace() bool { return a != Open && a != Evict && a != Persist && a != Admit }

// Proposal is one write that a plan would like to make.
type Proposal struct {
	Action Action
	// Pod is nil for Persist.
	Pod *workload.Pod
	// From and To cover every resizable container.
	From, To v1alpha1.Sizes
}
