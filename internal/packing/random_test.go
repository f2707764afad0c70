package packing_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
	"attune.io/attune/test/randomcluster"
)

const headroom = 85 * size.Percent

func TestAPlanRemovesNearlyAsManyNodesAsAnExhaustiveSearch(t *testing.T) {
	t.Parallel()
	planned, possible := 0, 0
	for _, shape := range []randomcluster.Shape{{Nodes: 5, PodsPerNode: 5}, {Nodes: 6, PodsPerNode: 4}, {Nodes: 8, PodsPerNode: 3}} {
		for seed := range uint64(40) {
			c := randomcluster.New(seed, shape)
			planned, possible = planned+packing.Make(c.Objects(), headroom).Suggested.Removed, possible+c.MostRemovable(headroom)
		}
	}
	if t.Logf("%d nodes of a possible %d", planned, possible); planned*10 < possible*9 || possible < 200 {
		t.Error("that is under 90%, or too few to tell")
	}
}

func TestEveryMoveOfAPlanObeysTheRules(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		c := randomcluster.New(seed, randomcluster.Shape{Nodes: 4 + int(seed*seed)/8, PodsPerNode: 4 + int(seed)%8})
		objects := c.Objects()
		plan := packing.Make(objects, headroom)
		for _, suggested := range []bool{false, true} {
			if err := replay(c, map[bool]packing.Outcome{false: plan.Today, true: plan.Suggested}[suggested], suggested); err != nil {
				t.Errorf("seed %d, resized %t: %v", seed, suggested, err)
			}
		}
		for node, load := range plan.Suggested.Nodes {
			if explained := slices.ContainsFunc(plan.Blockers, func(b packing.Blocker) bool { return b.Node == node && b.Reason != "" && b.Message != "" }); explained == load.Removed {
				t.Errorf("seed %d: node %d is removed: %t, and has a blocker: %t", seed, node, load.Removed, explained)
			}
		}
		if seed%8 == 0 && !reflect.DeepEqual(plan, packing.Make(objects, headroom)) {
			t.Errorf("seed %d gives two plans", seed)
		}
	}
}

// replay makes an outcome's moves, in any order that the rules allow.
func replay(c *randomcluster.Cluster, o packing.Outcome, suggested bool) error {
	s := c.NewState(headroom, suggested)
	for node, load := range o.Nodes {
		s.Gone[node] = load.Removed
	}
	waiting, allowed := s.Evict()
	if !allowed {
		return fmt.Errorf("a node that must stay is among %v", s.Gone)
	}
	for pod, p := range c.Pods {
		if !s.Gone[p.Node] && o.At[pod] != p.Node {
			if !suggested {
				return fmt.Errorf("pod %d left a node that stays", pod)
			}
			s.Move(pod, randomcluster.Nowhere)
			waiting = append(waiting, pod)
		}
	}
	for before := -1; len(waiting) != before; {
		before, waiting = len(waiting), slices.DeleteFunc(waiting, func(pod int) bool {
			if o.At[pod] == randomcluster.Nowhere || !s.Allows(pod, o.At[pod]) {
				return false
			}
			s.Move(pod, o.At[pod])
			return true
		})
	}
	if len(waiting) > 0 {
		return fmt.Errorf("pod %d of %+v may not go to node %d", waiting[0], *c.Pods[waiting[0]].App, o.At[waiting[0]])
	}
	return nil
}

func BenchmarkMake(b *testing.B) {
	for _, shape := range []randomcluster.Shape{{Nodes: 12, PodsPerNode: 10}, {Nodes: 100, PodsPerNode: 29}, {Nodes: 1000, PodsPerNode: 29}, {Nodes: 5000, PodsPerNode: 29}} {
		b.Run(fmt.Sprint(shape.Nodes, "nodes"), func(b *testing.B) {
			cluster := randomcluster.New(2, shape).Objects()
			var plan packing.Plan
			for b.Loop() {
				plan = packing.Make(cluster, headroom)
			}
			b.ReportMetric(float64(len(cluster.Pods)), "pods")
			b.ReportMetric(float64(plan.Suggested.Removed), "removable")
		})
	}
}
