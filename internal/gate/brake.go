package gate

import (
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates hold cuts that no pod has yet: in the next size, in the rest of the open
// change, and in a new pod. They read the record, so they say the same in any process.

func decreasesStopped(j *Judge) verdict.List {
	stop := j.d.State.Brake.Stop
	if !stop.End().After(j.d.Now) {
		return nil
	}
	if stop.Everywhere != nil {
		return verdict.Wait(v1alpha1.ReasonDecreasesStopped, "The brake has stopped decreases everywhere, since lowered workloads were harmed in three namespaces.").
			Until(stop.End()).Fix(verdict.Run("Find the cause, then", "Decreases start again everywhere, and every pause and undo ends.", verdict.Kubectl("attune", "resume", "--all", "-A")))
	}
	return verdict.Wait(v1alpha1.ReasonDecreasesStopped, "The brake has stopped decreases in the namespace, since several of its lowered workloads were harmed within an hour.").
		Until(stop.End()).Fix(verdict.Run("Find the cause, then", "Decreases start again in the namespace, and its pauses and undos end.", verdict.Kubectl("attune", "resume", "--all", "-n", j.d.Namespace)))
}

func noPlace(j *Judge) verdict.List {
	if !j.d.State.Brake.Waiting {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonDecreaseQueued, "The brake holds the decrease until fewer workloads are on their way down (--max-concurrent-decreases).")
}

// brakesValue holds one cut of the next size.
func brakesValue(brake func(*Judge) verdict.List) func(*Judge, Move) verdict.List {
	return func(j *Judge, m Move) verdict.List {
		// To take its cut out of the next size would supersede the open change. That is
		// worth it only to free an increase which no pod has had.
		open := j.d.State.Open
		if plan.OpenCut(j.d.State) && (open.Applied > 0 || !raises(open.From, open.To, nil)) || !plan.CutsValue(j.d.State.Original, m.Container, m.Resource, m.Before, m.Size) {
			return nil
		}
		return brake(j)
	}
}

// stoppedMidway holds the open change's next write. One that also raises a value goes on, since a stop is long.
func stoppedMidway(j *Judge, w *write) verdict.List {
	if !j.carriesOpenCut(w) || raises(w.From, w.To, nil) {
		return nil
	}
	return decreasesStopped(j)
}

// noPlaceMidway holds the next write of a change that gave its place up while it waited.
func noPlaceMidway(j *Judge, w *write) verdict.List {
	if !j.carriesOpenCut(w) || raises(w.From, w.To, j.d.State.Original) {
		return nil
	}
	return noPlace(j)
}

func (j *Judge) carriesOpenCut(w *write) bool {
	return plan.OpenCut(j.d.State) && plan.Cuts(j.d.State.Original, w.From, w.To)
}

// brakesNewPod holds a cut that no pod has proved.
func brakesNewPod(j *Judge, _ plan.Action) verdict.List {
	if stopped := decreasesStopped(j); stopped != nil {
		return stopped
	}
	return noPlace(j)
}

// raises reports whether a request or a limit rises: any, or one that is below some sizes.
func raises(from, to, below v1alpha1.Sizes) bool {
	for name, r := range sparse.Values(to) {
		was, is := from[name], to[name]
		rises := is.Request(r) > was.Request(r) || was.Limit(r) != 0 && is.Limit(r) > was.Limit(r)
		if rises && (below == nil || sparse.Lowers(below[name], was, r)) {
			return true
		}
	}
	return false
}
