// Package packing says which nodes a cluster could do without. The pods of the nodes that
// remain stay where they are. Those of the others must fit with headroom, and must also
// find room when a scheduler that follows no plan takes them in a bad order.
package packing

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Cluster is what a plan is made from. Nothing in it is changed.
type Cluster struct {
	Nodes      []Node
	Pods       []Pod
	Budgets    []policyv1.PodDisruptionBudget
	Namespaces []corev1.Namespace
	// A pod stays if its claim or its volume is not here.
	Claims   []corev1.PersistentVolumeClaim
	Volumes  []corev1.PersistentVolume
	CSINodes []storagev1.CSINode
}

// Node is a node with its pool and its price.
type Node struct {
	*corev1.Node

	Pool          string
	MonthlyMicros int64
}

// Pod is a pod with its workload, which is nil if nobody would resize it.
type Pod struct {
	*corev1.Pod

	Workload *Workload
	// Standby marks the next run of a CronJob. It needs room, though not at once with other runs.
	Standby bool
}

// Workload holds requests by container. One that is zero or absent stays as the pod has it.
type Workload struct {
	// Suggested is what may be applied, and Targets all that usage calls for.
	Suggested, Targets v1alpha1.Sizes
	// Replacement is what a new pod asks for, where that may be more than the old one has.
	Replacement v1alpha1.Sizes
	// Moved, if set, has the sizes of a pod that leaves its node, in place of these. It may land in another pool.
	Moved *Workload
	// NamesNode is set if the template has a nodeName.
	NamesNode bool
}

// Amounts is millicores and bytes.
type Amounts struct{ CPU, Memory int64 }

func (a Amounts) plus(b Amounts) Amounts  { return Amounts{a.CPU + b.CPU, a.Memory + b.Memory} }
func (a Amounts) minus(b Amounts) Amounts { return Amounts{a.CPU - b.CPU, a.Memory - b.Memory} }

// admits reports whether there is room for more. As for the scheduler, a request of zero always fits.
func (a Amounts) admits(used, more Amounts) bool {
	return (more.CPU == 0 || used.CPU+more.CPU <= a.CPU) && (more.Memory == 0 || used.Memory+more.Memory <= a.Memory)
}

// Plan says what can go.
type Plan struct {
	// Present is the cluster as it is. The others have nodes removed: at the present
	// requests, at the suggested ones, and at the targets.
	Present, Today, Suggested, AtTargets Outcome
	// Blockers says what keeps each node that remains in Suggested.
	Blockers []Blocker
	// Changes has the resizes to make first, in order.
	Changes []Change
	// Stranded has the workloads whose waste frees no node.
	Stranded []*Workload
}

// Outcome is one arrangement of the pods.
type Outcome struct {
	// Nodes is in the cluster's order.
	Nodes []Load
	// At has the index of each pod's node, or -1. It is one arrangement that keeps the
	// headroom; the scheduler will choose its own.
	At []int
	// Unplaced has the pods that fit on no node, even if all remain.
	Unplaced      []*corev1.Pod
	Removed       int
	MonthlyMicros int64
}

// Load is what a node holds.
type Load struct {
	Removed  bool
	Requests Amounts
	Pods     int
}

// Change is one workload's resize, with what can go once it and those before it are made.
type Change struct {
	Workload      *Workload
	Freed         Amounts
	Removed       int
	MonthlyMicros int64
}

// Make plans a cluster. No move takes a node or a pool above maxUtilization of its CPU or
// memory. The same cluster always gives the same plan.
func Make(cluster Cluster, maxUtilization size.Ratio) Plan {
	l := newLayout(newModel(cluster, maxUtilization))
	var plan Plan

	l.resize(func(p *pod) footprint { return p.today })
	plan.Present = l.outcome()
	today := l.search(make(selection, len(l.nodes)), fullEffort)
	plan.Today = l.pack(today)

	l.resize(func(p *pod) footprint { return p.suggested })
	suggested := l.search(today, fullEffort)
	plan.Suggested = l.pack(suggested)
	plan.Blockers = l.blockers()

	plan.AtTargets = plan.Suggested
	if l.holdsWaste() {
		l.resize(func(p *pod) footprint { return p.target })
		plan.AtTargets = l.pack(l.search(suggested, fullEffort))
	}
	plan.Stranded = l.stranded(&plan)
	plan.Changes = l.changes(&plan, today)
	return plan
}
