package gate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

var pressures = []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure}

// grownNode returns the pod's node if the write takes more of it.
func grownNode(j *Judge, w *write) (node snapshot.Fact[snapshot.Node], grows bool) {
	return j.s.Nodes[w.spec.NodeName], w.spec.NodeName != "" && requests(w.growth()) != snapshot.Amounts{}
}

func nodeUnfit(j *Judge, w *write) (verdicts verdict.List) {
	node, grows := grownNode(j, w)
	if !grows {
		return nil
	}
	name := w.spec.NodeName
	if node.Value.Node == nil {
		why := "node " + name + " was not found"
		if _, listed := j.s.Nodes[name]; listed {
			why = cmp.Or(node.Why(), why)
		}
		return verdict.Block(v1alpha1.ReasonNodeUnavailable, "increases are skipped with node status unavailable: "+why).On("Node/" + name).Fix(mayList("nodes"))
	}
	if requested := node.Value.Requested; !requested.Known() {
		verdicts = append(verdicts, unreadable(v1alpha1.ReasonNodeUnavailable, "the other pods on node "+name, requested.Why(), "pods")...)
	}
	return verdicts
}

// underPressure does not hold a way back up: such a node evicts first the pods that use more than they request.
func underPressure(j *Judge, w *write) (verdicts verdict.List) {
	node, grows := grownNode(j, w)
	if !grows || node.Value.Node == nil {
		return nil
	}
	name := w.spec.NodeName
	for _, c := range node.Value.Status.Conditions {
		if c.Status == corev1.ConditionTrue && slices.Contains(pressures, c.Type) {
			verdicts = append(verdicts, verdict.Wait(v1alpha1.ReasonNodePressure, fmt.Sprintf("the node has %s, so increases on %s are skipped", c.Type, name)).
				On("Node/"+name).Fix(describeNode("", name))...)
		}
	}
	return verdicts
}

func describeNode(advice, name string) verdict.Fix {
	return verdict.Run(advice, "", verdict.Kubectl("describe", "node", name))
}

func nodeFull(j *Judge, w *write) (verdicts verdict.List) {
	if node, grows := grownNode(j, w); grows && node.Value.Node != nil {
		for _, r := range size.Resources {
			if growth := w.growth().Request(r); growth > 0 {
				verdicts = append(verdicts, checkRoom(j, node.Value, r, w.after.Request(r), growth)...)
			}
		}
	}
	if w.Action == plan.Undo && j.workload != nil && j.workload.Kind == v1alpha1.KindDaemonSet {
		// The pod can go nowhere else. A resize that its kubelet defers has the first claim on room that others leave.
		return verdicts.Lasting()
	}
	return verdicts
}

func checkRoom(j *Judge, node snapshot.Node, r size.Resource, total, growth int64) verdict.List {
	object, has := "Node/"+node.Name, allocatable(node.Node).Of(r)
	if total > has {
		return verdict.Block(v1alpha1.ReasonNodeAllocatable,
			fmt.Sprintf("the size would exceed node allocatable: the pod needs %s %s, and %s has %s", size.Format(r, total), r, node.Name, formatRoom(r, has))).On(object).
			Advise(fmt.Sprintf("move the workload to larger nodes, or lower %s.maxAllowed", r))
	}
	free := excess(has, node.Requested.Value.Of(r)+j.onNode[node.Name].Of(r))
	if growth <= free {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonNodeNeighbors,
		fmt.Sprintf("node free request budget exceeded by neighbors: the pod needs %s more %s, and %s has %s free",
			size.Format(r, growth), r, node.Name, formatRoom(r, free))).On(object).
		Fix(describeNode("free some room there", node.Name))
}

// formatRoom rounds down, since allocatable memory is rarely a whole Mi.
func formatRoom(r size.Resource, amount int64) string {
	return size.Format(r, size.RoundDown(r, amount))
}

// noNodeFits judges a raise against the nodes that a new pod may run on. The list is long,
// so the usual answer comes from the first node that will do.
func noNodeFits(j *Judge, w *write) verdict.List {
	if requests(w.growth()) == (snapshot.Amounts{}) {
		return nil
	}
	if !j.s.AllNodes.Known() {
		return unreadable(v1alpha1.ReasonNodeUnavailable, "the nodes, so increases are skipped", j.s.AllNodes.Why(), "nodes")
	}
	need, allowed := requests(w.after), allowedNodes(j, w)
	if w.Action.Is(plan.Templates) && j.workload.Kind == v1alpha1.KindDaemonSet {
		return tooLargeForOne(need, requests(w.held), j.s.AllNodes.Value, allowed)
	}
	if len(j.s.AllNodes.Value) == 0 || slices.ContainsFunc(j.s.AllNodes.Value, func(node *corev1.Node) bool { return fits(need, allocatable(node)) && allowed(node) }) {
		return nil
	}
	var sizes []snapshot.Amounts
	for _, node := range j.s.AllNodes.Value {
		if allowed(node) {
			sizes = append(sizes, allocatable(node))
		}
	}
	if len(sizes) == 0 {
		return verdict.Wait(v1alpha1.ReasonNodeUnavailable, "the cluster has no node now that the pod may run on, so a larger pod is not known to fit")
	}
	among := ""
	if len(sizes) < len(j.s.AllNodes.Value) {
		among = " that it may run on"
	}
	return tooLarge(need, sizes, among)
}

// hasRoom reports whether a new pod of the write's size would fit now on one of some nodes.
func hasRoom(j *Judge, w *write, among func(*corev1.Node) bool) bool {
	return slices.ContainsFunc(j.s.AllNodes.Value, func(node *corev1.Node) bool {
		requested, known := j.s.Requested[node.Name]
		return known && fits(requests(w.after).Plus(requested), allocatable(node)) && among(node)
	})
}

// nowhereToGo keeps a pod that still serves, unless its replacement is sure of a node. One in
// the same zone with no pod of the workload also satisfies zonal volumes and the usual spread rules.
func nowhereToGo(j *Judge, w *write) verdict.List {
	if !w.Pod.Ready() || j.workload == nil {
		return nil
	}
	own, mayRun := j.s.Nodes[w.spec.NodeName].Value.Node, workload.MayRunOnNow(&j.workload.Template.Spec)
	tied := j.workload.Kind == v1alpha1.KindDaemonSet || j.workload.Kind == v1alpha1.KindStatefulSet
	if own != nil && !tied && hasRoom(j, w, func(node *corev1.Node) bool {
		_, inUse := j.s.Nodes[node.Name]
		return !inUse && node.Labels[corev1.LabelTopologyZone] == own.Labels[corev1.LabelTopologyZone] && mayRun(node)
	}) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonNodeNeighbors, "the pod is not evicted, since no other node is sure to take its replacement").
		Advise("add a node in its zone, or set updateStrategy.resizeMethod to InPlaceOrRecreate if the cluster adds nodes by itself")
}

// allowedNodes goes by the pod itself while it is being created. Otherwise it goes by the
// template, and by where pods run now, since admission may have added to their tolerations.
func allowedNodes(j *Judge, w *write) func(*corev1.Node) bool {
	if j.workload == nil || w.Action.Is(plan.Admits) && w.Pod != nil {
		return workload.MayRunOn(w.spec)
	}
	mayRun := workload.MayRunOn(&j.workload.Template.Spec)
	return func(node *corev1.Node) bool {
		_, inUse := j.s.Nodes[node.Name]
		return inUse || mayRun(node)
	}
}

// tooLargeForOne is for a DaemonSet, which needs a pod on each node that has one now.
func tooLargeForOne(need, had snapshot.Amounts, nodes []*corev1.Node, allowed func(*corev1.Node) bool) verdict.List {
	var first *corev1.Node
	for _, node := range nodes {
		if has := allocatable(node); !fits(need, has) && fits(had, has) && (first == nil || node.Name < first.Name) && allowed(node) {
			first = node
		}
	}
	if first == nil {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonNodeAllocatable, fmt.Sprintf("the size would exceed node allocatable: a pod needs %s cpu and %s memory, and must also run on %s",
		size.Format(size.CPU, need.CPU), size.Format(size.Memory, need.Memory), first.Name)).On("Node/" + first.Name).Advise("lower maxAllowed to what that node has")
}

func allocatable(node *corev1.Node) snapshot.Amounts {
	return snapshot.Amounts{CPU: size.In(node.Status.Allocatable, size.CPU), Memory: size.In(node.Status.Allocatable, size.Memory)}
}

func fits(need, node snapshot.Amounts) bool {
	return need.CPU <= node.CPU && need.Memory <= node.Memory
}

// NodeSizes returns the distinct allocatables of some nodes.
func NodeSizes(nodes []corev1.Node) []snapshot.Amounts {
	sizes := make([]snapshot.Amounts, len(nodes))
	for i := range nodes {
		sizes[i] = allocatable(&nodes[i])
	}
	// A node that has not reported yet says nothing about sizes.
	sizes = slices.DeleteFunc(sizes, func(a snapshot.Amounts) bool { return a == snapshot.Amounts{} })
	slices.SortFunc(sizes, func(a, b snapshot.Amounts) int {
		return cmp.Or(cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.Memory, b.Memory))
	})
	return slices.Compact(sizes)
}

func tooLarge(need snapshot.Amounts, nodes []snapshot.Amounts, among string) verdict.List {
	if len(nodes) == 0 || slices.ContainsFunc(nodes, func(n snapshot.Amounts) bool { return fits(need, n) }) {
		return nil
	}
	for _, r := range size.Resources {
		largest := slices.MaxFunc(nodes, func(a, b snapshot.Amounts) int { return cmp.Compare(a.Of(r), b.Of(r)) }).Of(r)
		if need.Of(r) > largest {
			return verdict.Block(v1alpha1.ReasonNodeAllocatable,
				fmt.Sprintf("the size would exceed node allocatable: a pod needs %s %s, and the largest node%s has %s", size.Format(r, need.Of(r)), r, among, formatRoom(r, largest))).
				Advise(fmt.Sprintf("add larger nodes, or lower %s.maxAllowed", r))
		}
	}
	return verdict.Block(v1alpha1.ReasonNodeAllocatable,
		fmt.Sprintf("the size would exceed node allocatable: no node%s has both %s cpu and %s memory", among, size.Format(size.CPU, need.CPU), size.Format(size.Memory, need.Memory))).
		Advise("add larger nodes, or lower maxAllowed")
}
