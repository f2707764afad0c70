package verdict

import "attune.io/attune/pkg/api/v1alpha1"

// Entry is what Attune knows about a reason.
type Entry struct {
	// Queues is set if a wait for this reason only puts a pod in line. Such a pod
	// keeps a change open.
	Queues bool
}

var catalogue = map[v1alpha1.Reason]Entry{
	v1alpha1.ReasonConcurrencyLimit: {Queues: true},
	v1alpha1.ReasonBudgetExhausted:  {Queues: true},
	v1alpha1.ReasonOneAtATime:       {Queues: true},
	v1alpha1.ReasonDisruptionBudget: {Queues: true},
	v1alpha1.ReasonCooldownActive:   {Queues: true},
}

// Lookup returns a reason's entry, or the zero one for a reason from another version.
func Lookup(reason v1alpha1.Reason) Entry { return catalogue[reason] }
