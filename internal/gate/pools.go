package gate

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// poolNeedsMore keeps a divided workload's one size from falling below what a pool may go down to.
func poolNeedsMore(j *Judge, m Move) verdict.List {
	if !sparse.Lowers(m.Before, m.Size, m.Resource) {
		return nil
	}
	for _, pool := range j.d.Pools {
		if len(pool.Pods) == 0 {
			continue
		}
		if least, why := leastIn(pool, m); m.To < least.Request(m.Resource) || sparse.LowersLimit(least, m.Size, m.Resource) && least.Limit(m.Resource) > 0 {
			return verdict.Wait(verdict.ReasonPoolNeedsMore, fmt.Sprintf("The template serves every pool, and the %s of container %s cannot go that low in pool %s%s.",
				m.Resource, m.Container, pool.Pool, why)).Fix(verdict.Run("See that pool", "", verdict.Kubectl("attune", "explain", "-n", j.d.Namespace, j.d.Name()+"@"+pool.Pool)))
		}
	}
	return nil
}

// leastIn returns a pool's suggested size, or else the one that it has. why completes a sentence.
func leastIn(pool plan.Pool, m Move) (least v1alpha1.Size, why string) {
	if pool.Status != nil {
		for _, c := range pool.Status.Containers {
			if c.Name != m.Container || c.Suggested == nil {
				continue
			}
			if i := slices.IndexFunc(c.Held, func(h v1alpha1.HeldSize) bool { return h.Resource == m.Resource }); i >= 0 {
				why = " (" + string(c.Held[i].Reason) + ")"
			}
			return *c.Suggested, why
		}
	}
	return pool.Pods.Largest(v1alpha1.Sizes{m.Container: {}}, (*plan.Pod).Size)[m.Container], ", which has no recommendation yet"
}

// unlessInherited lets a pool with too little usage of its own give its pods the accepted size. That
// came from the whole workload, and so needs only the workload's data.
func unlessInherited(check func(*Judge, plan.Action) verdict.List) func(*Judge, plan.Action) verdict.List {
	return func(j *Judge, a plan.Action) verdict.List {
		if records := j.d.Records; a.Is(plan.CatchUp|plan.Admit) && j.d.OfPool() && j.d.State.Accepted != nil && j.d.State.Open == nil &&
			records != nil && records.Main != nil && records.Main.Status.Measurement.State == v1alpha1.MeasurementFresh {
			return nil
		}
		return check(j, a)
	}
}
