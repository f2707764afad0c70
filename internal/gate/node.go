package gate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

var pressures = []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure}

func nodeCannotGive(j *Judge, w *write) []v1alpha1.Verdict {
	name, growth := w.spec.NodeName, requests(w.growth())
	if name == "" || growth == (Amounts{}) {
		return nil
	}
	fact, object := j.s.Nodes[name], "Node/"+name
	if !fact.Known() || fact.Value.Node == nil {
		return block(v1alpha1.ReasonNodeUnavailable, object,
			"increases are skipped with node status unavailable: "+cmp.Or(fact.Unknown, "node "+name+" was not found"),
			"check that the agent may list and watch nodes: kubectl attune doctor")
	}
	var verdicts []v1alpha1.Verdict
	for _, c := range fact.Value.Status.Conditions {
		if c.Status == corev1.ConditionTrue && slices.Contains(pressures, c.Type) {
			verdicts = append(verdicts, wait(v1alpha1.ReasonNodePressure, object,
				fmt.Sprintf("the node has %s, so increases on %s are skipped", c.Type, name), "kubectl describe node "+name)...)
		}
	}
	if requested := fact.Value.Requested; !requested.Known() {
		verdicts = append(verdicts, unreadable(v1alpha1.ReasonNodeUnavailable, "the other pods on node "+name, requested.Unknown, "pods")...)
	}
	for _, r := range size.Resources {
		if growth.Of(r) > 0 {
			verdicts = append(verdicts, j.checkRoom(fact.Value, r, w.after.Request(r), growth.Of(r))...)
		}
	}
	return verdicts
}

func (j *Judge) checkRoom(node Node, r size.Resource, total, growth int64) []v1alpha1.Verdict {
	object, allocatable := "Node/"+node.Name, size.In(node.Status.Allocatable, r)
	if total > allocatable {
		return block(v1alpha1.ReasonNodeAllocatable, object,
			fmt.Sprintf("the size would exceed node allocatable: the pod needs %s %s, and %s has %s", size.Format(r, total), r, node.Name, spellRoom(r, allocatable)),
			fmt.Sprintf("move the workload to larger nodes, or lower %s.maxAllowed", r))
	}
	free := excess(allocatable, node.Requested.Value.Of(r)+j.onNode[node.Name].Of(r))
	if growth <= free {
		return nil
	}
	return wait(v1alpha1.ReasonNodeNeighbors, object,
		fmt.Sprintf("node free request budget exceeded by neighbors: the pod needs %s more %s, and %s has %s free",
			size.Format(r, growth), r, node.Name, spellRoom(r, free)),
		"free some room there: kubectl describe node "+node.Name)
}

// spellRoom rounds down, since allocatable memory is rarely a whole Mi.
func spellRoom(r size.Resource, amount int64) string {
	return size.Format(r, size.RoundDown(r, amount))
}

func noNodeFits(j *Judge, w *write) []v1alpha1.Verdict {
	if requests(w.growth()) == (Amounts{}) {
		return nil
	}
	if !j.s.NodeSizes.Known() {
		return unreadable(v1alpha1.ReasonNodeUnavailable, "the nodes, so increases are skipped", j.s.NodeSizes.Unknown, "nodes")
	}
	return tooLarge(requests(w.after), j.s.NodeSizes.Value)
}

// TooLargeForNodes objects to a size at which a pod fits on none of the nodes.
// A cluster with no nodes yet has no objection.
func TooLargeForNodes(spec *corev1.PodSpec, to v1alpha1.Sizes, nodes []Amounts) []v1alpha1.Verdict {
	return tooLarge(requests(workload.Footprint(spec, to)), nodes)
}

// NodeSizes returns the distinct allocatables of some nodes.
func NodeSizes(nodes []corev1.Node) []Amounts {
	sizes := make([]Amounts, len(nodes))
	for i := range nodes {
		sizes[i] = requests(v1alpha1.SizeOf(corev1.ResourceRequirements{Requests: nodes[i].Status.Allocatable}))
	}
	// A node that has not reported yet says nothing about sizes.
	sizes = slices.DeleteFunc(sizes, func(a Amounts) bool { return a == Amounts{} })
	slices.SortFunc(sizes, func(a, b Amounts) int { return cmp.Or(cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.Memory, b.Memory)) })
	return slices.Compact(sizes)
}

func tooLarge(need Amounts, nodes []Amounts) []v1alpha1.Verdict {
	if len(nodes) == 0 || slices.ContainsFunc(nodes, func(n Amounts) bool { return need.CPU <= n.CPU && need.Memory <= n.Memory }) {
		return nil
	}
	for _, r := range size.Resources {
		largest := slices.MaxFunc(nodes, func(a, b Amounts) int { return cmp.Compare(a.Of(r), b.Of(r)) }).Of(r)
		if need.Of(r) > largest {
			return block(v1alpha1.ReasonNodeAllocatable, "",
				fmt.Sprintf("the size would exceed node allocatable: a pod needs %s %s, and the largest node has %s", size.Format(r, need.Of(r)), r, spellRoom(r, largest)),
				fmt.Sprintf("add larger nodes, or lower %s.maxAllowed", r))
		}
	}
	return block(v1alpha1.ReasonNodeAllocatable, "",
		fmt.Sprintf("the size would exceed node allocatable: no node has both %s cpu and %s memory", size.Format(size.CPU, need.CPU), size.Format(size.Memory, need.Memory)),
		"add larger nodes, or lower maxAllowed")
}
