package v1alpha1

// GroupBy says which of a workload's pods share a size.
// ---
// Otherwise a server-side apply that empties it sends null, and is refused.
// +structType=atomic
type GroupBy struct {
	// A node label. The pods on the nodes of each of its values get a size of their
	// own, and so do those on nodes without it. Leave it out for one size.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	NodeLabel string `json:"nodeLabel,omitempty"`
}

// Partition is the pods of a workload that run in one node pool.
type Partition struct {
	// NodeLabel is groupBy.nodeLabel. It is empty where the providers' labels name the pools.
	// +optional
	NodeLabel string `json:"nodeLabel,omitempty"`
	// Pool is the label's value, or "(none)" for the nodes without it.
	Pool string `json:"pool"`
}

// NoPool is the pool of the nodes without the label. No label can have this value.
const NoPool = "(none)"

// OfPool reports whether the record is that of one pool, and not the workload's main record.
func (w *AttuneWorkload) OfPool() bool { return w.Spec.Partition != Partition{} }

// Divided reports whether this is a main record whose pods have gone to its pools' records.
// It keeps the one size that is safe for all of them.
func (w *AttuneWorkload) Divided() bool { return len(w.Status.State.Partitions) > 0 }

// Started reports whether the agent has stored a first state. Until then, a pool's pods are the main record's.
func (w *AttuneWorkload) Started() bool { return w.Status.State.WatchedSince != nil }

// Idle reports whether this is the record of a pool that has no pod.
func (w *AttuneWorkload) Idle() bool { return w.Status.State.IdleSince != nil }
