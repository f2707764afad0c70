package packing_test

import (
	"slices"
	"testing"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
)

func TestTodayTheSuggestedSizesAndTheTargetsAreThreePlans(t *testing.T) {
	t.Parallel()
	s, w := &scene{t: t}, &packing.Workload{Suggested: cores(4000), Targets: cores(1000)}
	s.node("empty")
	for _, name := range []string{"a", "b", "c", "d"} {
		s.node(name)
		s.pod(name, 6000).Workload = w
	}
	plan := packing.Make(s.Cluster, headroom)
	if s.removed(plan.Today) != "empty" || plan.Suggested.Removed != 3 || plan.Suggested.MonthlyMicros != 300 || plan.AtTargets.Removed != 4 || !plan.Suggested.Nodes[0].Removed {
		t.Errorf("%q can go today, %q as suggested and %q at the targets", s.removed(plan.Today), s.removed(plan.Suggested), s.removed(plan.AtTargets))
	}
	if want := []packing.Change{{Workload: w, Freed: packing.Amounts{CPU: 8000}, Removed: 3, MonthlyMicros: 300}}; !slices.Equal(plan.Changes, want) {
		t.Errorf("the changes are %+v", plan.Changes)
	}
	if got := packing.Make(s.Cluster, 75*size.Percent).Suggested; s.removed(got) != "empty" {
		t.Errorf("at 75%%, %q can go", s.removed(got))
	}
}

func TestTheChangesAreTheFewThatFreeNodes(t *testing.T) {
	t.Parallel()
	s, large, small, gpu := &scene{t: t}, resized(1000), resized(900), resized(1000)
	s.node("gpu", tainted, hasGPU).Pool = "gpu"
	s.pod("gpu", 9000, tolerates, "{spec: {nodeSelector: {kubernetes.io/hostname: gpu}}}").Workload = gpu
	for _, name := range []string{"a", "b"} {
		s.node(name)
		s.pod(name, 1000).Workload = small
		s.pod(name, 4000).Workload = large
	}
	plan := packing.Make(s.Cluster, headroom)
	if len(plan.Changes) != 1 || plan.Changes[0].Workload != large || plan.Changes[0].Removed != 1 {
		t.Errorf("the changes are %+v", plan.Changes)
	}
	if !slices.Equal(plan.Stranded, []*packing.Workload{gpu}) {
		t.Errorf("%d workloads free no node, want the one on the GPU node", len(plan.Stranded))
	}
}

func TestAPodThatOutgrowsItsNodeNeedsAnother(t *testing.T) {
	t.Parallel()
	for grown, unplaced := range map[int64]int{8000: 0, 11000: 1} {
		s := &scene{t: t}
		s.node("a")
		s.node("spare")
		s.pod("a", 4000, bare)
		s.pod("a", 1000).Workload = resized(grown)
		plan := packing.Make(s.Cluster, headroom)
		// No node is of any use to a pod that is larger than all.
		if s.removed(plan.Today) != "spare" || len(plan.Suggested.Unplaced) != unplaced || plan.Suggested.Removed != unplaced {
			t.Errorf("at %dm, %q can go, and %d pods have no place", grown, s.removed(plan.Suggested), len(plan.Suggested.Unplaced))
		}
	}
}

func TestOneVeryDearNodeGoesBeforeTwoCheapOnes(t *testing.T) {
	t.Parallel()
	for price, want := range map[int64]string{200: "a b", 5000: "large"} {
		s := &scene{t: t}
		s.node("large", "{status: {allocatable: {cpu: 20}}}").MonthlyMicros = price
		for _, name := range []string{"a", "b"} {
			s.node(name)
			s.pod(name, 6000)
		}
		if got := s.removed(packing.Make(s.Cluster, headroom).Suggested); got != want {
			t.Errorf("at %d, %q can go, want %q", price, got, want)
		}
	}
}

func TestAClusterMayBeEmpty(t *testing.T) {
	t.Parallel()
	s := &scene{t: t}
	s.pod("", 1000)
	s.pod("deleted", 1000)
	if plan := packing.Make(s.Cluster, headroom); len(plan.Suggested.Unplaced) != 1 || plan.Suggested.Removed != 0 {
		t.Errorf("got %+v", plan.Suggested)
	}
}

func TestAPodWithoutANodeKeepsItsRoom(t *testing.T) {
	t.Parallel()
	const onB = "{spec: {nodeSelector: {kubernetes.io/hostname: b}}}"
	for _, standby := range []bool{false, true} {
		s := &scene{t: t}
		s.node("a")
		s.node("b")
		s.pod("a", 4000)
		s.pod("b", 4000, onB)
		s.pod("", 4000, onB).Standby = standby
		if plan := packing.Make(s.Cluster, headroom); plan.Suggested.Removed > 0 {
			t.Errorf("standby %v: %q can go, though a's pod would take the room on b", standby, s.removed(plan.Suggested))
		}

		s = &scene{t: t}
		s.node("a")
		s.node("b")
		s.pod("", 1000, onB, "{spec: {schedulerName: other}}").Standby = standby
		if got := s.removed(packing.Make(s.Cluster, headroom).Suggested); got != "a" {
			t.Errorf("standby %v: %q can go, though only b will do for another scheduler's pod", standby, got)
		}
	}
}
