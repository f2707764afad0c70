package decide

import (
	"slices"

	"attune.io/attune/internal/decide/pools"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Divide returns a main record's snapshot as it will be once the agent has divided the workload, and
// one for each pool. It is for a report under settings that no agent has. The records are
// copies, which see each other: give each pool its decided status before deciding for the main one.
// With no pool, the workload is judged as a whole.
func Divide(given *snapshot.Snapshot) (main *snapshot.Snapshot, parts []*snapshot.Snapshot) {
	whole := new(*given)
	if whole.Records = nil; given.Records == nil {
		return whole, nil
	}
	s := goal.NewScope(given)
	pools.Divide(s)
	main, record := new(*given), new(*given.Record)
	record.Status.State = *s.State
	main.Record, main.Records = record, &snapshot.Records{Main: record}
	for _, partition := range s.State.Partitions {
		part := new(*main)
		if part.Record = workload.NewPoolRecord(record, partition); given.Records.Pool(partition) != nil {
			part.Record.Status = given.Records.Pool(partition).Status
		}
		own, _ := part.OwnPods()
		busy := slices.ContainsFunc(own, (*workload.Pod).Live)
		if busy {
			parts = append(parts, part)
		}
		// A record that the agent has yet to find idle, or busy again, starts over.
		if busy == part.Record.Idle() {
			part.Record.Status = v1alpha1.AttuneWorkloadStatus{}
		}
		if busy || part.Record.Idle() {
			main.Records.Pools = append(main.Records.Pools, part.Record)
		}
	}
	if len(parts) == 0 {
		return whole, nil
	}
	return main, parts
}

// inMain keeps steps to the main record, which alone writes what a workload's pools share.
func inMain(steps ...step) step {
	return func(s *goal.Scope) (out plan.Result) {
		for _, run := range steps {
			if !s.OfPool() {
				out.Add(run(s))
			}
		}
		return out
	}
}

// forAllPods shows a step of the main record the pods of its pools too. The step must claim none.
func forAllPods(run step) step {
	return func(s *goal.Scope) plan.Result {
		if own, others := s.Pods, s.Others; !s.OfPool() {
			s.Pods, s.Others = s.CoveredPods(), nil
			defer func() { s.Pods, s.Others = own, others }()
		}
		return run(s)
	}
}
