package gate

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates leave a container, or a node, what it needs while it starts.

// heavyStarts is empty where a boost sees to them, or no resize could lower the CPU afterwards.
func heavyStarts(j *Judge) []recommend.HeavyStart {
	if !j.sizing() || j.settings.StartupBoost != nil || !j.settings.Update.Type.Resizes() {
		return nil
	}
	return recommend.HeavyStarts(j.d.Receipt)
}

// startNeedsCPU leaves a new pod its template's CPU, unless it would then find no node.
func startNeedsCPU(j *Judge, m Move) verdict.List {
	if m.Resource != size.CPU || m.To >= m.From {
		return nil
	}
	for _, start := range heavyStarts(j) {
		if start.Container != m.Container {
			continue
		}
		w := j.describe(Proposal{Action: plan.Admit, From: j.d.State.Template, To: j.d.State.Template})
		if j.s.Requested == nil || hasRoom(j, w, workload.MayRunOnNow(w.spec)) {
			return stillStarting(start)
		}
	}
	return nil
}

// cutsAStart holds a cut in CPU until the container has started.
func cutsAStart(j *Judge, w *write) (verdicts verdict.List) {
	for _, start := range heavyStarts(j) {
		name := start.Container
		if end := w.Pod.StartedAt(name).Add(usage.FirstMinutes); w.To[name].CPURequest < w.From[name].CPURequest && end.After(j.s.Now) {
			verdicts = append(verdicts, stillStarting(start).Until(end)...)
		}
	}
	return verdicts
}

func stillStarting(start recommend.HeavyStart) verdict.List {
	return verdict.Wait(verdict.ReasonStillStarting, fmt.Sprintf("container %s needs far more CPU to start than to run, so it keeps its CPU for its first ten minutes", start.Container))
}

// nodeFilling is how long a new node's room is left to the pods that it may have been added for.
const nodeFilling = 10 * time.Minute

// nodeIsNew keeps a DaemonSet's pod to its template's size, which is all that a node autoscaler has allowed for.
func nodeIsNew(j *Judge, w *write) verdict.List {
	if j.workload == nil || j.workload.Kind != v1alpha1.KindDaemonSet || requests(w.growth()) == (snapshot.Amounts{}) ||
		fits(requests(w.after), requests(workload.Footprint(w.spec, sparse.Overlay(w.To, j.d.State.Template)))) {
		return nil
	}
	name := workload.NodeOf(w.spec)
	node := j.s.Nodes[name].Value.Node
	if i := slices.IndexFunc(j.s.AllNodes.Value, func(n *corev1.Node) bool { return n.Name == name }); i >= 0 {
		node = j.s.AllNodes.Value[i]
	}
	if node == nil || !node.CreationTimestamp.Add(nodeFilling).After(j.s.Now) {
		return nil
	}
	// A change is opened for the pods that run, on nodes that have taken theirs.
	if open := j.d.State.Open; w.Action == plan.Resize && open != nil && !open.OpenedAt.Before(&node.CreationTimestamp) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonNodeNeighbors, "node "+name+" is new, and its room is left to the pods that wait for it").
		On("Node/" + name).Until(node.CreationTimestamp.Add(nodeFilling))
}
