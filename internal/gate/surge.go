package gate

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/workload"
)

// A rollout runs extra pods for a while, and stalls if a quota has no room for them.

// leavesSurge is the actions that must leave that room. The others answer harm or a
// person, or end by themselves.
const leavesSurge = plan.Open | plan.Resizes | plan.Evict | plan.Persist | plan.Advise | recommended

// Surges returns what each workload's rollout would take from a quota.
func Surges(quota *corev1.ResourceQuota, workloads []*workload.Workload) (surges []snapshot.Surge) {
	for _, w := range workloads {
		spec := &w.Template.Spec
		if w.Strategy.Surge > 0 && inScope(quota, &write{spec: spec}) {
			each := workload.Footprint(spec, nil)
			all := combine(each, each, func(amount, _ int64) int64 { return size.MulDivUp(amount, int64(w.Strategy.Surge), 1) })
			surges = append(surges, snapshot.Surge{Workload: w.String(), Size: all})
		}
	}
	slices.SortFunc(surges, func(a, b snapshot.Surge) int { return cmp.Compare(a.Workload, b.Workload) })
	return surges
}

// raisesPastOriginal is false on the way back to the owner's size, which nothing delays.
func raisesPastOriginal(j *Judge, w *write, key quotaKey) bool {
	if !w.Action.Is(leavesSurge) || key.amount(w.growth(), key.r) == 0 {
		return false
	}
	original := workload.Footprint(w.spec, sparse.Overlay(w.From, j.d.State.Original))
	return key.amount(w.after, key.r) > key.amount(original, key.r)
}

// startsSurge reports whether a write starts a rollout that can only go on by adding a pod.
func startsSurge(j *Judge, w *write) bool {
	return w.Action.Is(plan.Persist|plan.Advise) && j.workload.Strategy.Surge > 0 && j.workload.Strategy.Unavailable == 0
}

// reserve is the room that a write must leave in a quota, and whose rollout needs it.
type reserve struct {
	amount   int64
	workload string
}

func (r reserve) phrase(resource size.Resource) string {
	if r.amount == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s of it for the surge of a rollout of %s)", size.Format(resource, r.amount), r.workload)
}

// surgeReserve returns the largest surge: the workload's own at the new size or, for a raise,
// that of a neighbour whose rollout has room now.
func surgeReserve(j *Judge, quota *corev1.ResourceQuota, key quotaKey, w *write, free int64, raises bool) reserve {
	if j.workload == nil {
		return reserve{}
	}
	own := j.workload.String()
	largest := reserve{size.MulDivUp(key.amount(w.after, key.r), int64(j.workload.Strategy.Surge), 1), own}
	for _, other := range j.s.Surges.Value[quota.Name] {
		if amount := key.amount(other.Size, key.r); raises && other.Workload != own && amount > largest.amount && amount <= free {
			largest = reserve{amount, other.Workload}
		}
	}
	if w.Action.Is(plan.Admits) {
		largest.amount = excess(largest.amount, freedByReplacing(j, key))
	}
	return largest
}

// freedByReplacing is the least that comes free when the pods that a new one replaces have gone.
func freedByReplacing(j *Judge, key quotaKey) int64 {
	var amounts []int64
	var freed int64
	for _, pod := range j.s.Pods.Value {
		if amount := key.amount(charged(pod), key.r); pod.Live() {
			amounts = append(amounts, amount)
		} else if !pod.Finished() {
			freed += amount
		}
	}
	slices.Sort(amounts)
	for _, amount := range amounts[:min(len(amounts), max(0, len(amounts)+1-int(j.workload.Replicas)))] {
		freed += amount
	}
	return freed
}
